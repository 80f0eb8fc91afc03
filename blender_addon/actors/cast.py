"""Reads the level, the actors and the player over the scene's range, as the user animated them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Collection, Object, Scene

from ...core.arrays import Floats, Points, unit
from ...core.simulation.encounter import step_times
from ...core.simulation.roles import Actor, Player
from ...core.stage import Stage
from ...core.work import Work, part
from ..context import Context, Depsgraph
from ..scene import fcurves
from ..scene.channels import original_motion, require_keyable
from ..scene.curves import read_polyline
from ..scene.guards import AXES, feet_and_height, gaze_values, gazes_of, target_of
from ..scene.keys import parent_space
from ..scene.level import StageTrack
from ..scene.motion import Recorder, Track, custom_value, record, world_matrix
from ..scene.outputs import outputs_of
from ..scene.records import record_of
from ..scene.roles import role_of, the_player
from ..scene.settings import peek, settings
from ..scene.signatures import may_move
from ..scene.units import Clock, metres, player_body
from .roles import acts, path_of, read_chaser, read_patrol, read_turret

SIMULATION_NAME = "SIMULATION"


@dataclass(frozen=True, eq=False)
class Member:
    """An object's own transforms (1 or n, 4, 4), before any simulation moved it."""

    obj: Object
    on_steps: Floats
    on_frames: Floats
    parents: Floats  # its `parent_space`, on frames
    carrier: int | None  # the nearest of its parents that is an actor too


@dataclass(frozen=True, eq=False)
class Cast:
    clock: Clock
    stage: Stage
    members: list[Member]
    actors: list[Actor]  # one for each member
    player: Player
    feet: Points | None  # (s, 3), the player's on each step, if there is one
    crouch: Floats  # (s,)

    @property
    def is_animated(self) -> bool:
        """Whether anything but the player moves of itself, and so is known only over the range."""
        return self.stage.has_movers or any(len(actor.origins) > 1 for actor in self.actors)


def cast_of(scene: Scene) -> list[Object]:
    """The actors, and the guards that only watch the player. The player itself is never one."""
    player = the_player(scene)

    def watches(obj: Object) -> bool:
        return bool(player and role_of(obj, "sector") and target_of(obj, scene) == player)

    others = (obj for obj in scene.objects if obj != player and peek(obj) is not None)
    return [obj for obj in others if acts(obj) or watches(obj)]


def forward_of(obj: Object, matrices: Floats) -> Points:
    """The way (..., 3) that the object faces: its sector's axis, or else a model's front."""
    sector = role_of(obj, "sector")
    axis = AXES[sector.forward_axis if sector else "TRACK_NEGATIVE_Y"]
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


def read_cast(context: Context) -> Work[Cast]:
    scene = context.scene
    clock, player = Clock.of(scene), the_player(scene)
    objects = sorted(cast_of(scene), key=lambda obj: obj.name)
    times = step_times(float(clock.seconds(clock.last)), len(objects))
    for obj in filter(acts, objects):
        require_keyable(obj)
    simulated = {*filter(acts, objects), *filter(_was_simulated, scene.objects)}

    with original_motion(simulated), bullets_put_away(scene):
        readers = [_ActorReader(obj, scene) for obj in objects]
        level, first = StageTrack(times), np.array([float(clock.first)])
        track = [Track(_read_player, player)] if player else []
        once = [recorder for reader in readers for recorder in reader.once]
        stepwise: list[Recorder] = [
            level,
            *track,
            *(r for reader in readers for r in reader.stepwise),
        ]
        framewise = [recorder for reader in readers for recorder in reader.framewise]
        yield from part(record(context, first, once), 0.0, 0.0)
        yield from part(record(context, clock.frames_at(times), stepwise), 0.0, 0.9)
        if framewise:
            yield from part(record(context, clock.frames, framewise), 0.9, 1.0)

    movers = {obj: index for index, obj in enumerate(objects) if acts(obj)}
    members = [reader.member(_carrier(reader.obj, movers)) for reader in readers]
    actors = [reader.actor(member) for reader, member in zip(readers, members, strict=True)]
    rows = track[0].array() if track else np.zeros((len(times), 5))
    sight_height = min(metres(settings(scene), "sight_height", scene), float(rows[0, 3]))
    body = Player(player_body(scene), sight_height)
    return Cast(
        clock, level.stage(), members, actors, body, rows[:, :3] if track else None, rows[:, 4]
    )


def _was_simulated(obj: Object) -> bool:
    return record_of(obj, SIMULATION_NAME) is not None


def _carrier(obj: Object, movers: dict[Object, int]) -> int | None:
    parent = obj.parent
    while parent is not None and parent not in movers:
        parent = parent.parent
    return None if parent is None else movers[parent]


def _read_player(player: Object, depsgraph: Depsgraph) -> tuple[float, ...]:
    feet, height = feet_and_height(player, depsgraph)
    return (*feet, height, custom_value(player, depsgraph, "crouch"))


class _ActorReader:
    """The tracks of one object. One that cannot move is read once."""

    def __init__(self, obj: Object, scene: Scene) -> None:
        self.obj, self._scene = obj, scene
        path = path_of(obj, scene)
        self._line = Track(read_polyline, path) if path else None
        self._feet = Track(feet_and_height, obj)
        self._gazes = Track(gaze_values, obj) if role_of(obj, "sector") else None
        self._on_steps, self._on_frames = Track(world_matrix, obj), Track(world_matrix, obj)
        self._parents = Track(parent_space, obj)

        self.once = _present(self._line, self._feet)
        self.stepwise = _present(self._on_steps, self._gazes)
        self.framewise = _present(self._on_frames, self._parents)
        moves = may_move(obj)
        if not (moves and acts(obj)):
            self.once, self.framewise = self.once + self.framewise, []
        if not moves:
            self.once, self.stepwise = self.once + self.stepwise, []

    def member(self, carrier: int | None) -> Member:
        tracks = self._on_steps, self._on_frames, self._parents
        on_steps, on_frames, parents = (track.array() for track in tracks)
        return Member(self.obj, on_steps, on_frames, parents, carrier)

    def actor(self, member: Member) -> Actor:
        obj, scene, origins = self.obj, self._scene, member.on_steps[:, :3, 3]
        return Actor(
            obj.name,
            origins,
            forward_of(obj, member.on_steps),
            gazes_of(self._gazes.values) if self._gazes else None,
            origin_height=float(origins[0, 2] - self._feet.values[0][0][2]),
            carrier=member.carrier,
            patrol=read_patrol(obj, scene, self._line.values[0] if self._line else None),
            chaser=read_chaser(obj, scene),
            turret=read_turret(obj, scene),
        )


def _present(*tracks: Track[Any] | None) -> list[Recorder]:
    return [track for track in tracks if track is not None]
