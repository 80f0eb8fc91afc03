"""The built-in projectile: one unit long, with its nose along -Y and its origin in the middle."""

import numpy as np

from ...numerics.arrays import Ints, Points

HULL, PAINT, FLAME = range(3)
SIDES = 12
FINS = 4
NOZZLE = 0.42  # its Y
# From nose to tail: a ring's Y and radius, and the part that the band behind it belongs to.
PROFILE = np.array(
    [
        (-0.50, 0.004, PAINT),
        (-0.44, 0.040, PAINT),
        (-0.35, 0.070, PAINT),
        (-0.24, 0.082, HULL),
        (0.34, 0.082, PAINT),
        (NOZZLE, 0.060, FLAME),
        (0.50, 0.004, FLAME),
    ]
)
FIN = np.array([(0.12, 0.075), (0.32, 0.21), (0.43, 0.21), (0.36, 0.07)])  # Y and radius


def rocket() -> tuple[Points, Ints, Ints]:
    """Vertices (v, 3), quads (q, 4), and each quad's part (q,)."""
    body = _revolved(PROFILE, np.arange(SIDES) / SIDES)
    fins = _revolved(FIN, (np.arange(FINS) + 0.5) / FINS)
    index = np.arange(len(body)).reshape(SIDES, -1)
    beside = np.roll(index, -1, axis=0)
    bands = np.stack([index[:, :-1], index[:, 1:], beside[:, 1:], beside[:, :-1]], axis=-1)
    quads = np.vstack([bands.reshape(-1, 4), len(body) + np.arange(len(fins)).reshape(-1, 4)])
    parts = np.concatenate([np.tile(PROFILE[:-1, 2], SIDES), np.full(FINS, PAINT)])
    return np.vstack([body, fins]), quads, parts.astype(np.int32)


def _revolved(outline: Points, turns: Points) -> Points:
    angles = 2 * np.pi * turns[:, None]
    across = np.broadcast_arrays(
        outline[:, 1] * np.cos(angles), outline[:, 0], outline[:, 1] * np.sin(angles)
    )
    return np.stack(across, axis=-1).reshape(-1, 3)
