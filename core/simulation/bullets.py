"""Bullets in flight, swept against walls, doors and what they were fired at."""

import numpy as np

from ..errors import EncounterError
from ..movement.timestep import STEP
from ..numerics.arrays import Bools, Floats, Ints, Points, length
from ..numerics.tolerances import SAME_TIME
from ..world.level import AnimatedLevel
from .events import Event, Shot
from .player import Capsule, Quarry
from .roles import Turret, column

MAX_SHOTS = 10_000  # each becomes an object
MOST_STREAKS = 500


def too_many_shots(count: int) -> EncounterError:
    return EncounterError(
        f"The turrets fire at least {count:,} times, which is more than {MAX_SHOTS:,} bullets: "
        "raise their cooldown or shorten the frame range"
    )


class Bullets:
    def __init__(self, level: AnimatedLevel) -> None:
        self.level = level
        self.shots: list[Shot] = []
        self._flying: Ints = np.zeros(0, dtype=np.intp)  # into `shots`
        self._actors: Ints = np.zeros(0, dtype=np.intp)
        self._positions: Points = np.zeros((0, 3))
        self._velocities: Points = np.zeros((0, 3))
        self._end_times: Floats = np.zeros(0)

    def fire(
        self,
        actors: Ints,
        turrets: list[Turret],
        eyes: Points,
        aims: Points,
        player: Capsule,
        time: float,
    ) -> list[Event]:
        """One shot from each eye (m, 3) along its unit aim (m, 3).

        What stands still is met once, here, for the whole flight.
        """
        if len(self.shots) + len(actors) > MAX_SHOTS:
            raise too_many_shots(len(self.shots) + len(actors))
        speeds, muzzles = column(turrets, "bullet_speed"), column(turrets, "muzzle_distance")
        ranges = np.minimum(
            muzzles + speeds * column(turrets, "lifetime"),
            _range_in_bounds(eyes, aims, self.level.extent, column(turrets, "bounds")),
        )
        hits = self.level.fixed.solid_blockers.first_hit(eyes, eyes + aims * ranges[:, None])
        ranges *= np.minimum(hits.fractions, 1.0)

        # A barrel neither pokes through a wall nor shoots past a player who stands against it.
        muzzles = np.minimum(muzzles, ranges)
        barrels = aims * muzzles[:, None]
        shares, struck = self._sweep(eyes, barrels, player.entry(eyes - player.feet, barrels), time)
        starts = eyes + barrels * np.minimum(shares, 1.0)[:, None]
        end_times = time + np.where(np.isfinite(shares), 0.0, (ranges - muzzles) / speeds)
        velocities = aims * speeds[:, None]

        self._flying = np.append(self._flying, len(self.shots) + np.arange(len(actors)))
        self._actors = np.append(self._actors, actors)
        self._positions = np.concatenate([self._positions, starts])
        self._velocities = np.concatenate([self._velocities, velocities])
        self._end_times = np.append(self._end_times, end_times)
        self.shots += [
            Shot(int(actor), time, start, velocity, float(end))
            for actor, start, velocity, end in zip(
                actors, starts, velocities, end_times, strict=True
            )
        ]
        fired = [Event(time, "FIRED", actor) for actor in actors.tolist()]
        return fired + [Event(time, "HIT", actor) for actor in actors[struck].tolist()]

    def fly(self, quarries: list[Quarry], time: float) -> list[Event]:
        """Moves every bullet through the step that ends at `time`."""
        since = time - STEP
        self._keep(self._end_times > since + SAME_TIME)
        if not len(self._flying):
            return []
        durations = np.minimum(self._end_times - since, STEP)
        moves = self._velocities * durations[:, None]
        entries = np.full(len(moves), np.inf)
        for who, body in quarries:
            offsets = self._positions - (body.feet - body.move)
            closing = moves - body.move * (durations / STEP)[:, None]
            close = who[self._actors] & (length(offsets[:, :2]) <= length(closing) + body.radius)
            if close.any():
                entries[close] = body.entry(offsets[close], closing[close])
        shares, struck = self._sweep(self._positions, moves, entries, time)
        self._positions = self._positions + moves

        events = []
        for row in np.flatnonzero(np.isfinite(shares)):
            shot = self.shots[self._flying[row]]
            shot.end_time = self._end_times[row] = since + float(shares[row] * durations[row])
            if struck[row]:
                events.append(Event(shot.end_time, "HIT", shot.actor))
        return sorted(events, key=lambda event: event.time)

    def streaks(self, time: float, duration: float) -> Points:
        """The stretch (k, 2, 3) that each bullet has covered in the `duration` up to `time`."""
        shots = [shot for shot in self.shots[-MOST_STREAKS:] if shot.end_time >= time - duration]
        spans = [(max(time - duration, s.launch_time), min(time, s.end_time)) for s in shots]
        ends = [[*map(shot.position, span)] for shot, span in zip(shots, spans, strict=True)]
        return np.reshape(ends, (-1, 2, 3))

    def _sweep(
        self, starts: Points, moves: Points, entries: Floats, time: float
    ) -> tuple[Floats, Bools]:
        """The share of each move at which it ends, or inf, and whether that is in the player."""
        doors = self.level.first_unfixed_hit(starts, starts + moves, time)
        return np.minimum(entries, doors), entries < doors

    def _keep(self, chosen: Bools) -> None:
        if not chosen.all():
            self._actors = self._actors[chosen]
            self._flying, self._end_times = self._flying[chosen], self._end_times[chosen]
            self._positions, self._velocities = self._positions[chosen], self._velocities[chosen]


def _range_in_bounds(eyes: Points, aims: Points, extent: Points, bounds: Floats) -> Floats:
    """How far (m,) each ray goes before it is `bounds` past its eye and the `extent`, on X or Y."""
    ahead = np.where(aims > 0, extent[1] - eyes, eyes - extent[0])[:, :2].clip(0.0)
    ranges = (ahead + bounds[:, None]) / np.maximum(np.abs(aims[:, :2]), 1e-12)
    return np.asarray(np.where(aims[:, :2] == 0, np.inf, ranges).min(axis=1))
