"""One playtest: the live run, how it is shown, and how it is kept."""

import math
import time
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.movement.timestep import STEP, STEPS_PER_SECOND
from ...core.numerics.arrays import Floats
from ...core.simulation.events import carried
from ...core.simulation.live import LiveRun
from ...core.work import Work, finish
from ..actors.bakes import PLAYTEST, actor_gaits, actor_keys, write_simulation
from ..animation.keys import motion_keys, property_keys
from ..baking.bakes import Bake
from ..context import Context
from ..reading.cast import Cast
from ..reading.motion import Track, parent_space, record, world_matrix
from ..reading.scenario import forward_of
from .challenge import Challenge
from .preview_poses import PreviewPoses

# Past this many steps behind, a slow viewport slows the game rather than making it jump.
MOST_STEPS_AT_ONCE = 20


class Session:
    def __init__(
        self, context: Context, cast: Cast, player: Object, challenge: Challenge | None = None
    ) -> None:
        assert cast.feet is not None
        self.cast, self.player, self.challenge = cast, player, challenge
        self._feet = cast.feet[0]
        start = Track(world_matrix, player)
        finish(record(context, cast.clock.frames[:1], [start]))
        self._matrix = start.array()
        self._ground = cast.scenario.ground()
        self.run = self._new_run()
        self._clock_at: float | None = None
        self._jump_waits = False

    def restart(self) -> None:
        self.run, self._clock_at = self._new_run(), None
        if self.challenge:
            self.challenge.restart()

    def jump(self) -> None:
        """On the next step, even if the key is up again by then."""
        self._jump_waits = True

    def catch_up(self, direction: Floats, crouching: bool, jumping: bool) -> None:
        """Steps as far as the wall clock has gone since the last call. A win ends the run."""
        now = time.perf_counter()
        since = max(self._clock_at or now, now - MOST_STEPS_AT_ONCE * STEP)
        steps = int((now - since) * STEPS_PER_SECOND)
        self._clock_at = since + steps * STEP
        progress = self.challenge.progress if self.challenge else None
        for _ in range(steps):
            if progress and progress.is_won:
                return
            self.run.step(direction, crouching, jumping or self._jump_waits)
            self._jump_waits = False
            if progress:
                progress.visit(self.run.player.feet, self.run.encounter.time)

    def show(self, preview_poses: PreviewPoses) -> None:
        encounter, clock = self.run.encounter, self.cast.clock
        origins, turns, _ = encounter.latest
        matrices = {self.player: self._player_matrices(self.run.track[-1][None])[0]}
        for index, (member, actor) in enumerate(
            zip(self.cast.members, self.cast.scenario.actors, strict=True)
        ):
            if actor.has_role:
                own = member.on_steps[[min(encounter.steps, len(member.on_steps)) - 1]]
                matrices[member.obj] = carried(
                    own, own[:, :3, 3], origins[[index]], turns[[index]]
                )[0]
        preview_poses.show(float(clock.frames_at(encounter.time)), matrices, self.run.player.crouch)

    def keep(self, context: Context) -> Work[None]:
        """Keys the run and its outcome. The player then stands to the end of the range."""
        scene, clock, track = context.scene, self.cast.clock, np.array(self.run.track)
        frames = clock.frames_at(np.arange(len(track)) / STEPS_PER_SECOND)
        clock = replace(clock, last=max(clock.last, math.floor(frames[-1]) + 1))
        parents = Track(parent_space, self.player)
        yield from record(context, frames if self.player.parent else frames[:1], [parents])
        outcome = yield from self.run.played_out(float(clock.seconds(clock.last)))

        keys = actor_keys(self.cast, outcome, clock)
        gaits = yield from actor_gaits(context, self.cast, keys, clock)
        run = motion_keys(self.player, frames, self._player_matrices(track), parents.array())
        run.append(property_keys("crouch", frames, track[:, 4]))
        with Bake(context, PLAYTEST, scene) as bake:
            bake.key(self.player, [channel.thinned() for channel in run])
        scene.frame_end = clock.last
        write_simulation(context, self.cast, outcome, keys, gaits)

    def _new_run(self) -> LiveRun:
        scenario, facing = self.cast.scenario, forward_of(self.player, self._matrix[0])
        steps = None if scenario.known_until == math.inf else len(self.cast.crouch)
        player = scenario.player
        return LiveRun(
            self._ground, scenario.actors, player, self._feet, facing, player.speed, steps
        )

    def _player_matrices(self, track: Floats) -> Floats:
        return carried(self._matrix, self._feet[None], track[:, :3], track[:, 3])
