"""Add Goal, Add Door, Add Key, Add Switch and Unlock Door."""

from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ..context import Context
from ..reading.classify import has_shape, is_scenery
from ..reading.placing import place_to_walk_to
from ..reading.scenario import figures_of, goal_of
from ..scene.figures import Part
from ..scene.formats import stamp
from ..scene.objects import cursor_of, is_output, new_marker, require_editable, select_only
from ..scene.roles import give_role, players, role_of, roles_of, selected_characters, subject
from ..scene.settings import settings
from ..scene.units import metres_per_unit
from ..ui.operators import EncounterOperator
from .leaves import leaf_of, nearest_empty_doorway
from .models import KEY, SWITCH, USUAL_DOOR, leaf, new_model


def _with(objects: list[Object], *roles: str) -> list[Object]:
    return [obj for obj in objects if any(role_of(obj, role) for role in roles)]


def _free(objects: list[Object], scene: Scene) -> list[Object]:
    """Those that play no part yet, and are no part of a building."""
    taken = {
        *figures_of(scene),
        *players(scene),
        goal_of(scene),
        *_with(objects, "room", "opening", "stairs"),
    }
    return [obj for obj in objects if not (obj in taken or roles_of(obj) or is_output(obj))]


def _show(context: Context, obj: Object) -> None:
    context.view_layer.update()
    if obj.visible_get():
        select_only(context, obj)


class ENCOUNTER_OT_add_goal(EncounterOperator):
    """Add the place at which the mission is won: at the 3D cursor, or else far from the player"""

    bl_idname = "encounter.add_goal"
    bl_label = "Add Goal"

    def run(self, context: Context) -> None:
        scene, far = context.scene, place_to_walk_to(context)
        stamp(scene)
        stored, former = settings(scene), goal_of(scene)
        place = cursor_of(scene) if far is None else far
        stored.route_goal = new_marker(context, "Goal", place, "CUBE")
        _show(context, stored.route_goal)
        if former is not None:
            self.warn(f"'{former.name}' is no longer the goal: delete it, or choose it again")


class ENCOUNTER_OT_add_door(EncounterOperator):
    """Make doors of the selected meshes, or hang one in the selected or the nearest doorway"""

    bl_idname = "encounter.add_door"
    bl_label = "Add Door"

    def run(self, context: Context) -> None:
        scene, chosen = context.scene, selected_characters(context)
        doors = _free(chosen, scene)
        for obj in doors:
            if not any(map(has_shape, (obj, *obj.children_recursive))):
                raise EncounterError(f"'{obj.name}' has no shape to be a door: select a mesh")
        doorways = _with(chosen, "opening") or ([] if doors else nearest_empty_doorway(scene))
        for obj in doorways:
            require_editable(obj)
        give_role(scene, doors, "door")
        doors += [leaf_of(context, doorway) for doorway in doorways]
        if not doors:
            doors = [new_model(context, "Door", leaf(*USUAL_DOOR))]
            give_role(scene, doors, "door")
        for item in _with(chosen, "key", "switch")[-1:]:
            for door in doors:
                role_of(door, "door").needs = item
        if doors[-1] not in chosen:
            _show(context, doors[-1])


def _add_item(context: Context, role: str, model: list[Part], guards: list[Object]) -> list[Object]:
    """The last of them opens the selected doors, and turns `guards` off."""
    scene, chosen = context.scene, selected_characters(context)
    doors, doorways = _with(chosen, "door"), _with(chosen, "opening")
    for obj in (*doors, *doorways, *guards):
        require_editable(obj)
    # One that is selected along with a door or a guard is meant for it.
    items = _free(chosen, scene) or (_with(chosen, role) if doors or doorways or guards else [])
    is_new = not items
    items = items or [new_model(context, role.title(), model)]
    give_role(scene, items, role)
    for door in (*doors, *(leaf_of(context, doorway) for doorway in doorways)):
        role_of(door, "door").needs = items[-1]
    for guard in guards:
        role_of(guard, "sector").off_switch = items[-1]
    if is_new and (far := place_to_walk_to(context, items[0])) is not None:
        items[0].location = (far / metres_per_unit(scene)).tolist()
    if items != chosen:
        _show(context, items[-1])
    return items


class ENCOUNTER_OT_add_key(EncounterOperator):
    """Make keys of the selected objects, or add one. The selected doors then need it"""

    bl_idname = "encounter.add_key"
    bl_label = "Add Key"

    def run(self, context: Context) -> None:
        for key in _add_item(context, "key", KEY, []):
            if is_scenery(key, context.scene):
                self.warn(
                    f"'{key.name}' looks like part of the level, but is now a key and blocks"
                    " nothing: for a new key, deselect it first"
                )


class ENCOUNTER_OT_add_switch(EncounterOperator):
    """Make switches of the selected objects, or add one. It works the selected doors and guards"""

    bl_idname = "encounter.add_switch"
    bl_label = "Add Switch"

    def run(self, context: Context) -> None:
        _add_item(context, "switch", SWITCH, _with(selected_characters(context), "sector"))


class ENCOUNTER_OT_unlock_door(EncounterOperator):
    """Let the active door open for anyone"""

    bl_idname = "encounter.unlock_door"
    bl_label = "Unlock Door"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if subject(context, "door") else "Select a door"

    def run(self, context: Context) -> None:
        door = subject(context, "door")
        assert door is not None
        require_editable(door)
        role_of(door, "door").needs = None
