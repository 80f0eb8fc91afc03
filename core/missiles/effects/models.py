"""The built-in projectiles: each is one unit long, with its nose along -Y."""

from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Ints, Points

SIDES = 12
FIN_PART = 1


@dataclass(frozen=True)
class Model:
    # From nose to tail: a ring's Y and radius, and the part that the band behind it belongs to.
    profile: tuple[tuple[float, float, int], ...]
    nozzle: float  # the Y at which its trail begins
    fin: tuple[tuple[float, float], ...] = ()  # four corners, as Y and radius
    fins: int = 0

    def mesh(self) -> tuple[Points, Ints, Ints]:
        """Vertices (v, 3), quads (q, 4), and each quad's part (q,)."""
        profile = np.array(self.profile)
        body = _revolved(profile, np.arange(SIDES) / SIDES)
        fins = _revolved(
            np.reshape(self.fin, (-1, 2)), (np.arange(self.fins) + 0.5) / (self.fins or 1)
        )
        index = np.arange(len(body)).reshape(SIDES, -1)
        beside = np.roll(index, -1, axis=0)
        bands = np.stack([index[:, :-1], index[:, 1:], beside[:, 1:], beside[:, :-1]], axis=-1)
        quads = np.vstack([bands.reshape(-1, 4), len(body) + np.arange(len(fins)).reshape(-1, 4)])
        parts = np.concatenate([np.tile(profile[:-1, 2], SIDES), np.full(self.fins, FIN_PART)])
        return np.vstack([body, fins]), quads, parts.astype(np.int32)


MODELS = {
    "ROCKET": Model(
        (
            (-0.5, 0.004, 1), (-0.44, 0.04, 1), (-0.35, 0.07, 1), (-0.24, 0.082, 0),
            (0.34, 0.082, 1), (0.42, 0.06, 2), (0.5, 0.004, 2),
        ),
        nozzle=0.42, fin=((0.12, 0.075), (0.32, 0.21), (0.43, 0.21), (0.36, 0.07)), fins=4,
    ),
    "MAGIC": Model(
        (
            (-0.2, 0.002, 0), (-0.185, 0.076, 0), (-0.14, 0.14, 0), (-0.076, 0.185, 0),
            (0.0, 0.2, 0), (0.1, 0.175, 1), (0.3, 0.09, 1), (0.8, 0.002, 1),
        ),
        nozzle=0.0,
    ),
    # Its origin is just behind its head, which is how deep it goes in.
    "ARROW": Model(
        (
            (-0.12, 0.001, 2), (-0.02, 0.032, 2), (-0.03, 0.011, 0), (0.87, 0.011, 0),
            (0.88, 0.001, 0),
        ),
        nozzle=0.88, fin=((0.62, 0.01), (0.72, 0.055), (0.86, 0.06), (0.83, 0.01)), fins=3,
    ),
    "TRACER": Model(
        ((-0.2, 0.002, 0), (-0.16, 0.03, 0), (-0.05, 0.042, 0), (0.25, 0.035, 1), (0.8, 0.002, 1)),
        nozzle=0.1,
    ),
}  # fmt: skip


def _revolved(outline: Points, turns: Points) -> Points:
    angles = 2 * np.pi * turns[:, None]
    across = np.broadcast_arrays(
        outline[:, 1] * np.cos(angles), outline[:, 0], outline[:, 1] * np.sin(angles)
    )
    return np.stack(across, axis=-1).reshape(-1, 3)
