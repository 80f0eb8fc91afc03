"""Places in a level for guards and targets to stand."""

import numpy as np


def floor_points(triangles, count, random):
    """Points spread evenly over the triangles that face up."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = normals[:, 2] * (normals[:, 2] > 0.8 * np.linalg.norm(normals, axis=1))
    chosen = triangles[random.choice(len(triangles), count, p=areas / areas.sum())]
    return np.einsum("nc,nca->na", random.dirichlet(np.ones(3), count), chosen)


def brute_fractions(triangles, origins, ends):
    """Each segment's first hit, by Möller and Trumbore's test against every triangle."""
    first, along, across = (triangles - triangles[:, :1] * [[0], [1], [1]]).transpose(1, 0, 2)
    fractions = []
    for origin, end in zip(*np.broadcast_arrays(origins, ends), strict=True):
        sideways, lifted = np.cross(end - origin, across), np.cross(origin - first, along)
        with np.errstate(all="ignore"):
            u, v, t = np.array(
                [
                    ((origin - first) * sideways).sum(1),
                    lifted @ (end - origin),
                    (across * lifted).sum(1),
                ]
            ) / (along * sideways).sum(1)
            hit = (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) & (t <= 1)
        fractions.append(t[hit].min(initial=np.inf))
    return np.array(fractions)


def distance_to_edges(triangles, origin, end):
    """The least distance between one segment and any triangle's edge."""
    starts = triangles.reshape(-1, 3)
    edges = np.roll(triangles, 1, axis=1).reshape(-1, 3) - starts
    step, gap = end - origin, origin - starts
    a, b, c = step @ step, edges @ step, gap @ step
    e, f = (edges * edges).sum(1) + 1e-30, (edges * gap).sum(1)
    s = ((b * f - c * e) / np.maximum(a * e - b * b, 1e-30)).clip(0, 1)
    t = ((b * s + f) / e).clip(0, 1)
    s = ((b * t - c) / a).clip(0, 1)
    return np.linalg.norm(gap + s[:, None] * step - t[:, None] * edges, axis=1).min()
