"""The node of one spiral, from its record in the export's rules."""

from typing import Any

import numpy as np

from .actors import Record, vector
from .literals import built, numbers
from .tscn import Node, Resources

OF_THE_VOLLEY = ("launch_time", "launcher_ids", "target_ids")
# Blender's data-blocks, which the node has no setting for.
NOT_SETTINGS = (
    "id", "name", "projectile_id", "impact_object_id", "trail_material", "impact_collection",
)  # fmt: skip
DRAWS = ("miss", "radius", "turns", "launch", "hit")


def fill_spiral(node: Node, spiral: Record, resources: Resources) -> None:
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
    node.add("Volley", "Node", script=resources.script("play/volley"), **timing)
