"""Places in a level for guards and targets to stand."""

import numpy as np


def floor_points(triangles, count, random):
    """Points spread evenly over the triangles that face up."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = normals[:, 2] * (normals[:, 2] > 0.8 * np.linalg.norm(normals, axis=1))
    chosen = triangles[random.choice(len(triangles), count, p=areas / areas.sum())]
    return np.einsum("nc,nca->na", random.dirichlet(np.ones(3), count), chosen)
