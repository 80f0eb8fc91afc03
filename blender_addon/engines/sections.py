"""The JSON export's header and arrays. What is here is promised: fields are only ever added."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.export.json.document import Record, Records, curve_record, number
from ..animation.fcurves import keyed_span
from ..baking.events import events_of
from ..context import Context
from ..reading.curves import Polyline, read_polyline
from ..reading.guards import target_of
from ..reading.hidden import evaluated_even_if_hidden
from ..reading.surfaces import SurfaceRules
from ..scene.objects import alive
from ..scene.roles import role_of, roles_of, the_player
from ..scene.settings import peek, settings
from ..scene.units import Clock, as_typed
from .contents import Contents, name_of
from .fields import numeric_properties, setting_of
from .recording import Recording
from .spirals import spiral_settings

# Listed, so that a new setting does not slip into the format before the schema has it.
SETTINGS = {
    "spiral": ("launcher", "target"),
    "probe": ("a", "b"),
    "footprint": ("radius",),
    "patrol": (
        "speed", "mode", "start", "turn_rate", "pause", "pause_at",
        "sweep_angle", "sweep_period", "follow_floor",
    ),
    "chaser": (
        "speed", "detect_radius", "stop_distance", "lose_radius", "memory", "turn_rate",
        "use_easing", "use_return",
    ),
    "turret": (
        "cooldown", "bullet_speed", "turn_rate", "use_lead", "muzzle_distance", "lifetime",
        "bounds",
    ),
}  # fmt: skip
PLAYER_SETTINGS = ("walk_speed", "player_radius", "player_height", "crouch_height", "sight_height")
POSES_A_BATCH = 500


@dataclass(frozen=True)
class Sections:
    context: Context
    records: Records
    contents: Contents
    recording: Recording
    warn: Callable[[str], None]

    def header(self) -> Record:
        scene, clock = self.context.scene, Clock.of(self.context.scene)
        player = self._settings(settings(scene), PLAYER_SETTINGS)
        return self.records.header() | {
            "scene": scene.name,
            "frame_rate": number(clock.fps),
            "frame_start": clock.first,
            "duration": self._time(clock.last),
            "pose_time": self._time(scene.frame_current + scene.frame_subframe),
            "player": {"name": name_of(the_player(scene), scene)}
            | {name.removeprefix("player_"): value for name, value in player.items()},
        }

    def arrays(self) -> dict[str, Iterator[Record]]:
        return {
            "objects": self._objects(),
            "motions": self._motions(),
            "spirals": self._spirals(),
            "missiles": self._shots(self.contents.missiles),
            "sectors": self._sectors(),
            "patrols": self._patrols(),
            "chasers": self._role("chaser"),
            "turrets": self._role("turret"),
            "bullets": self._shots(self.contents.bullets),
            "probes": self._role("probe"),
            "footprints": self._role("footprint"),
            "surfaces": self._surfaces(),
            "curves": map(curve_record, self.recording.curves),
            "events": self._events(),
        }

    def _objects(self) -> Iterator[Record]:
        listed = set(self.contents.objects)
        for start in range(0, len(listed), POSES_A_BATCH):
            objects = self.contents.objects[start : start + POSES_A_BATCH]
            poses = [self.recording.poses[obj] for obj in objects]
            columns = zip(*((pose.position, pose.axes, pose.facing) for pose in poses), strict=True)
            for obj, pose in zip(objects, self.records.poses(*map(np.array, columns)), strict=True):
                properties = numeric_properties(obj).items()
                yield {
                    "name": obj.name_full,
                    "roles": [role.upper() for role in roles_of(obj)],
                    **pose,
                    "properties": [{"name": key, "value": number(n)} for key, n in properties],
                }

    def _motions(self) -> Iterator[Record]:
        shots = set(self.contents.shots)
        for obj in self.contents.objects:
            if obj in self.recording.motions and obj not in shots:
                keys = self.records.keys(self.recording.motions[obj], with_scale=True)
                yield {"name": obj.name_full, "keys": keys}

    def _shots(self, sources: dict[Object, Object]) -> Iterator[Record]:
        clock = Clock.of(self.context.scene)
        for shot, source in sources.items():
            motion = self.recording.motions.get(shot)
            if motion is None or not len((motion := motion.while_present()).times):
                continue
            # The keys say when, since the user may have moved them.
            span = keyed_span(shot)
            launch, end = motion.times[[0, -1]] if span is None else clock.seconds(span)
            yield {
                "name": shot.name_full,
                "source": name_of(source, self.context.scene),
                "hit": self._hit(shot, source),
                "launch_time": number(launch),
                "hit_time": number(end),
                "keys": self.records.keys(motion, with_scale=False),
            }

    def _hit(self, shot: Object, source: Object) -> str:
        """A bake stores the name, which a rename or a copied scene leaves behind."""
        scene, name, spiral = self.context.scene, shot.get("hit"), role_of(source, "spiral")
        if spiral is None or not isinstance(name, str) or not name:
            return ""
        ends_on_target = spiral.pattern == "TARGET" and not (
            spiral.stop_at_walls or spiral.targets or spiral.misses or spiral.pinned_hit
        )
        return name_of(scene.objects.get(name, spiral.target if ends_on_target else None), scene)

    def _sectors(self) -> Iterator[Record]:
        scene = self.context.scene
        for guard, (now, over_time) in self.recording.gazes.items():
            names = {"name": guard.name_full, "target": name_of(target_of(guard, scene), scene)}
            yield names | self.records.sector(now, self.recording.times, over_time)

    def _role(self, role: str) -> Iterator[Record]:
        for obj in self.contents.by_role[role]:
            yield {"name": obj.name_full} | self._settings(role_of(obj, role), SETTINGS[role])

    def _spirals(self) -> Iterator[Record]:
        for spiral, record in zip(
            self.contents.by_role["spiral"], self._role("spiral"), strict=True
        ):
            if role_of(spiral, "spiral").pattern != "TARGET":
                record["target"] = ""
            record |= spiral_settings(spiral, self.context.scene, self.records)
            yield record | {"points": self.records.points(self._line(spiral).points)}

    def _patrols(self) -> Iterator[Record]:
        for guard, record in zip(
            self.contents.by_role["patrol"], self._role("patrol"), strict=True
        ):
            line = self._line(role_of(guard, "patrol").path)
            if record["mode"] == "AUTO":
                record["mode"] = "LOOP" if line.closed else "BACK_AND_FORTH"
            waypoints, points = self.records.points(line.controls), self.records.points(line.points)
            yield record | {"waypoints": waypoints, "points": points}

    def _line(self, curve: Object | None) -> Polyline:
        """An empty line where there is no curve, or a broken one."""
        if curve is not None and alive(curve, self.context.scene):
            try:
                with evaluated_even_if_hidden(self.context.scene, [curve]):
                    return read_polyline(curve, self.context.evaluated_depsgraph_get())
            except EncounterError as error:
                self.warn(str(error))
        return Polyline(np.empty((0, 3)), False, np.empty((0, 3)))

    def _surfaces(self) -> Iterator[Record]:
        scene = self.context.scene
        stored, rules = list(peek(scene, "surfaces") or ()), SurfaceRules.of(scene)
        floors: dict[int, list[str]] = {}
        for obj in scene.objects if stored else ():
            floors.setdefault(rules.surface_of(obj), []).append(obj.name_full)
        for index, surface in enumerate(stored):
            yield {
                "name": surface.name,
                "color": dict(zip("rgba", map(number, (*surface.color[:3], 1)), strict=True)),
                "drag": as_typed(surface.drag),
                "priority": surface.priority,
                "material": surface.material.name if surface.material else "",
                "objects": sorted(floors.get(index, ())),
            }

    def _events(self) -> Iterator[Record]:
        scene = self.context.scene
        for event in sorted(events_of(scene), key=lambda event: event.frame):
            yield {
                "kind": event.kind.upper(),
                "time": self._time(event.frame),
                "end_time": self._time(event.end_frame),
                "actor": name_of(event.actor, scene),
                "other": name_of(event.other, scene),
                "bake": event.bake,
            }

    def _settings(self, group: Any, names: tuple[str, ...]) -> Record:
        return {name: setting_of(group, name, self.context.scene, self.records) for name in names}

    def _time(self, frame: float) -> float:
        return number(Clock.of(self.context.scene).seconds(frame))
