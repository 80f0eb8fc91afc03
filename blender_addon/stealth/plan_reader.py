"""Gathers what a plan shows: the level and the sectors on this frame, and the bakes."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.drawing.plan import Plan, PlanGuard
from ...core.drawing.sector_view import floor_view
from ...core.stealth.cells import map_cells
from ...core.work import Work, part
from ..context import Context
from ..reading.guards import read_gaze, stances_of
from ..reading.level import read_level
from ..reading.motion import Track, record
from ..scene.roles import objects_with
from ..scene.settings import settings
from ..scene.units import Clock
from .inputs import checked_cell_size, feet_of
from .map_mesh import read_cells, shown_measure, shown_suffix, the_map
from .route_objects import read_route

TRACK_SAMPLES_A_SECOND = 8


def read_plan(context: Context) -> Work[Plan]:
    scene, clock, stances = context.scene, Clock.of(context.scene), stances_of(context.scene)
    guards = yield from part(_guards(context, objects_with(scene, "sector")), 0.0, 0.7)
    level = read_level(context).whole()
    caption = [f"sectors on frame {scene.frame_current}"] * bool(guards)
    shading = None
    if (exposure_map := the_map(scene)) is None:
        occupied = np.reshape([guard.feet for guard in guards], (-1, 3))
        work = map_cells(level, stances.body, checked_cell_size(context), occupied)
        cells = yield from part(work, 0.7, 1.0)
        centres, cell_size = cells.centres, cells.size
    else:
        centres, cell_size, bands = read_cells(exposure_map, scene)
        shading = shown_measure(scene), bands
        stance = "crouched" if shown_suffix(scene) else "standing"
        caption.insert(0, f"{stance}, over frames {clock.first}–{clock.last}")
    surfaces: Any = settings(scene).surfaces if level.surface_table else ()
    return Plan(
        f"{Path(bpy.data.filepath).stem}: {scene.name}" if bpy.data.filepath else scene.name,
        " · ".join(caption),
        level,
        stances.body,
        stances.sight_height,
        centres,
        cell_size,
        shading,
        [tuple(surface.color[:3]) for surface in surfaces],
        guards,
        read_route(scene),
    )


def _guards(context: Context, guards: list[Object]) -> Work[list[PlanGuard]]:
    if not guards:
        return []
    scene, clock = context.scene, Clock.of(context.scene)
    frames = clock.frames[:: max(round(clock.fps / TRACK_SAMPLES_A_SECOND), 1)]
    tracks = [Track(feet_of, guard) for guard in guards]
    now = [(Track(feet_of, guard), Track(read_gaze, guard)) for guard in guards]
    yield from part(record(context, np.append(frames, clock.last), tracks), 0.0, 0.5)
    this_frame = np.array([scene.frame_current_final])
    yield from part(record(context, this_frame, [one for two in now for one in two]), 0.5, 0.5)
    found = []
    for guard, track, (feet, gaze) in zip(guards, tracks, now, strict=True):
        place = feet.values[0]
        view = floor_view(gaze.values[0], read_level(context), stances_of(scene), place[2])
        # A camera high on a wall belongs to the storey under it.
        drop = np.array([0.0, 0.0, view.floor_height - place[2]])
        found.append(
            PlanGuard(guard.name, place + drop, track.array() + drop, view.quads, view.outline)
        )
        yield 0.5 + 0.5 * len(found) / len(guards)
    return found
