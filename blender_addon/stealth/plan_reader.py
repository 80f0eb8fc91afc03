"""Gathers what a plan shows: the level and the sectors on this frame, and the bakes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.numerics.arrays import UP
from ...core.plans.plan import Plan, PlanGuard
from ...core.sectors.view import floor_view
from ...core.simulation.rounds import Rounds
from ...core.work import Work, part
from ...core.world.level import AnimatedLevel
from ..context import Context
from ..live.answers import analysis
from ..live.judging import read_rounds
from ..reading.guards import feet_and_height, stances_of
from ..reading.level import read_level
from ..reading.rooms import room_names
from ..reading.scenario import cast_of
from ..scene.roles import the_player
from ..scene.settings import settings
from ..scene.units import Clock
from .answers import mission_markers, warn_of
from .bakes import checked_cell_size
from .map_mesh import read_cells, shown_measure, shown_stance, the_map
from .route_objects import read_route

TRACK_SAMPLES_A_SECOND = 8


def read_plan(context: Context) -> Work[Plan]:
    scene, stances = context.scene, stances_of(context.scene)
    rounds, limit = yield from part(read_rounds(context, mission_markers(scene)), 0.0, 0.3)
    guards = yield from part(_guards(context, rounds, limit), 0.3, 0.7)
    warn_of(rounds)
    level = read_level(context).whole()
    caption = [f"sectors on frame {scene.frame_current}"] * bool(guards)
    shading, player = None, the_player(scene)
    feet = None if player is None else feet_and_height(player, context.evaluated_depsgraph_get())[0]
    if (exposure_map := the_map(scene)) is None:
        eyes = np.reshape([guard.feet + UP * stances.body.step for guard in guards], (-1, 3))
        cell_size = checked_cell_size(context)
        scenario = rounds.scenario
        if scenario.level.has_movers:  # a lift or a ship's deck is drawn where it is now
            scenario = replace(scenario, level=AnimatedLevel(level))
        work = analysis().floor_cells(scenario, eyes, cell_size)
        centres = (yield from part(work, 0.7, 1.0)).centres
    else:
        centres, cell_size, bands = read_cells(exposure_map, scene)
        shading = shown_measure(scene), bands
        caption.insert(
            0, f"{shown_stance(scene)}, over {exposure_map.get('time_limit', limit):,.0f} s"
        )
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
        read_route(scene, rounds.scenario.stops),
        feet,
        room_names(scene),
        rounds.scenario.links,
    )


def _guards(context: Context, rounds: Rounds, time_limit: float) -> Work[list[PlanGuard]]:
    """Each on this frame, or the nearest within the time limit, and with its way over one round."""
    scene, gap, found = context.scene, 1 / TRACK_SAMPLES_A_SECOND, []
    now = min(max(float(Clock.of(scene).seconds(scene.frame_current)), 0.0), time_limit)
    times = np.append(now, np.arange(0, time_limit, gap))
    counts = [1 + cycle.samples(gap, len(times) - 1) for cycle in rounds.cycles]
    lenses = {obj.name for obj in cast_of(scene) if obj.type == "CAMERA"}
    for one in rounds.watchers(times, counts):
        if one.gazes is not None:
            view = floor_view(one.gazes[:1], read_level(context), stances_of(scene), one.feet[0, 2])
            # A camera high on a wall belongs to the storey under it.
            feet = one.feet + UP * (view.floor_height - one.feet[0, 2])
            is_mounted = one.feet[0, 2] - view.floor_height > rounds.scenario.player.body.height
            lens = one.gazes.forwards[0] if is_mounted or one.name in lenses else None
            found.append(PlanGuard(one.name, feet[0], feet[1:], view.quads, view.outline, lens))
            yield len(found) / len(rounds.guards)
    return found
