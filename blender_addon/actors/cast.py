"""Reads the level, the actors and the player over the scene's range, as the user animated them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from bpy.types import Collection, Object, Scene

from ...core.numerics.arrays import Floats, Points, unit
from ...core.simulation.encounter import PLAYER_GRID, step_times
from ...core.simulation.roles import Actor, Player
from ...core.work import Work, part
from ...core.world.level import AnimatedLevel
from ..animation import fcurves
from ..animation.channels import original_motion, require_keyable
from ..baking.outputs import outputs_of
from ..context import Context, Depsgraph
from ..reading.curves import read_polyline
from ..reading.dependencies import may_move
from ..reading.guards import AXES, MODEL_FRONT, feet_and_height, gaze_values, gazes_of, target_of
from ..reading.level import LevelTrack
from ..reading.motion import Recorder, Track, custom_value, parent_space, record, world_matrix
from ..reading.movers import moving_blockers
from ..scene.objects import lineage
from ..scene.records import record_of
from ..scene.roles import role_of, the_player
from ..scene.settings import settings
from ..scene.units import Clock, metres, player_body
from .roles import acts, path_of, read_chaser, read_patrol, read_turret

SIMULATION_NAME = "SIMULATION"
HOLDING_CONSTRAINTS = {"CHILD_OF", "COPY_TRANSFORMS"}

Reading = TypeVar("Reading", bound=Recorder)


@dataclass(frozen=True, eq=False)
class Member:
    """An object's own transforms (1 or n, 4, 4), before any simulation moved it."""

    obj: Object
    on_steps: Floats
    on_frames: Floats
    parents: Floats  # its `parent_space`, on frames
    parent_carrier: int | None  # the actor that its parent is, or is fixed to


@dataclass(frozen=True, eq=False)
class Cast:
    clock: Clock
    level: AnimatedLevel
    members: list[Member]
    actors: list[Actor]  # one for each member
    player: Player
    feet: Points | None  # (s, 3), the player's on each step, if there is one
    crouch: Floats  # (s,)

    @property
    def is_animated(self) -> bool:
        """Whether anything but the player moves of itself, and so is known only over the range."""
        return self.level.has_movers or any(len(actor.origins) > 1 for actor in self.actors)


def cast_of(scene: Scene) -> list[Object]:
    """The actors, and the guards that only watch the player. Nothing on the player is one."""
    player = the_player(scene)

    def watches(obj: Object) -> bool:
        return bool(player and role_of(obj, "sector") and target_of(obj, scene) == player)

    cast = (obj for obj in scene.objects if acts(obj) or watches(obj))
    return [obj for obj in cast if player not in lineage(obj)]


def forward_of(obj: Object, matrices: Floats) -> Points:
    """The way (..., 3) that the object faces: its sector's axis, or else a model's front."""
    sector = role_of(obj, "sector")
    axis = AXES[sector.forward_axis if sector else MODEL_FRONT]
    return unit(matrices[..., :3, :3] @ axis, axis)


@contextmanager
def bullets_put_away(scene: Scene) -> Iterator[None]:
    """Hides the last simulation's bullets and stops them: there can be thousands to evaluate."""
    with ExitStack() as undo:
        for block in outputs_of(scene, SIMULATION_NAME).values():
            if isinstance(block, Collection) and not block.hide_viewport:
                undo.callback(setattr, block, "hide_viewport", False)
                block.hide_viewport = True
            elif isinstance(block, Object) and (animation := block.animation_data):
                undo.callback(fcurves.assign, block, animation.action)
                animation.action = None
        yield


def read_cast(context: Context, *, live: bool = False) -> Work[Cast]:
    """For `live` play, the player is read only on the first frame, where it starts."""
    scene = context.scene
    clock, player = Clock.of(scene), the_player(scene)
    objects = sorted(cast_of(scene), key=lambda obj: obj.name)
    times = step_times(float(clock.seconds(clock.last)), len(objects))
    movers = {obj: index for index, obj in enumerate(objects) if acts(obj)}
    for obj in movers:
        require_keyable(obj)

    with original_motion({*movers, *filter(_was_simulated, scene.objects)}):
        plan = _Plan()
        readers = [_ActorReader(obj, scene, plan, movers) for obj in objects]
        doors = bool(moving_blockers(context))
        level = plan.add(LevelTrack(times if doors else times[:1]), doors)
        track = player and plan.add(Track(_read_player, player), may_move(player) and not live)
        yield from plan.record(context, clock.frames_at(times), clock.frames)

    members = [reader.member() for reader in readers]
    actors = [reader.actor(member) for reader, member in zip(readers, members, strict=True)]
    rows = np.broadcast_to(track.array() if track else 0.0, (len(times), 5))
    heights = np.minimum(metres(settings(scene), "sight_height", scene), rows[:, 3])
    # Rounding in the keys of a kept run is no change of size, or the run would not repeat.
    heights[np.abs(heights - heights[0]) < PLAYER_GRID] = heights[0]
    size, feet = Player(player_body(scene), heights), rows[:, :3] if track else None
    return Cast(clock, level.level(), members, actors, size, feet, rows[:, 4])


def _was_simulated(obj: Object) -> bool:
    return record_of(obj, SIMULATION_NAME) is not None


def _holder(obj: Any) -> Object | None:
    """What the object is fixed to: by a constraint that acts as a parent, or else its parent."""
    targets = (
        constraint.target
        for constraint in reversed(obj.constraints)
        if constraint.type in HOLDING_CONSTRAINTS
        and constraint.enabled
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


def _read_player(player: Object, depsgraph: Depsgraph) -> tuple[float, ...]:
    feet, height = feet_and_height(player, depsgraph)
    return (*feet, height, custom_value(player, depsgraph, "crouch"))


class _Plan:
    """What to read once, what on every step, and what on every frame."""

    def __init__(self) -> None:
        self._once: list[Recorder] = []
        self._stepwise: list[Recorder] = []
        self._framewise: list[Recorder] = []

    def add(self, recorder: Reading, changes: bool = False, *, by_frame: bool = False) -> Reading:
        over_time = self._framewise if by_frame else self._stepwise
        (over_time if changes else self._once).append(recorder)
        return recorder

    def record(self, context: Context, steps: Floats, frames: Floats) -> Work[None]:
        yield from part(record(context, frames[:1], self._once), 0.0, 0.0)
        if self._stepwise:
            with bullets_put_away(context.scene):
                yield from part(record(context, steps, self._stepwise), 0.0, 0.8)
                if self._framewise:
                    yield from part(record(context, frames, self._framewise), 0.8, 1.0)


class _ActorReader:
    def __init__(self, obj: Object, scene: Scene, plan: _Plan, movers: dict[Object, int]) -> None:
        self.obj, self._scene = obj, scene
        self._carrier = _carrier(_holder(obj), movers)
        self._parent_carrier = _carrier(obj.parent, movers)
        path, moves = path_of(obj, scene), may_move(obj)
        self._line = plan.add(Track(read_polyline, path)) if path else None
        self._feet = plan.add(Track(feet_and_height, obj))
        self._gazes = plan.add(Track(gaze_values, obj), moves) if role_of(obj, "sector") else None
        self._on_steps = plan.add(Track(world_matrix, obj), moves)
        self._on_frames, self._parents = (
            plan.add(Track(reader, obj), moves and acts(obj), by_frame=True)
            for reader in (world_matrix, parent_space)
        )

    def member(self) -> Member:
        tracks = self._on_steps, self._on_frames, self._parents
        on_steps, on_frames, parents = (track.array() for track in tracks)
        return Member(self.obj, on_steps, on_frames, parents, self._parent_carrier)

    def actor(self, member: Member) -> Actor:
        obj, scene, origins = self.obj, self._scene, member.on_steps[:, :3, 3]
        return Actor(
            obj.name,
            origins,
            forward_of(obj, member.on_steps),
            gazes_of(self._gazes.values) if self._gazes else None,
            origin_height=float(origins[0, 2] - self._feet.values[0][0][2]),
            carrier=self._carrier,
            patrol=read_patrol(obj, scene, self._line.values[0] if self._line else None),
            chaser=read_chaser(obj, scene),
            turret=read_turret(obj, scene),
        )
