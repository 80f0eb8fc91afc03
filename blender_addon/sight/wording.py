"""A verdict in words."""

import math

from ...core.perception.senses import nearness_share
from ...core.perception.verdict import Outcome, Verdict

REASONS = {
    Outcome.SEEN: "Seen",
    Outcome.TOO_FAR: "Too far",
    Outcome.CONCEALED: "Concealed",
    Outcome.TOO_NEAR: "Too near",
    Outcome.TOO_WIDE: "Too wide",
    Outcome.TOO_HIGH: "Too high",
    Outcome.TOO_LOW: "Too low",
    Outcome.BLOCKED: "Blocked by {}",
}


def reason(verdict: Verdict) -> str:
    return REASONS[verdict.outcome].format(verdict.blocker)


def distance(verdict: Verdict) -> str:
    return f"{verdict.distance:.2f} m"


def time_to_spot(verdict: Verdict, notice_time: float) -> str:
    return f"{notice_time * float(nearness_share(verdict.distance, verdict.sight_range)):.2f} s"


def bearing(verdict: Verdict) -> str:
    named = {0.0: "Straight ahead", 180.0: "Straight behind"}
    return _sided(verdict.bearing, "left", "right", named)


def elevation(verdict: Verdict) -> str:
    return _sided(verdict.elevation, "above", "below", {0.0: "Level"})


def off_axis(verdict: Verdict) -> str:
    return f"{math.degrees(verdict.off_axis):.1f}°"


def _sided(angle: float, positive: str, negative: str, named: dict[float, str]) -> str:
    degrees = round(abs(math.degrees(angle)), 1)
    return named.get(degrees, f"{degrees}° {positive if angle > 0 else negative}")
