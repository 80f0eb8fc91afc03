"""Seeded corridors of doors, drops and a lift, beside a search that knows only a line of cells.

The search runs twice, with a little less and a little more than the rules allow.
"""

import os
from dataclasses import dataclass, replace

import numpy as np
import pytest
from support.courses import mission_of
from support.levels import slab
from support.locks import door, key, mission_in, report_of, switch, with_lift
from support.missions import played

from encounter_kit.core.movement.body import Body
from encounter_kit.core.simulation.roles import Player
from encounter_kit.core.work import finish

FIRST_SEED = int(os.environ.get("ENCOUNTER_FIRST_SEED", 0))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("ENCOUNTER_SEEDS", 6)))
ROOMS, ROOM, TICKS = 6, 20, 12  # a room is 20 cells of 0.25 m, and a tick is one cell's walk
PERIOD, SECONDS = 8 * TICKS, 70
FALL = round((2 / 9.81) ** 0.5 * TICKS)  # of one metre
PAST_THE_GOAL = [8, 12]  # seeds with a switch there, and with a timer that still runs there


@dataclass
class Corridor:
    borders: list  # east of each room but the last: an item's name, "east", "west" or "lift"
    rooms: dict  # of each item, and of "start" and "goal"
    duration: float  # of "Timed"

    @classmethod
    def seeded(cls, seed):
        random = np.random.default_rng(seed)
        borders = random.permutation(
            ["Key", "Lever", "Timed", "lift", ["east", "west"][seed % 5 == 0]]
        )
        start, borders = seed % 2, borders.tolist()
        rooms = {"start": start, "goal": 5 if seed % 4 else (start + 2 + seed // 4 % 2)}
        for name in ("Key", "Lever", "Timed"):  # mostly on the near side of its door
            last = borders.index(name) + (random.random() < 0.1)
            rooms[name] = int(random.integers(max(last - 1, 0), last + 1))
        return cls(borders, rooms, float(random.choice([0.3, 3, 5, 7])))

    def cell(self, name):
        return self.rooms[name] * ROOM + ROOM // 2

    def scenario(self):
        rises = [{"east": -1, "west": 1, "lift": 3}.get(one, 0) for one in self.borders]
        heights, lift = np.cumsum([0, *rises]), self.borders.index("lift")
        heights = heights - heights[lift]
        meshes = [
            slab((5 * n + (n == lift + 1), -0.5), (5 * n + 5 - (n == lift), 0.5), z)
            for n, z in enumerate(heights)
        ]
        at = {name: ((self.cell(name) + 0.5) / 4, 0.125) for name in self.rooms}
        z = {name: heights[room] for name, room in self.rooms.items()}
        items = [key("Key", *at["Key"], z["Key"]), switch("Lever", *at["Lever"], 0, z["Lever"])]
        items.append(switch("Timed", *at["Timed"], self.duration, z["Timed"]))
        doors = [
            door(f"{name} Door", 5 * n + 4.9, needs=name, width=2.0, z=heights[n])
            for n, name in enumerate(self.borders)
            if name in self.rooms
        ]
        places = [(*at[name], z[name]) for name in ("start", "goal")]
        player = Player(Body(max_drop=1.5))
        scenario = mission_in(meshes, places, doors, items, seconds=SECONDS, player=player)
        shaft = (5 * lift + 4, -0.5), (5 * lift + 6, 0.5)
        return replace(scenario, level=with_lift(scenario.level, *shaft, (0, 0, 3)))

    def moves(self, cell, held, left, kind, now=None):
        """Each with its ticks. Without a time `now`, the lift is always there. `kind` is ±1."""
        for way in (-1, 0, 1):
            ahead, ticks = cell + way, 1
            border, offset = divmod(ahead + ROOM // 2, ROOM)
            name = self.borders[border - 1] if 0 < border < ROOMS else None
            past = (offset - ROOM // 2 + 0.5) * way  # cells beyond the border, the way that it goes
            is_locked = name in self.rooms and name not in held and (name != "Timed" or left < 2)
            if name == "lift" and -5 < past < 0:
                wait = (
                    0 if now is None else ((2 if way > 0 else 6) * TICKS + 5 * kind - now) % PERIOD
                )
                ahead, ticks = ahead + 9 * way, wait + 2 * TICKS - 5 * kind + 3 - 4 * kind
            if name == ("east" if way > 0 else "west") and 0 < past < 1 and kind < 0:
                ticks += FALL
            is_cliff = name == ("west" if way > 0 else "east") and 0 < past < 1
            is_shut = is_locked and abs(offset - ROOM // 2 + 0.5) < 2 - kind
            # No door shuts on a body.
            is_shut &= not (kind > 0 and abs(offset - way - ROOM // 2 + 0.5) < 1)
            if 0 <= ahead < ROOMS * ROOM and not (is_cliff or is_shut):
                yield (*self.touched(ahead, held, max(left - ticks, 0), kind), ticks)

    def touched(self, cell, held, left, kind):
        near = {name for name in self.rooms if abs(self.cell(name) - cell) <= 2.5 + kind}
        left = round(self.duration * TICKS) if "Timed" in near else left
        return cell, held | frozenset(near & {"Key", "Lever"}), left

    def earliest(self, kind):
        """In seconds."""
        cell, held, left = self.touched(self.cell("start"), frozenset(), 0, kind)
        due = {0: {(cell, held): left}}
        for now in range(SECONDS * TICKS):
            for (cell, held), left in due.pop(now, {}).items():
                if cell == self.cell("goal"):
                    return now / TICKS
                for *place, after, ticks in self.moves(cell, held, left, kind, now):
                    then = due.setdefault(now + ticks, {})
                    then[tuple(place)] = max(after, then.get(tuple(place), 0))
        return np.inf

    def reached(self, cell, held, kind):
        cell, held, left = self.touched(cell, held, 0, kind)
        found, queue = {(cell, held): left}, [(cell, held)]
        for cell, held in queue:
            if abs(cell - self.cell("goal")) > 2:
                for *place, left, _ in self.moves(cell, held, found[cell, held], kind):
                    if left > found.get(tuple(place), -1):
                        found[tuple(place)] = left
                        queue.append(tuple(place))
        return found

    def stuck_rooms(self, getting_there, getting_on):
        """In which a player can stand with no way left to win."""
        places = self.reached(self.cell("start"), frozenset(), getting_there)
        middles = {(cell, held) for cell, held in places if cell % ROOM == ROOM // 2}
        return {
            cell // ROOM
            for cell, held in middles
            if all(
                abs(end - self.cell("goal")) > 2 for end, _ in self.reached(cell, held, getting_on)
            )
        }


@pytest.mark.parametrize("seed", sorted({*SEEDS, *PAST_THE_GOAL}))
@pytest.mark.once
def test_winning_its_time_and_getting_stuck_agree_with_a_brute_force(seed):
    corridor = Corridor.seeded(seed)
    scenario, soonest, latest = corridor.scenario(), corridor.earliest(1), corridor.earliest(-1)

    report = report_of(scenario)

    assert (latest < np.inf) <= report.is_winnable <= (soonest < np.inf)
    if not report.is_winnable:
        assert report.findings[0].kind == "UNREACHABLE"
        return
    route = finish(mission_of(scenario).route())
    assert soonest - 0.2 <= route.totals.arrival <= latest + 0.3
    assert played(scenario, route).encounter.progress.is_won
    stuck = [one for one in report.findings if one.kind in ("SOFT_LOCK", "TRAP")]
    surely, perhaps = corridor.stuck_rooms(-1, 1), corridor.stuck_rooms(1, -1)
    assert bool(surely) <= bool(stuck) and {int(one.place[0] // 5) for one in stuck} <= perhaps
