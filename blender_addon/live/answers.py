"""The one `Analysis`, which buttons and Live share, and Live's latest answers."""

from dataclasses import dataclass, field
from functools import cache
from typing import Generic

from ...core.errors import EncounterError
from ...core.simulation.rounds import Rounds
from ...core.stealth.analysis import Analysis, ExposureMap
from ...core.stealth.routing.route import Difficulty, Route
from ...core.stealth.routing.ways import Ways
from ...core.work import Result
from ..scene import changes


@cache
def analysis() -> Analysis:
    return Analysis()


# It holds no Blender data, so an undo need not empty it.
changes.forget_on_load(analysis.cache_clear, on_undo=False)


@dataclass(frozen=True, eq=False)
class Found(Generic[Result]):
    """A result or the reason why there is none."""

    result: Result | None = None
    problem: str | None = None
    is_draft: bool = False
    error: EncounterError | None = None  # that gave the problem


@dataclass
class Answers:
    """What Live last found. Each part is replaced as soon as it is ready."""

    revision: int = -1  # of edits, at which the scenario was read
    question: object = None  # all that the answers depend on
    rounds: Found[Rounds] = field(default_factory=Found)
    exposure: Found[ExposureMap] = field(default_factory=Found)
    route: Found[Route] = field(default_factory=Found)
    ways: Found[Ways] = field(default_factory=Found)
    difficulty: Found[Difficulty] = field(default_factory=Found)  # which has no draft


@cache
def answers(scene_uid: int) -> Answers:
    return Answers()


changes.forget_on_load(answers.cache_clear)
