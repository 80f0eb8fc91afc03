"""A chaser's rings with their handles, a patrol's path, and the player's capsule."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object, Scene

from ...core.numerics.arrays import UP, Points, Vec3, length, transformed
from ...core.simulation.patrols import spaced_along
from ..context import Context
from ..live.derived import Derived
from ..live.preview import previewed_move
from ..reading.curves import read_polyline
from ..reading.guards import feet_and_height
from ..reading.motion import custom_value, world_matrix
from ..reading.roles import path_of, read_chaser, read_patrol
from ..reading.scenario import forward_of
from ..scene.objects import active
from ..scene.roles import role_of, the_player
from ..scene.units import metres_per_unit, player_body
from ..viewport.drawing import CAUTION, PATH, SAFE, Drawing, capsule, circle, faded, fan
from ..viewport.handles import Handle, HandleGroup
from ..viewport.overlays import Overlay, running_tool
from .meters import keyed_meter
from .patrol_marks import marks_of, walk_of_guard

CHEVRON_SPACING, CHEVRON_SIZE = 1.5, 0.16  # metres
MOST_CHEVRONS = 200
ACROSS = np.array([1.0, 0.0, 0.0])

Rings = tuple[Vec3, float, float]  # the centre, the detect radius and the lose radius


def _read_rings(context: Context, obj: Object) -> Rings:
    chaser = read_chaser(obj, context.scene)
    assert chaser is not None
    feet = feet_and_height(obj, context.evaluated_depsgraph_get())[0]
    if (move := previewed_move(context, obj)) is not None:
        feet = transformed(move, feet)
    return feet, chaser.detect_radius, max(chaser.lose_radius, chaser.detect_radius)


def _draw_rings(rings: Rings) -> Drawing:
    (centre, detect, lose), drawing = rings, Drawing()
    inner, outer = circle(centre, detect), circle(centre, lose)
    disc = fan(inner, centre)
    drawing.fill(disc, [faded(CAUTION, 0.2), faded(CAUTION, 0.2), faded(CAUTION, 0.0)])
    drawing.polyline(inner, CAUTION)
    drawing.segments(outer[:-1], faded(CAUTION, 0.6), width=1.5)
    return drawing


def _read_path(context: Context, obj: Object) -> tuple[Points, bool] | None:
    if (path := path_of(obj, context.scene)) is None:
        return None
    line = read_polyline(path, context.evaluated_depsgraph_get())
    patrol = read_patrol(obj, context.scene, line)
    assert patrol is not None
    walk = walk_of_guard(context, obj, patrol)
    return line.points if walk is None else walk, patrol.loop


def _draw_path(path: tuple[Points, bool] | None) -> Drawing | None:
    if path is None:
        return None
    (points, loop), drawing = path, Drawing()
    if loop:
        points = np.concatenate([points, points[:1]])
    drawing.polyline(points, PATH)
    tips, along = spaced_along(points, CHEVRON_SPACING, MOST_CHEVRONS)
    if not loop:
        along[1::2] *= -1
    aside = np.cross(along, (0, 0, 1))
    for side in (aside, -aside):
        drawing.segments(np.stack([tips, tips + (side - along) * CHEVRON_SIZE], axis=1), PATH)
    return drawing


def _read_player(context: Context, scene: Scene) -> tuple[Vec3, float, float] | None:
    player, depsgraph = the_player(scene), context.evaluated_depsgraph_get()
    if player is None or not player.visible_get():
        return None
    # A mesh shows where the player is already; an empty does not.
    if player.type != "EMPTY" and player != active(context):
        return None
    body, crouch = player_body(scene), np.array(custom_value(player, depsgraph, "crouch"))
    height = body.height * float(body.crouch_factor(crouch))
    return feet_and_height(player, depsgraph)[0], body.radius, height


def _draw_player(shape: tuple[Vec3, float, float] | None) -> Drawing | None:
    if shape is None:
        return None
    drawing = Drawing()
    capsule(drawing, *shape, SAFE)
    return drawing


def _read_ghost(context: Context, obj: Object) -> tuple[Vec3, Vec3, float, float] | None:
    """Where Live's preview has a walker on this frame, the way that it faces, and its size."""
    if (move := previewed_move(context, obj)) is None or not role_of(obj, "patrol").path:
        return None
    depsgraph, body = context.evaluated_depsgraph_get(), player_body(context.scene)
    feet, height = feet_and_height(obj, depsgraph)
    ahead = forward_of(obj, move @ world_matrix(obj, depsgraph))
    return transformed(move, feet), ahead, body.radius, min(height, body.height)


def _draw_ghost(ghost: tuple[Vec3, Vec3, float, float] | None) -> Drawing | None:
    if ghost is None:
        return None
    (feet, ahead, radius, height), drawing = ghost, Drawing()
    capsule(drawing, feet, radius, height, PATH)
    middle = feet + UP * height / 2
    drawing.arrow(middle, middle + ahead * 3 * radius, PATH, radius)
    return drawing


def _meter(context: Context, guard: Object) -> Drawing | None:
    """A playtest draws its own."""
    return None if running_tool.drawing else keyed_meter(context, guard)


_player = Derived(_read_player, _draw_player)

OVERLAYS = (
    Overlay("chaser", Derived(_read_rings, _draw_rings)),
    Overlay("patrol", Derived(_read_path, _draw_path)),
    Overlay("patrol", Derived(_read_ghost, _draw_ghost)),
    Overlay("patrol", marks_of),
    Overlay("sector", _meter),
    Overlay(None, lambda context, scene: running_tool.drawing or _player(context, scene)),
)


class ENCOUNTER_GGT_chaser(HandleGroup):
    bl_label = "Chaser Rings"
    role = "chaser"

    @staticmethod
    def handles(context: Context, obj: Object) -> Sequence[Handle]:
        centre, detect, lose = _read_rings(context, obj)
        stored, scale = role_of(obj, "chaser"), metres_per_unit(context.scene)

        def radius_at(point: Vec3) -> float:
            return float(length((point - centre)[:2])) / scale

        # On opposite sides, so that both can be grabbed when the radii are equal.
        places = {"detect_radius": centre + ACROSS * detect, "lose_radius": centre - ACROSS * lose}
        return [
            Handle(place, stored, name, radius_at, axis=ACROSS, color=CAUTION)
            for name, place in places.items()
        ]
