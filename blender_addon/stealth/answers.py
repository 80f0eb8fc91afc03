"""Works out the exposure map and the route from the scenario, and bakes them."""

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ...core.navigation.query.obstacles import Unreachable
from ...core.numerics.arrays import Vec3, true_runs
from ...core.simulation.rounds import Rounds
from ...core.stealth.routing.margins import margin_frames
from ...core.stealth.routing.route import Difficulty, Route
from ...core.work import Work, part
from ..baking.bakes import Bake
from ..context import Context
from ..live.answers import analysis
from ..reading.rooms import room_at
from ..reading.scenario import Cast, read_scenario
from ..scene import notices
from ..scene.objects import new_empty
from ..scene.settings import settings
from ..scene.units import Clock, metres_per_unit
from .bakes import EXPOSURE, ROUTE, checked_cell_size, pointed_at
from .map_mesh import paint, write_map
from .obstacle_mark import mark_obstacle
from .route_objects import write_route

SPANS_NAMED = 4


def read_rounds(context: Context, **markers: Object | None) -> Work[tuple[Cast, Rounds]]:
    cast = yield from part(read_scenario(context, markers), 0.0, 0.9)
    return cast, (yield from part(analysis().rounds(cast.scenario), 0.9, 1.0))


def bake_map(context: Context, start: Object | None) -> Work[str]:
    scene, cell_size = context.scene, checked_cell_size(context)
    cast, rounds = yield from part(read_rounds(context, reach_from=start), 0.0, 0.2)
    found = yield from part(analysis().exposure_map(rounds, cell_size), 0.2, 1.0)
    guards = [cast.members[actor].obj for actor in rounds.gazes]
    with Bake(context, EXPOSURE, scene) as bake:
        obj = write_map(bake, scene, found, guards)
        settings(scene).exposure_start = start
        _note_longest(scene, rounds)
    if not guards:
        notices.tell("There are no guards, so nothing is seen: use Add Sector")
    for note in found.notes:
        notices.tell(note)
    warn_of(rounds)
    return f"Mapped {obj['area']:,.0f} m², of which {obj['area_never_seen']:,.0f} never seen"


def bake_route(context: Context, start: Object | None, goal: Object | None) -> Work[str | None]:
    """An end that is missing gets a new marker."""
    scene, stored = context.scene, settings(context.scene)
    cell_size = checked_cell_size(context)
    _, rounds = yield from part(read_rounds(context, start=start, goal=goal), 0.0, 0.2)
    work = analysis().mission(rounds, cell_size, stored.route_stance, stored.route_margin)
    try:
        mission = yield from part(work, 0.2, 0.7)
    except Unreachable as refusal:
        mark_obstacle(context, refusal.with_traceback(None))
        if room := room_at(scene, refusal.place):
            raise EncounterError(f"{refusal}. That is in '{room}'") from None
        raise
    route = yield from part(mission.route(), 0.7, 0.85)
    difficulty = yield from part(mission.difficulty(route), 0.85, 0.97)
    ways = yield from part(mission.ways(route), 0.97, 1.0)
    with Bake(context, ROUTE, scene) as bake:
        write_route(bake, scene, route, difficulty, ways)
        _note_longest(scene, rounds)
        stored.route_start = start or _marker(context, "Start", route.path[0], "SPHERE")
        stored.route_goal = goal or _marker(context, "Goal", route.path[-1], "CUBE")
    paint(scene)
    warn_of(rounds)
    if difficulty is None:
        notices.tell(_seen_summary(route, Clock.of(scene)))
        return None
    if warning := margin_warning(stored.route_margin, difficulty, route.frame_time):
        notices.tell(warning)
    return _unseen_summary(route, Clock.of(scene))


def bake_map_again(context: Context, scene: Scene) -> Work[str]:
    return bake_map(context, pointed_at(scene, "exposure_start"))


def bake_route_again(context: Context, scene: Scene) -> Work[str | None]:
    start, goal = pointed_at(scene, "route_start"), pointed_at(scene, "route_goal")
    if start is None or goal is None:
        raise EncounterError("The route has lost its Start or its Goal: choose them under Route")
    return bake_route(context, start, goal)


def warn_of(rounds: Rounds) -> None:
    for warning in filter(None, (rounds.range_warning, *rounds.outcome.notes)):
        notices.tell(warning)


def margin_warning(asked: float, found: Difficulty, frame_time: float) -> str | None:
    if margin_frames(asked, frame_time) <= margin_frames(found.best_margin, frame_time):
        return None
    return (
        f"No route keeps a margin of {asked:.2f} s: the best that the level allows is"
        f" {found.best_margin:.2f} s"
    )


def _note_longest(scene: Scene, rounds: Rounds) -> None:
    """So that the panel can go on warning of a short range."""
    stored = settings(scene)
    stored.longest_round, stored.longest_round_guard = rounds.longest.seconds, rounds.longest.guard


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
    body = f", and cannot get past '{route.bumps_into}' without touching it" * bool(
        route.bumps_into
    )
    return (
        f"There is no unseen route: the least exposed is seen on {route.seen.sum()} of its"
        f" {len(route.seen)} frames ({listed}){body}"
    )
