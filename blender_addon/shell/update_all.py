"""Update All."""

from ...core.errors import EncounterError
from ...core.work import Work, part
from ..baking.freshness import Baked, Freshness, all_bakes
from ..context import Context
from ..features import REBAKES
from ..reading.roles import SIMULATION_NAME
from ..scene.objects import is_editable
from ..ui.operators import JobOperator, Status


class ENCOUNTER_OT_update_all(JobOperator):
    """Bake again all that is out of date, each after the bakes that it is made from"""

    bl_idname = "encounter.update_all"
    bl_label = "Update All"

    def work(self, context: Context) -> Work[str]:
        self._updated: list[str] = []
        tried: set[tuple[str, int]] = set()
        # A bake can make another's owner, such as a missile, so the list is made until none is due.
        while bakes := _while_any_is_due(context, tried):
            for index, (kind, owner) in enumerate(bakes):
                if not _is_due(Freshness(context), (kind, owner), tried):
                    continue
                tried.add((kind.name, owner.session_uid))
                again, share = REBAKES[kind], 1 / len(bakes)
                assert again is not None
                try:
                    yield from part(again(context, owner), index * share, (index + 1) * share)
                    self._updated.append(kind.label)
                except EncounterError as error:
                    self.warn(f"{kind.label} is still out of date. {error}")
        if not tried:
            return "Everything is up to date"
        return f"Updated: {', '.join(dict.fromkeys(self._updated)) or 'nothing'}"

    def stopped(self) -> Status:
        if not self._updated:
            return super().stopped()
        return self.succeed(f"Stopped, after updating: {', '.join(dict.fromkeys(self._updated))}")


def _while_any_is_due(context: Context, tried: set[tuple[str, int]]) -> list[Baked]:
    """All the bakes, each after those that it reads."""
    context.evaluated_depsgraph_get()
    freshness = Freshness(context)
    # A simulation turns a drag into a guard's own place, which answers then count differently.
    bakes = sorted(all_bakes(context.scene), key=lambda bake: bake[0].name != SIMULATION_NAME)
    bakes = freshness.in_order(bakes)
    return bakes if any(_is_due(freshness, bake, tried) for bake in bakes) else []


def _is_due(freshness: Freshness, bake: Baked, tried: set[tuple[str, int]]) -> bool:
    kind, owner = bake
    try:
        is_untried = (kind.name, owner.session_uid) not in tried
    except ReferenceError:  # an earlier bake has removed it
        return False
    return is_untried and is_editable(owner) and freshness.has_changed(bake)
