"""The one `Analysis`, which buttons and Live share, and Live's latest answers."""

from dataclasses import dataclass, field

from ...core.simulation.rounds import Rounds
from ...core.stealth.analysis import Analysis, ExposureMap
from ...core.stealth.routing.distinct import DistinctRoutes
from ...core.stealth.routing.route import Difficulty, Route
from ...core.stealth.routing.ways import Ways
from ...core.stealth.verdict import Verdict
from ..scene import changes
from .derived import Found

_analysis = changes.Memory[None, Analysis](outlasts_undo=True)


def analysis() -> Analysis:
    return _analysis.only(None, Analysis)


@dataclass
class Answers:
    """What Live last found. Each part is replaced as soon as it is ready."""

    time_limit: float = 0.0
    read_for: float = 0.0  # the last automatic limit that was past what had been read
    rounds: Found[Rounds] = field(default_factory=Found)
    exposure: Found[ExposureMap] = field(default_factory=Found)
    route: Found[Route] = field(default_factory=Found)
    ways: Found[Ways] = field(default_factory=Found)
    difficulty: Found[Difficulty] = field(default_factory=Found)  # which has no draft
    verdict: Found[Verdict] = field(default_factory=Found)  # nor has this
    distinct: Found[DistinctRoutes] = field(default_factory=Found)  # nor have these
    is_behind: bool = True  # the draft of the latest edit is not whole yet


_answers = changes.Memory[int, Answers]()


def answers(scene_uid: int) -> Answers:
    return _answers.get(scene_uid) or _answers.setdefault(scene_uid, Answers())
