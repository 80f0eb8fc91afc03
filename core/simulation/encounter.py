"""The one fixed-step simulation, which both the bake and live play run."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import EncounterError
from ..movement.links import Link
from ..movement.timestep import STEP, STEPS_PER_SECOND
from ..movement.walking import Ground
from ..numerics.arrays import UP, Bools, Floats, Points, Vec3, as_points, length
from ..perception.gazes import Gazes
from ..perception.senses import SLACK, hears, is_noisy
from ..perception.underfoot import ride, underfoot
from ..work import Work, part
from ..world.level import AnimatedLevel
from .attachments import Attachments
from .bullets import SAME_TIME, Bullets
from .chasers import Chasers
from .decisions import Decisions, Sensed
from .events import Event, Outcome, Tally
from .forecast import check_shots
from .player import Capsule
from .roles import Actor, Player, shortest_turns
from .routines import Routines
from .turrets import Turrets

# The player's place and crouch are rounded to this, about a millimetre. That wipes out what
# float32 keys add to a kept run, so simulating it repeats live play to the last bit.
PLAYER_GRID = 2.0**-10
VELOCITY_STEPS = 6  # a shot leads by the player's velocity over this many steps
MAX_ACTOR_STEPS = 10_000_000  # 380 MB of record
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
        self.decisions = Decisions(actors)
        radii = [a.senses.hearing_radius * bool(a.reacts and a.gazes) for a in actors]
        self._hearing_radii = np.array(radii, dtype=float)
        self._aiming = np.zeros(len(actors), dtype=bool)
        self._sight_heights = player.sight_heights
        self._trail: deque[Vec3] = deque(maxlen=VELOCITY_STEPS + 1)
        self._origins: list[Points] = []
        self._turns: list[Floats] = []
        self._noticing: list[Bools] = []
        self._suspicion: list[Floats] = []
        self._states: list[NDArray[np.int8]] = []
        self.notes = self._routines.notes + [
            f"'{actor.name}' is outside its World Bounds, so its bullets end at once"
            for actor in actors
            if actor.turret and np.abs(actor.origins[0, :2]).max() > actor.turret.bounds
        ]

    def prepare(self) -> Work[None]:
        """Does now what would otherwise hold up the step on which a chaser first meets a wall."""
        if len(self._chasers.actors):
            yield from self._chasers.detours.find_floor()

    @property
    def time(self) -> float:
        """Of the latest step."""
        return (self.steps - 1) / STEPS_PER_SECOND

    @property
    def aware(self) -> Bools:
        """Who has spotted the player, or still hunts it."""
        return self.decisions.alert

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
        sensed, decisions = self._sense(gazes, player), self.decisions
        events += decisions.step(sensed, origins, player.feet, time, min(time, STEP))
        chasers, turrets = self._chasers, self._turrets
        if len(chasers.actors):
            chasers.follow(decisions)
            events += chasers.catch(player, time)
        if len(turrets.actors):
            aiming = sensed.sees & decisions.alert
            self._aiming[turrets.actors] = aiming[turrets.actors]
            due = turrets.due(turrets.turn(aiming, gazes.eyes, self._headings, player), time)
            if len(due) and not last:
                eyes = self._routines.gazes(origins, self._headings).eyes
                events += turrets.fire(due, eyes, player, time)

        for event in events:
            self.tally.count(event)
        self.events += events
        self._record(origins, sensed.notices)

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
        self._suspicion.append(self.decisions.suspicion.astype(np.float32))
        self._states.append(self.decisions.states.copy())

    def outcome(self) -> Outcome:
        return Outcome(
            np.array(self._origins),
            np.array(self._turns),
            np.array(self._noticing),
            np.array(self._suspicion),
            np.array(self._states),
            self.events,
            self.bullets.shots,
            self.tally,
            self.notes,
        )

    def _capsule(self, feet: Vec3, crouch: float) -> Capsule:
        feet = snapped(feet)
        body, trail = self.player.body, self._trail
        bend = snapped(np.array(crouch))
        factor = float(body.crouch_factor(bend))
        move = feet - trail[-1] if trail else np.zeros(3)
        trail.append(feet)
        velocity = (feet - trail[0]) / (max(len(trail) - 1, 1) * STEP)
        standing = self._sight_heights[min(self.steps, len(self._sight_heights)) - 1]
        sight_point = feet + UP * (standing * factor)
        height = body.height * factor
        return Capsule(feet, body.radius, height, float(bend), sight_point, move, velocity)

    def _sense(self, gazes: Gazes, player: Capsule) -> Sensed:
        level, time, feet, point = self.level, self.time, player.feet[None], player.sight_point
        share = 1 - float(underfoot(level, "concealment", feet, time)[0])
        sees = gazes.sees(point[None], level, time, share)
        heard, in_ring = np.zeros((2, len(sees)), dtype=bool)
        if self._hearing_radii.any():
            steps = player.move - ride(level, player.feet, time - STEP, time)
            if is_noisy(player.crouch, float(length(steps[:2])) / STEP):
                noise, points = (
                    underfoot(level, "noise", feet, time),
                    np.tile(point, (len(sees), 1)),
                )
                heard = hears(gazes.eyes, self._hearing_radii, points, noise, level, time)
        if len(self._chasers.actors):
            in_ring[self._chasers.actors] = self._chasers.in_rings(player)
        return Sensed(sees, heard, in_ring, length(point - gazes.eyes), gazes.radius * share)

    def _move(self, time: float) -> Points:
        chasers, decisions = self._chasers, self.decisions
        looking = decisions.diverted.copy()  # a chaser's own moves turn it
        looking[chasers.actors] = False
        held_up = looking.copy()
        held_up[chasers.actors] = chasers.away
        origins, wanted, own_turns = self._routines.advance(self.steps - 1, held_up)
        self._headings += own_turns
        self._attachments.steer(wanted)
        limits = self._routines.turn_limits.copy()
        if looking.any():
            limits[looking] = self._routines.look_limits[looking]
            self._face_places(looking & decisions.intent, origins, wanted)
        if len(chasers.actors):
            chasers.move(origins, self._headings, wanted, limits, time)
        limits[self._aiming] = 0.0
        if self.steps == 1:
            limits[:] = np.inf
        turns = shortest_turns(wanted - self._headings)
        self._headings += np.minimum(np.maximum(turns, -limits), limits)
        back = np.abs(turns) <= limits
        back[chasers.actors] = ~chasers.away
        decisions.settle(back)
        own = self._routines.own_origins, self._routines.own_headings
        self._attachments.carry(origins, self._headings, *own)
        return origins

    def _face_places(self, who: Bools, origins: Points, wanted: Floats) -> None:
        # An attached actor's `origins` are still its own animation's, so the last step's serve.
        riding = self._attachments.attached
        starts = np.where(riding[:, None], self._origins[-1], origins)
        x, y, _ = (self.decisions.places - starts)[who].T
        wanted[who] = np.where(np.hypot(x, y) > SLACK, np.arctan2(y, x), self._headings[who])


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
