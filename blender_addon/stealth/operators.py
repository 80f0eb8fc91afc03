"""Map Exposure, Find Route, Fit Range and Save Plan."""

import math

from bpy.props import IntProperty
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.plans.plan import plan_svg
from ...core.work import Work
from ..baking.freshness import is_out_of_date
from ..context import Context
from ..live.answers import analysis
from ..maps.meshes import show_map
from ..reading.motion import MAX_SAMPLES
from ..reading.scenario import read_scenario
from ..scene.objects import is_output, named, selected
from ..scene.roles import roles_of, the_player
from ..scene.units import Clock, metres_per_unit
from ..ui.operators import JobOperator
from ..ui.props import object_name
from ..ui.saving import SaveOperator, file_filter
from ..ui.translation import layout_of
from .answers import bake_map, bake_route
from .bakes import EXPOSURE, ROUTE, pointed_at
from .plan_reader import read_plan
from .route_objects import the_walker

LAST_FRAME = 1_048_574  # that Blender has
SAME_TIME = 1e-4  # seconds; settings are float32
LARGEST_MARKER = 2.5  # metres; anything larger is a wall or floor that happens to be selected


class ENCOUNTER_OT_map_exposure(JobOperator):
    """Colour the floor that the player can reach by how much the guards see it"""

    bl_idname = "encounter.map_exposure"
    bl_label = "Map Exposure"

    start: object_name(
        "Start", "Map the floor that can be reached from this object, not from the player"
    )

    def work(self, context: Context) -> Work[str]:
        scene = context.scene
        start = named(scene, self.start) if self.start else pointed_at(scene, "exposure_start")
        summary = yield from bake_map(context, start)
        show_map(scene, True, EXPOSURE)
        return summary


class ENCOUNTER_OT_find_route(JobOperator):
    """Find the earliest way from the start to the goal on which no guard sees the player"""

    bl_idname = "encounter.find_route"
    bl_label = "Find Route"

    start: object_name("Start", "The object to start from")
    goal: object_name("Goal", "The object to reach")

    def work(self, context: Context) -> Work[str | None]:
        return bake_route(context, *self._ends(context))

    def _ends(self, context: Context) -> tuple[Object | None, Object | None]:
        """By name, else from the selection with the goal active, else as last time."""
        scene = context.scene
        start, goal = pointed_at(scene, "route_start"), pointed_at(scene, "route_goal")
        player = the_player(scene)
        chosen = [obj for obj in selected(context) if not is_output(obj) and not roles_of(obj)]
        if not (self.start or self.goal):
            if len(chosen) == 2 and set(chosen) != {start, goal}:
                start, goal = chosen
            elif len(chosen) == 1 and goal is None and (start or player) not in (None, *chosen):
                is_marker = max(chosen[0].dimensions[:]) * metres_per_unit(scene) <= LARGEST_MARKER
                goal = chosen[0] if is_marker else None
        start = named(scene, self.start) if self.start else start
        goal = named(scene, self.goal) if self.goal else goal
        return start or (player if player != goal else None), goal


class ENCOUNTER_OT_fit_range(JobOperator):
    """Lengthen the frame range until it holds the route, and the longest of the guards' rounds"""

    bl_idname = "encounter.fit_range"
    bl_label = "Fit Range"

    def work(self, context: Context) -> Work[str]:
        scene, clock = context.scene, Clock.of(context.scene)
        rounds = yield from analysis().rounds((yield from read_scenario(context, {}, 0.0)))
        walker, frames = the_walker(scene), math.ceil((rounds.longest - SAME_TIME) * clock.fps)
        last = max(clock.first + frames - 1, walker.get("arrival_frame", 0) if walker else 0)
        held = "the route and every round" if walker else "every round"
        if last <= clock.last:
            return f"The range already holds {held}"
        if frames > MAX_SAMPLES or last > LAST_FRAME:
            raise EncounterError(
                f"A round of {rounds.longest:,.0f} s is too long for any range: raise its Speed"
            )
        scene.frame_end = last
        return f"The range now ends on frame {last}, and holds {held}"


class ENCOUNTER_OT_save_plan(SaveOperator):
    """Save one storey from above as an SVG, with its walls, guards, exposure and route"""

    bl_idname = "encounter.save_plan"
    bl_label = "Save Plan"
    writes_data = False
    suffix = ".svg"

    filter_glob: file_filter(".svg")
    storey: IntProperty(
        name="Storey",
        description="Counted from 1 upwards. 0 is where the player and the guards are",
        min=0,
        soft_max=10,
    )

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.prop(self, "storey")
        hints = layout.column(align=True)
        hints.active = False
        hints.label(text="1 is the lowest storey")
        hints.label(text="0 is where the player and guards are")

    def work(self, context: Context) -> Work[str]:
        path = self.destination()
        plan = yield from read_plan(context)
        storey = plan.storey(self.storey)
        with self.saving(context) as files, files.open(path) as file:
            file.write(plan_svg(plan, storey).encode())
        for kind in (EXPOSURE, ROUTE):
            if is_out_of_date(context, context.scene, kind):
                self.warn(f"The {kind.label.lower()} on the plan is out of date: bake it again")
        return f"Saved storey {storey.number} of {storey.count} to {path.name}"


CLASSES = (
    ENCOUNTER_OT_map_exposure,
    ENCOUNTER_OT_find_route,
    ENCOUNTER_OT_fit_range,
    ENCOUNTER_OT_save_plan,
)
