"""What the viewport draws: a ball's disc on the floors that count, and the floors' borders."""

import numpy as np

from ..areas.patches import Patches
from ..areas.polygons import Polygons, value_at
from ..numerics.arrays import Floats, Ints, Vec3, flat, ragged_ranges

RIM = np.exp(2j * np.pi * np.arange(64) / 64)  # within 0.12% of the radius of the true circle


def disc_fills(patches: Patches, centre: Vec3, radius: float) -> tuple[Floats, Ints]:
    """Triangles (n, 3, 3) in the world for the patches of one ball, and their surfaces (n,)."""
    outlines = patches.outlines
    corners, owners = outlines.corners, np.repeat(np.arange(len(outlines)), outlines.counts)
    edges = corners[outlines.following] - corners
    lengths = np.abs(edges)
    headings = edges / np.where(lengths > 0, lengths, 1.0)
    # Each edge in its own frame: real runs along it, imag is how far it passes from the centre.
    starts = corners * headings.conj()
    half_chords = np.sqrt(np.maximum(radius**2 - starts.imag**2, 0.0))
    enter = np.maximum(-half_chords - starts.real, 0.0)
    leave = np.minimum(half_chords - starts.real, lengths)
    crossing = enter < leave

    # Outlines that reach past the rim also gain the points of the rim that lie inside them.
    cut = np.unique(owners[np.abs(corners) > radius])
    outer = outlines.take(cut)
    spokes = radius * RIM[:, None] - outer.corners
    sides = ((outer.corners[outer.following] - outer.corners).conj() * spokes).imag
    least, most = outer.extremes(sides)
    on_rim, holders = np.nonzero((least >= 0) & (most > 0))

    # What is left of a convex outline is convex, so its corners can be sorted about their middle.
    ends = [(corners + along * headings)[crossing] for along in (enter, leave)]
    points = np.concatenate([*ends, radius * RIM[on_rim]], dtype=np.complex128)
    owners = np.concatenate([owners[crossing], owners[crossing], cut[holders]])
    shown, slots, counts = np.unique(owners, return_inverse=True, return_counts=True)
    parts = Polygons(points[np.argsort(slots, kind="stable")], counts)
    slots = np.sort(slots)
    points = parts.corners[np.lexsort((np.angle(parts.moved(-parts.middles()).corners), slots))]
    fans, seconds = ragged_ranges(parts.starts + 1, np.maximum(counts - 2, 0))
    plans = points[np.stack([parts.starts[fans], seconds, seconds + 1])]
    heights = value_at(patches.planes[:, shown[fans]], plans)
    triangles = np.stack([plans.real + centre[0], plans.imag + centre[1], heights]).T
    return triangles, patches.surfaces[shown[fans]]


def rim_of(triangles: Floats, centre: Vec3, radius: float) -> Floats:
    """The edges (n, 2, 3) of `disc_fills` that run along the disc's rim."""
    edges = _edges(triangles)
    spokes = flat(edges - centre) / radius
    on_rim = (np.abs(spokes) > 1 - 1e-6).all(axis=1)
    no_chord = np.abs(spokes[:, 0] - spokes[:, 1]) < 1.01 * abs(RIM[1] - 1)
    return np.asarray(edges[on_rim & no_chord])


def borders_of(triangles: Floats) -> Floats:
    """The edges (n, 2, 3) that only one of `triangles` has. A doubled triangle counts once."""
    edges = _edges(triangles[_distinct(triangles)[0]])
    firsts, counts = _distinct(edges)
    return np.asarray(edges[firsts[counts == 1]])


def _distinct(shapes: Floats) -> tuple[Ints, Ints]:
    """The first of each set of equal `shapes` (n, corners, 3), and the size of that set."""
    # Sorted, so that the order of the corners does not matter, and without negative zeros.
    coordinates = np.sort(shapes, axis=1) + 0.0
    # The 24 bytes of a shape's middle are compared as one value.
    middles = coordinates.sum(axis=1).view("V24").ravel()
    _, firsts, counts = np.unique(middles, return_index=True, return_counts=True)
    return firsts, counts


def _edges(triangles: Floats) -> Floats:
    return triangles[:, [[0, 1], [1, 2], [2, 0]]].reshape(-1, 2, 3)
