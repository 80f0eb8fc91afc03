"""Gathers what Save Plan shows: the level and the sectors on this frame, and the bakes."""

from dataclasses import replace

from ...core.plans.plan import Plan, Shading
from ...core.work import Work, part
from ..context import Context
from ..live.judging import read_rounds
from ..maps.plans import plan_guards, plan_of
from ..reading.guards import feet_and_height
from ..reading.level import level_as_built, read_level
from ..scene.roles import the_player
from ..scene.units import Clock
from .answers import mission_markers, warn_of
from .bakes import checked_cell_size
from .map_mesh import read_cells, shown_measure, shown_stance, the_map
from .route_objects import read_route


def read_plan(context: Context) -> Work[Plan]:
    scene, player = context.scene, the_player(context.scene)
    rounds, limit = yield from part(read_rounds(context, mission_markers(scene)), 0.0, 0.3)
    now = min(max(float(Clock.of(scene).seconds(scene.frame_current)), 0.0), limit)
    work = plan_guards(context, rounds, read_level(context), now, limit)
    guards = yield from part(work, 0.3, 0.7)
    warn_of(rounds)
    caption, shadings = [f"sectors on frame {scene.frame_current}"] * bool(guards), []
    if (exposure_map := the_map(scene)) is None:
        checked_cell_size(context)
    else:
        measure, cells = shown_measure(scene), read_cells(exposure_map, scene)
        shadings.append(Shading("exposure", measure.title, measure.names, *cells))
        caption.insert(
            0, f"{shown_stance(scene)}, over {exposure_map.get('time_limit', limit):,.0f} s"
        )
    feet = None if player is None else feet_and_height(player, context.evaluated_depsgraph_get())[0]
    level = level_as_built(context).whole()
    plan = yield from part(plan_of(context, rounds, level, guards, shadings, feet), 0.7, 1.0)
    route = read_route(scene, rounds.scenario.stops)
    return replace(plan, caption=" · ".join(caption), route=route)
