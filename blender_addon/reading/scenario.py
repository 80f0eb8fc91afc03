"""Reads the `Scenario`: the level, the actors and the player, as the user animated them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.numerics.arrays import Floats, Points, Vec3, transformed, unit
from ...core.perception.gazes import Gazes
from ...core.simulation.encounter import PLAYER_GRID, step_times
from ...core.simulation.roles import Actor, Player, Target, Turret
from ...core.simulation.scenario import Marker, Poses, Scenario
from ...core.work import Work
from ...core.world.level import AnimatedLevel
from ..animation.channels import own_state, require_keyable
from ..context import Context, Depsgraph
from ..scene.objects import alive, lineage
from ..scene.roles import players, role_of, the_player
from ..scene.settings import peek, settings
from ..scene.units import Clock, metres, player_body
from .curves import read_polyline
from .dragged import Drag, drag_of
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
from .motion import custom_value, local_bounds, parent_space, world_matrix
from .presence import present
from .roles import acts, path_of, read_chaser, read_patrol, read_senses, read_turret
from .samples import Samples

HOLDING_CONSTRAINTS = {"CHILD_OF", "COPY_TRANSFORMS"}


@dataclass(frozen=True, eq=False)
class Member:
    """What writing keys on an actor needs. Transforms are (1 or n, 4, 4), before any simulation."""

    obj: Object
    on_steps: Floats
    parents: Floats  # its `parent_space`, on frames
    parent_carrier: int | None  # the actor that its parent is, or is fixed to
    drag: Drag | None


@dataclass(frozen=True, eq=False)
class Cast:
    """A scenario, with the objects that it was read from."""

    scenario: Scenario
    clock: Clock
    members: list[Member]  # one for each actor
    feet: Points | None  # (s, 3), the player's on each step, if there is one and it was read
    crouch: Floats  # (s,)


def cast_of(scene: Scene) -> list[Object]:
    """The actors and the guards, in the scene's order. Nothing on the player is one."""
    played = set(players(scene))
    cast = (obj for obj in present(scene) if acts(obj) or role_of(obj, "sector"))
    return [obj for obj in cast if played.isdisjoint(lineage(obj))]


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
    context: Context, markers: Mapping[str, Object | None], *, in_bursts: bool = False
) -> Work[Cast]:
    """For answers about the guards' rounds. `markers` are by the scenario's names for them."""
    return _read(context, markers, None, in_bursts)


def read_cast(context: Context, *, live: bool = False) -> Work[Cast]:
    """To simulate: with the level and the player on every step. If `live`, only its start."""
    return _read(context, {}, 1 if live else np.iinfo(np.int32).max, False)


def read_whole(context: Context, markers: Mapping[str, Object | None]) -> Work[Cast]:
    """To export: as a live `read_cast`, but of every guard, and of those that take no keys."""
    return _read(context, markers, 1, False, whole=True)


def _read(
    context: Context,
    markers: Mapping[str, Object | None],
    player_steps: int | None,
    bursts: bool,
    *,
    whole: bool = False,
) -> Work[Cast]:
    scene, samples = context.scene, Samples(context, in_bursts=bursts)
    clock, player, stepwise = Clock.of(scene), the_player(scene), player_steps is not None
    objects = sorted(cast_of(scene), key=lambda obj: obj.name)
    movers = {obj: index for index, obj in enumerate(objects) if acts(obj)}
    stepped = {
        obj for obj in objects if (whole or reacts(obj, scene) if stepwise else obj in movers)
    }
    duration = float(clock.seconds(clock.last)) if stepped or stepwise else 0.0
    steps, first = clock.frames_at(step_times(duration, len(stepped))), clock.frames[:1]

    for obj in movers if stepwise and not whole else ():
        require_keyable(obj)
    readers = [
        _ActorReader(obj, context, samples, movers, steps if obj in stepped else first, stepwise)
        for obj in objects
    ]
    level = samples.level(steps if stepwise else clock.frames)
    run = samples.track(_read_figure, player, steps[:player_steps]) if player and stepwise else None
    placed = {
        name: (obj.name, samples.track(feet_and_height, obj, first))
        for name, obj in markers.items()
        if obj is not None
    }
    stops, figures = (
        [(obj.name, samples.track(feet_and_height, obj, first)) for obj in some]
        for some in (stops_of(scene), figures_of(scene) if "reach_from" in markers else ())
    )
    links = {
        link: [samples.track(feet_and_height, end, first) for end in (link, end_of(link, scene))]
        for link in links_of(scene)
    }
    yield from samples.record()

    rows = np.broadcast_to(run.array() if run else 0.0, (len(steps), 5))
    sight_height = metres(settings(scene), "sight_height", scene)
    heights = np.minimum(sight_height, rows[:, 3] if run else [np.inf])
    # Rounding in the keys of a kept run is no change of size, or the run would not repeat.
    heights[np.abs(heights - heights[0]) < PLAYER_GRID] = heights[0]
    speed = metres(settings(scene), "walk_speed", scene)
    blockers = level.level()
    read = [reader.result(readers, blockers) for reader in readers]
    scenario = Scenario(
        blockers,
        len(clock.frames),
        clock.fps,
        Player(player_body(scene), sight_height, speed, heights),
        tuple(actor for actor, _, _ in read),
        tuple(poses for _, poses, _ in read),
        links=tuple(
            link_between(link, start.values[0][0], end.values[0][0])
            for link, (start, end) in links.items()
        ),
        stops=tuple(Marker(name, track.values[0][0]) for name, track in stops),
        figures=tuple(Marker(name, track.values[0][0]) for name, track in figures),
        **{name: Marker(label, track.values[0][0]) for name, (label, track) in placed.items()},
    )
    members = [member for _, _, member in read]
    return Cast(scenario, clock, members, rows[:, :3] if run else None, rows[:, 4])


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


def _carrier(holder: Object | None, movers: dict[Object, int]) -> int | None:
    """The first actor among `holder` and what that is fixed to in turn."""
    chain = []
    while holder is not None:
        if holder in chain:  # constraints can form a circle
            return None
        chain.append(holder)
        holder = _holder(holder)
    return next((movers[obj] for obj in chain if obj in movers), None)


def _read_figure(player: Object, depsgraph: Depsgraph) -> tuple[float, ...]:
    feet, height = feet_and_height(player, depsgraph)
    return (*feet, height, custom_value(player, depsgraph, "crouch"))


class _TargetReader:
    def __init__(self, obj: Object, samples: Samples, carrier: int | None, steps: Floats) -> None:
        self._obj, self._carrier = obj, carrier
        self._run = samples.track(_read_figure, obj, steps)
        self._matrix = samples.track(world_matrix, obj, steps[:1])
        self._bounds = samples.track(local_bounds, obj, steps[:1])

    def result(self, scene: Scene, cast: list["_ActorReader"]) -> Target:
        obj, rows, matrix, body = (
            self._obj,
            self._run.array(),
            self._matrix.values[0],
            player_body(scene),
        )
        radius, height = body_size(
            obj, self._bounds.values[0], matrix, forward_of(obj, matrix), body
        )
        sight_height = min(metres(settings(scene), "sight_height", scene), rows[0, 3])
        # One with no size, such as a camera or a flat sign, must still be there to hit.
        radius, height = radius or body.radius, height or max(sight_height, 2 * body.radius)
        move = np.eye(4) if self._carrier is None else cast[self._carrier].dragged_by(cast)
        feet, lift = transformed(move, rows[:, :3]), float(matrix[2, 3] - rows[0, 2])
        return Target(obj.name, feet, radius, height, float(sight_height), lift, self._carrier)


class _ActorReader:
    def __init__(
        self,
        obj: Object,
        context: Context,
        samples: Samples,
        movers: dict[Object, int],
        steps: Floats,
        stepwise: bool,
    ) -> None:
        self._obj, self._scene, self._stepwise = obj, context.scene, stepwise
        frames, path = Clock.of(self._scene).frames, path_of(obj, self._scene)
        self._carrier = _carrier(_holder(obj), movers)
        self._parent_carrier = _carrier(obj.parent, movers)
        self._drag = drag_of(obj, context.evaluated_depsgraph_get())
        self._line = path and samples.track(read_polyline, path, frames[:1])
        self._feet = samples.track(feet_and_height, obj, frames[:1])
        self._bounds = samples.track(local_bounds, obj, frames[:1])
        self._on_steps = samples.track(world_matrix, obj, steps)
        # Each answer reads only the samples that it uses; of the others, the first.
        keyed = frames if stepwise and obj in movers else frames[:1]
        self._on_frames = samples.track(world_matrix, obj, keyed if stepwise else frames)
        self._parents = samples.track(parent_space, obj, keyed)
        self._gazes = [
            samples.track(gaze_values, obj, when)
            for when in ((steps, frames[:1]) if stepwise else (frames[:1], frames))
            if role_of(obj, "sector")
        ]
        target = other_target(obj, self._scene) if stepwise else None
        self._target = target and _TargetReader(target, samples, _carrier(target, movers), steps)

    def result(
        self, cast: list["_ActorReader"], level: AnimatedLevel
    ) -> tuple[Actor, Poses, Member]:
        obj, scene, move = self._obj, self._scene, self.dragged_by(cast)
        on_steps, on_frames = (move @ track.array() for track in (self._on_steps, self._on_frames))
        gazes: list[Gazes | None] = [
            gazes_of(one.values).moved(move).off_its_mount(level) for one in self._gazes
        ]
        gazes_on_steps, gazes_on_frames = gazes or (None, None)
        forwards, bounds = forward_of(obj, on_steps), self._bounds.values[0]
        radius, height = body_size(obj, bounds, on_steps[0], forwards[0], player_body(scene))
        actor = Actor(
            obj.name,
            on_steps[:, :3, 3],
            forwards,
            gazes_on_steps,
            origin_height=float(self._origin[2] - self._feet.values[0][0][2]),
            carrier=self._carrier,
            patrol=read_patrol(obj, scene, self._line.values[0] if self._line else None),
            chaser=read_chaser(obj, scene),
            turret=self._turret(),
            reacts=reacts(obj, scene),
            target=self._target.result(scene, cast) if self._target else None,
            senses=read_senses(obj, scene),
            body_radius=radius,
            body_height=height,
        )
        parents = self._parents.array()
        parents = parents if self._parent_carrier is None else move @ parents
        member = Member(obj, on_steps, parents, self._parent_carrier, self._drag)
        return actor, Poses(on_frames, gazes_on_frames), member

    def _turret(self) -> Turret | None:
        """A round fires no shot, so a turret that cannot fire stops only a simulation."""
        turret = read_turret(self._obj, self._scene)
        if turret is None or self._stepwise:
            return turret
        speed = turret.bullet_speed or Turret.bullet_speed
        return replace(turret, bullet_speed=speed) if self._gazes else None

    @property
    def _origin(self) -> Vec3:
        origin: Vec3 = self._on_steps.values[0][:3, 3]
        return origin

    def dragged_by(self, cast: list["_ActorReader"]) -> Floats:
        """(4, 4), by which the user has dragged it or what it is fixed to."""
        if self._drag is not None:
            return self._drag.move(self._origin)
        return np.eye(4) if self._carrier is None else cast[self._carrier].dragged_by(cast)
