"""The three bakes: areas under balls, their roll, and the areas of whole floors."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise

import numpy as np
from bpy.types import Object, Scene

from ...core.areas.floor_areas import FloorAreas, measure_floors
from ...core.areas.overlap import Floors, Overlap
from ...core.areas.sampling import Sampling
from ...core.ball.trajectory import Trajectory
from ...core.errors import EncounterError
from ...core.numerics.arrays import Floats
from ...core.work import Work, part
from ..animation.channels import original_motion
from ..animation.keys import MAX_NAME_BYTES, Keys, motion_keys, property_keys, property_value
from ..baking.bakes import Bake, BakeKind, together
from ..baking.fingerprints import LEVEL, Fields
from ..context import Context
from ..reading.level import read_level
from ..reading.motion import Track, parent_space, record, world_matrix
from ..reading.samples import record_with_level
from ..scene.objects import is_editable
from ..scene.settings import settings
from ..scene.units import Clock, metres_per_unit
from .balls import read_footprint, roll_from

# A ground under a thousand slabs gets a property for the few that it overlaps most.
PARTNERS_A_FLOOR = 8
PAIRS_LISTED = 200
READING = 0.4  # the share of a bake's progress


def _ball_kind(name: str, *fields: str) -> BakeKind:
    def inputs(context: Context, ball: Object) -> list[object]:
        return [ball, Fields(settings(ball).footprint, fields), LEVEL, Clock.of(context.scene)]

    return BakeKind(name, name.title(), f"encounter.bake_{name.lower()}", inputs, ("footprint",))


def _forget_floor_areas(scene: Scene) -> None:
    settings(scene).floor_pairs.clear()
    for surface in settings(scene).surfaces:
        surface.property_unset("area")


OVERLAP = _ball_kind("OVERLAP", "radius", "only_touching", "method", "samples", "seed")
ROLL = _ball_kind("ROLL", "radius", "velocity", "bounce", "use_slopes")
FLOOR_AREAS = BakeKind(
    "FLOOR_AREAS",
    "Floor Areas",
    "encounter.bake_floor_areas",
    lambda context, scene: [LEVEL],
    scene_wide=True,
    cleared=_forget_floor_areas,
)


def bake_overlap(context: Context, balls: list[Object]) -> Work[None]:
    clock = Clock.of(context.scene)
    frames, times = clock.frames, clock.seconds(clock.frames)
    tracks = [Track(read_footprint, ball) for ball in balls]
    floors = Floors((yield from part(record_with_level(context, frames, tracks), 0.0, READING)))
    names = [surface.name for surface in floors.level.fixed.surface_table]
    keys = {}
    for ball, track, stretch in zip(balls, tracks, _stretches(len(balls)), strict=True):
        first = track.values[0]
        centres, radii = zip(*((each.centre, each.radius) for each in track.values), strict=True)
        with _naming(ball):
            work = floors.overlap(
                centres, radii, times, touching=first.touching, sampling=first.sampling
            )
            overlap = yield from part(work, *stretch)
        curves = _overlap_curves(overlap, names, first.sampling)
        keys[ball] = [property_keys(name, frames, values).thinned() for name, values in curves]
    _write(context, OVERLAP, keys)


def _overlap_curves(
    overlap: Overlap, names: list[str], sampling: Sampling | None
) -> Iterator[tuple[str, Floats]]:
    for name, areas, shares in zip(names, overlap.areas.T, overlap.shares.T, strict=True):
        yield f"area_{name}", areas
        yield f"share_{name}", shares
        if sampling is not None:
            yield f"error_{name}", sampling.standard_errors(shares) * overlap.discs
    yield "untagged_area", overlap.untagged
    yield "no_floor_area", overlap.no_floor
    yield "drag", overlap.drag


def bake_roll(context: Context, balls: list[Object]) -> Work[list[Trajectory]]:
    clock, scale = Clock.of(context.scene), metres_per_unit(context.scene)
    frames, times = clock.frames, clock.seconds(clock.frames)
    parents = [Track(parent_space, ball) for ball in balls]
    footprints = [Track(read_footprint, ball) for ball in balls]
    matrices = [Track(world_matrix, ball) for ball in balls]
    with original_motion(balls):
        yield from part(record(context, frames[:1], [*footprints, *matrices]), 0.0, 0.0)
        level = yield from part(record_with_level(context, frames, parents), 0.0, READING)
    floors, keys, trajectories = Floors(level), {}, []
    for index, (ball, stretch) in enumerate(zip(balls, _stretches(len(balls)), strict=True)):
        (footprint,), (matrix,) = footprints[index].values, matrices[index].values
        roll = roll_from(ball, footprint.centre, footprint.radius, scale)
        with _naming(ball):
            trajectory = yield from part(roll.trajectory(floors, 0.0, times[-1]), *stretch)
        world = trajectory.carrying(matrix, footprint.centre, times)
        keys[ball] = [
            channel.thinned()
            for channel in motion_keys(ball, frames, world, parents[index].array())
        ]
        trajectories.append(trajectory)
    _write(context, ROLL, keys)
    for ball, track in zip(balls, footprints, strict=True):
        settings(ball).footprint.roll_start = track.values[0].centre.tolist()
    return trajectories


def bake_floor_areas(context: Context) -> Work[FloorAreas]:
    scene, geometry = context.scene, read_level(context).whole()
    measured = yield from measure_floors(geometry)
    if not measured.surfaces_of:
        raise EncounterError("No visible floor has a face to stand on: tag a mesh that has one")
    by_name = {obj.name: obj for obj in scene.objects}
    floors = {owner: by_name[geometry.owner_names[owner]] for owner in measured.surfaces_of}
    partners: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for pair in measured.pairs:
        for owner, other in ((pair.first, pair.second), (pair.second, pair.first)):
            if len(partners[owner]) < PARTNERS_A_FLOOR:
                name = f"overlap_{floors[other].name}".encode()[:MAX_NAME_BYTES]
                partners[owner].setdefault(name.decode(errors="ignore"), pair.overlap)

    table = geometry.surface_table
    with Bake(context, FLOOR_AREAS, scene) as bake:
        for owner, floor in floors.items():
            totals = measured.surfaces_of[owner]
            values = {
                "floor_area": measured.areas[owner],
                "floor_overlap": measured.overlaps[owner],
                "floor_doubled": measured.doubled[owner],
                **{f"total_{table[index].name}": measured.surface_areas[index] for index in totals},
                **partners[owner],
            }
            if is_editable(floor):  # a linked floor is still listed in the panel
                bake.key(floor, [property_value(name, value) for name, value in values.items()])

    stored = settings(scene)
    _forget_floor_areas(scene)
    for surface, area in zip(stored.surfaces, measured.surface_areas.tolist(), strict=True):
        surface.area = area
    for pair in measured.pairs[:PAIRS_LISTED]:
        entry = stored.floor_pairs.add()
        entry.first, entry.second = floors[pair.first], floors[pair.second]
        entry.overlap, entry.doubled = pair.overlap, pair.doubled
    stored.floor_pair_index = -1
    return measured


def _stretches(count: int) -> list[tuple[float, float]]:
    """Each ball's stretch of the progress."""
    return list(pairwise(np.linspace(READING, 1.0, count + 1).tolist()))


@contextmanager
def _naming(ball: Object) -> Iterator[None]:
    try:
        yield
    except EncounterError as error:
        raise EncounterError(f"'{ball.name}': {error}") from None


def _write(context: Context, kind: BakeKind, keys: dict[Object, list[Keys]]) -> None:
    """Keys every ball, or none if one of them cannot be keyed."""
    with together(context), ExitStack() as stack:
        for ball, channels in keys.items():
            stack.enter_context(Bake(context, kind, ball)).key(ball, channels)
