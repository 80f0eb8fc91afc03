"""Floor areas beside shapely, and what one disc costs on a real level."""

import os
from pathlib import Path

import numpy as np
import shapely
from support.floors import level
from support.shapes import plane, read_obj

from encounter_kit.core.areas.overlap import Floors
from encounter_kit.core.work import finish
from encounter_kit.core.world.level import AnimatedLevel

from ._timing import seconds, timed

DISCS, SIDE = 10_000, 100


def tiles_beside_shapely(shift: float) -> None:
    """On a chequerboard, whose two surfaces must add up to π under every disc."""
    cells = np.indices((SIDE, SIDE)).reshape(2, -1).T
    kinds, lows = cells.sum(axis=1) % 2, cells + shift
    places = np.random.default_rng(0).uniform(1, SIDE - 1, (DISCS, 2)) + shift
    centres = np.column_stack([places, np.ones(DISCS)])
    geometry = level(*[(plane(low, low + 1), kind) for low, kind in zip(lows, kinds, strict=True)])

    def ours() -> np.ndarray:
        return finish(Floors(AnimatedLevel(geometry)).overlap(centres, 1.0)).areas[:, :2]

    def theirs() -> np.ndarray:
        discs = shapely.buffer(shapely.points(places), 1.0, quad_segs=16)
        disc, tile = tree.query(discs, predicate="intersects")
        parts = shapely.area(shapely.intersection(discs[disc], tree.geometries[tile]))
        return np.bincount(2 * disc + kinds[tile], parts, 2 * DISCS).reshape(-1, 2)

    first, _ = timed(ours)
    our_time, our_areas = timed(ours, 3)
    their_setup, tree = timed(lambda: shapely.STRtree(shapely.box(*lows.T, *(lows + 1).T)))
    their_time, their_areas = timed(theirs, 3)
    print(f"\n{DISCS:,} discs on {SIDE} x {SIDE} tiles whose corner is at ({shift}, {shift})")
    print(f"{'':14}{'prepare ms':>12}{'query ms':>10}{'error m2':>10}")
    for name, setup, query, areas in (
        ("Encounter Kit", first - our_time, our_time, our_areas),
        ("shapely", their_setup, their_time, their_areas),
    ):
        error = np.abs(areas.sum(axis=1) - np.pi).max()
        print(f"{name:14}{1e3 * setup:12.0f}{1e3 * query:10.0f}{error:10.1e}")
    print(
        f"{their_time / our_time:.1f} times as fast "
        f"({(their_setup + their_time) / first:.1f} with preparation); "
        f"the two differ by {np.abs(our_areas - their_areas).max():.1e} m2 at most"
    )


def one_disc_in_the_dungeon(levels: Path) -> None:
    triangles = read_obj(levels / "recast" / "dungeon.obj")
    floors = Floors(AnimatedLevel(level((triangles, 0))))
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    weights = np.maximum(normals[:, 2], 0)
    chosen = np.random.default_rng(0).choice(len(triangles), 200, p=weights / weights.sum())
    centres = triangles[chosen].mean(axis=1) + np.array([0, 0, 0.5])
    print(f"\nOne disc of radius 0.5 at 200 places in dungeon.obj\n{'':14}median ms  worst ms")
    for name in ("first visit", "again"):
        times = [1e3 * seconds(lambda at=at: finish(floors.overlap(at, 0.5))) for at in centres]
        print(f"{name:14}{np.median(times):9.2f}{max(times):10.2f}")


def growth() -> None:
    print("\n1,000 discs of radius 0.5 across rough ground, first visit")
    for side in (224, 708):
        x, y = np.indices((side + 1, side + 1)) * 0.25
        points = np.stack([x, y, np.sin(x) * np.cos(1.3 * y)], axis=-1)
        a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
        triangles = np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)
        work = Floors(AnimatedLevel(level((triangles, 0)))).overlap(
            np.linspace((1, 1, 2), (55, 50, 2), 1000), 0.5
        )
        spent, overlap = timed(lambda work=work: finish(work))
        error = np.abs(overlap.covered - np.pi / 4).max()
        print(f"{len(triangles):10,} triangles{1e3 * spent:8.0f} ms, error {error:.1e} m2")


def main() -> None:
    tiles_beside_shapely(0.0)
    tiles_beside_shapely(0.37)
    if os.environ.get("ENCOUNTER_LEVELS"):
        one_disc_in_the_dungeon(Path(os.environ["ENCOUNTER_LEVELS"]))
    growth()
