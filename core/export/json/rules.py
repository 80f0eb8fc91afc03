"""The export's `rules`: a `Scenario` as records, for a game to play by."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from ...movement.walking import Ground
from ...numerics.arrays import UP, Bools, Floats, Points, Vec3, length
from ...numerics.polylines import outside_holds
from ...perception.gazes import Gazes
from ...simulation.patrol_ways import way_of
from ...simulation.patrols import Round
from ...simulation.rides import NO_DECK, decks_under
from ...simulation.roles import Actor, Chaser, Patrol, Player, Target, Turret
from ...simulation.routines import Routines, headings_of
from ...simulation.scenario import Scenario
from ...work import Work, part
from ...world.level import AnimatedLevel
from .document import Record, Records, degrees, number

# Core's settings that are in metres or radians. Any other is written as it is.
LENGTHS = {
    *("radius", "height", "crouch_height", "step_height", "jump_height", "max_drop", "gravity"),
    *("speed", "detect_radius", "stop_distance", "lose_radius"),
    *("bullet_speed", "muzzle_distance", "bounds", "hearing_radius", "alarm_radius"),
}
ANGLES = {"max_slope", "turn_rate", "sweep_angle"}
# The file names a setting as Blender does.
BLENDER_NAMES = {
    "eased": "use_easing",
    "returns": "use_return",
    "leads": "use_lead",
    "navigates": "use_navigation",
}
NO_SECTOR = Gazes.of((0.0, 0.0, 0.0), (0.0, -1.0, 0.0))
SAME_VELOCITY = 1e-6  # of a unit speed
LEG_DECIMALS = 9  # a round's time is the sum of many legs, and adds up again with each round


@dataclass(frozen=True)
class RuleRecords:
    records: Records
    ids: Mapping[str, str]  # by the names that the scenario uses

    def settings(self, role: Any, skip: tuple[str, ...] = ()) -> Record:
        """Every field of one of core's dataclasses."""
        names = (field.name for field in fields(role) if field.name not in skip)
        return {BLENDER_NAMES.get(n, n): self._setting(n, getattr(role, n)) for n in names}

    def player(self, player: Player, feet: Vec3, facing: Vec3) -> Record:
        return {
            "position": self.records.points(feet)[0],
            "facing": self.records.directions(facing)[0],
            "walk_speed": self.records.length(player.speed),
            "crouch_speed": self.records.length(player.gait(crouched=True).speed),
            "sight_height": self.records.length(player.sight_heights[0]),
        } | self.settings(player.body)

    def links(self, scenario: Scenario) -> list[Record]:
        return [
            self.named(link.name)
            | {end: self.records.points(getattr(link, end))[0] for end in ("start", "end")}
            | self.settings(link, skip=("name", "start", "end"))
            for link in scenario.links
        ]

    def actor(self, actor: Actor, ground: Ground, times: Floats) -> Work[Record]:
        """`times` (s,) are those of the rows of its own animation."""
        legs = yield from part(walked_legs(actor, ground), 0.0, 1.0)
        patrol = self._role(actor.patrol, Patrol(), skip=("path", "stops", "corner_radius"))
        return {
            "name": actor.name,
            "reacts": actor.reacts,
            "off_switch_id": self.ids.get(actor.off_switch, ""),
            "deck_id": self.ids.get(_deck(actor, legs, ground), ""),
            "target": self._target(actor.target),
            "origin_height": self.records.length(actor.origin_height),
            "lift": self.records.length(_lift(actor, ground)),
            "body_radius": self.records.length(actor.body_radius),
            "body_height": self.records.length(actor.body_height),
            **self._places(actor.origins[:1], actor.forwards[:1])[0],
            "keys": list(self._keys(actor, times)),
            "sector": self._sector(actor, times),
            "patrol": patrol | {"legs": self.legs(legs)},
            "chaser": self._role(actor.chaser, Chaser()),
            "turret": self._role(actor.turret, Turret()),
        }

    def legs(self, legs: "Legs | None") -> list[Record]:
        if legs is None:
            return []
        points = self.records.points(legs.points)
        facings = np.column_stack([np.cos(legs.headings), np.sin(legs.headings), 0 * legs.headings])
        lengths = np.round(legs.lengths * self.records.engine.units_per_metre, LEG_DECIMALS)
        columns = self.records.directions(facings), lengths.tolist(), legs.pauses.tolist()
        return [
            dict(zip(("start", "end", "facing", "length", "pauses"), row, strict=True))
            for row in zip(points[:-1], points[1:], *columns, strict=True)
        ]

    def extent(self, level: AnimatedLevel) -> Record:
        is_empty = not np.isfinite(level.extent).all()
        return self.box(np.zeros((2, 3)) if is_empty else level.extent)

    def box(self, bounds: Points) -> Record:
        corners: Any = self.records.points(bounds)
        ends = {"low": min, "high": max}  # an engine's axis may run the other way
        return {
            name: {axis: pick(corner[axis] for corner in corners) for axis in "xyz"}
            for name, pick in ends.items()
        }

    def _target(self, target: Target | None) -> Record:
        names = "radius", "height", "sight_height", "origin_height"
        sizes = {name: self.records.length(getattr(target, name, 0.0)) for name in names}
        return self.named(target.name if target else "") | sizes

    def named(self, name: str) -> Record:
        return {"id": self.ids.get(name, ""), "name": name}

    def _role(self, role: object, default: object, skip: tuple[str, ...] = ()) -> Record:
        return {"enabled": role is not None} | self.settings(role or default, skip)

    def _sector(self, actor: Actor, times: Floats) -> Record:
        gazes = actor.gazes or NO_SECTOR
        sector = self.records.sector(gazes[:1], times, gazes)
        return {"enabled": actor.gazes is not None} | sector | self.settings(actor.senses)

    def _keys(self, actor: Actor, times: Floats) -> Iterator[Record]:
        origins, forwards = np.broadcast_arrays(actor.origins, actor.forwards)
        rows = np.column_stack([origins, forwards])
        if np.ptp(rows, axis=0).any():
            kept = np.flatnonzero(outside_holds(rows))
            places = self._places(origins[kept], forwards[kept])
            for time, place in zip(times[kept], places, strict=True):
                yield {"time": number(time)} | place

    def _places(self, origins: Points, forwards: Points) -> list[Record]:
        pairs = zip(self.records.points(origins), self.records.directions(forwards), strict=True)
        return [{"position": position, "facing": facing} for position, facing in pairs]

    def _setting(self, name: str, value: Any) -> object:
        if name in LENGTHS:
            return self.records.length(value)
        return degrees(value) if name in ANGLES else value


@dataclass(frozen=True, eq=False)
class Legs:
    """One round of a patrol in m straight walks, whatever its speed and its pause."""

    points: Points  # (m + 1, 3), where its feet are
    headings: Floats  # (m,)
    lengths: Floats  # (m,), along the path as drawn, by which it keeps its speed
    pauses: Bools  # (m,), whether it stands at the end of each


def walked_legs(actor: Actor, ground: Ground) -> Work[Legs | None]:
    patrol = actor.patrol
    if patrol is None or patrol.path is None:
        return None
    way = yield from way_of(patrol, ground)
    heading = float(headings_of(actor.forwards[:1])[0])
    walked = Round.along(replace(patrol, speed=1.0, pause=1.0), way.line, heading)
    if walked.standing.all():
        return Legs(walked.points[:2], walked.headings[:1], np.zeros(1), np.ones(1, dtype=bool))
    walks = np.flatnonzero(~walked.standing)
    lengths = np.diff(walked.times)[walks]
    pauses = np.append(walked.standing, False)[walks + 1]
    points = walked.points[[*walks, -1]]
    # The round is cut up finely, to look at the floor. Pieces that run straight on are joined.
    velocities = np.diff(points, axis=0) / lengths[:, None]
    bends = length(np.diff(velocities, axis=0)) > SAME_VELOCITY
    firsts = np.flatnonzero(np.append(True, bends | pauses[:-1]))
    return Legs(
        points[[*firsts, -1]],
        walked.headings[walks[firsts]],
        np.add.reduceat(lengths, firsts),
        np.logical_or.reduceat(pauses, firsts),
    )


def _deck(actor: Actor, legs: Legs | None, ground: Ground) -> str:
    """The name of the moving floor that carries its routine, or none."""
    feet = legs.points[:1] if legs else actor.origins[:1] - UP * actor.origin_height
    owner = int(decks_under(ground, feet)[0])
    rides = owner != NO_DECK and Routines([actor], ground).decks
    return ground.level.fixed.owner_names[owner] if rides else ""


def _lift(actor: Actor, ground: Ground) -> float:
    if actor.patrol and actor.patrol.path is not None:
        return actor.origin_height
    return float(Routines([actor], ground).lifts[0])
