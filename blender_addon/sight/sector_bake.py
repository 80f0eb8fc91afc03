"""A sector as it is drawn on every frame, as plain Blender data that renders."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import NodeTree, Object
from mathutils import Matrix

from ...core.errors import EncounterError
from ...core.numerics.arrays import Floats, Vec3
from ...core.perception.sightings import sightings
from ...core.sectors.profiles import Stances, movers_near
from ...core.sectors.view import floor_view_in_steps
from ...core.simulation.decisions import GuardState
from ...core.work import Work, part
from ...core.world.level import AnimatedLevel
from ..animation.channels import baked_properties
from ..animation.fcurves import keys_digest
from ..baking.bakes import Bake, BakeKind, together
from ..baking.fingerprints import LEVEL, Fields
from ..baking.outputs import outputs_of
from ..context import Context, Depsgraph
from ..reading.guards import (
    SENSE_SETTINGS,
    STATE,
    feet_and_height,
    feet_and_sight_point,
    gaze_values,
    gazes_of,
    stances_of,
    target_of,
)
from ..reading.motion import PropertyTrack, Track
from ..reading.presence import present_by_name
from ..reading.samples import record_with_level
from ..scene.flipbook import give_nodes, pages, shown_now
from ..scene.node_graph import Graph, new_modifier_tree
from ..scene.objects import require_editable
from ..scene.settings import settings
from ..scene.units import Clock, metres_per_unit
from .meshes import FILLS, LINES, Paint, fill_painted, floor_parts, new_paint, no_floor, stacked

MAX_TRIANGLES = 5_000_000  # of one guard, over all frames
READING = 0.15  # the share of the bake's time
MOODS: dict[int, str] = {GuardState.SUSPICIOUS: " Suspicious", GuardState.ALERT: " Alert"}


def _inputs(context: Context, guard: Object) -> Iterator[object]:
    scene, state = context.scene, baked_properties(guard).get(STATE)
    yield from (guard, Fields(settings(guard).sector, skip=SENSE_SETTINGS), target_of(guard, scene))
    yield from (LEVEL, Clock.of(scene), stances_of(scene), state and keys_digest(state))


SECTOR_MESH = BakeKind(
    "SECTOR_MESH", "Sector Mesh", "encounter.sector_to_mesh", _inputs, ("sector",)
)


@dataclass(frozen=True, eq=False)
class _Page:
    since: float
    until: float
    mood: str
    parts: dict[str, Floats]  # triangles in the world, by look


class _Readings:
    """Of one guard, on each frame."""

    def __init__(self, context: Context, guard: Object) -> None:
        self.guard, target = guard, target_of(guard, context.scene)
        self.stances = stances_of(context.scene)
        self.gazes, self.feet = Track(gaze_values, guard), Track(_feet_height, guard)
        self.states = PropertyTrack(guard, STATE) if STATE in baked_properties(guard) else None
        self.target = None if target is None else Track(_target, target, self.stances)
        tracks: list[Track[Any] | None] = [self.gazes, self.feet, self.states, self.target]
        self.tracks = [*filter(None, tracks)]

    def moods(self, level: AnimatedLevel, times: Floats) -> Work[list[str]]:
        """One without a meter is alert for as long as it sees its target."""
        if self.states is not None:
            return [MOODS.get(round(state), "") for state in self.states.values]
        if self.target is None:
            return [""] * len(times)
        feet, points, _ = map(np.array, zip(*self.target.values, strict=True))
        seen = yield from sightings(gazes_of(self.gazes.values), feet, points, level, times)
        return [MOODS[GuardState.ALERT] * sees for sees in seen.tolist()]


def _feet_height(guard: Object, depsgraph: Depsgraph) -> float:
    return float(feet_and_height(guard, depsgraph)[0][2])


def _target(target: Object, depsgraph: Depsgraph, stances: Stances) -> tuple[Vec3, Vec3, float]:
    return *feet_and_sight_point(target, depsgraph, stances), feet_and_height(target, depsgraph)[1]


def bake_sector_meshes(context: Context, guards: list[Object]) -> Work[list[Object]]:
    """Gives each guard's filled sector. Its lines are a second object."""
    for guard in guards:
        require_editable(guard)
    clock, readings = Clock.of(context.scene), [_Readings(context, guard) for guard in guards]
    tracks = [track for reading in readings for track in reading.tracks]
    level = yield from part(record_with_level(context, clock.frames, tracks), 0.0, READING)
    shares, books = np.linspace(READING, 1.0, len(guards) + 1), []
    for index, reading in enumerate(readings):
        books.append((yield from part(_pages(reading, level, clock), *shares[index : index + 2])))
    with together(context):
        return [_write(context, *each) for each in zip(guards, books, strict=True)]


def _pages(reading: _Readings, level: AnimatedLevel, clock: Clock) -> Work[list[_Page]]:
    times, stances, gazes = clock.seconds(clock.frames), reading.stances, reading.gazes.values
    moods = yield from part(reading.moods(level, times), 0.0, 0.0)
    if reading.target is not None:
        stances = stances.for_height(reading.target.values[0][2])
    movers = []
    for values, pose in zip(gazes, level.pose_at(times).tolist(), strict=True):
        now = AnimatedLevel(level.fixed, (level.poses[pose],))
        movers.append(movers_near(now, gazes_of(values)))
        yield 0.0
    found, count = [], 0
    states = list(zip(gazes, movers, moods, strict=True))
    for index, since, until in pages(states, clock.frames * clock.stretch):
        gaze, now = gazes_of(gazes[index]), AnimatedLevel(level.fixed, (movers[index],))
        work = floor_view_in_steps(gaze, now, stances, reading.feet.values[index])
        view = yield from part(work, index / len(times), index / len(times))
        parts = floor_parts(view, gaze)
        found.append(_Page(since, until, moods[index], parts))
        if (count := count + sum(map(len, parts.values()))) > MAX_TRIANGLES:
            raise EncounterError(
                f"The sector of '{reading.guard.name}' takes over {MAX_TRIANGLES:,} triangles:"
                " shorten the frame range"
            )
    if not count:
        raise no_floor(reading.guard)
    return found


def _write(context: Context, guard: Object, book: list[_Page]) -> Object:
    scene, earlier = context.scene, outputs_of(guard, SECTOR_MESH.name)
    scale, made = metres_per_unit(scene), []
    guards = present_by_name(scene, "sector")
    rise = stacked(guards.index(guard) if guard in guards else 0)
    origin = next(each[0, 0] for page in book for each in page.parts.values() if len(each))
    with Bake(context, SECTOR_MESH, guard) as bake:
        outputs = bake.outputs
        tree = outputs.data("nodes", _new_nodes) if len(book) > 1 else None
        for key, looks in (("Sector", FILLS), ("Sector Lines", LINES)):
            name, shown = f"{guard.name} {key}", [(page, look) for page in book for look in looks]
            mesh: Any = outputs.geometry(f"{key} mesh", partial(bpy.data.meshes.new, name))
            obj = outputs.object(key, name, mesh, scene.collection)
            obj.matrix_world = Matrix.Translation(((origin + rise) / scale).tolist())
            obj.visible_shadow = False

            def material(paint: Paint) -> Any:
                return outputs.shared("".join(paint), partial(new_paint, paint))

            parts = [((p.mood, look), (p.parts[look] - origin) / scale) for p, look in shown]
            owners = fill_painted(mesh, parts, material)
            for bound in ("since", "until") if tree else ():
                frames = np.array([getattr(page, bound) for page, _ in shown], dtype=np.float32)
                mesh.attributes.new(bound, "FLOAT", "FACE").data.foreach_set(
                    "value", frames[owners]
                )
            give_nodes(obj, "Sector", tree, [earlier.get("nodes")])
            made.append(obj)
    return made[0]


def _new_nodes() -> NodeTree:
    tree: NodeTree = new_modifier_tree("Sector Frames")
    graph = Graph(tree)
    graph.node("NodeGroupOutput", shown_now(graph, graph.node("NodeGroupInput"), "FACE"))
    graph.arrange()
    return tree
