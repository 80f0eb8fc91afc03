"""Where a sphere comes to rest on triangles."""

import numpy as np

from ..numerics.arrays import Bools, Flat, Floats, Vec3, dot, flat, unit
from ..numerics.triangles import area_normals

# In radii: a ball is lifted this far onto an edge beside it.
KERB = 1 / 8


def set_down(triangles: Floats, centre: Vec3, radius: float) -> Vec3 | None:
    """Straight down, or up for one that is sunk into the floor as far as its centre."""
    heights, above = _resting_heights(triangles, centre, radius)
    # A ball would rest on top of a wall that it merely touches.
    beside = ~above & (heights > centre[2] + KERB * radius)
    usable = (heights <= centre[2] + radius * (1 + KERB)) & ~beside & np.isfinite(heights)
    return np.append(centre[:2], heights[usable].max()) if usable.any() else None


def _resting_heights(triangles: Floats, place: Vec3, radius: float) -> tuple[Floats, Bools]:
    """Where the centre of a sphere stops when lowered onto each triangle (n, 3, 3) at `place`.

    Gives the heights (n,), -inf for a miss, and whether the centre is right above the triangle.
    """
    corners, heights = flat(triangles) - flat(place), triangles[..., 2]
    edges, rises = corners[:, [1, 2, 0]] - corners, heights[:, [1, 2, 0]] - heights

    # The upright plane through an edge cuts a circle from the sphere, which rests on that edge.
    runs = np.abs(edges)
    headings = np.where(runs > 0, edges, 1.0) / np.where(runs > 0, runs, 1.0)
    starts = corners * headings.conj()
    circles = np.sqrt(np.maximum(radius**2 - starts.imag**2, 0.0))
    touches = circles * rises / np.maximum(np.hypot(runs, rises), 1e-300)
    along = np.clip(touches - starts.real, 0.0, runs)
    room = radius**2 - np.abs(starts + along) ** 2
    lifts = heights + rises * along / np.where(runs > 0, runs, 1.0) + np.sqrt(np.abs(room))
    on_edges = np.where(room > 0, lifts, -np.inf).max(axis=1)

    # On a face, the sphere touches at the point one radius from its centre along the normal.
    crosses = area_normals(triangles)
    windings = np.sign(crosses[:, 2:])
    normals = unit(crosses * windings)

    def weights(spokes: Flat) -> tuple[Floats, Bools]:
        """The barycentric weights, not yet scaled, of the point from which `spokes` lead."""
        areas = ((spokes.conj() * spokes[:, [1, 2, 0]]).imag * windings)[:, [1, 2, 0]]
        return areas, (areas >= 0).all(axis=1) & (areas.sum(axis=1) > 0)

    areas, on_face = weights(corners + radius * flat(normals)[:, None])
    contacts = dot(areas, heights) / np.where(on_face, areas.sum(axis=1), 1.0)
    on_faces = np.where(on_face, contacts + radius * normals[:, 2], -np.inf)
    return np.maximum(on_edges, on_faces), weights(corners)[1]
