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
from ...core.ball.roll import roll_together
from ...core.ball.trajectory import Trajectory
from ...core.errors import EncounterError
from ...core.numerics.arrays import Floats
from ...core.work import Work, part
from ..animation.keys import MAX_NAME_BYTES, Keys, motion_keys, property_keys, property_value
from ..baking.bakes import Bake, BakeKind, has_bake, together
from ..baking.fingerprints import LEVEL, Fields
from ..baking.freshness import Freshness
from ..context import Context
from ..reading.level import read_level
from ..reading.motion import Track, parent_space
from ..reading.samples import record_with_level
from ..scene.objects import is_editable
from ..scene.settings import settings
from ..scene.units import Clock
from .balls import read_footprint
from .rolls import ROLL_FIELDS, can_roll, colliding, colliding_digest, read_rolls

# A ground under a thousand slabs gets a property for the few that it overlaps most.
PARTNERS_A_FLOOR = 8
PAIRS_LISTED = 200
READING = 0.4  # the share of a bake's progress


def _ball_kind(name: str, *fields: str) -> BakeKind:
    def inputs(context: Context, ball: Object) -> list[object]:
        stored, scene = settings(ball).footprint, context.scene
        collides = "use_collisions" in fields and stored.use_collisions
        others = [colliding_digest(context, scene)] if collides else []
        return [ball, Fields(stored, fields), *others, LEVEL, Clock.of(scene)]

    return BakeKind(name, name.title(), f"encounter.bake_{name.lower()}", inputs, ("footprint",))


def _forget_floor_areas(scene: Scene) -> None:
    settings(scene).floor_pairs.clear()
    for surface in settings(scene).surfaces:
        surface.property_unset("area")


OVERLAP = _ball_kind("OVERLAP", "radius", "only_touching", "method", "samples", "seed")
ROLL = _ball_kind("ROLL", *ROLL_FIELDS)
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


def bake_roll(context: Context, chosen: list[Object]) -> Work[dict[Object, Trajectory]]:
    """Keys the `chosen` balls, those that they hit, and those whose bake they have outdated."""
    clock, chosen = Clock.of(context.scene), sorted(chosen, key=lambda ball: ball.name)
    frames, times = clock.frames, clock.seconds(clock.frames)
    others = [ball for ball in colliding(context.scene) if ball not in chosen]
    parents = {ball: Track(parent_space, ball) for ball in (*chosen, *others)}
    freshness = Freshness(context)
    outdated = {
        ball for ball in others if is_editable(ball) and freshness.has_changed((ROLL, ball))
    }
    found = yield from part(read_rolls(context, chosen, [*parents.values()]), 0.0, READING)
    balls, optional = found.balls, range(len(chosen), len(found.balls))
    work = roll_together(Floors(found.level), found.rolls, times[-1], optional=optional)
    rolled = yield from part(work, READING, 1.0)

    wanted = {index for index, ball in enumerate(balls) if ball in chosen or ball in outdated}
    keys, trajectories = {}, {}
    for index in sorted(rolled.involved_with(wanted)):
        ball, own, trajectory = balls[index], found.matrices[index], rolled.trajectories[index]
        if trajectory is None or not (trajectory.moves or can_roll(ball) or has_bake(ball, ROLL)):
            continue
        world = trajectory.carrying(own[-1], found.rolls[index].centres[-1], times)
        world[: len(own) - 1] = own[:-1]
        channels = motion_keys(ball, frames, world, parents[ball].array())
        keys[ball], trajectories[ball] = [channel.thinned() for channel in channels], trajectory
        yield 1.0
    if not keys.keys() & chosen:
        is_late = settings(chosen[0]).footprint.start_frame > clock.last
        raise EncounterError(
            f"'{chosen[0].name}' starts after the last frame: lower its Start Frame"
            if is_late
            else f"'{chosen[0].name}' has no velocity: give it one under Roll"
        )
    _write(context, ROLL, keys)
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
