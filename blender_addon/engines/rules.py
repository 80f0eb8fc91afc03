"""Reads the export's `rules`: the scenario, and the objects that it names.

Neither the selection nor the current frame changes them.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.engines.axes import Engine
from ...core.errors import EncounterError
from ...core.export.json.blockers import Blocker, blockers_of
from ...core.export.json.document import Record, Records, number
from ...core.export.json.missions import mission_records
from ...core.export.json.rules import RuleRecords
from ...core.movement.timestep import STEPS_PER_SECOND
from ...core.numerics.arrays import Floats, Vec3
from ...core.simulation.roles import Player
from ...core.simulation.scenario import Scenario
from ...core.work import Work, part
from ...core.world.geometry import Geometry
from ...core.world.level import AnimatedLevel
from ..animation.fcurves import animated_channels, property_name
from ..baking.bakes import BakeKind
from ..baking.freshness import Freshness, all_bakes
from ..context import Context
from ..reading.cast import Cast, read_cast
from ..reading.curves import read_polyline
from ..reading.fittings import slide_of
from ..reading.guards import AXES, MODEL_FRONT, target_of
from ..reading.level import level_reader, moving_blockers
from ..reading.missions import doors_of, items_of
from ..reading.motion import Track
from ..reading.presence import present_by_name
from ..reading.samples import Samples
from ..reading.scenario import cast_of, forward_of, goal_of, stops_of
from ..reading.surfaces import SurfaceRules
from ..scene.objects import alive, is_output
from ..scene.roles import role_of, roles_of, the_player
from ..scene.settings import peek, settings
from ..scene.spirals import detached_numbers, is_edited
from ..scene.units import Clock, metres, metres_per_unit, player_body
from .cycles import Cycles
from .fields import numeric_properties, text_properties
from .ids import object_ids
from .poses import engine_matrix
from .recording import MAX_POSES
from .spirals import spiral_draws, spiral_ends, spiral_looks, spiral_settings

OBJECTS_A_REPORT = 100


@dataclass(frozen=True, eq=False)
class Rules:
    record: Record
    ids: dict[Object, str]  # of every object of the scene
    stale: list[str]  # a warning for each bake that is out of date
    objects: list[Object] = field(default_factory=list)  # those that the record lists
    cast: Cast | None = None
    problem: str = ""  # why there is no cast
    cycles: Cycles | None = None  # of the blockers, the actors, and what is to be touched


def read_rules(context: Context, engine: Engine) -> Work[Rules]:
    """A scenario that cannot be read raises nothing: the rules are empty, and say why."""
    scene = context.scene
    context.evaluated_depsgraph_get()
    reader, stale = _Reader(context, Records(engine)), _stale_bakes(context)
    warnings = [
        f"The {kind.label} bake of '{owner.name}' is out of date: click Update All"
        for kind, owner in stale
    ]
    cast, problem, cycles = None, "", None
    try:
        touched = filter(None, (*items_of(scene), *stops_of(scene), goal_of(scene)))
        cycles = Cycles.of([*moving_blockers(context), *cast_of(scene), *touched], scene)
        reading = read_cast(context, _markers(scene), live=True, to_key=False, until=cycles.span)
        cast = yield from part(reading, 0.0, 0.5)
        parts = yield from part(reader.read(cast, cycles), 0.5, 1.0)
    except EncounterError as error:
        cast, problem, parts = None, str(error), reader.nothing()
    clock = Clock.of(scene)
    record: Record = {
        "problem": problem,
        "steps_per_second": STEPS_PER_SECOND,
        "duration": number(clock.seconds(clock.last)),
        "stale_bakes": [
            {"owner": owner.name_full, "owner_id": reader.id_of(owner), "kind": kind.name}
            for kind, owner in stale
        ],
    }
    return Rules(record | parts, reader.ids, warnings, reader.objects, cast, problem, cycles)


def _stale_bakes(context: Context) -> list[tuple[BakeKind, Any]]:
    freshness = Freshness(context)
    stale = filter(freshness.is_out_of_date, all_bakes(context.scene))
    return sorted(stale, key=lambda bake: (bake[1].name_full, bake[0].name))


def _markers(scene: Scene) -> dict[str, Object | None]:
    start, goal = (alive(peek(scene, name), scene) for name in ("route_start", "route_goal"))
    return {"start": start or the_player(scene), "goal": goal}


def _stands_alone(obj: Object) -> bool:
    """Most of a level does, and is read at a third of the cost of finding what it depends on."""
    return not (obj.parent or obj.constraints or obj.animation_data or obj.rigid_body)


def _has_users_text(obj: Object) -> bool:
    """Each baked missile and impact names what it `hit`, and there can be thousands."""
    return any(name != "hit" or not is_output(obj) for name in text_properties(obj))


def _require_few_keys(scenario: Scenario, blockers: Iterable[Blocker]) -> None:
    keys = sum(len(scenario.level.times) for blocker in blockers if blocker.poses)
    keys += sum(len(actor.origins) for actor in scenario.actors)
    if keys > MAX_POSES:
        raise EncounterError(
            f"Doors and actors need {keys:,} keys, over the limit of {MAX_POSES:,}:"
            " shorten the frame range"
        )


class _Reader:
    def __init__(self, context: Context, records: Records) -> None:
        self.ids = object_ids(context.scene)
        self.objects: list[Object] = []
        self._context, self._scene, self._records = context, context.scene, records
        self._clock, self._surface_rules = Clock.of(self._scene), SurfaceRules.of(self._scene)
        # Of a linked and a local object of one name, the local one.
        ordered = sorted(self.ids, key=lambda obj: obj.library is None)
        self._rules = RuleRecords(records, {obj.name: self.ids[obj] for obj in ordered})

    def id_of(self, obj: Object | None) -> str:
        return "" if obj is None else self.ids.get(obj, "")

    def nothing(self) -> Record:
        """All that can be said without a scenario."""
        self.objects, scene = [], self._scene
        sight_height, speed = (
            metres(settings(scene), name, scene) for name in ("sight_height", "walk_speed")
        )
        player = Player(player_body(scene), sight_height, speed)
        empty = Scenario(AnimatedLevel(Geometry.of(())), player, (), ())
        lists: Record = {name: [] for name in ("objects", "blockers", "actors", "spirals")}
        return lists | self._plain_parts(empty, np.zeros(3), AXES[MODEL_FRONT], {})

    def read(self, cast: Cast, cycles: Cycles) -> Work[Record]:
        scene, scenario, first = self._scene, cast.scenario, self._clock.frames[:1]
        blockers, spirals = self._blockers(scenario.level), present_by_name(scene, "spiral")
        self.objects = self._listed(cast, [*blockers], spirals)
        _require_few_keys(scenario, blockers.values())
        samples, places = Samples(self._context), dict[Object, Track[Floats]]()
        depsgraph = self._context.evaluated_depsgraph_get()
        for done, obj in enumerate(self.objects):
            if obj in blockers and blockers[obj].poses:
                frames = self._clock.frames_at(scenario.level.times)
                places[obj] = samples.track(engine_matrix, obj, frames)
            elif obj in blockers and _stands_alone(obj):
                places[obj] = Track(engine_matrix, obj)
                places[obj].read(depsgraph)
            else:
                places[obj] = samples.track(engine_matrix, obj, first)
            if done % OBJECTS_A_REPORT == 0:
                yield 0.2 * done / len(self.objects)
        lines = {spiral: self._lines(spiral, samples) for spiral in spirals}
        yield from part(samples.record(), 0.2, 0.6)

        matrices = {obj: track.array() for obj, track in places.items()}
        unscaled = np.diag([*[1 / metres_per_unit(scene)] * 3, 1.0])
        for member in cast.members:
            if len(matrices[member.obj]) == 1:  # the scenario knows where it was dragged to
                matrices[member.obj] = member.on_steps[:1] @ unscaled
        feet: Floats = np.zeros(3)
        facing: Floats = AXES[MODEL_FRONT]
        if body := the_player(scene) or _markers(scene)["start"]:
            assert scenario.start is not None
            feet = scenario.start.feet if cast.feet is None else cast.feet[0]
            facing = forward_of(body, matrices[body][0])
        doors = {obj.name: obj for obj in doors_of(scene)}
        slides = {
            door.name: slide_of(doors[door.name], door, matrices[doors[door.name]][0])
            for door in scenario.level.doors
        }
        return {
            "objects": list(self._objects(matrices)),
            "blockers": [
                self._blocker(obj, blocker, scenario.level, matrices[obj])
                | {"cycle": cycles.record(obj)}
                for obj, blocker in blockers.items()
            ],
            "actors": (yield from part(self._actors(cast, cycles), 0.6, 1.0)),
            "spirals": [self._spiral(spiral, lines[spiral]) for spiral in spirals],
        } | self._plain_parts(scenario, feet, facing, slides)

    def _plain_parts(
        self, scenario: Scenario, feet: Floats, facing: Floats, slides: dict[str, Vec3]
    ) -> Record:
        rules, stored = self._rules, peek(self._scene, "surfaces") or ()
        return {
            "surfaces": [
                rules.settings(surface) | {"material": getattr(each.material, "name", "")}
                for surface, each in zip(self._surface_rules.table, stored, strict=True)
            ],
            "player": self._named(the_player(self._scene))
            | rules.player(scenario.player, feet, facing),
            "extent": rules.extent(scenario.level),
            "links": rules.links(scenario),
        } | mission_records(rules, scenario, slides)

    def _named(self, obj: Object | None) -> Record:
        return {"id": self.id_of(obj), "name": obj.name_full if obj else ""}

    def _blockers(self, level: AnimatedLevel) -> dict[Object, Blocker]:
        found, parts = blockers_of(level), level_reader(self._context).classification.parts
        named = (obj for obj in self.ids if obj.name in found and obj.session_uid in parts)
        counted = (obj for obj in named if parts[obj.session_uid].counts)
        return {obj: found[obj.name] for obj in sorted(counted, key=lambda obj: obj.name_full)}

    def _listed(self, cast: Cast, blockers: list[Object], spirals: list[Object]) -> list[Object]:
        scene = self._scene
        listed = {*blockers, the_player(scene), *_markers(scene).values(), *stops_of(scene)}
        listed.update(obj for obj in self.ids if roles_of(obj) or _has_users_text(obj))
        listed.update(items_of(scene))
        listed.update(target_of(member.obj, scene) for member in cast.members)
        for spiral in spirals:
            listed.update(*spiral_ends(spiral, scene), spiral_looks(spiral, scene).values())
        return sorted(filter(None, listed), key=lambda obj: obj.name_full)

    def _objects(self, matrices: dict[Object, Floats]) -> Iterator[Record]:
        firsts = np.array([matrices[obj][0] for obj in self.objects]).reshape(-1, 4, 4)
        for obj, transform in zip(self.objects, self._records.transforms(firsts), strict=True):
            animated = {property_name(path) for path, _ in animated_channels(obj)}
            numbers = numeric_properties(obj).items()
            yield self._named(obj) | {
                "parent_id": self.id_of(obj.parent),
                **transform,
                "texts": _pairs(text_properties(obj).items()),
                "numbers": _pairs((key, number(n)) for key, n in numbers if key not in animated),
            }

    def _blocker(
        self, obj: Object, blocker: Blocker, level: AnimatedLevel, matrices: Floats
    ) -> Record:
        names = dict(enumerate(surface.name for surface in self._surface_rules.table))
        keys = []
        if blocker.poses:
            matrices = np.broadcast_to(matrices, (len(level.times), 4, 4))
            present = blocker.is_present(level, level.times)
            keys = self._records.transform_keys(level.times, matrices, present)
        return self._named(obj) | {
            "part": blocker.part,
            "door_id": self._rules.named(blocker.door)["id"],
            "surface": names.get(self._surface_rules.surface_of(obj), ""),
            "face_surfaces": [names[index] for index in sorted(blocker.surfaces)],
            "moves": bool(blocker.poses),
            "deforms": blocker.deforms,
            "keys": keys,
        }

    def _actors(self, cast: Cast, cycles: Cycles) -> Work[list[Record]]:
        scenario, records = cast.scenario, list[Record]()
        ground, count = scenario.ground(), len(cast.members)
        times = np.arange(len(cast.crouch)) / STEPS_PER_SECOND
        for member, actor in zip(cast.members, scenario.actors, strict=True):
            done, work = len(records), self._rules.actor(actor, ground, times)
            record: Any = yield from part(work, done / count, (done + 1) / count)
            target = target_of(member.obj, self._scene) if actor.gazes else None
            record["sector"]["target_id"] = self.id_of(target)
            record["cycle"] = cycles.record(member.obj)
            carrier = None if actor.carrier is None else cast.members[actor.carrier].obj
            records.append(self._named(member.obj) | {"carrier_id": self.id_of(carrier)} | record)
            yield len(records) / count
        return records

    def _lines(self, spiral: Object, samples: Samples) -> dict[str, Any]:
        stored = role_of(spiral, "spiral")
        curves = {
            "guide": alive(stored.guide, self._scene),
            "edited_path": spiral if is_edited(spiral) else None,
        }
        launch = np.array([float(stored.launch_frame)])
        return {
            key: obj and samples.track(read_polyline, obj, launch) for key, obj in curves.items()
        }

    def _spiral(self, spiral: Object, lines: dict[str, Any]) -> Record:
        scene, records = self._scene, self._records
        launchers, targets = spiral_ends(spiral, scene)
        return self._named(spiral) | {
            "launcher_ids": [*map(self.id_of, launchers)],
            "target_ids": [*map(self.id_of, targets)],
            **{f"{key}_id": self.id_of(obj) for key, obj in spiral_looks(spiral, scene).items()},
            "detached": detached_numbers(spiral, scene),
            **spiral_settings(spiral, scene, records),
            **{key: records.points(t.values[0].points) if t else [] for key, t in lines.items()},
            "draws": spiral_draws(spiral),
        }


def _pairs(items: Iterable[tuple[str, object]]) -> list[Record]:
    return [{"name": name, "value": value} for name, value in items]
