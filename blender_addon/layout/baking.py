"""Map Layout, and the mesh that it makes."""

from typing import Any

from bpy.types import Scene

from ...core.layout.layout_map import TOTALS, LayoutMap
from ...core.layout.scales import Scale, scale_for
from ...core.numerics.arrays import Ints
from ...core.plans.colormap import COLORMAP
from ...core.work import Work, part
from ..baking.bakes import Bake, BakeKind
from ..baking.outputs import retouching
from ..context import Context
from ..maps.layouts import layout_inputs, read_question
from ..maps.meshes import (
    LAYOUT_NAME,
    cells_object,
    is_whole,
    map_of,
    read_attribute,
    read_corners,
    set_attribute,
    show_map,
)
from ..maps.overlays import Faces
from ..scene import notices
from ..scene.objects import is_editable
from ..scene.settings import settings
from ..ui.operators import JobOperator

NO_SPAWN = "Walk times need a start: add a player, or choose Spawns"
LAYOUT = BakeKind(
    LAYOUT_NAME,
    "Layout Map",
    "encounter.map_layout",
    layout_inputs,
    scene_wide=True,
    cleared=lambda scene: settings(scene).property_unset("layout_map"),
)


class ENCOUNTER_OT_map_layout(JobOperator):
    """Colour the floor by what is seen from it, how soon it is reached and how many pass it"""

    bl_idname = "encounter.map_layout"
    bl_label = "Map Layout"

    def work(self, context: Context) -> Work[str]:
        summary = yield from bake_layout(context, context.scene)
        show_map(context.scene, True, LAYOUT)
        return summary


def bake_layout(context: Context, scene: Scene) -> Work[str]:
    question = yield from part(read_question(context, scene), 0.0, 0.05)
    found = yield from part(question.answer(), 0.05, 1.0)
    with Bake(context, LAYOUT, scene) as bake:
        settings(scene).layout_map = _write(bake, scene, found)
    for note in found.notes + [NO_SPAWN] * (not question.teams):
        notices.tell(note)
    area, longest = found.totals["area"], found.totals["longest_sight"]
    return f"Mapped {area:,.0f} m², whose longest sight line is {longest:,.1f} m"


def _write(bake: Bake, scene: Scene, found: LayoutMap) -> Any:
    paints = [(f"Layout {band}", color) for band, color in enumerate(COLORMAP)]
    obj = cells_object(bake, scene, "Layout Map", found.cells, paints)
    for name, values in found.attributes.items():
        set_attribute(obj.data, name, values)
    for name in TOTALS:
        obj.pop(name, None)
    for name, total in {"cell_size": found.cells.size, **found.totals}.items():
        obj[name] = total
    _paint(obj, scene)
    return obj


def baked_totals(obj: Any) -> dict[str, float]:
    """Less those that the user has made into something else."""
    return {name: obj[name] for name in TOTALS if isinstance(obj.get(name), float)}


def shown_scale(scene: Scene, totals: dict[str, float]) -> Scale:
    return scale_for(settings(scene).layout_shown.lower(), totals)


def paint(scene: Scene) -> None:
    """Colours the map by the measure that is chosen."""
    obj = map_of(scene, LAYOUT)
    if obj is not None and is_editable(obj.data) and is_whole(obj, _names_shown(scene)):
        with retouching(scene, LAYOUT.name, obj.data):
            _paint(obj, scene)


def read_faces(scene: Scene) -> Faces:
    obj = map_of(scene, LAYOUT)
    return read_corners(obj, scene, _names_shown(scene)), _bands(obj, scene)


def _names_shown(scene: Scene) -> list[str]:
    return [settings(scene).layout_shown.lower(), "meeting"]


def _bands(obj: Any, scene: Scene) -> Ints:
    values = (read_attribute(obj.data, name) for name in _names_shown(scene))
    return shown_scale(scene, baked_totals(obj)).bands(*values)


def _paint(obj: Any, scene: Scene) -> None:
    set_attribute(obj.data, "material_index", _bands(obj, scene))
    obj.data.update()
