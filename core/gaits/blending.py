"""How much of each clip shows on each frame, and how far it has played."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Points, flat, smoothstep, wrap_angle
from ..numerics.polylines import running_total
from .clips import Clip

FADE_SECONDS = 0.3
TURNING = 0.3  # strides that a turn by one radian counts as, so that it steps round on the spot
# Of the walk's own speed: it stands under the first, and takes shorter steps under the second.
STANDS, STROLLS = 0.1, 0.75
BACKING = 0.7  # with this share of its way backwards, the clip plays in reverse
SHORTEST_STEPS = 0.6  # of the walk's own
BREAKS_INTO_A_RUN = (0.25, 0.75)  # of the way from the walk's own speed to the run's


@dataclass(frozen=True, eq=False)
class Blend:
    """On f frames. The walk lies over the idle, and the run over both, as in the NLA."""

    walk: Clip
    run: Clip | None
    phases: Floats  # in cycles
    walking: Floats
    running: Floats

    @classmethod
    def along(
        cls, places: Points, headings: Floats, step: float, walk: Clip, run: Clip | None
    ) -> "Blend":
        """Of a body at `places` (f, 3), which are `step` seconds apart."""
        moves = np.diff(flat(places))
        turns = wrap_angle(np.diff(headings))
        distances = np.hypot(np.abs(moves), TURNING * walk.stride * turns)
        is_backing = (moves * np.exp(-1j * headings[1:])).real < -BACKING * distances
        speeds = distances / step
        moving = smoothstep(speeds / (STANDS * walk.speed))
        size = np.sqrt(speeds / (STROLLS * walk.speed)).clip(SHORTEST_STEPS, 1.0)
        running: Floats = np.zeros(len(moves))
        strides = size * walk.stride
        if run is not None:
            low, high = walk.speed + np.multiply(BREAKS_INTO_A_RUN, abs(run.speed - walk.speed))
            running = smoothstep((np.abs(moves) / step - low) / max(high - low, 1e-9))
            strides = strides + running * (run.stride - strides)
        phases = running_total(np.where(is_backing, -1, 1) * distances / strides)
        return cls(walk, run, phases, _faded(moving * size, step), _faded(running, step))

    @property
    def planted(self) -> Bools:
        """(f, joints). A body that stands has all its feet on the ground."""
        walking, running = self.walking[:, None], self.running[:, None]
        shares = 1 - walking + walking * self.walk.planted_at(self.phases)
        if self.run is not None:
            shares += running * (self.run.planted_at(self.phases) - shares)
        return np.asarray(shares > 0.5)


def _faded(values: Floats, step: float) -> Floats:
    """From between the frames (f - 1,) to a mean round each of them (f,)."""
    if not len(values):
        return np.zeros(1)
    half = max(round(FADE_SECONDS / step / 2), 1)
    return np.convolve(np.pad(values, half, "edge"), np.ones(2 * half) / (2 * half), "valid")


def wrapped(frames: Floats, laps: Floats, gap: float) -> tuple[Floats, Floats]:
    """Linear keys for the share of a lap. It jumps back between two keys that are `gap` apart.

    Motion blur looks between the frames, where a slower jump would play the clip backwards.
    """
    whole = np.floor(laps)
    at = np.flatnonzero(np.diff(whole))
    is_forward, line = whole[at + 1] > whole[at], np.maximum(whole[at], whole[at + 1])
    spans = frames[at + 1] - frames[at]
    ahead = (spans * (line - laps[at]) / (laps[at + 1] - laps[at])).clip(2 * gap, spans - 2 * gap)
    jumps = np.column_stack([frames[at] + ahead - gap / 2, frames[at] + ahead + gap / 2])
    places = np.repeat(at + 1, 2)
    ends = np.column_stack([is_forward, ~is_forward]).ravel()
    return np.insert(frames, places, jumps.ravel()), np.insert(laps - whole, places, ends)
