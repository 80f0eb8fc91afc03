"""Chasers: they follow the player, walk over to look, and go back to their posts."""

from collections.abc import Sequence

import numpy as np

from ..movement.timestep import STEP
from ..movement.walkers import Walkers
from ..movement.walking import Ground
from ..navigation.links.off_mesh import LINK, RIDE
from ..numerics.arrays import UP, Bools, Floats, Ints, Points, length
from ..numerics.tolerances import SLACK
from ..perception.senses import in_ring
from .decisions import Decisions
from .detours import Detours
from .events import Event
from .player import Capsule
from .rides import Ride
from .roles import Actor, column, turn_limits

EASING_GAP = 1.0  # metres: the gap at which an eased chaser moves at its speed
ESCAPE = 0.5  # metres that the player must get clear before the same chaser can catch it again


class Chasers:
    """The m chasers among n actors. Arguments have a row for every actor."""

    def __init__(self, actors: Sequence[Actor], ground: Ground, lifts: Floats) -> None:
        """`lifts` (n,) is how far each actor's origin is above the floor that it walks on."""
        self.actors = np.flatnonzero([actor.chaser is not None for actor in actors])
        count = len(self.actors)
        self._alert = np.zeros(count, dtype=bool)  # after the player
        self._intent = np.zeros(count, dtype=bool)  # that, or on its way to look
        self.away = np.zeros(count, dtype=bool)  # off its post or its patrol
        self._lifts = np.outer(lifts[self.actors], UP)
        homes = (
            np.reshape([actor.origins[0] for actor in actors], (-1, 3))[self.actors] - self._lifts
        )
        chasers = [actor.chaser for actor in actors if actor.chaser]
        speeds = [chaser.speed for chaser in chasers if chaser.speed > 0]
        self.detours = Detours(ground, homes, min(speeds, default=0.0))
        self._ground = ground
        self._walkers = Walkers(ground, homes)
        self._turn_limits = turn_limits(chasers)
        self._strides = column(chasers, "speed") * STEP
        self._eased = column(chasers, "eased") > 0
        self._eased_shares = -np.expm1(-self._strides / EASING_GAP)
        self._detect_radii = column(chasers, "detect_radius")
        self._lose_radii = np.maximum(column(chasers, "lose_radius"), self._detect_radii)
        self._stop_distances = column(chasers, "stop_distance")
        self._returns = column(chasers, "returns") > 0
        self._places = np.zeros((count, 3))
        self._holding = np.zeros(count, dtype=bool)
        self._rides: dict[int, Ride] = {}

    def move(
        self, origins: Points, headings: Floats, wanted: Floats, limits: Floats, time: float
    ) -> None:
        """Walks those that are away, and overrides their `origins`, `wanted` headings and `limits`.

        `origins` arrives holding each actor's post.
        """
        posts = origins[self.actors] - self._lifts
        rows = np.flatnonzero(self.away)
        if len(rows):
            who = self.actors[rows]
            directions = self._walk(rows, posts[rows], time)
            facing = np.arctan2(directions[:, 1], directions[:, 0])
            wanted[who] = np.where(directions.any(axis=1), facing, headings[who])
            limits[who] = self._turn_limits[rows]
            origins[who] = self._walkers.feet[rows] + self._lifts[rows]
        home = np.flatnonzero(~self.away)
        self._walkers.place(home, posts[home])

    def in_rings(self, player: Capsule) -> Bools:
        """Who (m,) has the player inside its ring."""
        radii = np.where(self._alert, self._lose_radii, self._detect_radii)
        return in_ring(player.feet - self._walkers.feet, radii, self._ground.body.height)

    def follow(self, decisions: Decisions) -> None:
        """Takes up what was decided on this step."""
        intent = decisions.intent[self.actors]
        self.detours.forget(np.flatnonzero(changed := intent != self._intent))
        if self._rides:
            self._rides = {
                n: one for n, one in self._rides.items() if one.has_begun or not changed[n]
            }
        self._intent, self._alert = intent, decisions.alert[self.actors]
        self._places = decisions.places[self.actors]
        self.away |= intent

    def catch(self, who: Bools, player: Capsule, time: float) -> list[Event]:
        """By those (n,) who are after this `player`."""
        after = who[self.actors]
        offsets = player.feet - self._walkers.feet
        (low, high), height = player.axis, self._ground.body.height
        apart = np.maximum(np.maximum(offsets[:, 2] + low - height, -offsets[:, 2] - high), 0.0)
        gaps = np.hypot(length(offsets[:, :2]), apart) - player.radius - self._stop_distances
        self._holding &= (gaps <= ESCAPE) | ~after
        rows = np.flatnonzero((gaps <= SLACK) & ~self._holding & after)
        if len(rows):
            chests = self._walkers.feet[rows] + UP * height / 2
            middle = np.broadcast_to(player.feet + UP * player.height / 2, chests.shape)
            rows = rows[~self._ground.level.first_hit(chests, middle, time).found]
            self._holding[rows] = True
        return [Event(time, "CAUGHT", actor) for actor in self.actors[rows].tolist()]

    def _walk(self, rows: Ints, posts: Points, time: float) -> Floats:
        """Moves the chasers `rows`, and returns the way (k, 2) that each is making for."""
        feet, intent = self._walkers.feet[rows], self._intent[rows]
        returning = ~intent & self._returns[rows]
        goals = np.where(intent[:, None], self._places[rows], feet)
        goals[returning] = posts[returning]
        aims, direct, free = goals.copy(), np.ones(len(rows), bool), ~self._walkers.busy[rows]
        for row, ride in list(self._rides.items()):
            index = rows.searchsorted(row)
            if (aim := ride.aim(self._ground.level, feet[index], time)) is None:
                del self._rides[row]
            else:
                aims[index], direct[index], free[index] = aim, False, False
        if free.any():
            aims[free], direct[free] = self.detours.aims(rows[free], feet[free], goals[free], time)
        directions: Floats = (aims - feet)[:, :2]
        gaps = length(directions)
        strides = self._strides[rows]
        eased = self._eased[rows] & self._alert[rows]
        if eased.any():
            strides = np.where(
                eased, length((goals - feet)[:, :2]) * self._eased_shares[rows], strides
            )
        room = np.where(direct, gaps - self._stop_distances[rows] * intent, gaps)
        strides = np.maximum(np.minimum(strides, room), 0.0)
        moves = directions * (strides / np.maximum(gaps, SLACK))[:, None]

        self._walkers.daring[:] = False  # or it would run into a pit that it could go round
        if due := self.detours.links_due(rows, feet):
            leaving_floor, off_mesh = due
            moves[leaving_floor], self._walkers.daring[rows[leaving_floor]] = (
                off_mesh.velocities * STEP,
                True,
            )
            for link in np.flatnonzero(off_mesh.kinds == LINK):
                self._walkers.travel(
                    rows[leaving_floor[link]], off_mesh.paths[link], float(off_mesh.seconds[link])
                )
            for link in np.flatnonzero(off_mesh.kinds == RIDE):
                row = int(rows[leaving_floor[link]])
                self._rides[row] = self.detours.ride(
                    off_mesh.paths[link], self._strides[row] / STEP
                )
        busy = self._walkers.busy[rows]
        going = busy | (length(moves) > SLACK) | self._ground.level.has_movers
        if going.any():
            self._walkers.walk(rows[going], moves[going], time, self._ground.body.height)
        reached = self._walkers.feet[rows]
        self.detours.report(rows[~busy], moves[~busy], (reached - feet)[~busy, :2], time)
        if returning.any():
            left = posts - reached
            same_floor = np.abs(left[:, 2]) <= self._ground.body.height
            there = length(left[:, :2]) <= self._strides[rows] / 2
            there[rows.searchsorted([*self._rides])] = False
            self.away[rows[returning & there & same_floor & ~self._walkers.busy[rows]]] = False
        return directions * (gaps > SLACK)[:, None]
