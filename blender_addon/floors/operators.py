"""Tag Floor, Add Footprint, the list of surfaces, and the three bakes."""

from typing import Any

import bpy
import numpy as np
from bpy.props import FloatProperty, StringProperty
from bpy.types import Event, Object, Scene

from ...core.errors import EncounterError
from ...core.floors.way import Ending
from ...core.work import Work
from ..context import Context
from ..scene import changes
from ..scene.census import SHAPED_TYPES
from ..scene.formats import stamp
from ..scene.level import level_reader
from ..scene.objects import new_empty, require_editable, select_only, selected
from ..scene.roles import give_role, role_of, roster, subjects
from ..scene.settings import peek, settings
from ..scene.units import Clock, metres_per_unit
from ..ui.operators import EncounterOperator, JobOperator, Status
from ..viewport.drawing import CALM, CAUTION, SAFE, VIOLET
from . import bakes
from .balls import fitting_radii
from .settings import DEFAULT_SURFACE, active_surface, floor_tags

SURFACE_COLORS = CALM, CAUTION, SAFE, VIOLET, (0.95, 0.45, 0.7), (0.3, 0.45, 1.0)
NEW_BALL_RADIUS = 0.5
NO_SURFACE = "There is no surface yet: select a floor and press Tag Floor"
NO_BALL = "There is no ball yet: select one and press Add Footprint"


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


def _taggable(context: Context) -> list[Object]:
    return [
        obj
        for obj in selected(context)
        if (obj.type in SHAPED_TYPES or obj.is_instancer) and not role_of(obj, "footprint")
    ]


def _surface_names(self: Any, context: Context, typed: str) -> list[str]:
    return [surface.name for surface in peek(context.scene, "surfaces") or ()]


class ENCOUNTER_OT_tag_floor(EncounterOperator):
    """Make the selected objects floors of a surface, which is made if it is new"""

    bl_idname = "encounter.tag_floor"
    bl_label = "Tag Floor"

    surface: StringProperty(
        name="Surface",
        description="Its name. If empty, the one that is highlighted in the list",
        search=_surface_names,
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
        self.surface = "Surface" if _surface_names(self, context, "") else DEFAULT_SURFACE
        status: Status = context.window_manager.invoke_props_dialog(self, confirm_text="Tag")
        return status

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        layout.prop(self, "surface")
        is_new = self.surface not in _surface_names(self, context, "")
        if is_new or self.properties.is_property_set("drag"):
            layout.prop(self, "drag")

    def run(self, context: Context) -> str:
        scene, floors = context.scene, _taggable(context)
        give_role(scene, floors, "floor")
        stored = settings(scene)
        name = self.surface or getattr(active_surface(scene), "name", DEFAULT_SURFACE)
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

    def run(self, context: Context) -> None:
        _new_surface(context.scene, "Surface")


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
        for tag in floor_tags(context.scene, name):
            tag.enabled = False
        changes.note_edit(structure=True)
        context.scene.update_tag()


class ENCOUNTER_OT_add_footprint(EncounterOperator):
    """Measure the floors under the selected balls, or under a new one at the 3D cursor"""

    bl_idname = "encounter.add_footprint"
    bl_label = "Add Footprint"

    def run(self, context: Context) -> None:
        # A floor is often still selected from being tagged.
        balls = [obj for obj in selected(context) if not role_of(obj, "floor")]
        if not balls:
            balls = [new_empty(context, "Ball", (0, 0, NEW_BALL_RADIUS), "SPHERE", NEW_BALL_RADIUS)]
            select_only(context, balls[0])
        radii = fitting_radii(balls, context.evaluated_depsgraph_get())
        for ball in give_role(context.scene, balls, "footprint"):
            settings(ball).footprint.radius = radii[ball] / metres_per_unit(context.scene)


class ENCOUNTER_OT_bake_overlap(JobOperator):
    """Key each surface's area and share under the selected balls, and their drag, on every frame"""

    bl_idname = "encounter.bake_overlap"
    bl_label = "Bake Overlap"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        if not roster(context.scene, "footprint"):
            return NO_BALL
        return None if peek(context.scene, "surfaces") else NO_SURFACE

    def work(self, context: Context) -> Work[str | None]:
        balls = _editable_balls(context)
        yield from bakes.bake_overlap(context, balls)
        which = f"'{balls[0].name}'" if len(balls) == 1 else f"{len(balls)} balls"
        return f"Baked the areas under {which}"


class ENCOUNTER_OT_bake_roll(JobOperator):
    """Key the selected balls rolling from the first frame, slowed by the drag under them"""

    bl_idname = "encounter.bake_roll"
    bl_label = "Bake Roll"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if roster(context.scene, "footprint") else NO_BALL

    def work(self, context: Context) -> Work[str | None]:
        chosen = _editable_balls(context)
        balls = [ball for ball in chosen if any(settings(ball).footprint.velocity[:2])]
        if not balls:
            raise EncounterError(f"'{chosen[0].name}' has no velocity: give it one under Roll")
        ways = yield from bakes.bake_roll(context, balls)
        if len(balls) > 1:
            return f"Baked the roll of {len(balls)} balls"
        if ways[0].ending is Ending.ROLLS_ON:
            return f"'{balls[0].name}' is still rolling on frame {Clock.of(context.scene).last}"
        ends = "reaches the floor's edge" if ways[0].ending is Ending.EDGE else "stops"
        return f"'{balls[0].name}' {ends} after {ways[0].distance:.2f} m"


class ENCOUNTER_OT_bake_floor_areas(JobOperator):
    """Write each floor's area and overlaps onto it, as seen from above, and list doubled slabs"""

    bl_idname = "encounter.bake_floor_areas"
    bl_label = "Bake Floor Areas"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if peek(context.scene, "surfaces") else NO_SURFACE

    def work(self, context: Context) -> Work[str | None]:
        survey = yield from bakes.bake_floor_areas(context)
        doubled = sum(pair.doubled > 0 for pair in survey.pairs)
        return (
            f"Floors: {len(survey.surfaces_of)}, overlaps: {len(survey.pairs)}, doubled: {doubled}"
        )


def _editable_balls(context: Context) -> list[Object]:
    balls = subjects(context, "footprint")
    if not balls:
        raise EncounterError(NO_BALL)
    for ball in balls:
        require_editable(ball)
    return balls


CLASSES = (
    ENCOUNTER_OT_tag_floor,
    ENCOUNTER_OT_add_surface,
    ENCOUNTER_OT_remove_surface,
    ENCOUNTER_OT_add_footprint,
    ENCOUNTER_OT_bake_overlap,
    ENCOUNTER_OT_bake_roll,
    ENCOUNTER_OT_bake_floor_areas,
)
