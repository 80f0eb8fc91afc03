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
        # A bake can replace another's owner, such as a missile, so the list is made anew each time.
        while due := _due(context, tried):
            (kind, owner), count = due[0], len(tried) + len(due)
            tried.add((kind.name, owner.session_uid))
            again = REBAKES[kind]
            assert again is not None
            try:
                yield from part(again(context, owner), (len(tried) - 1) / count, len(tried) / count)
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


def _due(context: Context, tried: set[tuple[str, int]]) -> list[Baked]:
    context.evaluated_depsgraph_get()
    freshness = Freshness(context)
    # A simulation turns a drag into a guard's own place, which answers then count differently.
    bakes = sorted(all_bakes(context.scene), key=lambda bake: bake[0].name != SIMULATION_NAME)
    return [
        (kind, owner)
        for kind, owner in freshness.in_order(bakes)
        if freshness.has_changed((kind, owner))
        and (kind.name, owner.session_uid) not in tried
        and is_editable(owner)
    ]
