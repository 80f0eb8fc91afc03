"""The one fixed-step simulation, which both the bake and live play run."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from ..errors import EncounterError
from ..movement.links import Link
from ..movement.timestep import STEP, STEPS_PER_SECOND
from ..movement.walking import Ground
from ..numerics.arrays import UP, Bools, Floats, Points, Vec3, as_points, wrap_angle
from ..work import Work, part
from ..world.level import AnimatedLevel
from .attachments import Attachments
from .bullets import SAME_TIME, Bullets
from .chasers import Chasers
from .events import Event, Outcome, Tally
from .forecast import check_shots
from .player import Capsule
from .roles import Actor, Player
from .routines import Routines
from .turrets import Turrets

# The player's place and crouch are rounded to this, about a millimetre. That wipes out what
# float32 keys add to a kept run, so simulating it repeats live play to the last bit.
PLAYER_GRID = 2.0**-10
VELOCITY_STEPS = 6  # a shot leads by the player's velocity over this many steps
MAX_ACTOR_STEPS = 10_000_000  # 330 MB of record
STEPS_PER_REPORT = 20


class Encounter:
    """n actors and a player in a level. The first `step` is at time 0."""

    def __init__(self, ground: Ground, actors: Sequence[Actor], player: Player) -> None:
        self.level, self.actors, self.player = ground.level, actors, player
        self.events: list[Event] = []
        self.tally = Tally()
        self.bullets = Bullets(ground.level)
        self.steps = 0
        self._routines = Routines(actors, ground)
        self._chasers = Chasers(actors, ground, self._routines.lifts)
        self._attachments = Attachments(actors)
        self._turrets = Turrets(actors, self.bullets)
        self._headings = self._routines.own_headings.copy()
        self.aware = np.zeros(len(actors), dtype=bool)  # notices the player, or still hunts it
        self._aiming = np.zeros(len(actors), dtype=bool)
        self._sight_heights = player.sight_heights
        self._trail: deque[Vec3] = deque(maxlen=VELOCITY_STEPS + 1)
        self._origins: list[Points] = []
        self._turns: list[Floats] = []
        self._noticing: list[Bools] = []
        self.notes = self._routines.notes + [
            f"'{actor.name}' is outside its World Bounds, so its bullets end at once"
            for actor in actors
            if actor.turret and np.abs(actor.origins[0, :2]).max() > actor.turret.bounds
        ]

    def prepare(self) -> Work[None]:
        """Does now what would otherwise hold up the step on which a chaser first meets a wall."""
        if len(self._chasers.actors):
            yield from self._chasers.detours.survey()

    @property
    def time(self) -> float:
        """Of the latest step."""
        return (self.steps - 1) / STEPS_PER_SECOND

    @property
    def latest(self) -> tuple[Points, Floats, Bools]:
        """The latest row of what becomes the outcome's `origins`, `turns` and `noticing`."""
        return self._origins[-1], self._turns[-1], self._noticing[-1]

    def step(self, feet: Vec3, crouch: float = 0.0, *, last: bool = False) -> None:
        """Moves on by one step, to where the player has `feet`. Nobody fires on the `last`."""
        self.steps += 1
        time, player = self.time, self._capsule(feet, crouch)
        if self._noticing and self._noticing[-1].any():
            self.tally.time_seen += STEP
        events = self.bullets.fly(player, time)
        origins = self._move(time)

        gazes = self._routines.gazes(origins, self._headings)
        sees = gazes.sees(player.sight_point[None], self.level, time)
        noticing, aware = sees.copy(), sees.copy()
        chasers, turrets = self._chasers, self._turrets
        if len(chasers.actors):
            noticing[chasers.actors] = chasers.notice(sees, player, time)
            aware[chasers.actors] = chasers.alert
        events += [
            Event(time, "SPOTTED" if aware[actor] else "LOST", actor)
            for actor in np.flatnonzero(aware != self.aware).tolist()
        ]
        self.aware = aware
        if len(chasers.actors):
            events += chasers.catch(player, time)
        if len(turrets.actors):
            self._aiming[turrets.actors] = sees[turrets.actors]
            due = turrets.due(turrets.turn(sees, gazes.eyes, self._headings, player), time)
            if len(due) and not last:
                eyes = self._routines.gazes(origins, self._headings).eyes
                events += turrets.fire(due, eyes, player, time)

        for event in events:
            self.tally.count(event)
        self.events += events
        self._record(origins, noticing)

    def play_out(self, feet: Points, crouch: Floats) -> Work[Outcome]:
        """Takes the remaining steps, with the player's `feet` (s, 3) and `crouch` (s,)."""
        for step, (place, bend) in enumerate(zip(feet, crouch.tolist(), strict=True)):
            done = step / len(feet)
            if step % STEPS_PER_REPORT == 0:
                yield done
            if self._chasers.detours.needs_survey:
                yield from part(self.prepare(), done, done)
            self.step(place, bend, last=step == len(feet) - 1)
        return self.outcome()

    def _record(self, origins: Points, noticing: Bools) -> None:
        self._origins.append(origins)
        self._turns.append(self._headings - self._routines.own_headings)
        self._noticing.append(noticing)

    def outcome(self) -> Outcome:
        return Outcome(
            np.array(self._origins),
            np.array(self._turns),
            np.array(self._noticing),
            self.events,
            self.bullets.shots,
            self.tally,
            self.notes,
        )

    def _capsule(self, feet: Vec3, crouch: float) -> Capsule:
        feet = snapped(feet)
        body, trail = self.player.body, self._trail
        factor = float(body.crouch_factor(snapped(np.array(crouch))))
        move = feet - trail[-1] if trail else np.zeros(3)
        trail.append(feet)
        velocity = (feet - trail[0]) / (max(len(trail) - 1, 1) * STEP)
        standing = self._sight_heights[min(self.steps, len(self._sight_heights)) - 1]
        sight_point = feet + UP * (standing * factor)
        return Capsule(feet, body.radius, body.height * factor, sight_point, move, velocity)

    def _move(self, time: float) -> Points:
        held_up = np.zeros(len(self.actors), dtype=bool)
        held_up[self._chasers.actors] = self._chasers.away
        origins, wanted, own_turns = self._routines.advance(self.steps - 1, held_up)
        self._headings += own_turns
        self._attachments.steer(wanted)
        limits = self._routines.turn_limits.copy()
        if len(self._chasers.actors):
            self._chasers.move(origins, self._headings, wanted, limits, time)
        limits[self._aiming] = 0.0
        if self.steps == 1:
            limits[:] = np.inf
        turns = wrap_angle(wanted - self._headings)
        self._headings += np.minimum(np.maximum(turns, -limits), limits)
        own = self._routines.own_origins, self._routines.own_headings
        self._attachments.carry(origins, self._headings, *own)
        return origins


def snapped(values: Floats) -> Floats:
    """The player's place or crouch as the simulation takes it, and as a kept run must key it."""
    return np.asarray(np.rint(values / PLAYER_GRID) * PLAYER_GRID)


def step_times(duration: float, actor_count: int) -> Floats:
    """The time of every step of a run, from 0 to the first step at or past `duration`."""
    count = math.ceil(duration * STEPS_PER_SECOND - SAME_TIME) + 1
    if count * max(actor_count, 1) > MAX_ACTOR_STEPS:
        longest = MAX_ACTOR_STEPS // max(actor_count, 1) // STEPS_PER_SECOND
        raise EncounterError(
            f"{actor_count:,} actors can be simulated for at most {longest:,} s: "
            "shorten the frame range"
        )
    return np.arange(count) / STEPS_PER_SECOND


def simulate(
    level: AnimatedLevel,
    actors: Sequence[Actor],
    player: Player,
    feet: Points,
    crouch: Floats | None = None,
    links: Sequence[Link] = (),
) -> Work[Outcome]:
    """Plays out the player's `feet` (s, 3) and `crouch` (s,), given at `step_times`."""
    feet = as_points(feet, "The player's positions")
    crouch = np.zeros(len(feet)) if crouch is None else np.nan_to_num(crouch)
    heights = player.sight_heights.take(np.arange(len(feet)), mode="clip")
    targets = feet + np.outer(heights * player.body.crouch_factor(crouch), UP)
    yield from part(check_shots(level, actors, targets), 0.0, 0.0)
    encounter = Encounter(Ground(level, player.body, links), actors, player)
    return (yield from encounter.play_out(feet, crouch))
