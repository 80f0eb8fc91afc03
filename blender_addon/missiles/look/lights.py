"""Scale keys hide a copy before and after its time, but a light shines at any scale."""

from typing import Any

import numpy as np
from bpy.types import Object

from ....core.numerics.arrays import Floats
from ...animation.keys import Keys

HIDING = ("hide_render", "hide_viewport")


def shines(obj: Any) -> bool:
    instanced = obj.instance_collection if obj.instance_type == "COLLECTION" else None
    return obj.type == "LIGHT" or any(map(shines, instanced.all_objects if instanced else ()))


def hiding_keys(presence: Keys) -> list[Keys]:
    """Hidden wherever the stepped scale keys `presence` are 0."""
    hidden: Floats = np.where(presence.values.any(axis=1), 0.0, 1.0)
    return [Keys(path, presence.frames, hidden, "CONSTANT") for path in HIDING]


def hide_with(part: Any, missile: Object) -> None:
    """By drivers, so that it keeps up when the missile's keys are moved. They need no Python."""
    drivers = part.animation_data_create().drivers
    for path in HIDING:
        if not getattr(part, path) and drivers.find(path) is None:
            driver = part.driver_add(path).driver
            size = driver.variables.new()
            size.name, driver.expression = "size", "size == 0"
            size.targets[0].id, size.targets[0].data_path = missile, "scale[0]"
