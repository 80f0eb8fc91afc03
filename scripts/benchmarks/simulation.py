"""50 actors in dungeon.obj, against the time that they take to play.

Set ENCOUNTER_LEVELS to the folder that holds recast/dungeon.obj. Times are processor time, and
include building the BVH and the walkable floor.
"""

import os
import time
from pathlib import Path

import numpy as np
from support.shapes import geometry, read_obj

from encounter_kit.core.movement.body import Body
from encounter_kit.core.navigation.building.floor_search import walkable_floor
from encounter_kit.core.navigation.floor import WalkableFloor
from encounter_kit.core.navigation.query.wavefront import Wavefront
from encounter_kit.core.numerics.arrays import UP, Floats, Ints, Points, length
from encounter_kit.core.perception.gazes import Gazes
from encounter_kit.core.simulation import roles
from encounter_kit.core.simulation.encounter import simulate, step_times
from encounter_kit.core.work import finish
from encounter_kit.core.world.level import AnimatedLevel

ACTORS = 50
PLAYER_SPEED = 3.0


def main_floor(triangles: Floats) -> WalkableFloor:
    floor = finish(walkable_floor(geometry(triangles), Body()))
    return floor.only(floor.islands == np.bincount(floor.islands).argmax())


def way(floor: WalkableFloor, start: int, end: int) -> Ints:
    wave = Wavefront(floor.neighbours, floor.step_lengths, end)
    while np.isinf(wave.totals[start]) and wave.spread():
        pass
    return wave.way_from(start)


def tour(floor: WalkableFloor, duration: float) -> Points:
    """The player's feet on every step, walking from one random cell to the next."""
    random = np.random.default_rng(1)
    cells = [int(random.integers(len(floor)))]
    while len(cells) * floor.grid.spacing < PLAYER_SPEED * duration:
        cells += way(floor, cells[-1], int(random.integers(len(floor))))[1:].tolist()
    points = floor.centres[cells]
    arrivals = np.append(0.0, np.cumsum(length(np.diff(points, axis=0)))) / PLAYER_SPEED
    times = step_times(duration, ACTORS)
    return np.stack([np.interp(times, arrivals, axis) for axis in points.T], axis=1)


def cast(floor: WalkableFloor, hunting: bool, count: int = ACTORS) -> list[roles.Actor]:
    """A third each of patrols, chasers and turrets; or all three at once, never giving up."""
    random, actors = np.random.default_rng(2), []
    for index in range(count):
        start, end = random.integers(len(floor), size=2).tolist()
        origin, forward = floor.centres[[start]], np.append(random.normal(size=2), 0.0)[None]
        patrol = roles.Patrol(floor.centres[way(floor, start, end)[:60]], pause=1.0)
        chaser = roles.Chaser(detect_radius=200.0 if hunting else 2.0)
        actors.append(
            roles.Actor(
                f"Guard {index}",
                origin,
                forward,
                Gazes.of(origin + 1.6 * UP, forward),
                patrol=patrol if hunting or index % 3 == 0 else None,
                chaser=chaser if hunting or index % 3 == 1 else None,
                turret=roles.Turret() if hunting or index % 3 == 2 else None,
            )
        )
    return actors


def measure(label: str, triangles: Floats, actors: list[roles.Actor], feet: Points) -> float:
    started = time.process_time()
    level = AnimatedLevel(geometry(triangles))
    outcome = finish(simulate(level, actors, roles.Player(), feet))
    taken, played = time.process_time() - started, (len(feet) - 1) * roles.STEP
    chests = outcome.origins + UP
    crossed = level.sight_blocked(chests[:-1].reshape(-1, 3), chests[1:].reshape(-1, 3))
    print(
        f"{label:<14}{played:>7.0f} s{taken:>9.2f} s{played / taken:>9.1f}x"
        f"{len(outcome.events):>8}{outcome.tally.shots:>7}{crossed.sum():>15}"
    )
    return taken


def main() -> None:
    triangles = read_obj(Path(os.environ["ENCOUNTER_LEVELS"]) / "recast" / "dungeon.obj")
    floor = main_floor(triangles)
    minute, mixed = tour(floor, 60), cast(floor, hunting=False)
    print(f"{ACTORS} actors        played  simulated    faster  events  shots  walls crossed")
    short = measure("mixed", triangles, mixed, minute)
    measure("all hunting", triangles, cast(floor, hunting=True), minute)
    long = measure("mixed", triangles, mixed, tour(floor, 600))
    print(f"Ten times the duration costs {long / short:.1f} times as much.")
