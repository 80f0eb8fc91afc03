"""The scene that each send writes anew. The user's own scene inherits it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...missions.rules import LOSING, Objective
from ...numerics.arrays import Floats, Vec3
from ...numerics.rotations import rotations_of
from ...simulation.scenario import Scenario
from ...work import Work
from ...world.geometry import UNTAGGED
from ..glb import ID_EXTRA
from ..motions import GLTF
from .actors import Record, fill_actor, placed, upright, vector
from .collision import Collider, SharedShapes, colliders_of
from .literals import Code, literal, numbers, transform
from .project import CAST, FLOOR, ROUTE, SCENERY, Project
from .spirals import BakedFlight, fill_spiral
from .tscn import ADD_ON, Node, Resources, Track, free_name, scene_text

NOTICE = "Each Send to Godot writes this file anew. Make changes in the scene that inherits it."
BODY_SETTINGS = (
    "radius", "height", "crouch_height", "sight_height", "walk_speed", "crouch_speed",
    "step_height", "max_slope", "jump_height", "max_drop", "gravity",
)  # fmt: skip
CODE_TYPES = {"gd": "Script", "gdshader": "Shader", "gdshaderinc": "ShaderInclude"}
SURFACE_SETTINGS = ("drag", "noise", "concealment", "priority")


@dataclass(frozen=True, eq=False)
class Model:
    """The part of the cast's .glb that shows an object."""

    part: str  # the id of that object, or of its rig; empty if it has no shape
    offset: Floats  # (4, 4), from the object to that part
    clip_speeds: Mapping[str, float] = field(default_factory=dict)  # of a rig's gait, by name


@dataclass(frozen=True, eq=False)
class Motions:
    """What the rules do not hold, by id."""

    loops: Mapping[str, Code]  # of the scenery's objects that repeat
    flights: Mapping[str, Sequence[BakedFlight]]  # of the spirals that play their bakes


class LevelScene:
    def __init__(
        self,
        project: Project,
        rules: Record,
        scenario: Scenario,
        models: Mapping[str, Model],
        motions: Motions,
    ) -> None:
        """`models` are by the id of an actor, the player or a projectile."""
        self.names: dict[str, str] = {}  # of the nodes that stand for objects, by key
        self.body_count = 0
        self._project, self._rules, self._scenario, self._models = project, rules, scenario, models
        self._kept_names = project.names_in_use()
        self._motions, self._shapes = motions, SharedShapes()
        self._resources = Resources(rules["duration"])
        self._boxes = defaultdict[str, list[Node]](list)  # by id; a key may be a stop too
        self._objects = {obj["id"]: obj for obj in rules["objects"]}
        self._root = Node(free_name(project.name, {}), "Node3D")
        self._doors: dict[str, tuple[Node, Floats]] = {}  # by name, each with its transform

    def text(
        self,
        ids: Mapping[str, str],
        objectives: Mapping[str, Objective],
        add_on: Iterable[str],
        generated: Collection[str],
    ) -> Work[bytes]:
        """`ids` are by name, and `objectives` by id, in their order. The others list files."""
        root, script = self._root, self._resources.script
        settings = {name: self._rules["player"][name] for name in BODY_SETTINGS}
        body = root.add("Body", "Node", script=script("world/body"), **settings)
        root.properties = {"script": script("play/encounter"), "player": self._player()}
        root.properties |= {"body": body, "ids": ids, "any_order": self._rules["any_order"]}
        root.properties["lose_on"] = [*LOSING].index(self._rules["lose_on"])
        low, high = (vector(self._rules["extent"][end]) for end in ("low", "high"))
        root.properties["extent"] = numbers("AABB", [low, high - low])
        root.properties["dependencies"] = [
            self._resources.file(CODE_TYPES[suffix], f"{ADD_ON}/{name}")
            for name in add_on
            if (suffix := name.rpartition(".")[2]) in CODE_TYPES
        ]
        items = self._items(root.add("Items", "Node3D"))
        self._add_doors(root.add("Doors", "Node3D"), items)
        actors = self._actors(root.add("Actors", "Node3D"), items)
        self._stops(root.add("Stops", "Node3D"), objectives)
        for travel in self._rules["travels"]:
            self._travel(travel, actors)
        self._links(root.add("Links", "Node3D"))
        surfaces = self._surfaces(root.add("Surfaces", "Node"))
        scenery = root.add("Scenery", self._file(SCENERY))
        clock = root.add("SceneryClock", "Node", script=script("display/scenery"), model=scenery)
        clock.properties["cycles"] = self._motions.loops
        self._spirals(root.add("Spirals", "Node3D"))
        floor, route = (
            self._file(name, "Resource") if name in generated else None for name in (FLOOR, ROUTE)
        )
        root.properties["route"] = route
        root.add("Navigation", "Node3D", script=script("world/navigation"), sent_floor=floor)
        group, counts = root.add("Collision", "Node3D"), Counter[int]()
        for collider in colliders_of(self._scenario.level):
            self._collider(group, collider, surfaces, counts[collider.owner])
            counts[collider.owner] += 1
            yield min(len(counts) / max(len(self._rules["blockers"]), 1), 1.0)
        self.body_count = counts.total()
        return scene_text(root, self._resources, self._project.first_path, NOTICE)

    def _add(self, group: Node, key: str, name: str, kind: str, **properties: object) -> Node:
        """Godot finds a changed node by its name, so that outlives the name in Blender."""
        place = "/".join(group.path)
        key = f"{place}/{key}"
        if key in self._kept_names:
            name = self._kept_names[key]
        else:
            name = free_name(name, self._taken_names.setdefault(place, set()))
        node = group.add(name, kind, **properties)
        self.names[key] = node.name
        self._taken_names.setdefault(place, set()).add(node.name)
        return node

    @cached_property
    def _taken_names(self) -> dict[str, set[str]]:
        """In each group. A deleted object's name is not handed on, nor its changes with it."""
        taken: dict[str, set[str]] = {}
        for key, name in self._kept_names.items():
            taken.setdefault(key.partition("/")[0], set()).add(name)
        return taken

    def _object(self, group: Node, record: Record, kind: str, **properties: object) -> Node:
        node = self._add(group, record["id"], record["name"], kind, **properties)
        node.properties["metadata/extras"] = extras_of(self._objects.get(record["id"]) or record)
        return node

    def _file(self, name: str, kind: str = "PackedScene") -> Code:
        return self._resources.file(kind, self._project.path_of(name))

    def _player(self) -> Node:
        record, script = self._rules["player"], self._resources.script("player/player")
        place = upright(record)
        node = self._root.add(
            "Player", "CharacterBody3D", transform=transform(place), script=script
        )
        node.properties["metadata/extras"] = extras_of(self._objects.get(record["id"]) or record)
        size = {"radius": float(record["radius"]), "height": float(record["height"])}
        middle = _standing_at(np.array([0, size["height"] / 2, 0]))
        capsule = self._resources.add("CapsuleShape3D", size)
        node.add("Shape", "CollisionShape3D", transform=middle, shape=capsule)
        self._model(node, record["id"], place, 0.0, "player")
        return node

    def _actors(self, group: Node, items: Mapping[str, Node]) -> dict[str, Node]:
        """By id."""
        actors = self._rules["actors"]
        nodes = {actor["id"]: self._object(group, actor, "Node3D") for actor in actors}
        for actor in actors:
            node = nodes[actor["id"]]
            fill_actor(node, actor, self._resources)
            node.properties["carrier"] = nodes.get(actor["carrier_id"])
            node.properties["off_switch"] = items.get(actor["off_switch_id"])
            self._model(node, actor["id"], upright(actor), actor["origin_height"], "guard")
        return nodes

    def _model(self, parent: Node, key: str, place: Floats, height: float, figure: str) -> None:
        feet, model = placed(np.array([0.0, -height, 0.0]), np.zeros(())), self._models.get(key)
        script = self._resources.script("display/model")
        node = parent.add("Model", "Node3D", transform=transform(feet), script=script)
        if model and model.part:
            own = np.linalg.inv(place @ feet) @ _matrix(self._objects[key]) @ model.offset
            node.properties |= {"part": model.part, "part_transform": transform(own)}
            node.properties["scene"] = self._file(CAST)
            if speeds := model.clip_speeds:
                settings = {f"{name}_speed": speeds.get(name) for name in ("walk", "run")}
                parent.add(
                    "Gait", "Node", script=self._resources.script("display/gait"), **settings
                )
        elif model or not key:
            path = f"{ADD_ON}/display/{figure}_figure.tscn"
            node.properties["scene"] = self._resources.file("PackedScene", path)

    def _stops(self, group: Node, objectives: Mapping[str, Objective]) -> None:
        for key, objective in objectives.items():
            self._box(group, key, objective, "play/stop")

    def _items(self, group: Node) -> dict[str, Node]:
        """By id."""
        nodes = {}
        for record, item in zip(self._rules["items"], self._scenario.items, strict=True):
            node = nodes[record["id"]] = self._box(group, record["id"], item, "mission/item")
            node.properties |= {"is_switch": item.is_switch, "duration": item.duration}
        return nodes

    def _box(self, group: Node, key: str, touched: Objective, script: str) -> Node:
        node = self._object(
            group,
            self._objects[key],
            "Marker3D",
            transform=_standing_at(GLTF.point(touched.feet)),
            script=self._resources.script(script),
            size=numbers("Vector3", np.abs(GLTF.point(touched.high - touched.low))),
        )
        self._boxes[key].append(node)
        return node

    def _travel(self, travel: Record, actors: Mapping[str, Node]) -> None:
        times = np.array([key["time"] for key in travel["keys"]])
        track = Track("position", times, np.array([vector(key["shift"]) for key in travel["keys"]]))
        animation = self._resources.animation([track], travel["cycle"]) if track.changes else None
        for node in self._boxes[travel["id"]]:
            node.properties |= {"carrier": actors.get(travel["carrier_id"]), "animation": animation}

    def _add_doors(self, group: Node, items: Mapping[str, Node]) -> None:
        for door in self._rules["doors"]:
            place = upright(door)
            self._doors[door["name"]] = (
                self._object(
                    group,
                    door,
                    "Node3D",
                    transform=transform(place),
                    script=self._resources.script("mission/door"),
                    size=numbers("Vector3", [door[n] for n in ("width", "height", "thickness")]),
                    needs=items.get(door["needs_id"]),
                    is_barred=door["is_locked"] and not door["needs_id"],
                    slide=numbers("Vector3", vector(door["slide"]) @ place[:3, :3]),
                ),
                place,
            )

    def _links(self, group: Node) -> None:
        on_floors = self._scenario.ground().links
        for record, link in zip(self._rules["links"], on_floors, strict=True):
            self._object(
                group,
                record,
                "NavigationLink3D",
                transform=_standing_at(GLTF.point(link.start)),
                end_position=numbers("Vector3", GLTF.point(link.end - link.start)),
                bidirectional=not link.one_way,
                script=self._resources.script("world/link"),
                duration=record["duration"],
            )

    def _spirals(self, group: Node) -> None:
        for spiral in self._rules["spirals"]:
            node = self._object(group, spiral, "Node3D")
            fill_spiral(node, spiral, self._motions.flights.get(spiral["id"], ()), self._resources)
            for look in ("projectile", "impact_object"):
                model = self._models.get(key := spiral[f"{look}_id"])
                if model and model.part:
                    scale = np.diag([*vector(self._objects[key]["scale"]), 1.0])
                    node.properties[look] = node.add(
                        look.title().replace("_", ""),
                        "Node3D",
                        visible=False,
                        script=self._resources.script("display/model"),
                        part=model.part,
                        part_transform=transform(scale),
                        scene=self._file(CAST),
                    )

    def _surfaces(self, group: Node) -> list[Node]:
        script = self._resources.script("world/surface")
        return [
            self._add(
                group,
                surface["name"],
                surface["name"],
                "Node",
                script=script,
                **{name: surface[name] for name in SURFACE_SETTINGS},
            )
            for surface in self._rules["surfaces"]
        ]

    @cached_property
    def _blockers(self) -> dict[str, Record]:
        return {blocker["name"]: blocker for blocker in self._rules["blockers"]}

    def _collider(self, group: Node, collider: Collider, surfaces: list[Node], number: int) -> None:
        level, resources = self._scenario.level, self._resources
        name = level.fixed.owner_names[collider.owner]
        record = self._blockers.get(name, {"id": name, "cycle": {"start": 0, "period": 0}})
        key = record["id"]
        forms, place = collider.shapes, None
        if collider.door:
            group, space = self._doors[collider.door]
            forms = [self._shapes.within(space, faces) for faces in forms]
        elif collider.places is None and key in self._objects:
            place = _matrix(self._objects[key] | {"scale": dict.fromkeys("xyz", 1.0)})
            forms = [self._shapes.within(place, faces) for faces in forms]
        shapes = [
            resources.add(
                "ConcavePolygonShape3D",
                {"data": numbers("PackedVector3Array", faces, 9), "backface_collision": True},
            )
            for faces in forms
        ]
        kind, first = "StaticBody3D", 0
        properties: dict[str, object] = {"script": resources.script("world/blocker")}
        if collider.places is not None and collider.shape_indices is not None:
            kind, first = "AnimatableBody3D", int(collider.shape_indices[0])
            tracks = [
                Track("transform", level.times, collider.places),
                Track("shape", level.times, collider.shape_indices),
            ]
            properties = {
                "transform": transform(collider.places[0]),
                "sync_to_physics": False,
                "script": resources.script("world/mover"),
                "animation": resources.animation(tracks, record["cycle"]),
                "shapes": Code(f"Array[Shape3D]({literal(shapes)})"),
                "model_id": key,
            }
        properties["surface"] = None if collider.surface == UNTAGGED else surfaces[collider.surface]
        properties["is_glass"] = not collider.is_opaque
        body = self._add(group, f"{key} {number}", name, kind, **properties)
        body.add(
            "Shape",
            "CollisionShape3D",
            transform=None if place is None else transform(place),
            shape=shapes[max(first, 0)],
            disabled=first < 0,
        )


def extras_of(obj: Record) -> Record:
    """Its custom properties and its id, as Godot gives those of a .glb's nodes."""
    pairs = (*obj.get("texts", ()), *obj.get("numbers", ()))
    return {pair["name"]: pair["value"] for pair in pairs} | {ID_EXTRA: obj["id"]}


def _standing_at(point: Vec3) -> Code:
    """Godot's editor would take a `position` for a change of the user's, and save it as one."""
    return transform(placed(point, np.zeros(())))


def _matrix(obj: Record) -> Floats:
    matrix = np.eye(4)
    turn = rotations_of(np.array([obj["rotation"][part] for part in "wxyz"], dtype=float))
    matrix[:3, :3], matrix[:3, 3] = turn * vector(obj["scale"]), vector(obj["position"])
    return matrix
