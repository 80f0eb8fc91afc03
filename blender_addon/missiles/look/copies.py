"""Linked copies of the user's objects, as projectiles and impact effects need them."""

from typing import Any

from bpy.types import Object


def copy_of(part: Any, name: str) -> Any:
    copy = part.copy()
    copy.name = name
    copy.property_unset("encounter")
    if copy.rigid_body is not None:
        # Blender puts the copy of a rigid body into the physics world, which would drop it.
        copy.rigid_body.type = "PASSIVE"
        copy.rigid_body.kinematic = True
        for collection in copy.users_collection:
            collection.objects.unlink(copy)
    return copy


def point_at_copies(copy: Any, copies: dict[Object, Object]) -> None:
    """Its parent, modifiers and constraints go from the originals to their `copies`."""
    if copy.parent in copies:
        inverse = copy.matrix_parent_inverse.copy()
        copy.parent = copies[copy.parent]
        copy.matrix_parent_inverse = inverse
    of_bones = (
        each for bone in (copy.pose.bones if copy.pose else ()) for each in bone.constraints
    )
    for user in (*copy.modifiers, *copy.constraints, *of_bones):
        for prop in user.bl_rna.properties:
            if prop.type == "POINTER" and not prop.is_readonly:
                value = getattr(user, prop.identifier)
                if isinstance(value, Object) and value in copies:
                    setattr(user, prop.identifier, copies[value])
