"""The one fixed-step simulation, which both the bake and live play run."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..errors import EncounterError
from ..missions.progress import Progress
from ..missions.rules import NO_MISSION, Mission
from ..movement.links import Link
from ..movement.timestep import STEP, STEPS_PER_SECOND
from ..movement.walking import Ground
from ..numerics.arrays import UP, Bools, Floats, Points, Vec3, as_points, length, turned
from ..numerics.tolerances import SAME_TIME, SLACK
from ..perception.gazes import Gazes
from ..perception.presence import Presence, seen_points
from ..perception.senses import hears, is_noisy
from ..perception.underfoot import ride
from ..work import Work, part
from ..world.level import AnimatedLevel
from .attachments import Attachments
from .bullets import Bullets
from .chasers import Chasers
from .decisions import Decisions, Sensed
from .distractions import NOISE_HEIGHT, NOISE_RADIUS, Distraction
from .events import Event, Outcome, Tally
from .forecast import check_shots
from .openness import OPENING_STEPS, openness
from .player import Capsule, Footsteps, Hands, Quarry
from .roles import Actor, Player, Target, shortest_turns
from .routines import Routines
from .turrets import Turrets

# The player's place and crouch are rounded to this, about a millimetre. That wipes out what
# float32 keys add to a kept run, so simulating it repeats live play to the last bit.
PLAYER_GRID = 2.0**-10
MAX_ACTOR_STEPS = 10_000_000  # 380 MB of record
STEPS_PER_REPORT = 20
STEPS_FORESEEN = 120
TOUCHING = Hands()


class Encounter:
    """n actors and a player in a level. The first `step` is at time 0."""

    def __init__(
        self, ground: Ground, actors: Sequence[Actor], player: Player, mission: Mission = NO_MISSION
    ) -> None:
        self._ground, self.actors, self.player = ground, actors, player
        self.progress = Progress(mission, ground.level, player.body)
        self.distraction: Distraction | None = None  # the latest
        self.events: list[Event] = []
        self.tally = Tally()
        self.bullets = Bullets(self.level)
        self.steps = 0
        self._routines = Routines(actors, ground)
        self._chasers = Chasers(actors, ground, self._routines.lifts)
        self._attachments = Attachments(actors)
        self._turrets = Turrets(actors, self.bullets)
        self._headings = self._routines.own_headings.copy()
        self.decisions = Decisions(actors)
        radii = [a.senses.hearing_radius * bool(a.reacts and a.gazes) for a in actors]
        self._hearing_radii = np.array(radii, dtype=float)
        self._can_be_lured = np.array([bool(a.reacts and a.gazes) for a in actors], dtype=bool)
        self._off_switches = [(n, a.off_switch) for n, a in enumerate(actors) if a.off_switch]
        self._aiming = np.zeros(len(actors), dtype=bool)
        self._sight_heights = player.sight_heights
        self._trail = Footsteps()
        self._foreseen: dict[
            int, tuple[Floats, Floats]
        ] = {}  # by step: the player's range and noise
        names = np.array([actor.target.name if actor.target else "" for actor in actors], dtype=str)
        targets = {actor.target.name: actor.target for actor in actors if actor.target}
        self._targets = [(target, names == name, Footsteps()) for name, target in targets.items()]
        self.after_player: Bools = names == ""  # only what these do is tallied
        self._origins: list[Points] = []
        self._turns: list[Floats] = []
        self._noticing: list[Bools] = []
        self._suspicion: list[Floats] = []
        self._states: list[NDArray[np.int8]] = []
        self._opened: list[list[bool]] = []
        self.notes = self._routines.notes

    def prepare(self) -> Work[None]:
        """Does now what would otherwise hold up the step on which a chaser first meets a wall."""
        if len(self._chasers.actors):
            yield from self._chasers.detours.find_floor()

    @property
    def level(self) -> AnimatedLevel:
        """With its doors as the player has them."""
        return self.progress.level

    @property
    def openness(self) -> Floats:
        """Of each door (d,), on the latest step."""
        origins, opened = (
            np.array(rows[-OPENING_STEPS - 1 :]) for rows in (self._origins, self._opened)
        )
        return np.asarray(openness(self.level.doors, self.actors, origins, opened > 0)[-1])

    @property
    def switched_off(self) -> Bools:
        off = np.zeros(len(self.actors), dtype=bool)
        for actor, switch in self._off_switches:
            off[actor] = switch in self.progress.held
        return off

    @property
    def time(self) -> float:
        """Of the latest step."""
        return (self.steps - 1) / STEPS_PER_SECOND

    @property
    def aware(self) -> Bools:
        """Who has spotted the player, or still hunts it."""
        return self.decisions.alert & self.after_player

    @property
    def latest(self) -> tuple[Points, Floats, Bools]:
        """The latest row of what becomes the outcome's `origins`, `turns` and `noticing`."""
        return self._origins[-1], self._turns[-1], self._noticing[-1]

    def step(
        self, feet: Vec3 | None, crouch: float = 0.0, hands: Hands = TOUCHING, *, last: bool = False
    ) -> None:
        """Moves on by one step, with any player at `feet`. Nobody fires on the `last`."""
        self.steps += 1
        time, decisions, chasers = self.time, self.decisions, self._chasers
        if self._noticing and self._noticing[-1].any():
            self.tally.time_seen += STEP
        origins = self._move(time)
        quarries = [] if feet is None else [self._the_player(feet, crouch)]
        if quarries:
            self._handle(quarries[0].body, hands, origins)
        quarries += [self._other(*watched, origins) for watched in self._targets]
        events = self.bullets.fly(quarries, time)

        gazes = self._routines.gazes(origins, self._headings)
        sensed, places = self._sense(gazes, quarries)
        events += decisions.step(sensed, origins, places, time, min(time, STEP))
        if len(chasers.actors):
            chasers.follow(decisions)
            events += [event for quarry in quarries for event in chasers.catch(*quarry, time)]
        if len((turrets := self._turrets).actors):
            aiming = sensed.sees & decisions.alert
            self._aiming[turrets.actors] = aiming[turrets.actors]
            for who, body in quarries:
                due = turrets.due(
                    turrets.turn(aiming & who, gazes.eyes, self._headings, body), time
                )
                if len(due) and not last:
                    eyes = self._routines.gazes(origins, self._headings).eyes
                    events += turrets.fire(due, eyes, body, time)

        for event in events:
            if self.after_player[event.actor]:
                self.tally.count(event)
                self.progress.suffer(event.kind, self.actors[event.actor].name, event.time)
        self.events += events
        self._record(origins, sensed.notices & self.after_player)

    def play_out(
        self, feet: Points | None, crouch: Floats, hands: Sequence[Hands] = (TOUCHING,)
    ) -> Work[Outcome]:
        """Takes the remaining steps, with the player's `feet` (s, 3) and `crouch` (s,).

        The last of `hands` holds from then on.
        """
        for step, bend in enumerate(crouch.tolist()):
            done = step / len(crouch)
            if step % STEPS_PER_REPORT == 0:
                yield done
            if feet is not None and step % STEPS_FORESEEN == 0:
                self._foresee(feet[step : step + STEPS_FORESEEN])
            if self._chasers.detours.needs_survey:
                yield from part(self.prepare(), done, done)
            place, doing = None if feet is None else feet[step], hands[min(step, len(hands) - 1)]
            self.step(place, bend, doing, last=step == len(crouch) - 1)
        return self.outcome()

    def _handle(self, player: Capsule, hands: Hands, origins: Points) -> None:
        for name, travel in self.progress.mission.travels.items():
            place = self._carried(travel.at(self.time), travel.carrier, origins)
            self.progress.shifts[name] = place - travel.middles[0]
        self.progress.visit(player.feet, self.time, hands.using)
        level = self.bullets.level = self.level
        if hands.throw is not None:
            throw = player.sight_point, float(snapped(np.array(hands.throw))), self.time
            self.distraction = Distraction.thrown(self._ground, level, *throw)

    def _foresee(self, feet: Points) -> None:
        """Looks at the floor under the player's next `feet` all at once, which is much quicker."""
        steps = self.steps + np.arange(len(feet))
        times, is_heard = steps / STEPS_PER_SECOND, bool(self._hearing_radii.any())
        found = Presence.of(self.level, snapped(feet), 0.0, times, is_heard)
        rows = zip(found.ranges[:, None], found.noise[:, None], strict=True)
        self._foreseen = dict(zip(steps.tolist(), rows, strict=True))

    def _presence(self, who: Bools, body: Capsule) -> Presence:
        level, time, noisy = self.level, self.time, False
        if self._hearing_radii.any() and body.move.any():
            steps = body.move - ride(level, body.feet, time - STEP, time)
            noisy = bool(is_noisy(body.crouch, float(length(steps[:2])) / STEP))
        feet, height = body.feet[None], body.sight_point[2] - body.feet[2]
        if who is self.after_player and (known := self._foreseen.get(self.steps - 1)):
            return Presence(seen_points(feet, height), known[0], known[1] * noisy, np.array([time]))
        return Presence.of(level, feet, height, time, noisy)

    def _record(self, origins: Points, noticing: Bools) -> None:
        self._origins.append(origins)
        self._turns.append(self._headings - self._routines.own_headings)
        self._noticing.append(noticing)
        self._suspicion.append(self.decisions.suspicion.astype(np.float32))
        self._states.append(self.decisions.states.copy())
        doors = self.level.doors
        self._opened.append([door.name in (doors.opened or ()) for door in doors])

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
            np.array(self._opened, dtype=bool),
            self.progress.deeds,
        )

    def _the_player(self, feet: Vec3, crouch: float) -> Quarry:
        body, bend = self.player.body, snapped(np.array(crouch))
        factor = float(body.crouch_factor(bend))
        standing = self._sight_heights[min(self.steps, len(self._sight_heights)) - 1]
        shape = body.radius, body.height * factor, standing * factor, float(bend)
        return Quarry(self.after_player, self._trail.capsule(snapped(feet), *shape))

    def _other(self, target: Target, who: Bools, trail: Footsteps, origins: Points) -> Quarry:
        own = target.feet[min(self.steps, len(target.feet)) - 1]
        feet = self._carried(own, target.carrier, origins)
        shape = target.radius, target.height, target.sight_height
        return Quarry(who, trail.capsule(snapped(feet), *shape))

    def _carried(self, point: Vec3, carrier: int | None, origins: Points) -> Vec3:
        if carrier is None:
            return point
        routines = self._routines
        turn = (self._headings - routines.own_headings)[[carrier]]
        return np.asarray(
            origins[carrier] + turned(point - routines.own_origins[[carrier]], turn)[0]
        )

    def _sense(self, gazes: Gazes, quarries: list[Quarry]) -> tuple[Sensed, Points]:
        """What each (n,) makes of its own quarry, and where the feet (n, 3) of that are."""
        level, count = self.level, len(self.actors)
        sees, heard, in_ring, lured = np.zeros((4, count), dtype=bool)
        places, distances, ranges = np.zeros((count, 3)), np.zeros(count), gazes.radius.copy()
        for who, body in quarries:
            presence, point = self._presence(who, body), body.sight_point
            found = presence.to(gazes, level, self._hearing_radii)
            sees |= who & found.sees
            heard |= who & found.hears
            if len(chasers := self._chasers.actors):
                in_ring[chasers] |= who[chasers] & self._chasers.in_rings(body)
            places[who], distances[who] = body.feet, length(point - gazes.eyes[who])
            ranges[who] *= presence.ranges
        if (noise := self.distraction) and noise.sounds_at(self.time):
            sounds = np.broadcast_to(noise.place + UP * NOISE_HEIGHT, (count, 3))
            radii = NOISE_RADIUS * self._can_be_lured
            lured = hears(gazes.eyes, radii, sounds, 1.0, level, self.time)
            lured &= ~(sees | heard | in_ring | self.decisions.alert)
            places[lured] = noise.place
        if self._off_switches:
            awake = ~self.switched_off
            sees, heard, lured = sees & awake, heard & awake, lured & awake
        return Sensed(sees, heard | lured, in_ring, distances, ranges, lured), places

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
            "shorten the frame range, or for a map or a route the Time Limit"
        )
    return np.arange(count) / STEPS_PER_SECOND


def simulate(
    level: AnimatedLevel,
    actors: Sequence[Actor],
    player: Player,
    feet: Points,
    crouch: Floats | None = None,
    links: Sequence[Link] = (),
    mission: Mission = NO_MISSION,
    hands: Sequence[Hands] = (TOUCHING,),
) -> Work[Outcome]:
    """Plays out the player's `feet` (s, 3) and `crouch` (s,), given at `step_times`."""
    feet = as_points(feet, "The player's positions")
    crouch = np.zeros(len(feet)) if crouch is None else np.nan_to_num(crouch)
    heights = player.sight_heights.take(np.arange(len(feet)), mode="clip")
    targets = feet + np.outer(heights * player.body.crouch_factor(crouch), UP)
    yield from part(check_shots(level, actors, targets), 0.0, 0.0)
    encounter = Encounter(Ground(level, player.body, links), actors, player, mission)
    return (yield from encounter.play_out(feet, crouch, hands))
