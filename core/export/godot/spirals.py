"""The node of one spiral, from its record in the export's rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...numerics.arrays import Floats, Points, Vec3
from ...numerics.rotations import quaternions_of, without_sign_flips
from ..motions import GLTF
from .actors import Record, vector
from .literals import built, numbers
from .tscn import Node, Resources

OF_THE_VOLLEY = ("launch_time", "launcher_ids", "target_ids")
# Blender's data-blocks, which the node has no setting for.
NOT_SETTINGS = (
    "id", "name", "projectile_id", "impact_object_id", "trail_material", "impact_collection",
)  # fmt: skip
DRAWS = ("miss", "radius", "turns", "launch", "hit")


@dataclass(frozen=True, eq=False)
class BakedFlight:
    number: int
    times: Floats  # (n,)
    points: Points  # (n, 3)
    attitudes: Floats  # (n, 3, 3): its right, nose and top
    unlit: float  # seconds from its launch until its trail begins
    normal: Vec3 | None  # of its blast, if it has one
    struck_id: str
    is_flyer: bool  # the scenery then shows it
    # An end that Godot moves by the rules: its id, and where the bake had it, on Godot's axes.
    launcher: tuple[str, Vec3] | None
    target: tuple[str, Vec3] | None

    def record(self, launch_time: float) -> Record:
        """As spiral/baked_missile.gd describes it."""
        _, noses, tops = map(GLTF.direction, np.moveaxis(self.attitudes, -1, 0))
        bases = np.stack([np.cross(tops, noses), tops, noses], axis=-1)
        turns = without_sign_flips(np.roll(quaternions_of(bases), -1, axis=-1))
        found: Record = {
            "number": self.number,
            "times": numbers("PackedFloat32Array", self.times - launch_time),
            "points": numbers("PackedVector3Array", GLTF.point(self.points)),
            "turns": numbers("PackedVector4Array", turns.round(5)),
            "unlit": round(self.unlit, 6),
            "is_flyer": self.is_flyer,
            "struck_id": self.struck_id,
        }
        if self.normal is not None:
            found["normal"] = numbers("Vector3", GLTF.direction(self.normal))
        for name, end in (("launcher", self.launcher), ("target", self.target)):
            if end:
                found |= {f"{name}_id": end[0], f"{name}_place": numbers("Vector3", end[1])}
        return found


def fill_spiral(
    node: Node, spiral: Record, flights: Sequence[BakedFlight], resources: Resources
) -> None:
    settings: dict[str, Any] = {
        name: value for name, value in spiral.items() if name not in NOT_SETTINGS + OF_THE_VOLLEY
    }
    draws = [[*(draw[name] for name in DRAWS), *draw["waves"]] for draw in spiral["draws"]]
    linear = np.array([spiral["trail_color"][part] for part in "rgb"], dtype=float)
    srgb = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    node.properties |= {"script": resources.script("spiral/spiral"), **settings}
    node.properties |= {
        "guide": numbers("PackedVector3Array", [*map(vector, spiral["guide"])]),
        "edited_path": numbers("PackedVector3Array", [*map(vector, spiral["edited_path"])]),
        "trail_color": numbers("Color", [*srgb, 1.0]),
        "draws": built("PackedFloat64Array", *np.ravel(draws).tolist()),
        "draws_seed": spiral["seed"],
        "detached": built("PackedInt32Array", *spiral["detached"]),
    }
    timing = {name: spiral[name] for name in OF_THE_VOLLEY}
    timing["flights"] = [one.record(spiral["launch_time"]) for one in flights] or None
    node.add("Volley", "Node", script=resources.script("play/volley"), **timing)
