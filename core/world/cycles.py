"""The level's clock: how each thing's motion settles, and then holds or repeats for ever."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..numerics.arrays import Floats
from ..numerics.runs import Runs, keys_of

MOST_TURNS = 8  # of one round, within which it must come back into step with another
SAME_PERIOD = 1e-6  # as a share; settings arrive as float32
WHOLE = 0.02  # of a sample; a repeat that begins this near to one begins on it


@dataclass(frozen=True)
class Cycle:
    """In seconds. From `lead` on, a motion repeats with `period`."""

    lead: float = 0.0
    period: float = 0.0  # 0 if it holds; inf if it is not known ever to repeat
    longest_round: float = 0.0  # of its parts, which may come back into step only after several

    @classmethod
    def repeating(cls, period: float, lead: float = 0.0) -> "Cycle":
        return cls(lead, period, period)

    def __or__(self, other: "Cycle") -> "Cycle":
        """Of both motions together."""
        short, period = sorted((self.period, other.period))
        if short and period < math.inf:
            ratio = Fraction(period / short).limit_denominator(MOST_TURNS)
            in_step = math.isclose(ratio, period / short, rel_tol=SAME_PERIOD)
            period = period * ratio.denominator if in_step else math.inf
        longest = max(self.longest_round, other.longest_round)
        return Cycle(max(self.lead, other.lead), period, longest)

    def fold(self, times: Floats) -> Floats:
        """The earliest times at which things are as they are at `times`."""
        if not self.period:
            return np.minimum(times, self.lead)
        later = times > self.lead + self.period
        return np.where(later, self.lead + (times - self.lead) % self.period, times)

    def samples(self, gap: float, count: int) -> int:
        """How many of `count` samples, `gap` seconds apart, it takes to know them all."""
        if count < 2 or self.period == math.inf or 0 < self.period < 2 * gap:
            return count
        return min(_up(self.lead / gap) + max(_up(self.period / gap), 1), count)

    def repeats(self, gap: float, count: int) -> Floats:
        """By how many samples each later round is behind the first."""
        if self.samples(gap, count) == count or not self.period:
            return np.zeros(0)
        return np.arange(1, (count - _up(self.lead / gap)) * gap / self.period) * self.period / gap

    def unrolled(self, runs: Runs, gap: float, count: int, *, widely: bool = False) -> list[Runs]:
        """`runs` over its own `samples`, as the parts of a union over all `count`.

        A round that begins between two samples takes the nearer. `widely`, it takes both.
        """
        known = self.samples(gap, count)
        if known < count and not self.period:
            return [Runs(runs.begins, runs.ends + (count - known) * (runs.stops == known))]
        shifts, parts = self.repeats(gap, count), [runs]
        if len(shifts):
            lead = _up(self.lead / gap)
            runs = runs[runs.stops > lead]
            begins = np.maximum(runs.begins, keys_of(runs.rows, lead))
            limits = keys_of(runs.rows, count)
            for shift in shifts.tolist():
                early, late = (-_up(-shift), _up(shift)) if widely else (round(shift),) * 2
                moved = Runs(begins + early, runs.ends + late)
                if known + late > count:
                    moved = Runs(moved.begins, np.minimum(moved.ends, limits))
                    moved = moved[moved.begins < limits]
                parts.append(moved)
        return parts


STILL, ENDLESS = Cycle(), Cycle(period=math.inf)


def _up(samples: float) -> int:
    return math.ceil(samples - WHOLE)
