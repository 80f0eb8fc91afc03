"""Add Player and Add Guard: figures at the 3D cursor that are ready to play."""

import math

import bpy
import numpy as np
from bpy.types import Material, Object
from mathutils import Matrix

from ...core.movement.walking import Ground
from ...core.numerics.arrays import Vec3
from ..context import Context
from ..reading.guards import give_sector
from ..reading.level import level_as_built
from ..scene.figures import CAST_PAINTS, PERSON_HEIGHT, PERSON_RADIUS, build_mesh, person
from ..scene.formats import stamp
from ..scene.meshes import new_material
from ..scene.objects import new_object, select_only
from ..scene.roles import give_role, role_of, the_player
from ..scene.settings import settings
from ..scene.units import metres_per_unit, player_body
from ..ui.operators import EncounterOperator
from .patrol_paths import FRONT, fitting_patrol, give_path
from .presets import NEW_GUARD, apply_preset

JUMP_HEIGHT, MAX_DROP = 1.0, 3.0  # metres, for a first player who could do neither
STANDING_SWEEP = math.radians(90)


def _material(paint: str) -> Material:
    name, (color, roughness, glow) = f"Encounter {paint}", CAST_PAINTS[paint]
    known = bpy.data.materials.get((name, None))
    return known or new_material(name, color, roughness=roughness, glow=glow)


def ground_of(context: Context) -> Ground:
    return Ground(level_as_built(context), player_body(context.scene))


def under_cursor(context: Context, ground: Ground) -> Vec3:
    """On the floor at the 3D cursor, or at the cursor itself over none."""
    cursor: Vec3 = np.array(context.scene.cursor.location) * metres_per_unit(context.scene)
    if (floor := ground.floor_for(cursor)) is None:
        return cursor
    # A cursor at the origin is often inside the slab that is the floor.
    above = ground.floors(np.array([[*cursor[:2], floor]]), 0.0, np.inf)[1].tolist()
    return np.array([*cursor[:2], ground.lowest_with_headroom([floor, *above])])


def new_figure(context: Context, name: str, feet: Vec3) -> Object:
    """A selected body of the player's size. `name` is also its paint."""
    scale, body = metres_per_unit(context.scene), player_body(context.scene)
    mesh = build_mesh(name, person(name), _material)
    wide, tall = body.radius / PERSON_RADIUS / scale, body.height / PERSON_HEIGHT / scale
    mesh.transform(Matrix.Diagonal((wide, wide, tall, 1.0)))
    obj = new_object(context, name, mesh)
    obj.location = (feet / scale).tolist()
    select_only(context, obj)
    return obj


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

    def run(self, context: Context) -> str | None:
        scene, feet = context.scene, under_cursor(context, ground_of(context))
        stamp(scene)
        stored, former = settings(scene), the_player(scene)
        stored.player = new_figure(context, "Player", feet)
        if former is not None:
            self.warn(f"'{former.name}' is no longer the player: delete it, or choose it again")
        elif not player_body(scene).leaps:
            stored.jump_height = JUMP_HEIGHT / metres_per_unit(scene)
            stored.max_drop = MAX_DROP / metres_per_unit(scene)
            return f"The player jumps {JUMP_HEIGHT:g} m and drops {MAX_DROP:g} m: see its panel"
        return None


class ENCOUNTER_OT_add_guard(EncounterOperator):
    """Add a guard on the floor under the 3D cursor, with a sector and a patrol that fits there"""

    bl_idname = "encounter.add_guard"
    bl_label = "Add Guard"

    def run(self, context: Context) -> None:
        ground = ground_of(context)
        feet = under_cursor(context, ground)
        corners = fitting_patrol(ground, feet)
        guard = new_guard(context, feet, FRONT if corners is None else corners[1] - corners[0])
        if corners is None:
            role_of(guard, "patrol").sweep_angle = STANDING_SWEEP
            self.warn(f"'{guard.name}' has no room to patrol, so it stands: use Draw Patrol")
        else:
            give_path(context, [guard], corners, closed=len(corners) > 2)
