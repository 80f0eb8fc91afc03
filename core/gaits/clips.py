"""What a walk or a run on the spot says about the ground: how fast it goes by, and who is on it."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Points, Vec3, length

SWINGS = 0.25  # of the longest way that any joint goes to and fro: a foot goes at least this far
# Of the rig's height: a foot steps at least so far, and comes so near to the lowest point.
LEAST_STEP, ANKLE = 0.02, 0.15
# Of a joint's own lift: up to the first it shows the ground's speed, and to the second it may be
# on the ground.
LOWEST, LOW = 0.1, 0.35
SLIP = 0.25  # of the speed: a joint that is further from it is not planted
LEAST_STANCE = 0.08  # of the time


@dataclass(frozen=True, eq=False)
class Clip:
    seconds: float
    speed: float  # m/s, or 0 if no foot shows one
    planted: Bools  # (s, joints), from each sample to the next
    grounded: Floats  # (joints,), the height of each while it is planted
    cycles: int = 1  # of two steps each
    start: float = 0.0  # the share of the clip at which the leading joint is foremost

    @classmethod
    def of(cls, joints: Points, seconds: float, forward: Vec3, lead: int | None = None) -> "Clip":
        """From `joints` (s + 1, n, 3), evenly from its start to its end, up from the rig's origin.

        Clips with the same `lead`, which is a joint of a foot, are in step.
        """
        ahead, heights = joints @ forward, joints[..., 2]
        swings, lows = np.ptp(ahead, axis=0), heights.min(axis=0)
        is_foot = swings > max(SWINGS * swings.max(), LEAST_STEP * np.ptp(heights))
        size = max(np.ptp(heights), swings.max())
        # The floor is at the origin, unless the rig hangs from that.
        is_foot &= lows <= max(lows.min(initial=0.0, where=is_foot), lows.min()) + ANKLE * size
        lifts = np.maximum(heights[1:], heights[:-1]) - lows - 1e-4 * size
        lifts /= np.maximum(np.ptp(heights, axis=0), 1e-9)
        velocities = np.diff(joints, axis=0) * (len(joints) - 1) / seconds
        backwards = -velocities @ forward
        shown = backwards[is_foot & (lifts <= LOWEST) & (backwards > 0)]
        if not len(shown):
            return cls(seconds, 0.0, np.zeros(lifts.shape, dtype=bool), lows)
        speed = float(np.median(shown))
        slips = length((velocities + speed * forward)[..., :2])
        planted = is_foot & (lifts <= LOW) & (slips < SLIP * speed)
        planted &= planted.mean(axis=0) >= LEAST_STANCE
        waves = np.fft.rfft(ahead[:-1, _most_planted(planted) if lead is None else lead])
        cycles = 1 + int(np.abs(waves[1:]).argmax())
        start = -np.angle(waves[cycles]) / (2 * np.pi * cycles)
        grounded = (heights[:-1] * planted).sum(axis=0) / np.maximum(planted.sum(axis=0), 1)
        return cls(seconds, speed, planted, grounded, cycles, float(start))

    @property
    def lead(self) -> int:
        return _most_planted(self.planted)

    @property
    def stride(self) -> float:
        """Metres a cycle."""
        return self.speed * self.seconds / self.cycles

    def laps(self, phases: Floats) -> Floats:
        """How often it has played after so many cycles."""
        return self.start + phases / self.cycles

    def planted_at(self, phases: Floats) -> Bools:
        """(f, joints)."""
        samples = np.floor(self.laps(phases) * len(self.planted)).astype(np.intp)
        return self.planted.take(samples, axis=0, mode="wrap")


def _most_planted(planted: Bools) -> int:
    return int(planted.sum(axis=0).argmax())
