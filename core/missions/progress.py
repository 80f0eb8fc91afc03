"""How far a player has got with a mission, step by step."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..movement.body import Body
from ..numerics.arrays import UP, Floats, Points, Vec3
from ..world.doors import Door
from ..world.level import AnimatedLevel
from .rules import LOSING, Item, Mission, Objective

DeedKind: TypeAlias = Literal["TAKEN", "ON", "OFF", "OPENED", "REACHED", "WON", "FAILED"]
DOOR_HEIGHT = 0.5  # metres over the feet, of the point by which a body is at a door


@dataclass(frozen=True)
class Deed:
    time: float
    kind: DeedKind
    name: str  # of the key, switch, door, stop or goal; for FAILED, of the guard


class Progress:
    """The state of a mission. Once that is won or lost, keys, switches and doors still work."""

    def __init__(self, mission: Mission, level: AnimatedLevel, body: Body) -> None:
        self.mission, self._level, self._body = mission, level, body
        self.level = level.given(frozenset())  # with its doors as they now are
        self.held: dict[str, float] = {}  # each key, and each switch that is on, until when
        self.stops_left = list(mission.stops)
        self.deeds: list[Deed] = []
        self.ending: Deed | None = None
        self.at_hand: Item | Door | None = None  # a switch or a locked door, for the Use key
        self.shifts: dict[str, Vec3] = {}  # of each thing that moves, from where it began

    @property
    def is_won(self) -> bool:
        return self.ending is not None and self.ending.kind == "WON"

    @property
    def wanted(self) -> list[Objective]:
        """Those that would count if they were touched now, where they now are."""
        mission = self.mission
        if self.ending is not None or mission.goal is None:
            return []
        stops = self.stops_left[: None if mission.any_order else 1]
        return [*map(self._placed, stops or [mission.goal])]

    def visit(self, feet: Vec3, time: float, using: bool = True) -> None:
        """Switches and locked doors answer only to a player who is `using` them."""
        self.at_hand = None
        for name in [name for name, until in self.held.items() if until < time]:
            del self.held[name]
            self.deeds.append(Deed(time, "OFF", name))
        for item in self.mission.items:
            if self.held.get(item.name) != math.inf and self._touches(self._placed(item), feet):
                self._take(item, time, using)
        if self._level.doors:
            self._open_doors(feet + UP * DOOR_HEIGHT, time, using)
        while met := next((one for one in self.wanted if self._touches(one, feet)), None):
            if self.stops_left:
                self.stops_left = [one for one in self.stops_left if one.name != met.name]
                self.deeds.append(Deed(time, "REACHED", met.name))
            else:
                self._end(Deed(time, "WON", met.name))

    def suffer(self, event: str, guard: str, time: float) -> None:
        """Being spotted, hit or caught may lose it."""
        if self.wanted and event in LOSING[self.mission.lose_on]:
            self._end(Deed(time, "FAILED", guard))

    def time_of(self, feet: Points, times: Floats) -> float:
        """When another run, through `feet` (n, 3), wins by the same rules; or else when it ends."""
        other = Progress(self.mission, self._level, self._body)
        for place, time in zip(feet, times.tolist(), strict=True):
            other.visit(place, time)
        return other.ending.time if other.ending else float(times[-1])

    def _end(self, deed: Deed) -> None:
        self.ending = deed
        self.deeds.append(deed)

    def _placed(self, thing: Objective) -> Objective:
        return thing.shifted(self.shifts[thing.name]) if thing.name in self.shifts else thing

    def _touches(self, objective: Objective, feet: Vec3) -> bool:
        # Most are far off, which plain floats tell several times sooner.
        beside = objective.reach(self._body)[0]
        x, y, _ = feet.tolist()
        (left, front, _), (right, back, _) = objective.low.tolist(), objective.high.tolist()
        if max(left - x, x - right, front - y, y - back) > beside:
            return False
        doors = self.level.doors
        if any(door.name == objective.name for door in doors):  # such a stop must be opened
            return objective.name in (doors.opened or ())
        return bool(objective.is_touched(feet[None], self._body, self.level)[0])

    def _take(self, item: Item, time: float, using: bool) -> None:
        if item.is_switch and not using:
            self.at_hand = item
            return
        if item.name not in self.held:
            self.deeds.append(Deed(time, "ON" if item.is_switch else "TAKEN", item.name))
        self.held[item.name] = time + item.duration if item.duration else math.inf

    def _open_doors(self, point: Vec3, time: float, using: bool) -> None:
        doors, opened = self.level.doors, set[str]()
        before, reach = doors.opened or frozenset(), 2 * doors.each[0].reach
        for index in np.flatnonzero(doors.near(point[None] - reach, point[None] + reach)).tolist():
            door = doors.each[index]
            if (gap := float(door.gaps(point))) > door.reach:
                continue
            was_open, may = door.name in before, not door.needs or door.needs in self.held
            # It does not shut on a body that is in the doorway.
            if (may and (using or was_open or not door.needs)) or (
                was_open and gap < door.body_radius
            ):
                opened.add(door.name)
                if door.needs and not was_open:
                    self.deeds.append(Deed(time, "OPENED", door.name))
            else:
                self.at_hand = self.at_hand or door
        if opened != before:
            self.level = self._level.given(frozenset(opened))
