"""Which places of one tile see which of another, as one bit for each pair.

A segment goes through a face if its ends are on opposite sides, and if for each edge
a₁ / |h₁| + a₂ / |h₂| >= 0, where h is an end's height over the face and a is how far inside
that edge it lies. Each term is of one end alone, so a pair costs one comparison for an edge.
"""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..numerics.arrays import Bools, Floats, Ints, ragged_ranges
from ..numerics.groups import chunks, first_rows, run_starts
from ..numerics.tolerances import SAME_POINT
from ..perception.tiles import Masks
from ..work import PAUSE, Work
from ..world.facets import FLOAT32_STEP, column_dot
from .boxes import reaches
from .clusters import TILE, Clusters
from .faces import Faces
from .shafts import Shafts

BATCH = 1024  # pairs of a shaft and a face
COMPARED_AT_ONCE = 256  # of those, to stay in the processor's cache
FIRST_ROUND = 2  # faces of each shaft; each later round takes as many as all before it
FACES_TO_A_RAY = 1.5  # in cost
MANY_FACES = 256  # a shaft goes over to rays only with so many left, and half as many tried
RAYS_AT_ONCE = 1 << 11
RANKS = np.arange(TILE, dtype=np.uint64)
NEVER = np.float32(1e30)


def open_pairs(shafts: Shafts, balanced: Bools, clusters: Clusters, faces: Faces) -> Work[Masks]:
    """(s, TILE): for each place of one tile, a bit for each of the other that it sees.

    In a `balanced` shaft, a line that crosses a face from the back crosses another from the front.
    """
    sizes = clusters.counts[shafts.ends]
    everyone = ~np.uint64(0) >> (TILE - sizes[1]).astype(np.uint64)
    bits: Masks = everyone[:, None] * (np.arange(TILE) < sizes[0, :, None])
    starts, done, rows = first_rows(shafts.counts), 0, np.arange(len(shafts))
    while len(rows := rows[(shafts.counts[rows] > done) & bits[rows].any(axis=1)]):
        left, most = shafts.counts[rows] - done, max(done, FIRST_ROUND)
        by_rays = (left > MANY_FACES) & (2 * done >= MANY_FACES)
        rays = flags_of(bits[rows[by_rays]]).sum(axis=(1, 2))
        by_rays[by_rays] = left[by_rays] > FACES_TO_A_RAY * rays
        yield from _cast(bits, rows[by_rays], shafts.ends, clusters, faces)

        rows, taken = rows[~by_rays], np.minimum(left[~by_rays], most)
        which, places = ragged_ranges(starts[rows] + done, taken)
        owners, tried = rows[which], shafts.faces[places]
        ends = shafts.ends[:, owners]
        plane, boxes = faces.planes[tried, 0].T, clusters.boxes.take(ends, axis=1)
        heights, spreads = column_dot(boxes, plane) + plane[3], reaches(boxes, plane[:3])
        over, under = heights > -spreads, heights < spreads
        ways = np.column_stack([over[0] & under[1], under[0] & over[1] & ~balanced[owners]])
        items, from_back = ways.nonzero()
        for batch in chunks(len(items), BATCH):
            planes = faces.planes.take(tried[items[batch]], axis=0)
            planes[:, 0] *= 1 - 2 * from_back[batch, None]
            _close(bits, owners[items[batch]], planes, ends[:, items[batch]], clusters)
            yield PAUSE
        done += most
    return bits


def _cast(bits: Masks, rows: Ints, ends: Ints, clusters: Clusters, faces: Faces) -> Work[None]:
    """Settles `rows` with a ray for each pair that is still open."""
    flags, (ones, others) = flags_of(bits[rows]), map(clusters.places_in, ends[:, rows])
    pairs = np.flatnonzero(flags)
    for batch in chunks(len(pairs), RAYS_AT_ONCE):
        row, one, other = np.unravel_index(pairs[batch], flags.shape)
        starts, stops = ones[row, one] + faces.origin, others[row, other] + faces.origin
        flags[row, one, other] = ~faces.blockers.blocked(starts, stops)
        yield PAUSE
    bits[rows] = np.packbits(flags, axis=2, bitorder="little").view(np.uint64)[..., 0]


def flags_of(words: Masks) -> Bools:
    """Words (...) as flags (..., TILE), the lowest bit first."""
    flags = np.unpackbits(words.ravel().view(np.uint8), bitorder="little")
    return flags.view(np.bool_).reshape(*words.shape, TILE)


def _close(bits: Masks, rows: Ints, planes: Floats, tiles: Ints, clusters: Clusters) -> None:
    """Clears, in `rows` (k,), the pairs of `tiles` (2, k) that cross a face from over to under."""
    own = bits.take(rows, axis=0)
    here, least, most = _terms(planes, tiles[0], own != 0, clusters)
    planes[:, 0] *= -1
    seen = flags_of(np.bitwise_or.reduce(own, axis=1))
    there, least_there, most_there = _terms(planes, tiles[1], seen, clusters)
    # Only the edges that some line passes outside need be compared, and one at least.
    telling = least + least_there < 0
    telling[3] &= (planes[:, 3] != planes[:, 4]).any(axis=1)
    telling[0] |= ~telling.any(axis=0)
    counts = telling.sum(axis=0) * (most + most_there >= 0).all(axis=0)
    if not len(crossed := np.flatnonzero(counts)):
        return
    hidden = np.empty_like(own)
    for count in range(1, len(telling) + 1):
        alike = np.flatnonzero(counts == count)
        for batch in chunks(len(alike), COMPARED_AT_ONCE):
            some = alike[batch]
            edges = telling[:, some].T.nonzero()[1].reshape(-1, count).T
            hidden[some] = _inside_all(here[edges, some], there[edges, some])
    firsts = np.flatnonzero(run_starts(rows[crossed]))
    hidden = np.bitwise_or.reduceat(hidden[crossed], firsts)
    bits[rows[crossed[firsts]]] &= ~(hidden << RANKS | hidden >> (-RANKS % np.uint64(TILE)))


def _terms(
    planes: Floats, tiles: Ints, wanted: Bools, clusters: Clusters
) -> tuple[Floats, Floats, Floats]:
    """Each edge's term (4, k, TILE) at each place, and its least and most (4, k).

    A place that is not `wanted`, or not over the face, is far outside every edge, and not counted.
    """
    # Far from an edge, float32 could open a crack between two faces, so the seam is wider there.
    local = planes.astype(np.float32)
    local[..., 3] = np.einsum("kpx,kx->kp", planes[..., :3], clusters.means[tiles]) + planes[..., 3]
    local[:, 1:, 3] += np.abs(local[:, 1:, 3]) * (3 * FLOAT32_STEP)
    values = np.empty((5, len(tiles), TILE), dtype=np.float32)
    np.matmul(local, clusters.offsets.take(tiles, axis=0), out=values.transpose(1, 0, 2))
    heights, terms = values[0], values[1:]
    ignored = ((heights <= SAME_POINT) | ~wanted) * NEVER
    terms /= np.maximum(heights, np.float32(SAME_POINT))
    raised = terms + ignored
    terms -= ignored
    return terms, _picked(raised, raised.argmin(axis=2)), _picked(terms, terms.argmax(axis=2))


def _picked(values: Floats, columns: Ints) -> Floats:
    """One of each row. With argmax, this is twice as fast as max on rows so short."""
    return values.take(columns + np.arange(0, values.size, TILE).reshape(columns.shape))


def _inside_all(ones: Floats, others: Floats) -> Masks:
    """(k, TILE) from two of (edges, k, TILE): whether all the sums of two terms are 0 or more.

    Bit s of word i is for `ones` at i and `others` at (i + s) % TILE. Turned so, each bit comes
    from comparing two long rows, at which numpy is several times faster.
    """
    count = ones.shape[1]
    twice = np.empty((2, TILE, count), dtype=np.float32)
    turns = as_strided(twice, (TILE, TILE * count), twice.strides[1:], writeable=False)
    for edge, (one, other) in enumerate(zip(ones, others, strict=True)):
        twice[:] = np.negative(other.T, order="C")
        if not edge:
            inside = one.T.ravel() >= turns
        else:
            inside &= one.T.ravel() >= turns
    flags = inside.view(np.uint64).reshape(8, 8, -1)
    octets = np.einsum("obk,b->ok", flags, np.uint64(1) << RANKS[:8]).view(np.uint8)
    words = np.empty((TILE * count, 8), dtype=np.uint8)
    for octet in range(8):
        words[:, octet] = octets[octet]
    return words.view(np.uint64).reshape(TILE, count).T
