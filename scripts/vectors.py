"""Writes the test vectors that every port of the rules must pass: python scripts/vectors.py

Each expected value is core's own answer. docs/rules.md describes the file.
"""

# ruff: noqa: E402
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from checkout import ROOT, use_checkout

use_checkout()

from mission_vectors import doors, missions, throws

from encounter_kit.core.engines.axes import Engine
from encounter_kit.core.export.json.document import Records, document_chunks
from encounter_kit.core.export.json.rules import RuleRecords, walked_legs
from encounter_kit.core.missiles.paths.intercept import intercept_times
from encounter_kit.core.missiles.paths.spiral import Spiral
from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.timestep import STEP
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.numerics.arrays import wrap_angle
from encounter_kit.core.numerics.polylines import running_total, segment_lengths
from encounter_kit.core.numerics.tolerances import SLACK
from encounter_kit.core.perception.gazes import Gazes
from encounter_kit.core.perception.senses import next_suspicion, sound_range
from encounter_kit.core.simulation.patrols import Round, Timetable
from encounter_kit.core.simulation.roles import Actor, Patrol
from encounter_kit.core.simulation.routines import Routines, headings_of
from encounter_kit.core.work import finish
from encounter_kit.core.world.geometry import Geometry
from encounter_kit.core.world.level import AnimatedLevel

PATH = ROOT / "runtime" / "test_vectors.json"
RECORDS = Records(Engine.named("GODOT"))
TOLERANCE = 1e-4  # engines' vectors are 32-bit
Cases = Iterator[dict[str, Any]]


def vector(values: Any) -> Any:
    return RECORDS.directions(np.asarray(values, dtype=float))[0]


def level(heading: float) -> Any:
    return vector((np.cos(heading), np.sin(heading), 0))


def drawn(rng: Any, low: Any, high: Any, count: int | None = None) -> Any:
    """In 64ths, which 32 bits hold exactly."""
    return (np.round(rng.uniform(low, high, count) * 64) / 64).tolist()


def spirals(rng: Any) -> Cases:
    ends = [((0, 0, 0), (0, 30, 0)), ((1, 2, 0), (1, 2, 9)), ((1, 2, 9), (1, 2, 0))]
    ends += [(drawn(rng, -20, 20, 3), drawn(rng, -20, 20, 3)) for _ in range(7)]
    shapes = [Spiral(), Spiral(2.0, -1.5, 1.0, 0.0, 1.5)]
    shapes += [Spiral(*drawn(rng, (0, -8, -3, 0, 0), (3, 8, 3, 1, 1))) for _ in ends[2:]]
    for (start, end), shape in zip(ends, shapes, strict=True):
        for progress in (0.0, 0.004, 0.06, 0.3125, 0.83, 1.0):
            point = shape.points(start, end, progress)
            asked = {"start": vector(start), "end": vector(end), "progress": progress}
            yield asked | vars(shape) | {"point": vector(point)}


def paces() -> Cases:
    fine = np.linspace(0.0, 1.0, 100_001)
    for shape, distance in ((Spiral(), 30.0), (Spiral(0.0), 5.0), (Spiral(2.0, -7.0, 0, 0.3), 8.0)):
        flown = running_total(segment_lengths(shape.points((0, 0, 0), (distance, 0, 0), fine)))
        for share in (0.0, 0.05, 0.5, 0.9, 1.0):
            progress = round(float(np.interp(share * flown[-1], flown, fine)), 9)
            settings = {name: value for name, value in vars(shape).items() if name != "phase"}
            yield {"share": share, "distance": distance} | settings | {"progress": progress}


def sectors(rng: Any) -> Cases:
    def case(eye: Any, facing: Any, point: Any, cone: bool = False, **limits: float) -> Any:
        gaze = Gazes.of(eye, facing, cone=cone, **limits)
        names = "radius", "inner_radius", "angle", "vertical_angle"
        return (
            {"eye": vector(eye), "facing": vector(gaze.forwards[0]), "point": vector(point)}
            | {name: float(getattr(gaze, name)[0]) for name in names}
            | {"is_cone": cone, "contains": bool(gaze.contains(np.array([point], dtype=float))[0])}
        )

    eye, ahead, quarter = (0, 0, 0), (0, 1, 0), np.pi / 2
    on_limits = [(0, 10, 0), (0, 10.001, 0), (3, 3, 0), (3.001, 3, 0), (0, 3, 3), (0, 3, 3.001)]
    for point, cone in product([*on_limits, eye, (0, 0, 4), (0, -4, 0)], (False, True)):
        yield case(eye, ahead, point, cone, angle=quarter)
        yield case(eye, ahead, point, cone, angle=2 * np.pi, vertical_angle=quarter)
    for point in ((0, 2, 0), (0, 1.999, 0), eye):
        yield case(eye, ahead, point, inner_radius=2)
    for point in ((2, 0, -2), (-2, 0, -2)):
        yield case(eye, (0, 0, -1), point)
    for _ in range(120):
        names = "radius", "inner_radius", "angle", "vertical_angle"
        limits = dict(zip(names, drawn(rng, (6, 0, 1, 1), (14, 3, 6.2, 3.6)), strict=True))
        yield case(*(drawn(rng, -5, 5, 3) for _ in range(3)), bool(rng.integers(2)), **limits)


def patrols(rng: Any) -> Cases:
    ground = Ground(AnimatedLevel(Geometry.of(())), Body())
    corner = np.array([(0, 0, 0), (3, 0, 0), (3, 4, 1.0)])
    sweeping: Any = {"sweep_angle": 1.5, "sweep_period": 2.5}
    for patrol in (
        Patrol(corner[:2]),
        Patrol(corner, speed=2.0, pause=1.0, **sweeping),
        Patrol(corner, loop=True, start=0.4, pause=0.7, stops=np.arange(3), **sweeping),
        Patrol(corner, pause=0.01),
        Patrol(corner, speed=0.0, start=0.3, **sweeping),
        Patrol(corner[:1], **sweeping),
        Patrol(np.array([(0, 0, 0), (2, 0, 0), (2, 0, 3.0)]), speed=1.1),
    ):
        actor = Actor("", corner[:1], np.array([(0.0, -1.0, 0.0)]), patrol=patrol)
        table = Timetable([patrol], [Round.of(patrol, ground, headings_of(actor.forwards)[0])])
        routines, posts = Routines([actor], ground), []
        for step in (0, 60, 120, *sorted(rng.integers(121, 1200, 9).tolist()), 216_007):
            feet, wanted, _ = routines.advance(step, np.zeros(1, dtype=bool))
            stood = round(float(table.at(np.array([step * STEP]))[2][0]), 9)
            post = {"feet": vector(feet[0]), "stood": stood, "facing": level(wanted[0])}
            posts.append({"clock": step * STEP} | post)
        names = "speed", "pause", "start", "sweep_angle", "sweep_period"
        legs = RuleRecords(RECORDS, {}).legs(finish(walked_legs(actor, ground)))
        yield {name: getattr(patrol, name) for name in names} | {"legs": legs, "posts": posts}


def turns(rng: Any) -> Cases:
    half_turns = [(0.0, np.pi, 0.1), (np.pi, 0.0, 0.1), (np.pi / 2, -np.pi / 2, 0.1)]
    for heading, wanted, most in half_turns + [drawn(rng, (-3, -3, 0), 3) for _ in range(20)]:
        turned = heading + np.clip(wrap_angle(np.array(wanted - heading)), -most, most)
        asked = {"facing": level(heading), "wanted": level(wanted), "most": most}
        yield asked | {"turned": level(turned)}


def suspicions() -> Cases:
    names = "suspicion", "sees", "distance", "sight_range", "hears", "notice_time", "forget_time"
    rest = {"hearing_radius": 5.0, "delta": STEP}
    views = (True, 10.0, 10.0), (True, 4.0, 8.0), (True, 0.2, 10.0), (True, 0.0, 0.0)
    for meter, view, hears, times in product(
        (0.0, 0.002, 0.6, 0.995),
        (*views, (False, 3.0, 10.0)),
        (False, True),
        ((0.0, 0.0), (0.0, 4.0), (2.0, 4.0)),
    ):
        row = meter, *view, hears, *times
        after = next_suspicion(*(np.array([value]) for value in row), STEP)
        yield dict(zip(names, row, strict=True)) | rest | {"next": round(after[0], 9)}


def hearings() -> Cases:
    names = "distance", "hearing_radius", "noise", "is_muffled"
    for row in product((0.0, 3.0, 3.01, 6.0, 6.01), (0.0, 4.0), (0.0, 1.5), (False, True)):
        earshot = sound_range(*row[1:])
        hears = earshot > 0 and row[0] <= earshot * (1 + SLACK)
        yield dict(zip(names, row, strict=True)) | {"hears": bool(hears)}


def leads(rng: Any) -> Cases:
    ahead = (0, 12, 0)
    cases = [(ahead, (0, y, 0), 5.0, 0.0) for y in (0, 5, -5, 8, -8)]
    cases += [(ahead, (3, 0, 0), 5.0, start) for start in (0.0, 1.0, 12.0, 20.0, -4.0)]
    cases += [(ahead, (5, 0, 0), 5.0, 0.0), (ahead, (0, 0, 0), 0.0, 0.0)]
    for _ in range(40):
        cases.append((drawn(rng, -20, 20, 3), drawn(rng, -6, 6, 3), *drawn(rng, (3, 0), (20, 2))))
    for offset, velocity, speed, start in cases:
        time = float(
            intercept_times(np.array(offset, float), np.array(velocity, float), speed, start)
        )
        aim = np.add(offset, np.multiply(velocity, time if np.isfinite(time) else 0))
        yield {
            "offset": vector(offset),
            "velocity": vector(velocity),
            "speed": speed,
            "head_start": start,
            "time": round(time, 9) if np.isfinite(time) else -1.0,
            "aim": vector(aim),
        }


def text() -> bytes:
    rng = np.random.default_rng(0)
    sections = {
        "spiral": spirals(rng),
        "pace": paces(),
        "sector": sectors(rng),
        "patrol": patrols(rng),
        "turn": turns(rng),
        "suspicion": suspicions(),
        "hearing": hearings(),
        "lead": leads(rng),
        "door": doors(rng),
        "mission": missions(rng),
        "throw": throws(),
    }
    return b"".join(document_chunks({"axes": "GODOT", "tolerance": TOLERANCE}, sections))


if __name__ == "__main__":
    PATH.write_bytes(text())
