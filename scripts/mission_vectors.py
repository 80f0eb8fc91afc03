"""The test vectors of doors, missions and throws, for vectors.py."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np

from encounter_kit.core.engines.axes import Engine
from encounter_kit.core.export.json.document import Records
from encounter_kit.core.export.json.missions import door_record, mission_records
from encounter_kit.core.export.json.rules import RuleRecords
from encounter_kit.core.missions.progress import Progress
from encounter_kit.core.missions.rules import LOSING, Item
from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.simulation.distractions import Distraction
from encounter_kit.core.simulation.roles import Player
from encounter_kit.core.simulation.scenario import Marker, Scenario
from encounter_kit.core.world.doors import Door, Doors
from encounter_kit.core.world.geometry import Geometry, Piece
from encounter_kit.core.world.level import AnimatedLevel

NAMES = "Card", "Lever", "Hidden", "Arch", "Vault", "Gate", "Safe", "Exit"
RULES = RuleRecords(Records(Engine.named("GODOT")), {name: name for name in NAMES})
# A table under the card, and a wall before the hidden key.
WALLS = np.array([[(-0.45, -1, 0), (0.45, 1, 1)], [(-8.05, -3, 0), (-7.95, 3, 3)]])
HAUNTS = {
    "Card": (0, 0),
    "Lever": (4, 0),
    "Hidden": (-8, 0),
    "Arch": (8, 0),
    "Vault": (12, 0),
    "Gate": (16, 0),
    "Safe": (20, 0),
    "Exit": (24, 0),
}
TOUR = "Exit Vault Gate Hidden Card Card Safe Arch Vault Vault Lever Gate Gate Gate Safe Exit Exit"
Cases = Iterator[dict[str, Any]]


def point(values: Any) -> Any:
    return RULES.records.points(np.asarray(values, dtype=float))[0]


def block(corners: Any, turn: float = 0.0, place: Any = (0, 0, 0)) -> Piece:
    ends = np.array(corners, dtype=float)
    points = np.array([(x, y, z) for x in ends[:, 0] for y in ends[:, 1] for z in ends[:, 2]])
    sides = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
    matrix = np.eye(4)
    matrix[:2, :2] = (np.cos(turn), -np.sin(turn)), (np.sin(turn), np.cos(turn))
    matrix[:3, 3] = place
    return Piece(points[np.array(sides)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)], matrix)


def door(name: str, turn: float, needs: str = "") -> Door:
    leaf = block([(-0.5, -0.03, 0), (0.5, 0.03, 2.1)], turn, (*HAUNTS[name], 0))
    return Door(name, (leaf,), needs)


def doors(rng: Any) -> Cases:
    for _ in range(24):
        one = door("Arch", rng.uniform(0, 6))
        at = one.foot + rng.integers((-64, -64, -40), (64, 64, 170)) / 64
        gap = round(float(one.gaps(at)), 9)
        yield door_record(RULES, one) | {"point": point(at), "gap": gap if gap < np.inf else -1.0}


def throws() -> Cases:
    level, hand = AnimatedLevel(Geometry.of(())), np.array([1, 2, 1.5])
    for heading, gravity in ((0.0, 9.81), (2.0, 9.81), (-1.0, 3.0)):
        flight = Distraction.thrown(Ground(level, Body(gravity=gravity)), level, hand, heading, 0)
        asked = {"hand": point(hand), "facing": point((np.cos(heading), np.sin(heading), 0))}
        for row in (0, 12, 72):
            when = {"seconds": float(flight.times[row]), "gravity": gravity}
            yield asked | when | {"point": point(flight.path[row])}


def scenario_for(number: int) -> Scenario:
    def marker(name: str, half: float) -> Marker:
        feet = np.array([*HAUNTS[name], 0.0])
        return Marker(name, feet, feet + np.array([(-half, -half, 0), (half, half, 1)]))

    leaves = door("Arch", 0.5), door("Vault", 0.0, "Card"), door("Gate", 2.0, "Lever")
    boxes = {"Card": (0, 0, 1.01), "Lever": (4, 0, 1.25), "Hidden": (-8.125, 0, 1)}
    card, lever, hidden = (np.array([at, at], dtype=float) for at in boxes.values())
    return Scenario(
        AnimatedLevel(Geometry.of([*map(block, WALLS)]), doors=Doors(leaves)),
        Player(),
        (),
        (),
        goal=marker("Exit", 0.0),
        stops=(marker("Vault", 0.5), marker("Safe", 0.25)),
        items=(Item("Card", *card), Item("Hidden", *hidden), Item("Lever", *lever, True, 1.25)),
        any_order=number % 8 < 4,
        lose_on=[*LOSING][number % 4],
    )


def missions(rng: Any) -> Cases:
    """The player is put down by each thing in turn, twice."""
    for number, event in zip(range(8), cycle(("HIT", "SPOTTED", "CAUGHT")), strict=False):
        scenario, visits, after = scenario_for(number), list[Any](), list[Any]()
        progress = Progress(scenario.mission, scenario.level, scenario.player.body)
        for step, name in enumerate(np.repeat(TOUR.split(), 2)):
            feet = np.append(HAUNTS[name] + rng.integers(-40, 41, 2) / 64, 0)
            feet[0] = {"Card": 0.78125, "Hidden": -7.625}.get(name, feet[0])
            feet[1:] *= 0.25 if name == "Card" else 1
            feet[2] = rng.choice([0, 0.25, 3], p=[0.8, 0.1, 0.1])
            known, using = len(progress.deeds), bool(rng.random() < 0.7)
            visit = {"time": step / 4, "feet": point(feet), "using": using}
            visits.append(visit | {"event": event * (step == 25)})
            progress.visit(feet, step / 4, using)
            progress.suffer(visits[-1]["event"], "Guard", step / 4)
            deeds = ", ".join(f"{deed.kind} {deed.name}" for deed in progress.deeds[known:])
            opened = ", ".join(sorted(progress.level.doors.opened or ()))
            at_hand = getattr(progress.at_hand, "name", "")
            after.append({"deeds": deeds, "opened": opened, "at_hand": at_hand})
        yield mission_records(RULES, scenario, {}) | {
            "player": RULES.settings(scenario.player.body),
            "walls": [*map(RULES.box, WALLS)],
            "visits": visits,
            "after": after,
        }
