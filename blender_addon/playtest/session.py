"""One playtest: the live run, how it is shown, and how it is kept."""

import math
import time
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...core.movement.timestep import STEP, STEPS_PER_SECOND
from ...core.numerics.arrays import Floats, wrap_angle
from ...core.simulation.events import carried
from ...core.simulation.live import LiveRun
from ...core.simulation.player import Hands
from ...core.work import Work, finish
from ..actors.bakes import PLAYTEST, actor_gaits, actor_keys, write_simulation
from ..actors.deeds import ending_of
from ..animation.keys import Keys, motion_keys, property_keys
from ..baking.bakes import Bake
from ..context import Context
from ..reading.cast import Cast
from ..reading.hands import hand_keys
from ..reading.motion import Track, parent_space, record, world_matrix
from ..reading.scenario import forward_of
from ..scene.units import Clock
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
        self._jump_waits = self._use_waits = False
        self._throw_waits: float | None = None

    @property
    def has_ended(self) -> bool:
        """Whether it is won or lost."""
        return self.challenge is not None and self.run.encounter.progress.ending is not None

    def restart(self) -> None:
        self.run, self._clock_at = self._new_run(), None
        self._jump_waits, self._use_waits, self._throw_waits = False, False, None

    def jump(self) -> None:
        """On the next step, even if the key is up again by then."""
        self._jump_waits = True

    def use(self) -> None:
        self._use_waits = True

    def throw(self, heading: float) -> None:
        """Unless the last one has yet to land and fall silent."""
        encounter = self.run.encounter
        last = encounter.distraction
        if last is None or (encounter.time > last.times[-1] and not last.sounds_at(encounter.time)):
            self._throw_waits = float(wrap_angle(np.array(heading)))

    def catch_up(self, direction: Floats, crouching: bool, jumping: bool, using: bool) -> None:
        """Steps as far as the wall clock has gone since the last call."""
        now = time.perf_counter()
        since = max(self._clock_at or now, now - MOST_STEPS_AT_ONCE * STEP)
        steps = int((now - since) * STEPS_PER_SECOND)
        self._clock_at = since + steps * STEP
        for _ in range(steps):
            self.step(direction, crouching, jumping, using)

    def step(self, direction: Floats, crouching: bool, jumping: bool, using: bool) -> None:
        if not self.has_ended:
            hands = Hands(using or self._use_waits, self._throw_waits)
            self.run.step(direction, crouching, jumping or self._jump_waits, hands)
        self._jump_waits, self._use_waits, self._throw_waits = False, False, None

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
        matrices |= self._fitting_matrices()
        preview_poses.show(float(clock.frames_at(encounter.time)), matrices, self.run.player.crouch)

    def keep(self, context: Context) -> Work[str | None]:
        """Keys the run and its outcome. The player then stands to the end of the range.

        Returns how the mission ended, if it did.
        """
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
        run += self._hand_keys(clock)
        with Bake(context, PLAYTEST, scene) as bake:
            bake.key(self.player, [channel.thinned() for channel in run])
        scene.frame_end = clock.last
        write_simulation(context, self.cast, outcome, keys, gaits)
        return ending_of(self.cast, outcome) if self.challenge else None

    def _hand_keys(self, clock: Clock) -> list[Keys]:
        scenario, hands = self.cast.scenario, [*self.run.hands, Hands(using=False)]
        frames = clock.frames_at(np.arange(len(hands)) / STEPS_PER_SECOND)
        return hand_keys(self.player, frames, hands, can_use=bool(scenario.items))

    def _fitting_matrices(self) -> dict[Object, Floats]:
        encounter, matrices = self.run.encounter, {}
        shares = encounter.openness if encounter.level.doors else ()
        for one in self.cast.fittings:
            matrix = matrices[one.obj] = one.matrix.copy()
            if one.door is not None:
                matrix[:3, 3] += shares[one.door] * one.slide
            elif one.obj.name in encounter.progress.held:
                matrix[:3, :3] = 0
        return matrices

    def _new_run(self) -> LiveRun:
        scenario, facing = self.cast.scenario, forward_of(self.player, self._matrix[0])
        steps = None if scenario.known_until == math.inf else len(self.cast.crouch)
        player = scenario.player
        start = self._feet, facing, player.speed
        return LiveRun(self._ground, scenario.actors, player, *start, steps, scenario.mission)

    def _player_matrices(self, track: Floats) -> Floats:
        return carried(self._matrix, self._feet[None], track[:, :3], track[:, 3])
