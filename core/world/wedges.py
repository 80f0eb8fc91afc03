"""Many rays from one eye: sorted by bearing, cut into wedges, and tested by matrix products.

A ray is its unit direction and 1 / its length. A triangle is the four planes round its shadow, so
the least of four dot products says how deep in that shadow the ray ends. Triangles go in rounds,
those that loom largest first, and each round drops the rays that it has stopped. The products are
float32, so a ray that is too close to call is handed back undecided.
"""

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Vec3
from ..numerics.groups import chunks, first_rows
from .facets import Facets

# Rays to a wedge, which are the bits of one integer. Wedges narrow as the rays thin out.
WIDTHS = (64, 32, 16)
FEWEST_WEDGES = 48
TESTS = 256  # of a ray against a triangle, in one product
PRODUCTS = 64  # in hand at once, to stay in the processor's cache
FIRST_ROUND = 128  # triangles
GROWTH = 5
LARGEST_ROUND = 1 << 18  # triangles times wedges
MOST_SHADOWS = 1 << 13
# With more triangles than this left after two rounds, in all or for each ray, a tree is quicker.
CROWD, CROWD_A_RAY = 40_000, 30
SLOTS = 64  # of bearing; rays in one slot are sorted by elevation
# What float32 rounding can do to the dot product of two unit vectors, with room to spare.
TOO_CLOSE = 1e-6
TINY = 1e-30

# (SLOTS, SLOTS): from each slot, all the slots in turn round the circle.
_FOLLOWING = (np.arange(SLOTS)[:, None] + np.arange(SLOTS)) % SLOTS


def blocked_from(eye: Vec3, ends: Floats, facets: Facets, triangles: Ints) -> tuple[Bools, Ints]:
    """Whether `triangles` hide each of `ends` (m, 3), and the rays that are left undecided."""
    rays = np.empty((4, len(ends)), dtype=np.float32)
    np.subtract(ends.T, eye[:, None], out=rays[:3], casting="unsafe")
    np.divide(1, np.sqrt(np.einsum("am,am->m", rays[:3], rays[:3]) + TINY), out=rays[3])
    rays[:3] *= rays[3]
    slots = _slot(rays[0], rays[1]).astype(np.uint16)
    steps = 0x10000 // SLOTS
    # Up one slot and down the next, so that a wedge across two of them is still compact.
    rank = ((rays[2] + 1) * (steps / 2 - 1)).astype(np.uint16) ^ ((slots & 1) * (steps - 1))
    live = (slots * steps + rank).argsort(kind="stable")

    triangles, nearness, arcs = _looming(eye, facets, triangles)
    blocked, in_doubt = np.ones(len(ends), dtype=bool), np.zeros(len(ends), dtype=bool)
    size = FIRST_ROUND
    while len(live):
        width = next((n for n in WIDTHS if len(live) >= n * FEWEST_WEDGES), WIDTHS[-1])
        wedges = rays.take(np.concatenate([live, live[-1:].repeat(-len(live) % width)]), axis=1)
        if size > FIRST_ROUND:
            # A triangle beyond the longest ray left in its arc can stop none.
            longest = _longest_by_arc(slots[live], wedges[3])
            reached = (nearness >= longest.take(arcs)).nonzero()[0]
            triangles, nearness, arcs = triangles[reached], nearness[reached], arcs[reached]
        if not len(triangles):
            break
        if size > FIRST_ROUND * GROWTH and len(triangles) > min(
            CROWD, CROWD_A_RAY * len(live) + MOST_SHADOWS
        ):
            in_doubt[live] = True
            break
        # A few left over are not worth a round of their own.
        taken = size if len(triangles) > 2 * size else 2 * size
        taken = min(taken, LARGEST_ROUND * width // wedges.shape[1], MOST_SHADOWS)
        inside, nearly = _shadowed(facets.shadows(eye, triangles[:taken]), wedges, width)
        in_doubt[live[(nearly > inside)[: len(live)]]] = True
        live = live[(~inside[: len(live)]).nonzero()[0]]
        triangles, nearness, arcs = triangles[taken:], nearness[taken:], arcs[taken:]
        size = min(size * GROWTH, LARGEST_ROUND)
    blocked[live] = False
    return blocked, live[in_doubt[live]]


def _slot(x: Floats, y: Floats) -> Floats:
    """A cheap stand-in for the bearing, from 0 to SLOTS. It gains at most SLOTS / 4 a radian."""
    quarters = np.copysign(1 - x / (np.abs(x) + np.abs(y) + TINY), y)
    slots: Floats = (quarters + 2) * (SLOTS / 4 - 1e-4)
    return slots


def _looming(eye: Vec3, facets: Facets, triangles: Ints) -> tuple[Ints, Floats, Ints]:
    """`triangles`, largest to the eye first, each with 1 / its distance and its arc of slots."""
    middle, spheres = facets.spheres
    x, y, z, radii, sizes = spheres.take(triangles, axis=1)
    for axis, shift in zip((x, y, z), (eye - middle).tolist(), strict=True):
        axis -= shift
    flat = x * x + y * y
    distances = np.sqrt(flat + z * z)
    radii += distances * 1e-5  # for rounding
    tangents = radii / np.sqrt(np.maximum(flat - radii * radii, 1e-12))
    spread = np.minimum(tangents * (SLOTS / 4) + 0.01, SLOTS)
    centres = _slot(x, y) + SLOTS
    first, last = (centres - spread).astype(np.int32), (centres + spread).astype(np.int32)
    # An arc is its flat index into the table of `_longest_by_arc`.
    arcs = (first & (SLOTS - 1)) * SLOTS + np.minimum(last - first, SLOTS - 1)
    nearness = 1 / np.maximum(distances - radii, TINY)
    # The leading bits of a positive float sort as the float does, and a byte sorts in one pass.
    scale = (distances / sizes).clip(2.0**-4, 2.0**11).view(np.uint32)
    # The byte is 4 bits of the exponent, counted from 2 ** -4, and 4 of the fraction.
    order = ((scale >> 19) - (123 << 4)).astype(np.uint8).argsort(kind="stable")
    return triangles[order], nearness[order], arcs[order]


def _longest_by_arc(slots: Ints, inverse_lengths: Floats) -> Floats:
    """1 / the longest ray in each arc, as a table (first slot, further slots)."""
    bounds = slots.searchsorted(np.arange(SLOTS + 1, dtype=slots.dtype))
    filled = bounds[1:] > bounds[:-1]
    longest = np.full(SLOTS, np.inf, dtype=np.float32)
    longest[filled] = np.minimum.reduceat(inverse_lengths, bounds[:-1][filled])
    return np.minimum.accumulate(longest[_FOLLOWING], axis=1)


def _shadowed(shadows: Floats, rays: Floats, width: int) -> tuple[Bools, Bools]:
    """Which `rays` (4, m) are surely in one of `shadows` (4, 4, k), and which may be."""
    wedges = rays.reshape(4, -1, width)
    depth = TESTS // width
    owners, stacks = _stacks(_may_meet(shadows, rays, width), depth)
    shadows = np.ascontiguousarray(shadows.swapaxes(1, 2))
    depths = np.empty((len(owners), width), dtype=np.float32)
    products = np.empty((4 * depth, PRODUCTS, width), dtype=np.float32)
    for batch in chunks(len(owners), PRODUCTS):
        planes = shadows.take(stacks[:, batch], axis=1).reshape(4 * depth, -1, 4)
        sides = products[:, : planes.shape[1]]
        own = wedges.take(owners[batch], axis=1)
        np.matmul(planes.swapaxes(0, 1), own.swapaxes(0, 1), out=sides.swapaxes(0, 1))
        # The least over a shadow's four planes, and the most over the stack's shadows.
        sides.reshape(4, depth, -1, width).min(axis=0).max(axis=0, out=depths[batch])

    found = np.zeros((2, wedges.shape[1]), dtype=f"u{width // 8}")
    for bits, limit in zip(found, (TOO_CLOSE, -TOO_CLOSE), strict=True):
        np.bitwise_or.at(bits, owners, np.packbits(depths > limit).view(found.dtype))
    inside, nearly = np.unpackbits(found.view(np.uint8), axis=1).view(bool)
    return inside, nearly


def _may_meet(shadows: Floats, rays: Floats, width: int) -> Bools:
    """Whether each shadow may fall on each wedge (wedges, k), judged by the box round its rays."""
    starts = np.arange(0, rays.shape[1], width)
    highs, lows = np.maximum.reduceat(rays, starts, 1), np.minimum.reduceat(rays, starts, 1)
    highs[3] = lows[3]  # offsets are never positive, and a very short ray would swamp the sum
    box = np.concatenate([highs + lows, highs - lows]).T / 2
    most = (box @ np.concatenate([shadows, np.abs(shadows)], axis=1)).min(axis=0)
    possible: Bools = most > -2 * TOO_CLOSE
    return possible


def _stacks(meetings: Bools, depth: int) -> tuple[Ints, Ints]:
    """What is True in `meetings` (wedges, k), as wedges (s,) and their shadows (depth, s)."""
    wedges, shadows = meetings.shape
    pairs = meetings.ravel().nonzero()[0]
    bounds = pairs.searchsorted(np.arange(wedges + 1) * shadows)
    counts = (bounds[1:] - bounds[:-1] + depth - 1) // depth
    owners = np.arange(wedges).repeat(counts)
    firsts = depth * np.arange(len(owners)) + (bounds[:-1] - depth * first_rows(counts))[owners]
    # A wedge's last shadow is repeated to fill its last stack.
    places = np.minimum(firsts + np.arange(depth)[:, None], bounds[owners + 1] - 1)
    return owners, pairs[places] - owners * shadows
