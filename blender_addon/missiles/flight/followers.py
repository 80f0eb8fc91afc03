"""Keeps what the user hung on a missile when another object takes its place."""

from typing import Any

import bpy
from bpy.types import Object

from ...scene.objects import is_editable, owner_of


def pass_followers(spiral: Object, heirs: dict[Object, Object]) -> None:
    """Children and constraints go from each of the spiral's outputs to its heir."""
    user: Any
    for user in bpy.data.objects if heirs else ():
        if owner_of(user) == spiral or not is_editable(user):
            continue
        if user.parent in heirs:
            inverse = user.matrix_parent_inverse.copy()
            user.parent, user.matrix_parent_inverse = heirs[user.parent], inverse
        for constraint in user.constraints:
            if getattr(constraint, "target", None) in heirs:
                constraint.target = heirs[constraint.target]
