"""Add Player and Add Guard: figures at the 3D cursor that are ready to play."""

import math

from bpy.props import BoolProperty
from bpy.types import Event, Object
from mathutils import Matrix

from ...core.numerics.arrays import Vec3, length
from ..context import Context
from ..reading.guards import give_sector
from ..reading.placing import ground_of, lacks_floor, place_near_cursor
from ..scene.figures import (
    PERSON_HEIGHT,
    PERSON_RADIUS,
    build_mesh,
    person,
    shared_material,
)
from ..scene.formats import stamp
from ..scene.objects import cursor_of, new_object, select_only
from ..scene.roles import give_role, role_of, the_player
from ..scene.settings import settings
from ..scene.units import metres_per_unit, player_body
from ..ui.operators import EncounterOperator, Status
from .patrol_paths import FRONT, fitting_patrol, give_path
from .presets import NEW_GUARD, apply_preset

JUMP_HEIGHT, MAX_DROP = 1.0, 3.0  # metres, for a first player who could do neither
FLOOR_SIZE = (24.0, 24.0, 0.2)  # metres
START_OFF = 10.0  # metres from the middle of a new floor, so that a guard there sees nobody yet
STANDING_SWEEP = math.radians(90)


def new_figure(context: Context, name: str, feet: Vec3) -> Object:
    """A selected body of the player's size. `name` is also its paint."""
    scale, body = metres_per_unit(context.scene), player_body(context.scene)
    mesh = build_mesh(name, person(name), shared_material)
    wide, tall = body.radius / PERSON_RADIUS / scale, body.height / PERSON_HEIGHT / scale
    mesh.transform(Matrix.Diagonal((wide, wide, tall, 1.0)))
    obj = new_object(context, name, mesh)
    obj.location = (feet / scale).tolist()
    select_only(context, obj)
    return obj


def _add_floor(context: Context) -> None:
    scale = metres_per_unit(context.scene)
    slab = "box", "Floor", (0, 0, -FLOOR_SIZE[2] / 2), FLOOR_SIZE
    mesh = build_mesh("Floor", [slab], shared_material)
    mesh.transform(Matrix.Scale(1 / scale, 4))
    new_object(context, "Floor", mesh).location = context.scene.cursor.location
    if view := getattr(context.space_data, "region_3d", None):
        view.view_location = context.scene.cursor.location
        view.view_distance = 1.4 * FLOOR_SIZE[0] / scale


def new_guard(context: Context, feet: Vec3, ahead: Vec3) -> Object:
    guard = new_figure(context, "Guard", feet)
    guard.rotation_euler.z = math.atan2(ahead[0], -ahead[1])
    give_sector(context, [guard])
    give_role(context.scene, [guard], "patrol")
    apply_preset(context.scene, guard, NEW_GUARD)
    return guard


class ENCOUNTER_OT_add_player(EncounterOperator):
    """Add a body on the floor under the 3D cursor, and make it the player"""

    bl_idname = "encounter.add_player"
    bl_label = "Add Player"

    use_floor: BoolProperty(
        name="Add a Floor",
        description="Also add a floor, if the level has no room to walk on",
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> Status:
        if not self.properties.is_property_set("use_floor"):
            self.use_floor = True
        return self.execute(context)

    def run(self, context: Context) -> str | None:
        scene, ground = context.scene, ground_of(context)
        stamp(scene)
        stored, former = settings(scene), the_player(scene)
        if self.use_floor and lacks_floor(ground):
            _add_floor(context)
            stored.player = new_figure(context, "Player", cursor_of(scene) + FRONT * START_OFF)
            stored.player.rotation_euler.z = math.pi
        else:
            stored.player = new_figure(context, "Player", place_near_cursor(context, ground))
        if former is not None:
            self.warn(f"'{former.name}' is no longer the player: delete it, or choose it again")
        elif not player_body(scene).leaves_floor:
            stored.jump_height = JUMP_HEIGHT / metres_per_unit(scene)
            stored.max_drop = MAX_DROP / metres_per_unit(scene)
            return f"The player jumps {JUMP_HEIGHT:g} m and drops {MAX_DROP:g} m: see Player's Body"
        return None


class ENCOUNTER_OT_add_guard(EncounterOperator):
    """Add a guard on the floor under the 3D cursor. It patrols, and chases a player it spots"""

    bl_idname = "encounter.add_guard"
    bl_label = "Add Guard"

    def run(self, context: Context) -> None:
        ground = ground_of(context)
        feet = place_near_cursor(context, ground)
        # One that had to step aside, perhaps for the player, sets off with its back to the cursor.
        aside = (feet - cursor_of(context.scene)) * (1, 1, 0)
        corners = fitting_patrol(ground, feet, aside if length(aside) > 1 else FRONT)
        guard = new_guard(context, feet, FRONT if corners is None else corners[1] - corners[0])
        if corners is None:
            role_of(guard, "patrol").sweep_angle = STANDING_SWEEP
            self.warn(f"'{guard.name}' has no room to patrol, so it stands: use Draw Patrol")
        else:
            give_path(context, [guard], corners, closed=len(corners) > 2)
