"""The models of a new door, key and switch."""

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.numerics.arrays import length
from ..context import Context
from ..scene.figures import Paint, Part, build_mesh, shared_material
from ..scene.objects import cursor_of, new_object
from ..scene.roles import MISSION_ROLES, roster
from ..scene.units import metres_per_unit

PAINTS: dict[str, Paint] = {
    "Door": ((0.10, 0.22, 0.48), 0.5, 0),
    "Door Trim": ((0.62, 0.68, 0.76), 0.35, 0),
    "Key": ((1.0, 0.62, 0.04), 0.3, 0.6),
    "Switch": ((0.09, 0.10, 0.13), 0.4, 0),
    "Button": ((0.45, 0.22, 1.0), 0.3, 2),
}
USUAL_DOOR = 1.0, 2.1  # metres
ELBOW_ROOM, ASIDE = 1.0, (1.0, -1.5, 0.0)  # metres
KEY: list[Part] = [
    ("rod", "Key", (0, 0, 0.52), (0.26, 0.05, 0.26)),
    ("rod", "Switch", (0, 0, 0.54), (0.1, 0.056, 0.1)),
    ("post", "Key", (0, 0, 0.24), (0.06, 0.06, 0.38)),
    ("box", "Key", (0.07, 0, 0.09), (0.12, 0.04, 0.05)),
    ("box", "Key", (0.06, 0, 0.19), (0.1, 0.04, 0.05)),
]
SWITCH: list[Part] = [
    ("box", "Switch", (0, 0, 0.02), (0.3, 0.3, 0.04)),
    ("post", "Door Trim", (0, 0, 0.52), (0.1, 0.1, 0.96)),
    ("box", "Switch", (0, 0, 1.06), (0.3, 0.3, 0.14)),
    ("ball", "Button", (0, 0, 1.13), (0.2, 0.2, 0.14)),
]


def leaf(width: float, height: float) -> list[Part]:
    """With its origin in the middle of its lower edge."""
    return [
        ("box", "Door", (0, 0, height / 2), (width, 0.06, height)),
        ("box", "Door Trim", (-0.38 * width, 0, 0.5 * height), (0.04 * width, 0.09, 0.16 * height)),
        ("box", "Door Trim", (0, 0, 0.07 * height), (0.9 * width, 0.07, 0.08 * height)),
    ]


def new_model(context: Context, name: str, parts: list[Part]) -> Object:
    """At the 3D cursor, or beside the door, key or switch that is there."""
    scene, offset = context.scene, np.zeros(3)
    scale = metres_per_unit(scene)
    others = [o.matrix_world.translation[:] for role in MISSION_ROLES for o in roster(scene, role)]
    taken = np.reshape(others, (-1, 3)) * scale - cursor_of(scene)
    while (length(taken - offset) < ELBOW_ROOM).any():
        offset += ASIDE
    mesh = build_mesh(name, parts, lambda paint: shared_material(paint, PAINTS))
    mesh.transform(Matrix.Scale(1 / scale, 4))
    return new_object(context, name, mesh, offset)
