"""Reads the `Scenario`: the level, the actors and the player, as the user animated them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.missions.travels import Travel
from ...core.movement.timestep import STEPS_PER_SECOND
from ...core.numerics.arrays import Floats, Ints, Points, Vec3, transformed, unit
from ...core.simulation.encounter import step_times
from ...core.simulation.roles import Actor, Player, Target
from ...core.simulation.scenario import SAMPLES_PER_SECOND, Marker, Poses, Scenario
from ...core.work import Work
from ...core.world.cycles import Cycle
from ...core.world.level import AnimatedLevel
from ..animation.channels import own_state
from ..context import Context, Depsgraph
from ..scene.objects import alive, lineage
from ..scene.roles import players, role_of, the_player
from ..scene.settings import peek, settings
from ..scene.units import Clock, as_typed, metres, player_body
from .curves import read_polyline
from .doors import read_doors
from .dragged import drag_of
from .guards import (
    AXES,
    body_size,
    feet_and_height,
    front_of,
    gaze_values,
    gazes_of,
    target_of,
)
from .links import end_of, link_between, links_of
from .missions import is_on_a_door, item_within, items_of, off_switch_of
from .motion import Track, custom_value, local_bounds, world_box, world_matrix
from .presence import present
from .roles import acts, path_of, read_chaser, read_patrol, read_senses, read_turret
from .samples import Samples

HOLDING_CONSTRAINTS = {"CHILD_OF", "COPY_TRANSFORMS"}
TICKS_PER_SECOND = math.lcm(STEPS_PER_SECOND, round(SAMPLES_PER_SECOND))
TRAVEL_RATE = 12  # a second; a key that a driver spins would take long to read on every step

_Place = tuple[str, Track[tuple[Vec3, float]], Track[Points]]


def cast_of(scene: Scene) -> list[Object]:
    """The actors and the guards, in name order. Nothing on the player is one."""
    played = set(players(scene))
    cast = (obj for obj in present(scene) if acts(obj) or role_of(obj, "sector"))
    return sorted((o for o in cast if played.isdisjoint(lineage(o))), key=lambda obj: obj.name)


def reacts(obj: Object, scene: Scene) -> bool:
    """Whether a member of the cast takes part in a simulation."""
    player = the_player(scene)
    return acts(obj) or (player is not None and target_of(obj, scene) == player)


def other_target(obj: Object, scene: Scene) -> Object | None:
    """What an actor looks for, unless that is the player or a part of it."""
    target = target_of(obj, scene) if acts(obj) and role_of(obj, "sector") else None
    return None if target is None or the_player(scene) in [*lineage(target)] else target


def stops_of(scene: Scene) -> list[Object]:
    """The objects that a route visits on its way, in name order."""
    collection = peek(scene, "route_stops")
    stops = (alive(obj, scene) for obj in collection.all_objects) if collection else ()
    return sorted(filter(None, stops), key=lambda obj: obj.name)


def goal_of(scene: Scene) -> Object | None:
    return alive(peek(scene, "route_goal"), scene)


def figures_of(scene: Scene) -> list[Object]:
    """Whose reach a map may cover, in order: the player, and the route's start."""
    start = alive(peek(scene, "route_start"), scene)
    return [*dict.fromkeys(filter(None, (the_player(scene), start)))]


def forward_of(obj: Object, matrices: Floats) -> Points:
    """The way (..., 3) that the object faces: its sector's axis, or else a model's front."""
    sector = role_of(obj, "sector")
    first = matrices.reshape(-1, 4, 4)[0]
    axis = AXES[sector.forward_axis if sector and not sector.bone else front_of(obj, first)]
    return unit(matrices[..., :3, :3] @ axis, axis)


def read_scenario(
    context: Context, markers: Mapping[str, Object | None], until: float, *, in_bursts: bool = False
) -> Work[Scenario]:
    """With what is keyed read for `until` seconds. `markers` are by the scenario's names."""
    samples = Samples(context, in_bursts=in_bursts)
    reader = ScenarioReader(context, samples, markers, until, may_thin=True)
    yield from samples.record()
    return reader.scenario()


class Moments:
    """The simulation's steps and the samples of maps and routes, as one list of times."""

    def __init__(self, until: float) -> None:
        steps = np.arange(len(step_times(until, 0))) * (TICKS_PER_SECOND // STEPS_PER_SECOND)
        samples = np.arange(0, steps[-1] + 1, TICKS_PER_SECOND // round(SAMPLES_PER_SECOND))
        ticks = np.union1d(steps, samples)
        self.times = ticks / TICKS_PER_SECOND
        self._steps, self._samples = ticks.searchsorted(steps), ticks.searchsorted(samples)

    def steps(self, count: int) -> Ints:
        """Which of a recording's `count` rows, being one or one for each time, are steps."""
        return self._steps if count > 1 else self._steps[:1]

    def samples(self, count: int) -> Ints:
        return self._samples if count > 1 else self._samples[:1]


class ScenarioReader:
    """Asks `samples` for all that it needs. Once those are recorded, it gives the `scenario`."""

    def __init__(
        self,
        context: Context,
        samples: Samples,
        markers: Mapping[str, Object | None],
        until: float,
        *,
        may_thin: bool = False,
    ) -> None:
        scene = self._scene = context.scene
        objects, self._moments = cast_of(scene), Moments(until)
        self.movers = {obj: index for index, obj in enumerate(objects) if acts(obj)}
        self.actors = [
            ActorReader(obj, context, samples, self.movers, self._moments) for obj in objects
        ]
        self._level = samples.level_over_time(self._moments.times, may_thin=may_thin)
        self._context, self._doors = context, samples.doors()
        first = Clock.of(scene).frames_at([0.0])
        self._items = [
            (obj, is_switch, samples.track(world_box, obj, first))
            for obj, is_switch in items_of(scene).items()
        ]

        def place(obj: Object) -> _Place:
            return (
                obj.name,
                samples.track(feet_and_height, obj, first),
                samples.track(world_box, obj, first),
            )

        self._markers = {name: place(obj) for name, obj in markers.items() if obj is not None}
        self._stops, self._figures = (
            [*map(place, stops_of(scene))],
            [*map(place, figures_of(scene))],
        )
        self._links = {link: (place(link), place(end_of(link, scene))) for link in links_of(scene)}
        self._models = [*map(place, players(scene))]
        touched = filter(None, (*items_of(scene), *stops_of(scene), markers.get("goal")))
        self._travel_times = np.arange(math.ceil(until * TRAVEL_RATE) + 1) / TRAVEL_RATE
        self._travels = {
            obj: samples.over_time(world_box, obj, self._travel_times)
            for obj in touched
            if not is_on_a_door(obj)
        }

    def scenario(self) -> Scenario:
        scene, stored, times = self._scene, settings(self._scene), self._moments.times
        level = replace(self._level.level(times), doors=read_doors(self._context, self._doors))
        read = [reader.result(self.actors, level) for reader in self.actors]
        cycles = [self._level.cycle, *(cycle for reader in self.actors for cycle in reader.cycles)]
        travels = dict(self._travels_read())
        cycles += [one.cycle for one in travels.values()]
        is_settled = all(not cycle.period and cycle.lead <= times[-1] for cycle in cycles)
        sight_height, speed = (
            metres(stored, name, scene) for name in ("sight_height", "walk_speed")
        )
        model_height = min([sight_height, *(track.values[0][1] for _, track, _ in self._models)])

        def marker(place: _Place) -> Marker:
            return Marker(place[0], place[1].values[0][0], place[2].values[0])

        markers = {name: marker(place) for name, place in self._markers.items()}
        return Scenario(
            level,
            Player(player_body(scene), sight_height, speed, model_height),
            tuple(actor for actor, _ in read),
            tuple(poses for _, poses in read),
            links=tuple(
                link_between(link, marker(start).feet, marker(end).feet)
                for link, (start, end) in self._links.items()
            ),
            stops=tuple(map(marker, self._stops)),
            figures=tuple(map(marker, self._figures)),
            time_limit=as_typed(stored.time_limit),
            known_until=math.inf if is_settled else float(times[-1]),
            reach_from=markers.get("reach_from"),
            start=markers.get("start"),
            goal=markers.get("goal"),
            items=tuple(item_within(obj, kind, box.values[0]) for obj, kind, box in self._items),
            any_order=stored.route_order == "ANY",
            lose_on=stored.lose_on,
            travels=travels,
        )

    def _travels_read(self) -> Iterator[tuple[str, Travel]]:
        for obj, boxes in self._travels.items():
            middles, carrier = boxes.array().mean(axis=1), carrier_of(obj, self.movers)
            travel = Travel(self._travel_times[: len(middles)], middles, boxes.cycle, carrier)
            if travel.goes_anywhere:
                yield obj.name, travel


def _holder(obj: Any) -> Object | None:
    """What the object is fixed to: by a constraint that acts as a parent, or else its parent."""
    paused = own_state(obj).paused_constraints if len(obj.constraints) and acts(obj) else []
    targets = (
        constraint.target
        for constraint in reversed(obj.constraints)
        if constraint.type in HOLDING_CONSTRAINTS
        and (constraint.enabled or constraint in paused)
        and constraint.influence == 1
    )
    holder: Object | None = next(filter(None, targets), obj.parent)
    return holder


def carrier_of(holder: Object | None, movers: dict[Object, int]) -> int | None:
    """The first actor among `holder` and what that is fixed to in turn."""
    chain = []
    while holder is not None:
        if holder in chain:  # constraints can form a circle
            return None
        chain.append(holder)
        holder = _holder(holder)
    return next((movers[obj] for obj in chain if obj in movers), None)


def read_figure(player: Object, depsgraph: Depsgraph) -> tuple[float, ...]:
    feet, height = feet_and_height(player, depsgraph)
    return (*feet, height, custom_value(player, depsgraph, "crouch"))


class _TargetReader:
    def __init__(
        self, obj: Object, samples: Samples, carrier: int | None, moments: Moments, first: Floats
    ) -> None:
        self._obj, self._carrier, self._moments = obj, carrier, moments
        self.run = samples.over_time(read_figure, obj, moments.times)
        self._matrix = samples.track(world_matrix, obj, first)
        self._bounds = samples.track(local_bounds, obj, first)

    def result(self, scene: Scene, cast: list["ActorReader"]) -> Target:
        obj, matrix, body = self._obj, self._matrix.values[0], player_body(scene)
        rows = self.run.array()
        rows = rows[self._moments.steps(len(rows))]
        radius, height = body_size(
            obj, self._bounds.values[0], matrix, forward_of(obj, matrix), body
        )
        sight_height = min(metres(settings(scene), "sight_height", scene), rows[0, 3])
        # One with no size, such as a camera or a flat sign, must still be there to hit.
        radius, height = radius or body.radius, height or max(sight_height, 2 * body.radius)
        move = np.eye(4) if self._carrier is None else cast[self._carrier].dragged_by(cast)
        feet, lift = transformed(move, rows[:, :3]), float(matrix[2, 3] - rows[0, 2])
        return Target(obj.name, feet, radius, height, float(sight_height), lift, self._carrier)


class ActorReader:
    def __init__(
        self,
        obj: Object,
        context: Context,
        samples: Samples,
        movers: dict[Object, int],
        moments: Moments,
    ) -> None:
        self.obj, self._scene, self._moments = obj, context.scene, moments
        first, path = Clock.of(self._scene).frames_at([0.0]), path_of(obj, self._scene)
        self._carrier = carrier_of(_holder(obj), movers)
        self.drag = drag_of(obj, context.evaluated_depsgraph_get())
        self._line = path and samples.track(read_polyline, path, first)
        self._feet = samples.track(feet_and_height, obj, first)
        self._bounds = samples.track(local_bounds, obj, first)
        self._matrices = samples.over_time(world_matrix, obj, moments.times)
        self._gazes, self._target = None, None
        if role_of(obj, "sector"):
            self._gazes = samples.over_time(gaze_values, obj, moments.times)
        if target := other_target(obj, self._scene):
            self._target = _TargetReader(
                target, samples, carrier_of(target, movers), moments, first
            )

    @property
    def cycles(self) -> list[Cycle]:
        return [self._matrices.cycle, *([self._target.run.cycle] if self._target else ())]

    def on_steps(self, cast: list["ActorReader"]) -> Floats:
        """(1 or s, 4, 4)."""
        matrices = self._matrices.array()
        return self.dragged_by(cast) @ matrices[self._moments.steps(len(matrices))]

    def result(self, cast: list["ActorReader"], level: AnimatedLevel) -> tuple[Actor, Poses]:
        obj, scene, move, moments = self.obj, self._scene, self.dragged_by(cast), self._moments
        matrices, on_steps = self._matrices.array(), self.on_steps(cast)
        gazes = None
        if self._gazes:
            gazes = gazes_of(self._gazes.array()).moved(move).off_its_mount(level)
        forwards, bounds = forward_of(obj, on_steps), self._bounds.values[0]
        radius, height = body_size(obj, bounds, on_steps[0], forwards[0], player_body(scene))
        actor = Actor(
            obj.name,
            on_steps[:, :3, 3],
            forwards,
            gazes and gazes[moments.steps(len(gazes))],
            origin_height=float(self._origin[2] - self._feet.values[0][0][2]),
            carrier=self._carrier,
            patrol=read_patrol(obj, scene, self._line.values[0] if self._line else None),
            chaser=read_chaser(obj, scene),
            turret=read_turret(obj, scene),
            reacts=reacts(obj, scene),
            target=self._target.result(scene, cast) if self._target else None,
            senses=read_senses(obj, scene),
            body_radius=radius,
            body_height=height,
            cycle=self._matrices.cycle,
            off_switch=getattr(off_switch_of(obj, scene), "name", ""),
        )
        on_samples = move @ matrices[moments.samples(len(matrices))]
        return actor, Poses(on_samples, gazes and gazes[moments.samples(len(gazes))])

    @property
    def _origin(self) -> Vec3:
        origin: Vec3 = self._matrices.recorder.values[0][:3, 3]
        return origin

    def dragged_by(self, cast: list["ActorReader"]) -> Floats:
        """(4, 4), by which the user has dragged it or what it is fixed to."""
        if self.drag is not None:
            return self.drag.move(self._origin)
        return np.eye(4) if self._carrier is None else cast[self._carrier].dragged_by(cast)
