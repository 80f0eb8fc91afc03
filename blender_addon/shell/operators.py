"""Clear Bake, Remove Role and Mark Blocker."""

from bpy.props import EnumProperty
from bpy.types import ID, Object

from ...core.errors import EncounterError
from ..baking.bakes import BakeKind, clear_bake, require_clearable
from ..context import Context
from ..features import BAKE_KINDS
from ..scene.characters import character_of
from ..scene.formats import stamp
from ..scene.objects import active, is_output, owner_of, require_editable, selected
from ..scene.records import baker_of, record_of
from ..scene.roles import ROLES, role_of
from ..scene.settings import settings
from ..ui.operators import EncounterOperator
from .settings import BLOCKING


def _chosen(context: Context) -> list[Object]:
    picked = [*filter(None, (*selected(context), active(context)))]
    return list(dict.fromkeys([*picked, *map(character_of, picked)]))


def _clear(context: Context, bakes: list[tuple[BakeKind, ID]]) -> None:
    for kind, owner in bakes:
        require_clearable(kind, owner)
    # Outputs go first: one that has a bake of its own is removed along with its owner's.
    for kind, owner in sorted(bakes, key=lambda bake: -_generation(bake[1])):
        clear_bake(context.scene, kind, owner)


def _generation(block: ID) -> int:
    """How many bakes lie between the user's own data and `block`."""
    owner = owner_of(block)
    return int(is_output(block)) if owner is None else 1 + _generation(owner)


class ENCOUNTER_OT_clear_bake(EncounterOperator):
    """Remove what the bake made, and give back the animation that it replaced"""

    bl_idname = "encounter.clear_bake"
    bl_label = "Clear Bake"

    kind: EnumProperty(
        name="Kind",
        description="Which bake to clear",
        items=[
            ("ALL", "All", "Every scene-wide bake, and every bake of the selected objects"),
            *(
                (name, kind.label, f"Only the {kind.label} bake")
                for name, kind in BAKE_KINDS.items()
            ),
        ],
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> str:
        kinds = [kind for name, kind in BAKE_KINDS.items() if self.kind in ("ALL", name)]
        bakes = [(kind, owner) for kind in kinds for owner in self._owners(context, kind)]
        _clear(context, bakes)
        labels = dict.fromkeys(kind.label for kind, _ in bakes)
        return f"Cleared: {', '.join(labels)}" if bakes else "There was no bake to clear"

    def _owners(self, context: Context, kind: BakeKind) -> list[ID]:
        scene = context.scene
        if kind.scene_wide:
            # An appended object brings its keys without the scene that baked them.
            baked = any(record_of(block, kind.name) for block in (scene, *scene.objects))
            return [scene] if baked else []
        objects = _chosen(context) or list(scene.objects)
        bakers = (baker_of(obj, kind.name) for obj in objects)
        candidates = dict.fromkeys((*bakers, *filter(None, map(owner_of, objects))))
        return [owner for owner in candidates if record_of(owner, kind.name)]


class ENCOUNTER_OT_remove_role(EncounterOperator):
    """Take this role from the selected objects, and clear the bakes that came of it"""

    bl_idname = "encounter.remove_role"
    bl_label = "Remove Role"

    role: EnumProperty(
        name="Role",
        description="The role to take away",
        items=[(role.upper(), role.title(), f"The {role} role") for role in ROLES],
    )

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if _chosen(context) else "Select an object that has the role"

    def run(self, context: Context) -> None:
        role = self.role.lower()
        objects = [obj for obj in _chosen(context) if role_of(obj, role)]
        if not objects:
            raise EncounterError(f"No selected object has the {role} role: select one that does")
        for obj in objects:
            require_editable(obj)
        kinds = [kind for kind in BAKE_KINDS.values() if role in kind.roles]
        _clear(context, [(k, obj) for k in kinds for obj in objects if record_of(obj, k.name)])
        for obj in objects:
            role_of(obj, role).enabled = False


class ENCOUNTER_OT_mark_blocker(EncounterOperator):
    """Choose whether the selected objects block, are see-through, or are ignored"""

    bl_idname = "encounter.mark_blocker"
    bl_label = "Mark Blocker"

    blocking: EnumProperty(
        name="Counts As", description="What they are to the level", items=BLOCKING
    )

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if _chosen(context) else "Select the objects to mark"

    def run(self, context: Context) -> None:
        objects = _chosen(context)
        for obj in objects:
            require_editable(obj)
        for obj in objects:
            stamp(obj)
            settings(obj).blocking = self.blocking
