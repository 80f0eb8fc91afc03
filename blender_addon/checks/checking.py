"""Check Level: runs the checks, and stores what they find."""

from collections.abc import Iterator

from bpy.types import Scene

from ...core.checks.findings import Report
from ...core.review.standing import standing_of
from ...core.work import Work
from ..baking.bakes import Bake, BakeKind, registered_kinds
from ..baking.fingerprints import AnyOrder
from ..context import Context
from ..live.judging import judge_level
from ..reading.roles import read_senses
from ..reading.scenario import cast_of
from ..scene.settings import settings
from ..scene.units import metres_per_unit
from ..ui.operators import JobOperator


def _inputs(context: Context, scene: Scene) -> Iterator[object]:
    yield from registered_kinds["ROUTE"].inputs(context, scene)
    yield AnyOrder([(obj, *vars(read_senses(obj, scene)).values()) for obj in cast_of(scene)])
    yield settings(scene).lose_on


def _forget(scene: Scene) -> None:
    settings(scene).findings.clear()
    settings(scene).property_unset("finding_index")
    settings(scene).property_unset("standing")


CHECK = BakeKind(
    "CHECK", "Check", "encounter.check_level", _inputs, scene_wide=True, cleared=_forget
)


class ENCOUNTER_OT_check_level(JobOperator):
    """Find what is out of reach, traps, soft-locks, falls, faulty patrols and too tight a margin"""

    bl_idname = "encounter.check_level"
    bl_label = "Check Level"

    def work(self, context: Context) -> Work[str]:
        return bake_check(context, context.scene)


def bake_check(context: Context, scene: Scene) -> Work[str]:
    report = yield from judge_level(context)
    with Bake(context, CHECK, scene, finish=lambda: _write(scene, report)):
        pass
    count = {0: "No findings", 1: "1 finding"}.get(
        len(report.findings), f"{len(report.findings)} findings"
    )
    return f"{count}. {_standing(scene, report)}"


def _standing(scene: Scene, report: Report) -> str:
    if report.is_winnable is None:
        return "Click Add Goal to check that the level can be won"
    return standing_of(report, settings(scene).lose_on).sentence


def _write(scene: Scene, report: Report) -> None:
    _forget(scene)
    settings(scene).standing = _standing(scene, report)
    for finding in report.findings:
        entry = settings(scene).findings.add()
        entry.kind, entry.message = finding.kind, finding.message
        entry.object = scene.objects.get(finding.name)
        entry.location = (finding.place / metres_per_unit(scene)).tolist()
