"""A verdict in words."""

import math

from ...core.perception.senses import nearness_share
from ...core.perception.verdict import Judgement, Outcome

REASONS = {
    Outcome.SEEN: "Seen",
    Outcome.TOO_FAR: "Too far",
    Outcome.CONCEALED: "Concealed",
    Outcome.TOO_NEAR: "Too near",
    Outcome.TOO_WIDE: "Outside the angle",
    Outcome.TOO_HIGH: "Too high",
    Outcome.TOO_LOW: "Too low",
    Outcome.BLOCKED: "Blocked by {}",
}


def reason(verdict: Judgement) -> str:
    return REASONS[verdict.outcome].format(verdict.blocker)


def distance(verdict: Judgement) -> str:
    return f"{verdict.distance:.2f} m"


def time_to_spot(verdict: Judgement, notice_time: float) -> str:
    return f"{notice_time * float(nearness_share(verdict.distance, verdict.sight_range)):.2f} s"


def bearing(verdict: Judgement) -> str:
    named = {0.0: "Straight ahead", 180.0: "Straight behind"}
    return _sided(verdict.bearing, "left", "right", named)


def elevation(verdict: Judgement) -> str:
    return _sided(verdict.elevation, "above", "below", {0.0: "Level"})


def off_axis(verdict: Judgement) -> str:
    return f"{math.degrees(verdict.off_axis):.1f}°"


def _sided(angle: float, positive: str, negative: str, named: dict[float, str]) -> str:
    degrees = round(abs(math.degrees(angle)), 1)
    return named.get(degrees, f"{degrees}° {positive if angle > 0 else negative}")
