"""Floors and discs coloured by surface, a ball's trajectory, and its handles."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object, Scene

from ...core.areas.faces import Faces
from ...core.areas.overlap import Balls, Floors
from ...core.ball.trajectory import Ending, Trajectory
from ...core.numerics.arrays import UP, Vec3, length
from ...core.plans.floor_fills import borders_of, disc_fills, rim_of
from ...core.world.geometry import UNTAGGED, Geometry
from ...core.world.level import AnimatedLevel
from ..context import Context
from ..live.derived import Derived
from ..reading.level import read_level
from ..scene.objects import active
from ..scene.roles import role_of
from ..scene.settings import peek, settings
from ..scene.units import metres_per_unit
from ..viewport.drawing import ACCENT, NEUTRAL, Color, Drawing, circle, faded
from ..viewport.handles import Handle, HandleGroup
from ..viewport.overlays import Overlay
from .balls import LIVE_TRIANGLES, Footprint, placed_footprint, read_footprint
from .preview import live_trajectory, start_of, struck_trajectory
from .readouts import UNTAGGED_COLOR, live_rows, stopping_distance
from .rolls import velocity_of

# The velocity's arrow reaches as far as the ball would in this time.
ARROW_SECONDS = 0.5
# Tinting more would make every edit of the level lag.
TINTED_TRIANGLES = 50_000
EAST = np.array([1.0, 0.0, 0.0])


def _colors(scene: Scene) -> list[Color]:
    return [faded(surface.color, 1.0) for surface in peek(scene, "surfaces") or ()]


def _draw_floors(inputs: tuple[Geometry, list[Color]]) -> Drawing:
    (geometry, colors), drawing = inputs, Drawing()
    tagged = geometry.surfaces != UNTAGGED
    if tagged.sum() > TINTED_TRIANGLES:
        return drawing
    faces = Faces.of(geometry.only(tagged))
    for surface, color in enumerate(colors):
        triangles = faces.triangles[faces.lying & (faces.surfaces == surface)]
        drawing.fill(triangles, faded(color, 0.18))
        drawing.segments(borders_of(triangles), faded(color, 0.8), 1.5, hidden_alpha=0.0)
    return drawing


def _read_fixed_floors(context: Context, scene: Scene) -> tuple[Geometry, list[Color]]:
    return read_level(context).fixed, _colors(scene)


def _read_floors(context: Context, scene: Scene) -> tuple[Drawing, Geometry, list[Color]] | None:
    """The tints are shown only while a floor or a ball is being worked on."""
    obj = active(context)
    if not (obj and obj.select_get() and (role_of(obj, "floor") or role_of(obj, "footprint"))):
        return None
    return _live_fixed_floors(context, scene), read_level(context).moving(), _colors(scene)


def _draw_all_floors(inputs: tuple[Drawing, Geometry, list[Color]] | None) -> Drawing | None:
    if inputs is None:
        return None
    fixed, moving = inputs[0], _draw_floors(inputs[1:])
    return Drawing(fixed.lines + moving.lines, fixed.fills + moving.fills)


def _read_disc(context: Context, ball: Object) -> tuple[Footprint, AnimatedLevel, list[Color]]:
    return *placed_footprint(context, ball), _colors(context.scene)


def _draw_disc(inputs: tuple[Footprint, AnimatedLevel, list[Color]]) -> Drawing:
    footprint, level, colors = inputs
    centre, radius, drawing = footprint.centre, footprint.radius, Drawing()
    drawing.polyline(circle(centre, radius), faded(NEUTRAL, 0.6), 1.5)
    floors, ball = Floors(level, LIVE_TRIANGLES), Balls.of(centre, radius)
    for patches in filter(None, floors.patches(ball, np.arange(1), footprint.touching)):
        triangles, surfaces = disc_fills(patches, centre, radius)
        tints = np.array([*colors, UNTAGGED_COLOR])[surfaces, None]
        drawing.fill(triangles, tints * (1, 1, 1, 0.6))
        # The ball itself hides most of its disc.
        drawing.fill(triangles, tints * (1, 1, 1, 0.6), on_top=True)
        drawing.segments(rim_of(triangles, centre, radius), NEUTRAL, hidden_alpha=0.5)
    return drawing


def _read_label(context: Context, ball: Object) -> tuple[Vec3, str] | None:
    if not ball.select_get():
        return None
    footprint = read_footprint(ball, context.evaluated_depsgraph_get())
    text = "\n".join(f"{row.name}  {row.share:.0%}" for row in live_rows(context, ball))
    return footprint.centre + UP * footprint.radius * 1.1, text


def _draw_label(label: tuple[Vec3, str] | None) -> Drawing | None:
    if label is None or not label[1]:
        return None
    drawing = Drawing()
    drawing.label(*label)
    return drawing


def _read_arrow(context: Context, ball: Object) -> tuple[Vec3, Vec3, float] | None:
    if not (ball.select_get() and any(settings(ball).footprint.velocity[:2])):
        return None
    return *_arrow(context, ball), read_footprint(ball, context.evaluated_depsgraph_get()).radius


def _draw_arrow(arrow: tuple[Vec3, Vec3, float] | None) -> Drawing | None:
    if arrow is None:
        return None
    (start, tip, radius), drawing = arrow, Drawing()
    drawing.arrow(start, tip, ACCENT, head=0.7 * radius)
    return drawing


def _arrow(context: Context, ball: Object) -> tuple[Vec3, Vec3]:
    start = start_of(context, ball)
    return start, start + velocity_of(ball, context.scene) * ARROW_SECONDS


def _read_trajectory(context: Context, ball: Object) -> tuple[Trajectory | None, bool]:
    is_selected = ball.select_get()
    return (live_trajectory if is_selected else struck_trajectory)(context, ball), is_selected


def _draw_trajectory(inputs: tuple[Trajectory | None, bool]) -> Drawing | None:
    trajectory, is_selected = inputs
    if trajectory is None or not trajectory.moves:
        return None
    drawing, track = Drawing(), trajectory.track
    color = ACCENT if is_selected else NEUTRAL
    drawing.polyline(track, faded(color, 0.9), hidden_alpha=0.35)
    if trajectory.ending is Ending.STOPS:
        drawing.polyline(circle(track[-1], trajectory.radius), color)
    if is_selected:
        drawing.label(track[-1], stopping_distance(trajectory), color)
    return drawing


_live_fixed_floors = Derived(_read_fixed_floors, _draw_floors)
live_disc = Derived(_read_disc, _draw_disc)
OVERLAYS = (
    Overlay(None, Derived(_read_floors, _draw_all_floors)),
    Overlay("footprint", live_disc),
    Overlay("footprint", Derived(_read_label, _draw_label)),
    Overlay("footprint", Derived(_read_arrow, _draw_arrow)),
    Overlay("footprint", Derived(_read_trajectory, _draw_trajectory)),
)


class ENCOUNTER_GGT_footprint(HandleGroup):
    bl_label = "Footprint"
    role = "footprint"

    @staticmethod
    def handles(context: Context, obj: Object) -> Sequence[Handle]:
        stored, scale = settings(obj).footprint, metres_per_unit(context.scene)
        footprint = read_footprint(obj, context.evaluated_depsgraph_get())
        centre, (start, tip) = footprint.centre, _arrow(context, obj)

        def radius_at(point: Vec3) -> float:
            return float(length(point - centre)) / scale

        def velocity_at(point: Vec3) -> Vec3:
            velocity: Vec3 = (point - start) * (1.0, 1.0, 0.0) / ARROW_SECONDS
            return velocity.round(3) / scale

        # On the west, since a first velocity is most often dragged or typed along +X.
        return (
            Handle(centre - EAST * footprint.radius, stored, "radius", radius_at, axis=EAST),
            Handle(tip, stored, "velocity", velocity_at, normal=UP, color=ACCENT),
        )
