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
from ..reading.guards import feet_and_height, stances_of
from ..reading.level import read_level
from ..reading.rooms import room_names
from ..scene.roles import the_player
from ..scene.settings import settings
from ..scene.units import Clock
from .answers import read_rounds, warn_of
from .bakes import checked_cell_size, pointed_at
from .map_mesh import read_cells, shown_measure, shown_stance, the_map
from .route_objects import read_route

TRACK_SAMPLES_A_SECOND = 8


def read_plan(context: Context) -> Work[Plan]:
    scene, clock, stances = context.scene, Clock.of(context.scene), stances_of(context.scene)
    start = pointed_at(scene, "exposure_start")
    _, rounds = yield from part(read_rounds(context, reach_from=start), 0.0, 0.3)
    guards = yield from part(_guards(context, rounds), 0.3, 0.7)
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
        caption.insert(0, f"{shown_stance(scene)}, over frames {clock.first}–{clock.last}")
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
    )


def _guards(context: Context, rounds: Rounds) -> Work[list[PlanGuard]]:
    """Outside the range, a guard is where it is on the nearest frame of it."""
    scene, clock, found = context.scene, Clock.of(context.scene), []
    now = min(max(scene.frame_current, clock.first), clock.last) - clock.first
    stride = max(round(clock.fps / TRACK_SAMPLES_A_SECOND), 1)
    for actor, gazes in rounds.gazes.items():
        feet = rounds.feet(actor)
        view = floor_view(
            gazes[now : now + 1], read_level(context), stances_of(scene), feet[now, 2]
        )
        # A camera high on a wall belongs to the storey under it.
        feet = feet + UP * (view.floor_height - feet[now, 2])
        name, track = rounds.scenario.actors[actor].name, np.vstack([feet[::stride], feet[-1]])
        found.append(PlanGuard(name, feet[now], track, view.quads, view.outline))
        yield len(found) / len(rounds.gazes)
    return found
