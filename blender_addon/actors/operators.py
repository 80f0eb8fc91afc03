"""Add Patrol, Add Chaser, Add Turret, Simulate and Move Post Here."""

from bpy.types import Object

from ...core.errors import EncounterError
from ...core.numerics.arrays import unit
from ...core.work import Work
from ..context import Context, Depsgraph
from ..reading.curves import new_poly_curve
from ..reading.guards import feet_and_height, give_sector
from ..reading.motion import world_matrix
from ..reading.presence import all_disabled, present
from ..reading.roles import ACTOR_ROLES, acts
from ..reading.scenario import forward_of, other_target
from ..scene.objects import alive, named, new_empty, new_object, select_only
from ..scene.roles import MISSION_ROLES, give_role, in_use, role_of, selected_characters, the_player
from ..scene.settings import settings
from ..scene.units import metres_per_unit
from ..ui.casting import CastingOperator
from ..ui.operators import EncounterOperator, JobOperator
from ..ui.props import object_name
from .bakes import NO_PLAYER, SIMULATION, bake_simulation
from .mounts import mounted_among
from .patrol_paths import FRONT, square
from .posts import move_posts


def _refuse_player(context: Context, objects: list[Object], role: str) -> None:
    if (player := the_player(context.scene)) in objects:
        assert player is not None
        raise EncounterError(
            f"'{player.name}' is the player, so it cannot be a {role}: deselect it"
        )


def _new_actor(context: Context, name: str, player_ahead: float | None = None) -> Object:
    """An empty, and a player `player_ahead` metres before it if the scene has none."""
    if player_ahead is not None and the_player(context.scene) is None:
        player = new_empty(context, "Player", (0, -player_ahead, 0), "SINGLE_ARROW", 1.8)
        settings(context.scene).player = player
    actor = new_empty(context, name)
    select_only(context, actor)
    return actor


def _square_path(context: Context, depsgraph: Depsgraph, guard: Object) -> Object:
    """A loop that starts under the guard, the way that it faces."""
    scale = metres_per_unit(context.scene)
    ahead = unit(forward_of(guard, world_matrix(guard, depsgraph)) * (1, 1, 0), FRONT)
    curve = new_poly_curve(f"{guard.name} Path", square(ahead) / scale, closed=True)
    path = new_object(context, curve.name, curve)
    path.location = (feet_and_height(guard, depsgraph)[0] / scale).tolist()
    return path


class ENCOUNTER_OT_add_patrol(CastingOperator):
    """Make the selected objects walk the selected curve, or a new loop"""

    bl_idname = "encounter.add_patrol"
    bl_label = "Add Patrol"

    path: object_name("Path", "The curve to walk")

    def run(self, context: Context) -> None:
        scene, chosen = context.scene, selected_characters(context)
        curves = [obj for obj in chosen if obj.type == "CURVE"]
        path = named(scene, self.path) if self.path else next(reversed(curves), None)
        if path is not None and path.type != "CURVE":
            raise EncounterError(f"'{path.name}' is not a curve: choose a curve object as the path")
        guards = [obj for obj in chosen if obj != path and (self.path or obj not in curves)]
        _refuse_player(context, guards, "patrol")
        if not guards:
            guards = [_new_actor(context, "Guard")]
            give_sector(context, guards)
        new = set(give_role(scene, guards, "patrol"))
        # Once: after each new path, Blender would rebuild the relations of the whole scene.
        depsgraph = context.evaluated_depsgraph_get()
        mounted = mounted_among(context, depsgraph, guards) if path is None else set()
        for place, guard in enumerate(sorted(guards, key=lambda obj: obj.name)):
            stored = role_of(guard, "patrol")
            kept = path or alive(stored.path, scene)
            if kept is None and guard in mounted:
                self.report({"INFO"}, f"'{guard.name}' is high over the floor, so it stays there")
                continue
            stored.path = kept or _square_path(context, depsgraph, guard)
            if path is not None and guard in new:
                stored.start = place / len(guards)


class ENCOUNTER_OT_add_chaser(CastingOperator):
    """Make the selected objects follow the player when it comes near, or when they see it"""

    bl_idname = "encounter.add_chaser"
    bl_label = "Add Chaser"

    def run(self, context: Context) -> None:
        _refuse_player(context, chosen := selected_characters(context), "chaser")
        give_role(context.scene, chosen or [_new_actor(context, "Chaser", 1.8)], "chaser")


class ENCOUNTER_OT_add_turret(CastingOperator):
    """Make the selected objects turn to the player and fire while it is in their sector"""

    bl_idname = "encounter.add_turret"
    bl_label = "Add Turret"

    def run(self, context: Context) -> None:
        _refuse_player(context, chosen := selected_characters(context), "turret")
        turrets = chosen or [_new_actor(context, "Turret", 8.0)]
        give_role(context.scene, turrets, "turret")
        give_sector(context, turrets)


class ENCOUNTER_OT_simulate(JobOperator):
    """Play the scene's range against the player's animation, and key the actors and bullets"""

    bl_idname = "encounter.simulate"
    bl_label = "Simulate"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        scene = context.scene
        if not in_use(scene, "sector", *ACTOR_ROLES, *MISSION_ROLES):
            return "Add a guard first"
        has_work = the_player(scene) or present(scene, "patrol")
        if not (has_work or any(other_target(obj, scene) for obj in present(scene, "sector"))):
            return all_disabled(scene, "patrol") or NO_PLAYER
        return None

    def work(self, context: Context) -> Work[str]:
        return bake_simulation(context, context.scene)


class ENCOUNTER_OT_move_post(EncounterOperator):
    """Make the place where the selected guards now stand their own, and bring their paths along"""

    bl_idname = "encounter.move_post"
    bl_label = "Move Post Here"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        has_guards = any(map(acts, selected_characters(context)))
        return None if has_guards else "Select the guards that you moved"

    def run(self, context: Context) -> None:
        move_posts(context, SIMULATION, [*filter(acts, selected_characters(context))])
