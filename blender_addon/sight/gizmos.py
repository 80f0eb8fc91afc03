"""The sector's overlay and handles."""

from functools import partial

from bpy.types import Object

from ...core.numerics.arrays import Vec3
from ...core.sectors.guide import Guide
from ..context import Context
from ..live.derived import Derived
from ..scene.objects import active
from ..scene.roles import role_of
from ..scene.settings import peek
from ..scene.units import metres_per_unit
from ..viewport.drawing import ACCENT, CALM, PATH, Drawing
from ..viewport.handles import Handle, HandleGroup
from ..viewport.overlays import Overlay, running_tool
from .earshot import earshot_handles, earshot_rings
from .pictures import off_picture, sector_picture, sight_picture
from .watching import Watch, verdict, watch

# The angle's handles sit inside the rim, so that a shut sector does not bury them under another.
EDGE_SHARE = 0.85


def _is_active(context: Context, guard: Object) -> bool:
    return guard == active(context) and guard.select_get()


def _is_filled(context: Context) -> bool:
    """Over an exposure map it is only outlined: a tint would falsify the map's colours."""
    exposure_map = peek(context.scene, "exposure_map")
    is_baked_shown = exposure_map is not None and exposure_map.visible_get()
    return not (is_baked_shown or peek(context.scene, "use_live"))


def _read_sector(context: Context, guard: Object) -> tuple[Watch, bool, bool, bool]:
    judged = verdict(context, guard)
    is_seen = judged is not None and judged.seen
    return watch(context, guard), is_seen, _is_active(context, guard), _is_filled(context)


def _sector_or_off(context: Context, guard: Object) -> Drawing:
    return (_off if guard.name in running_tool.switched_off else _sector)(context, guard)


def _sight_line(context: Context, guard: Object) -> Drawing | None:
    if guard.name in running_tool.switched_off:
        return None
    return (_active_line if _is_active(context, guard) else _line)(context, guard)


_sector = Derived(_read_sector, lambda inputs: sector_picture(*inputs))
_off = Derived(watch, off_picture)
_line = Derived(verdict, partial(sight_picture, active=False))
_active_line = Derived(verdict, partial(sight_picture, active=True))

OVERLAYS = (
    Overlay("sector", _sector_or_off),
    Overlay("sector", _sight_line),
    Overlay("sector", earshot_rings),
)


class ENCOUNTER_GGT_sector(HandleGroup):
    bl_label = "Sector"
    role = "sector"

    @staticmethod
    def handles(context: Context, obj: Object) -> list[Handle]:
        own, sector = watch(context, obj), role_of(obj, "sector")
        gaze, scale = own.gaze, metres_per_unit(context.scene)
        guide, radius = Guide.across(gaze, own.view.floor_height), float(gaze.radius[0])

        def reach_at(point: Vec3) -> float:
            return guide.reach_at(point) / scale

        def reach(name: str, distance: float) -> Handle:
            return Handle(guide.at(0.0, distance), sector, name, reach_at, guide.ahead, color=CALM)

        def edge(name: str, plane: Guide, angle: float, side: int) -> Handle:
            position = plane.at(side * angle / 2, EDGE_SHARE * radius)
            color = ACCENT if name == "angle" else PATH
            opening_at = partial(plane.opening_at, side=side)
            return Handle(position, sector, name, opening_at, normal=plane.normal, color=color)

        handles = [reach("radius", radius)]
        handles += [edge("angle", guide, gaze.angle[0], side) for side in (1, -1)]
        if gaze.limited_vertically[0]:
            handles.append(edge("vertical_angle", Guide.upright(gaze), gaze.vertical_angle[0], 1))
        if gaze.inner_radius[0] > 0:
            handles.append(reach("inner_radius", gaze.inner_radius[0]))
        return handles + earshot_handles(context, obj)
