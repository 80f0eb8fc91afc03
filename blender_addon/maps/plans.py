"""Gathers what any plan shows: the level, the guards and the mission at one moment."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import EncounterError
from ...core.navigation.graph import Navigator
from ...core.navigation.links.lifts import lifts_of
from ...core.numerics.arrays import UP, Points, Vec3
from ...core.plans.fixtures import PlanLift
from ...core.plans.plan import Plan, PlanGuard, Shading
from ...core.sectors.view import floor_view
from ...core.simulation.rounds import Rounds
from ...core.stealth.maps.cells import map_cells
from ...core.stealth.maps.play_area import play_area
from ...core.work import Work, part
from ...core.world.geometry import Geometry
from ...core.world.level import AnimatedLevel
from ..context import Context
from ..live.answers import analysis
from ..reading.guards import stances_of
from ..reading.rooms import room_names
from ..reading.scenario import cast_of
from ..scene.settings import settings
from ..scene.units import metres

TRACK_SAMPLES_A_SECOND = 8


def plan_of(
    context: Context,
    rounds: Rounds,
    level: Geometry,
    guards: list[PlanGuard],
    shadings: list[Shading],
    player: Vec3 | None = None,
) -> Work[Plan]:
    """Its floor is that of the first of the `shadings`, if there are any."""
    scene, scenario, stances = context.scene, rounds.scenario, stances_of(context.scene)
    eyes = np.reshape([guard.feet + UP * stances.body.step for guard in guards], (-1, 3))
    cell_size = shadings[0].cell_size if shadings else metres(settings(scene), "cell_size", scene)
    lifts, served = yield from part(_lifts(rounds, eyes, cell_size), 0.0, 0.5)
    if shadings:
        centres = shadings[0].cells
    else:
        still = scenario
        if scenario.level.has_movers:  # a lift or a ship's deck is drawn where it is now
            still = replace(scenario, level=AnimatedLevel(level))
        work = analysis().floor_cells(still, eyes, cell_size)
        centres = np.vstack([(yield from part(work, 0.5, 1.0)).centres, served])
        centres = centres[np.unique(centres.round(2) + 0.0, axis=0, return_index=True)[1]]
    surfaces: Any = settings(scene).surfaces if level.surface_table else ()
    return Plan(
        f"{Path(bpy.data.filepath).stem}: {scene.name}" if bpy.data.filepath else scene.name,
        "",
        level,
        stances.body,
        stances.sight_height,
        centres,
        cell_size,
        shadings,
        [tuple(surface.color[:3]) for surface in surfaces],
        guards,
        player=player,
        rooms=room_names(scene),
        links=scenario.links,
        doors=scenario.level.doors.each,
        items=scenario.items,
        lifts=lifts,
    )


def plan_guards(
    context: Context, rounds: Rounds, level: AnimatedLevel, now: float, time_limit: float
) -> Work[list[PlanGuard]]:
    """Each at the time `now`, at which the `level` is, and with its way over one round."""
    scene, gap, found = context.scene, 1 / TRACK_SAMPLES_A_SECOND, []
    times = np.append(now, np.arange(0, time_limit, gap))
    counts = [1 + cycle.samples(gap, len(times) - 1) for cycle in rounds.cycles]
    lenses = {obj.name for obj in cast_of(scene) if obj.type == "CAMERA"}
    for one in rounds.watchers(times, counts):
        if one.gazes is not None:
            view = floor_view(one.gazes[:1], level, stances_of(scene), one.feet[0, 2])
            # A camera high on a wall belongs to the storey under it.
            feet = one.feet + UP * (view.floor_height - one.feet[0, 2])
            is_mounted = one.feet[0, 2] - view.floor_height > rounds.scenario.player.body.height
            lens = one.gazes.forwards[0] if is_mounted or one.name in lenses else None
            sector = view.quads, view.outline
            found.append(PlanGuard(one.name, feet[0], feet[1:], *sector, lens, one.off_switch))
            yield len(found) / len(rounds.guards)
    return found


def _lifts(rounds: Rounds, eyes: Points, cell_size: float) -> Work[tuple[list[PlanLift], Points]]:
    """With the cells (n, 3) that a player who rides them can reach."""
    if rounds.scenario.level.has_movers:
        with suppress(EncounterError):  # with no floor that stands still, nothing can be boarded
            area = yield from play_area(Navigator(), rounds.scenario, eyes, cell_size)
            if lifts := (yield from lifts_of(area.level, area.floor)):
                cells = map_cells(area.floor, cell_size, area.reached)[0]
                return [PlanLift.of(lift, area.level) for lift in lifts], cells.centres
    return [], np.zeros((0, 3))
