"""What the maps and a route are made from, and when they are out of date."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.navigation.building.cropping import connected_part
from ...core.navigation.grid import FINE_SPACING, grid_for
from ..animation.fcurves import animated_channels
from ..baking.bakes import BakeKind
from ..baking.fingerprints import LEVEL, UNDISTURBED, AnyOrder, Fields
from ..baking.outputs import outputs_of
from ..context import Context, current_context
from ..reading.dragged import drag_of
from ..reading.guards import SENSE_SETTINGS, feet_and_height
from ..reading.level import read_level
from ..reading.links import link_inputs
from ..reading.missions import mission_inputs
from ..reading.roles import acts, read_senses
from ..reading.scenario import cast_of, figures_of, stops_of
from ..scene.objects import alive
from ..scene.roles import players, role_of
from ..scene.settings import peek, settings
from ..scene.units import Clock, metres, player_body


def _sight_inputs(scene: Scene, cast: list[Object], *names: str) -> list[object]:
    guards = [obj for obj in cast if role_of(obj, "sector")]
    sectors = [Fields(settings(guard).sector, skip=("target", *SENSE_SETTINGS)) for guard in guards]
    # An empty Start means the player, so Find Route changes nothing by filling it in.
    start = {"route_start": figures[-1]} if (figures := figures_of(scene)) else None
    names = "cell_size", "sight_height", "time_limit", *names
    shared = Fields(settings(scene), names, instead=start)
    each = AnyOrder([*zip(guards, sectors, strict=True)])
    player = player_body(scene), _height_seen(scene)
    return [Clock.of(scene).start, player, shared, LEVEL, each, link_inputs(scene)]


def _height_seen(scene: Scene) -> object:
    """Only a player that is shorter than Seen At counts, and only by its height."""
    depsgraph, heights = current_context().evaluated_depsgraph_get(), []
    for obj in players(scene):
        if any(path == "scale" for path, _ in animated_channels(obj)):
            return obj
        heights.append(feet_and_height(obj, depsgraph)[1])
    return round(min([metres(settings(scene), "sight_height", scene), *heights]), 3)


def _map_inputs(scene: Scene, cast: list[Object]) -> list[object]:
    """The route can change the automatic time limit, which the map shares."""
    figures = [] if pointed_at(scene, "exposure_start") else figures_of(scene)
    return [_sight_inputs(scene, cast, "exposure_start", "walk_speed", "judged_time"), figures]


def _route_inputs(scene: Scene, cast: list[Object]) -> list[object]:
    chasers = [obj for obj in cast if role_of(obj, "chaser")]
    rings = [Fields(settings(obj).chaser, ("detect_radius", "stop_distance")) for obj in chasers]
    names = "route_start", "route_goal", "route_stance", "route_margin", "walk_speed"
    hearing = [(obj, getattr(role_of(obj, "sector"), "hearing_radius", 0)) for obj in cast]
    each = AnyOrder([*zip(chasers, rings, strict=True), *hearing])
    inputs = [_sight_inputs(scene, cast, *names), each, stops_of(scene)]
    if (mission := mission_inputs(scene)) or peek(scene, "route_order") == "ANY":
        inputs += [AnyOrder(mission), settings(scene).route_order]
    if (count := peek(scene, "route_count") or 1) > 1:
        inputs.append(count)
    if (walker := made(scene, ROUTE, "walker")) and walker.get("verdict", "UNSEEN") != "UNSEEN":
        inputs.append(AnyOrder([(obj, *vars(read_senses(obj, scene)).values()) for obj in cast]))
    return inputs


def _reach_inputs(context: Context, scene: Scene) -> list[object]:
    shared = Fields(settings(scene), ("cell_size", "walk_speed", "reach_start"))
    return [
        UNDISTURBED,
        Clock.of(scene).start,
        player_body(scene),
        shared,
        LEVEL,
        link_inputs(scene),
    ]


Inputs = Callable[[Scene, list[Object]], list[object]]


def _with_rounds(inputs: Inputs, context: Context, scene: Scene) -> Iterator[object]:
    cast = cast_of(scene)
    yield from (UNDISTURBED, inputs(scene, cast))
    yield AnyOrder([_round_inputs(context, obj) for obj in filter(acts, cast)])


def _round_inputs(context: Context, obj: Object) -> list[object]:
    patrol, hunts = role_of(obj, "patrol"), role_of(obj, "chaser") or role_of(obj, "turret")
    drag = None if patrol and patrol.path else drag_of(obj, context.evaluated_depsgraph_get())
    return [obj, patrol, hunts and Fields(hunts, ("turn_rate",)), drag and (drag.shift, drag.turn)]


def _kind(name: str, label: str, operator: str, inputs: Inputs, *results: str) -> BakeKind:
    def forget(scene: Scene) -> None:
        for result in results:
            settings(scene).property_unset(result)
        # The setting's update repaints the map, whose ways through come from the route.
        if peek(scene, "exposure_shown") == "WAYS_THROUGH":
            settings(scene).exposure_shown = "WAYS_THROUGH"

    return BakeKind(
        name,
        label,
        operator,
        partial(_with_rounds, inputs),
        scene_wide=True,
        cleared=forget,
    )


EXPOSURE = _kind(
    "EXPOSURE", "Exposure Map", "encounter.map_exposure", _map_inputs, "exposure_map", "coverage"
)
ROUTE = _kind(
    "ROUTE", "Route", "encounter.find_route", _route_inputs, "route", "tightest_cause", "route_legs"
)
REACH = BakeKind(
    "REACH",
    "Reach Map",
    "encounter.map_reach",
    _reach_inputs,
    scene_wide=True,
    cleared=lambda scene: settings(scene).property_unset("reach_map"),
)


def made(scene: Scene, kind: BakeKind, key: str) -> Any:
    """The object that the scene's bake made under `key`, unless it was deleted."""
    return alive(outputs_of(scene, kind.name).get(key), scene)


def pointed_at(scene: Scene, name: str) -> Object | None:
    return alive(peek(scene, name), scene)


def checked_cell_size(context: Context) -> float:
    """In metres. One that was set too small is refused here, before any frame is read."""
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    if (cell_size := metres(settings(scene), "cell_size", scene)) < FINE_SPACING:
        feet = [feet_and_height(obj, depsgraph)[0] for obj in (*figures_of(scene), *cast_of(scene))]
        grid_for(
            connected_part(read_level(context), np.reshape(feet, (-1, 3)), ()).whole(), cell_size
        )
    return cell_size
