"""The part of the export's `rules` that says how a level is won and lost."""

from collections.abc import Mapping

import numpy as np

from ...missions.rules import Item, Objective
from ...numerics.arrays import Vec3
from ...numerics.polylines import outside_holds
from ...simulation.scenario import Marker, Scenario
from ...world.doors import Door
from .document import Record, cycle_record, number
from .rules import RuleRecords

NO_MARKER = Marker("", np.zeros(3))


def mission_records(rules: RuleRecords, scenario: Scenario, slides: Mapping[str, Vec3]) -> Record:
    """`slides` are by the name of a door."""
    ground, items = scenario.ground(), {item.name for item in scenario.items}

    def marker(one: Marker | None) -> Record:
        touched = one.objective(ground) if one else Objective("", *np.zeros((2, 3)))
        return _place(rules, touched) | {
            "position": rules.records.points((one or NO_MARKER).feet)[0]
        }

    return {
        "start": marker(scenario.start),
        "goal": marker(scenario.goal),
        "stops": [*map(marker, scenario.stops)],
        "any_order": scenario.any_order,
        "lose_on": scenario.lose_on,
        "items": [_item(rules, item) for item in scenario.items],
        "travels": [_travel(rules, scenario, name) for name in sorted(scenario.travels)],
        "doors": [
            door_record(rules, door)
            | {"is_locked": bool(door.needs)}
            | {"needs_id": rules.ids[door.needs] if door.needs in items else ""}
            | {"slide": rules.records.points(slides.get(door.name, np.zeros(3)))[0]}
            for door in scenario.level.doors
        ],
    }


def door_record(rules: RuleRecords, door: Door) -> Record:
    sizes = map(rules.records.length, door.box[1] - door.box[0])
    return rules.named(door.name) | {
        "position": rules.records.points(door.foot)[0],
        "facing": rules.records.directions(door.axes[1])[0],
        **dict(zip(("width", "thickness", "height"), sizes, strict=True)),
    }


def _travel(rules: RuleRecords, scenario: Scenario, name: str) -> Record:
    travel = scenario.travels[name]
    kept = outside_holds(travel.middles)
    shifts = rules.records.points(travel.middles[kept] - travel.middles[0])
    carrier = "" if travel.carrier is None else scenario.actors[travel.carrier].name
    return rules.named(name) | {
        "carrier_id": rules.ids.get(carrier, ""),
        "keys": [
            {"time": number(time), "shift": shift}
            for time, shift in zip(travel.times[kept], shifts, strict=True)
        ],
        "cycle": cycle_record(travel.cycle, float(travel.times[-1])),
    }


def _item(rules: RuleRecords, item: Item) -> Record:
    return _place(rules, item) | {"is_switch": item.is_switch, "duration": item.duration}


def _place(rules: RuleRecords, place: Objective) -> Record:
    return rules.named(place.name) | rules.box(np.array([place.low, place.high]))
