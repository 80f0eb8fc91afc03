"""What a check of a mission comes to: in a sentence, and as a pass or a failure."""

from dataclasses import dataclass
from typing import Literal

from ..checks.findings import Report
from ..missions.rules import LoseOn
from ..simulation.scenario import SAMPLES_PER_SECOND
from ..stealth.routing.margins import margin_frames, margin_words

GAP = 1 / SAMPLES_PER_SECOND


@dataclass(frozen=True)
class Standing:
    word: Literal["No mission", "Cannot be won", "Spotted", "Glimpsed", "Unseen"]
    sentence: str


def standing_of(report: Report, lose_on: LoseOn) -> Standing:
    if report.is_winnable is None:
        return Standing("No mission", "There is no goal, so there is no route")
    if not report.is_winnable or (verdict := report.verdict) is None:
        return Standing("Cannot be won", "The mission cannot be won")
    if verdict.word == "UNSEEN":
        margin = margin_words(report.best_margin or 0.0)
        return Standing("Unseen", f"The mission can be won unseen. The best margin is {margin}")
    by = f" by '{verdict.guard}'" * bool(verdict.guard)
    if verdict.word == "GLIMPSED":
        return Standing("Glimpsed", f"The mission can be won, but the best route is glimpsed{by}")
    if lose_on == "SPOTTED":
        words = f"The mission cannot be won: the best route is spotted{by}, and that loses it"
        return Standing("Cannot be won", words)
    return Standing("Spotted", f"The mission can be won, but the best route is spotted{by}")


def failure_of(report: Report, standing: Standing, min_margin: float | None, strict: bool) -> str:
    """Why it fails the check, or nothing. If `strict`, any finding fails it."""
    if standing.word in ("No mission", "Cannot be won"):
        return standing.sentence
    if min_margin is not None:
        if standing.word != "Unseen":
            return f"No route is unseen, so none has the margin of {min_margin:g} s that is wanted"
        best = report.best_margin or 0.0
        if margin_frames(best, GAP) < margin_frames(min_margin, GAP):
            return f"The best margin is {best:.2f} s, under the {min_margin:g} s wanted"
    if strict and report.findings:
        return "It has findings, and --strict allows none"
    return ""
