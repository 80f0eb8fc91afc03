"""Tag Floor, and the list of surfaces."""

from typing import Any

import bpy
import numpy as np
from bpy.props import EnumProperty, FloatProperty, StringProperty
from bpy.types import Event, Object, Scene

from ...core.errors import EncounterError
from ..context import Context
from ..reading.classify import has_shape
from ..reading.level import level_reader
from ..scene import changes
from ..scene.formats import stamp
from ..scene.objects import is_editable, selected
from ..scene.roles import give_role, role_of
from ..scene.settings import peek, settings
from ..ui.operators import EncounterOperator, Status
from ..ui.translation import layout_of
from ..viewport.drawing import CALM, CAUTION, PATH, SAFE
from .settings import DEFAULT_SURFACE, active_surface, floor_tags, namesakes

SURFACE_COLORS = CALM, CAUTION, SAFE, PATH, (0.85, 0.3, 0.15), (0.45, 0.2, 0.6)
# Each one's name, description, noise, concealment and colour.
READY_SURFACES = {
    "GRAVEL": ("Gravel", "Steps on it are heard twice as far", 2.0, 0.0, (0.72, 0.66, 0.56)),
    "CARPET": ("Carpet", "Steps on it are heard a quarter as far", 0.25, 0.0, (0.7, 0.28, 0.38)),
    "SHADOW": ("Shadow", "Guards see half as far into it", 1.0, 0.5, (0.2, 0.22, 0.42)),
    "TALL_GRASS": ("Tall Grass", "Hides well, but rustles", 1.25, 0.75, (0.36, 0.62, 0.24)),
}
NO_SURFACE = "There is no surface yet: select a floor and click Tag Floor"


def _new_surface(scene: Scene, name: str) -> Any:
    stamp(scene)
    stored = settings(scene)
    used = np.array([surface.color for surface in stored.surfaces]).reshape(-1, 3)
    surface = stored.surfaces.add()
    surface.name = name
    surface.color = min(
        (color[:3] for color in SURFACE_COLORS),
        key=lambda color: int(np.isclose(used, color).all(axis=1).sum()),
    )
    stored.surface_index = len(stored.surfaces) - 1
    return surface


def _highlighted_name(scene: Scene) -> str:
    return getattr(active_surface(scene), "name", DEFAULT_SURFACE)


def _taggable(context: Context) -> list[Object]:
    return [obj for obj in selected(context) if has_shape(obj) and not role_of(obj, "footprint")]


class ENCOUNTER_OT_tag_floor(EncounterOperator):
    """Make the selected objects floors of a surface, which is made if it is new"""

    bl_idname = "encounter.tag_floor"
    bl_label = "Tag Floor"
    bl_property = "surface"  # the dialog opens ready for typing

    surface: StringProperty(
        name="Surface",
        description="Its name. If empty, the one that is highlighted in the list",
        options={"SKIP_SAVE"},
    )
    drag: FloatProperty(
        name="Drag",
        description="In 1/s. If left out, an existing surface keeps its own",
        min=0.0,
        soft_max=10.0,
        options={"SKIP_SAVE"},
    )

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if _taggable(context) else "Select the meshes or instances that are floors"

    def invoke(self, context: Context, event: Event) -> Status:
        if self.surface or bpy.app.background:
            return self.execute(context)
        status: Status = context.window_manager.invoke_props_dialog(self, confirm_text="Tag")
        return status

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.use_property_split = True
        layout.prop(self, "surface", placeholder=_highlighted_name(context.scene))
        is_new = self.surface not in (peek(context.scene, "surfaces") or ())
        if is_new or self.properties.is_property_set("drag"):
            layout.prop(self, "drag")

    def run(self, context: Context) -> str:
        scene, floors = context.scene, _taggable(context)
        give_role(scene, floors, "floor")
        stored = settings(scene)
        name = self.surface or _highlighted_name(scene)
        surface, is_new = stored.surfaces.get(name), name not in stored.surfaces
        if is_new:
            surface = _new_surface(scene, name)
        if is_new or self.properties.is_property_set("drag"):
            surface.drag = self.drag = self.drag  # setting it shows it in the redo panel
        self.surface, stored.surface_index = surface.name, stored.surfaces.find(surface.name)
        for floor in floors:
            settings(floor).floor.surface = surface.name
        placed = level_reader(context).placed
        if empty := [floor.name for floor in floors if floor.session_uid not in placed]:
            self.warn(f"'{empty[0]}' has no faces that count, so it has no area: give it some")
        which = f"'{floors[0].name}'" if len(floors) == 1 else f"{len(floors)} floors"
        return f"Tagged {which} as {surface.name}"


class ENCOUNTER_OT_add_surface(EncounterOperator):
    """Add a surface, to give to floors by tag, material or collection"""

    bl_idname = "encounter.add_surface"
    bl_label = "Add Surface"

    preset: EnumProperty(
        name="Preset",
        description="What the surface starts as",
        items=[
            ("PLAIN", "Plain", "No drag, usual noise and no concealment"),
            *((key, name, description) for key, (name, description, *_) in READY_SURFACES.items()),
        ],
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        if self.preset == "PLAIN":
            _new_surface(context.scene, "Surface")
            return
        name, _, *values = READY_SURFACES[self.preset]
        surface = _new_surface(context.scene, name)
        surface.noise, surface.concealment, surface.color = values


class ENCOUNTER_OT_remove_surface(EncounterOperator):
    """Remove the highlighted surface. Its floors become untagged"""

    bl_idname = "encounter.remove_surface"
    bl_label = "Remove Surface"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return NO_SURFACE if active_surface(context.scene) is None else None

    def run(self, context: Context) -> None:
        stored, name = settings(context.scene), active_surface(context.scene).name
        index = stored.surfaces.find(name)
        try:
            stored.surfaces.remove(index)
        except TypeError:
            raise EncounterError(f"'{name}' comes from a linked file: remove it there") from None
        stored.surface_index = max(index - 1, 0)
        shared = {obj for other in namesakes(context.scene, name) for obj in other.id_data.objects}
        for tag in floor_tags(context.scene, name):
            if is_editable(tag.id_data) and tag.id_data not in shared:
                tag.enabled = False
        changes.note_edit(structure=True)
        context.scene.update_tag()


CLASSES = ENCOUNTER_OT_tag_floor, ENCOUNTER_OT_add_surface, ENCOUNTER_OT_remove_surface
