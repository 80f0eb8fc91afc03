"""Map Exposure, Find Route and Save Plan."""

from dataclasses import replace
from typing import Any

import numpy as np
from bpy.props import IntProperty, StringProperty
from bpy.types import Object

from ...core.drawing.plan import plan_svg
from ...core.engines.files import Drafts
from ...core.navigation.floor_search import walkable_floor
from ...core.navigation.grid import walking_cell_size
from ...core.numerics.arrays import Points, Vec3, true_runs
from ...core.simulation.player import CROUCHED_SPEED
from ...core.stealth.cells import map_cells
from ...core.stealth.ends import far_ends
from ...core.stealth.exposure import exposure
from ...core.stealth.route import Route, find_route
from ...core.work import Work, part
from ..baking.bakes import Bake, is_out_of_date
from ..context import Context
from ..reading.guards import unsimulated
from ..scene.objects import is_output, named, new_empty, selected
from ..scene.roles import roles_of, the_player
from ..scene.settings import settings
from ..scene.units import Clock, metres, metres_per_unit, player_body
from ..ui.operators import JobOperator
from ..ui.saving import SaveOperator, file_filter
from .inputs import EXPOSURE, ROUTE, checked_cell_size, pointed_at, record_watch, sight_heights
from .map_mesh import show_map, write_map
from .plan_reader import read_plan
from .route_objects import write_route

SPANS_NAMED = 4
LARGEST_MARKER = 2.5  # metres; anything larger is a wall or floor that happens to be selected


def _object_name(name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, options={"SKIP_SAVE"})


class ENCOUNTER_OT_map_exposure(JobOperator):
    """Colour the walkable floor by how much the guards see it over the scene's range"""

    bl_idname = "encounter.map_exposure"
    bl_label = "Map Exposure"

    start: _object_name("Start", "Map only the floor that can be walked to from this object")

    def work(self, context: Context) -> Work[str]:
        scene = context.scene
        start = named(scene, self.start) if self.start else pointed_at(scene, "exposure_start")
        cell_size = checked_cell_size(context)
        found = yield from part(record_watch(context, [start]), 0.0, 0.3)
        origin = None if start is None else found.places[start]
        work = map_cells(found.walked, player_body(scene), cell_size, found.occupied, origin)
        cells = yield from part(work, 0.3, 0.45)
        heights = sight_heights(scene)
        result = yield from part(exposure(found.watch, cells.centres, heights, cell_size), 0.45, 1)
        with Bake(context, EXPOSURE, scene) as bake:
            obj = write_map(bake, scene, cells, result, found.guards)
            settings(scene).exposure_start = start
        show_map(scene, True)
        if not found.guards:
            self.warn("There are no guards, so nothing is seen: use Add Sector")
        if warning := unsimulated(scene):
            self.warn(warning)
        return f"Mapped {obj['area']:,.0f} m², of which {obj['area_never_seen']:,.0f} never seen"


class ENCOUNTER_OT_find_route(JobOperator):
    """Find the earliest way from the start to the goal on which no guard sees the player"""

    bl_idname = "encounter.find_route"
    bl_label = "Find Route"

    start: _object_name("Start", "The object to start from")
    goal: _object_name("Goal", "The object to reach")

    def work(self, context: Context) -> Work[str | None]:
        scene, stored = context.scene, settings(context.scene)
        start, goal = self._ends(context)
        speed, body = metres(stored, "walk_speed", scene), player_body(scene)
        crouched = stored.route_stance == "CROUCHED"
        height = sight_heights(scene)[crouched]
        if crouched:
            body = replace(body, height=min(body.crouch_height, body.height))
            speed *= CROUCHED_SPEED
        cell_size = checked_cell_size(context)

        found = yield from part(record_watch(context, [start, goal], height), 0.0, 0.25)
        level, watch = found.walked, found.watch
        work = walkable_floor(level, body, walking_cell_size(level, cell_size), found.occupied)
        floor = yield from part(work, 0.25, 0.35)
        places = [None if end is None else found.places[end] for end in (start, goal)]
        far: Points = np.zeros((2, 3))
        if start is None or goal is None:
            known = places[0] or places[1]
            far = yield from part(far_ends(floor, watch, speed, height, known), 0.35, 0.4)
            far = far if goal is None else far[::-1]
        first, last = places[0] or (far[0], "The start"), places[1] or (far[1], "the goal")
        ends, names = np.array([first[0], last[0]]), (first[1], last[1])
        route = yield from part(find_route(floor, watch, ends, speed, height, names), 0.4, 1.0)

        with Bake(context, ROUTE, scene) as bake:
            write_route(bake, scene, route)
            stored.route_start = start or _marker(context, "Start", first[0], "SPHERE")
            stored.route_goal = goal or _marker(context, "Goal", last[0], "CUBE")
        if warning := unsimulated(scene):
            self.warn(warning)
        if route.seen.any():
            self.warn(_seen_summary(route, Clock.of(scene)))
            return None
        return _unseen_summary(route, Clock.of(scene))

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


def _marker(context: Context, name: str, place: Vec3, shape: str) -> Object:
    marker = new_empty(context, name, display=shape, size=0.3)
    marker.location, marker.show_name = (place / metres_per_unit(context.scene)).tolist(), True
    return marker


def _unseen_summary(route: Route, clock: Clock) -> str:
    waited = np.ptp(route.wait_frames, axis=1).sum() / clock.fps
    waits = f" after waiting {waited:.1f} s" if waited else ""
    return (
        f"The route is unseen: it arrives on frame {clock.first + len(route.seen) - 1}{waits},"
        f" and may start as late as frame {clock.first + (route.latest_start or 0)}"
    )


def _seen_summary(route: Route, clock: Clock) -> str:
    runs = (true_runs(route.seen) + clock.first).tolist()
    spans = [f"{first}–{last}" if last > first else f"{first}" for first, last in runs]
    listed = ", ".join(spans[:SPANS_NAMED]) + (" and more" if len(spans) > SPANS_NAMED else "")
    return (
        f"There is no unseen route: the least exposed is seen on {route.seen.sum()} of its"
        f" {len(route.seen)} frames ({listed})"
    )


class ENCOUNTER_OT_save_plan(SaveOperator):
    """Save one storey from above as an SVG, with its walls, guards, exposure and route"""

    bl_idname = "encounter.save_plan"
    bl_label = "Save Plan"
    writes_data = False
    suffix = ".svg"

    filter_glob: file_filter(".svg")
    storey: IntProperty(
        name="Storey",
        description="Counted from 1 upwards. 0 is the storey with the most floor",
        min=0,
        soft_max=10,
    )

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.prop(self, "storey")
        hints = layout.column(align=True)
        hints.active = False
        hints.label(text="1 is the lowest storey")
        hints.label(text="0 is the one with the most floor")

    def work(self, context: Context) -> Work[str]:
        path = self.destination()
        plan = yield from read_plan(context)
        storey = plan.storey(self.storey)
        with Drafts() as drafts, drafts.open(path) as file:
            file.write(plan_svg(plan, storey).encode())
        for kind in (EXPOSURE, ROUTE):
            if is_out_of_date(context, context.scene, kind):
                self.warn(f"The {kind.label.lower()} on the plan is out of date: bake it again")
        return f"Saved storey {storey.number} of {storey.count} to {path.name}"


CLASSES = (ENCOUNTER_OT_map_exposure, ENCOUNTER_OT_find_route, ENCOUNTER_OT_save_plan)
