"""Map Reach: the floor that the player can get to, and back from, as a mesh."""

import math
from typing import Any

from bpy.types import Object, Scene

from ...core.checks.findings import at
from ...core.errors import EncounterError
from ...core.plans.colormap import Rgb
from ...core.stealth.maps.reach import AREAS, ReachMap
from ...core.work import Work, part
from ..baking.bakes import Bake
from ..context import Context
from ..live.answers import analysis
from ..live.derived import Derived
from ..maps.meshes import cells_object, is_map_shown, set_attribute, show_map
from ..maps.overlays import draw_legend
from ..maps.reading import read_with_movers
from ..scene import notices
from ..scene.objects import named
from ..scene.roles import the_player
from ..scene.settings import peek, settings
from ..ui.operators import JobOperator
from ..ui.props import object_name
from ..viewport.drawing import Drawing
from ..viewport.overlays import Overlay
from .bakes import REACH, checked_cell_size, made, pointed_at

# By the value of `reach`. They differ in lightness too, for any colour vision.
SHADES: tuple[tuple[str, Rgb], ...] = (
    ("Never", (0.42, 0.16, 0.36)),
    ("No Way Back", (0.98, 0.66, 0.18)),
    ("There and Back", (0.22, 0.66, 0.72)),
)


class ENCOUNTER_OT_map_reach(JobOperator):
    """Colour the floor by whether the player can get there, and back again"""

    bl_idname = "encounter.map_reach"
    bl_label = "Map Reach"

    start: object_name("Start", "The object to start from")

    def work(self, context: Context) -> Work[str]:
        scene = context.scene
        summary = yield from bake_reach(
            context, scene, named(scene, self.start) if self.start else None
        )
        show_map(scene, True, REACH)
        return summary


def bake_reach(context: Context, scene: Scene, start: Object | None = None) -> Work[str]:
    start = start or pointed_at(scene, "reach_start") or the_player(scene)
    if (start := start or pointed_at(scene, "route_start")) is None:
        raise EncounterError("There is nowhere to start from: add a player, or choose Reach From")
    cell_size = checked_cell_size(context)
    scenario = yield from part(read_with_movers(context, {"start": start}), 0.0, 0.2)
    assert scenario.start is not None
    found = yield from part(analysis().reach_map(scenario, scenario.start, cell_size), 0.2, 1.0)
    with Bake(context, REACH, scene) as bake:
        settings(scene).reach_map, settings(scene).reach_start = _write(bake, scene, found), start
    never, one_way, two_way = found.totals.values()
    if found.falls:
        fall = found.falls[0]
        depth = f"{fall.depth:.1f} m" if math.isfinite(fall.depth) else "out of the level"
        notices.tell(
            f"The player can fall {depth} at {at(fall.place)}: Check Level shows each fall"
        )
    return (
        f"'{start.name}' can reach {one_way + two_way:,.0f} m², of which {one_way:,.0f} with no way"
        f" back, and never {never:,.0f}"
    )


def _write(bake: Bake, scene: Scene, found: ReachMap) -> Any:
    paints = [(f"Reach: {label}", color) for label, color in SHADES]
    obj = cells_object(bake, scene, "Reach Map", found.cells, paints)
    for name in ("reach", "material_index"):
        set_attribute(obj.data, name, found.reach)
    obj.data.update()
    for name, area in found.totals.items():
        obj[name] = area
    obj["falls"] = len(found.falls)
    return obj


def reach_areas(scene: Scene) -> list[tuple[str, float]]:
    """Each kind of floor on the baked map with its m², the best first."""
    obj = made(scene, REACH, "map")
    rows = zip(SHADES, AREAS, strict=True)
    return [] if obj is None else [(label, obj.get(name, 0.0)) for (label, _), name in rows][::-1]


def _legend(shown: bool) -> Drawing | None:
    entries = [(label.capitalize(), color) for label, color in SHADES[::-1]]
    return draw_legend("Reach", entries) if shown else None


def _is_shown(context: Context, scene: Scene) -> bool:
    return bool(peek(scene, "reach_map")) and is_map_shown(scene, REACH)


REACH_LEGEND = Overlay(None, Derived(_is_shown, _legend))
