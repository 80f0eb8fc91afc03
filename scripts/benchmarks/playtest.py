"""A step of live play with 20 actors in dungeon.obj, for a player who runs about and jumps.

Set ENCOUNTER_LEVELS to the folder that holds recast/dungeon.obj. Times are processor time.
"""

import os
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from benchmarks.simulation import cast, main_floor
from support.shapes import geometry, read_obj

from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.perception.senses import Senses
from encounter_kit.core.simulation.live import LiveRun
from encounter_kit.core.simulation.roles import Player
from encounter_kit.core.work import finish
from encounter_kit.core.world.geometry import Surface
from encounter_kit.core.world.level import AnimatedLevel

ACTORS, STEPS = 20, 1800
SENSES = Senses(notice_time=2.0, hearing_radius=10.0, alarm_radius=15.0)
SURFACES = Surface("Gravel", noise=2.0), Surface("Shadow", concealment=0.5)


def main() -> None:
    triangles = read_obj(Path(os.environ["ENCOUNTER_LEVELS"]) / "recast" / "dungeon.obj")
    floor, player = main_floor(triangles), Player(Body(jump_height=1.0, max_drop=3.0))
    print(f"{ACTORS} actors, ms   mean  median  99th percentile  worst  steps in the air")
    for label, hunting in (("mixed", False), ("all hunting", True), ("with meters", False)):
        level, actors = geometry(triangles), cast(floor, hunting, ACTORS)
        if label == "with meters":
            surfaces = np.arange(len(level)) % len(SURFACES)
            level = replace(level, surfaces=surfaces, surface_table=SURFACES)
            actors = [replace(actor, senses=SENSES) for actor in actors]
        ground, random = Ground(AnimatedLevel(level), player.body), np.random.default_rng(1)
        start, facing = floor.centres[len(floor) // 2], np.array([1.0, 0.0, 0.0])
        run = LiveRun(ground, actors, player, start, facing, player.speed)
        finish(run.encounter.prepare())
        times, aloft = np.empty(STEPS), 0
        for step in range(STEPS):
            if step % 90 == 0:
                direction = random.normal(size=2) * 9
            started = time.process_time()
            run.step(direction, False, step % 150 == 0)
            times[step] = 1000 * (time.process_time() - started)
            aloft += run.player.is_airborne
        median, most, worst = np.percentile(times, [50, 99, 100])
        print(f"{label:<14}{times.mean():>6.2f}{median:>8.2f}{most:>17.1f}{worst:>7.1f}{aloft:>18}")
