"""An encounter that is played as it runs, and recorded so that it can be simulated again."""

from collections.abc import Sequence

import numpy as np

from ..missions.rules import NO_MISSION, Mission
from ..movement.timestep import STEPS_PER_SECOND
from ..movement.walking import Ground
from ..numerics.arrays import Floats, Vec3
from ..work import Work
from .encounter import TOUCHING, Encounter, snapped, step_times
from .events import Outcome
from .player import Hands, Steered
from .roles import Actor, Player
from .routines import headings_of

LONGEST_RUN = 600 * STEPS_PER_SECOND


class LiveRun:
    def __init__(
        self,
        ground: Ground,
        actors: Sequence[Actor],
        player: Player,
        feet: Vec3,
        facing: Vec3,
        speed: float,
        steps: int | None = None,
        mission: Mission = NO_MISSION,
    ) -> None:
        """`steps` is how many the level and the actors are known for, if they move at all."""
        self.encounter = Encounter(ground, actors, player, mission)
        self._first_heading = float(headings_of(facing[None])[0])
        self.player = Steered(ground, feet, self._first_heading, speed)
        self.track: list[Floats] = []  # each step's feet, turn since the start, and crouch (5,)
        self.hands: list[Hands] = []  # on each step
        self._steps = steps or LONGEST_RUN
        self._record(Hands(using=False))

    @property
    def is_over(self) -> bool:
        # The very last step is left to `played_out`, which knows that it is the last.
        return len(self.track) >= self._steps - 1

    def step(
        self, direction: Floats, crouching: bool, jumping: bool = False, hands: Hands = TOUCHING
    ) -> None:
        """One step with the player walking along `direction` (2,). It jumps or takes a link."""
        if not self.is_over:
            self.player.step(direction, crouching, len(self.track) / STEPS_PER_SECOND, jumping)
            self._record(hands)

    def played_out(self, duration: float) -> Work[Outcome]:
        """The outcome, with the player staying as it is until `duration`."""
        left = len(step_times(duration, len(self.encounter.actors))) - len(self.track)
        rest = np.tile(self.track[-1], (max(left, 0), 1))
        return (yield from self.encounter.play_out(rest[:, :3], rest[:, 4], [Hands(using=False)]))

    def _record(self, hands: Hands) -> None:
        player = self.player
        feet, crouch = snapped(player.feet), float(snapped(np.array(player.crouch)))
        self.track.append(np.array([*feet, player.heading - self._first_heading, crouch]))
        if hands.throw is not None:
            hands = hands._replace(throw=float(snapped(np.array(hands.throw))))
        self.hands.append(hands)
        self.encounter.step(feet, crouch, hands)
        player.ground.locked_doors = self.encounter.level.doors.locked
