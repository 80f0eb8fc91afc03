"""Passes the user's work from an object to the one that a bake has made in its place."""

from collections.abc import Container
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..animation import fcurves, groups
from ..animation.fcurves import channel_of
from .edits import Edits, value_at
from .traits import CURVES, DRIVERS, Traits, members, property_path, unbaked_curves


def hand_over(old: Any, new: Any, edits: Edits, before: Traits, as_baked: Traits) -> None:
    """Takes what has gone over out of `edits`. What the bake has changed as well stays behind."""
    free = [place for place in edits if value_at(before, place) == value_at(as_baked, place)]
    added = {path for path, name in free if not name and path not in before}
    curves = {path: c for path, c in members(CURVES, unbaked_curves(old)).items() if path in added}
    _copy_curves(old, new, list(curves.values()))
    gone_over = list(curves)
    keyed = {curve.data_path for curve in curves.values()}
    for name in old.keys():  # noqa: SIM118
        path = property_path(name)
        touched = {place for place in edits if place[0].startswith(path)}
        is_own = not old.bl_rna.properties.get(name)
        if is_own and (touched.issubset(free) if touched else path in keyed and name not in new):
            _copy_property(old, new, name)
            gone_over.append(path)
    for path, constraint in members(".constraints", old.constraints).items():
        if path in added:
            new.constraints.copy(constraint).name = constraint.name
            gone_over.append(path)
    drivers = old.animation_data.drivers if old.animation_data else ()
    for path, driver in members(DRIVERS, drivers).items():
        if path in added:
            if (name := fcurves.property_name(driver.data_path)) in {*old.keys()} - {*new.keys()}:
                _copy_property(old, new, name)
            animation = new.animation_data or new.animation_data_create()
            animation.drivers.from_existing(src_driver=driver)
            gone_over.append(path)
    for path, name in free:
        if not path and name != "data" and not old.is_property_readonly(name):
            setattr(new, name, getattr(old, name))
            del edits[path, name]
    for place in [place for place in edits if place[0].startswith(tuple(gone_over))]:
        del edits[place]
    fcurves.refresh(new)


def redirect_users(scene: Scene, heirs: dict[Object, Object], outputs: Container[Any]) -> None:
    """Children, constraints, drivers and settings go from an object to its heir."""
    users: Any = bpy.data.user_map(subset=heirs) if heirs else {}
    for old, new in heirs.items():
        # Each remap searches the whole file, so it is spared where only the bake points here.
        if any(user not in outputs and user != scene for user in users[old]):
            # Blender 5 would list the heir twice in a collection that holds both.
            for collection in set(old.users_collection).intersection(new.users_collection):
                collection.objects.unlink(old)
            old.user_remap(new)


def _copy_curves(old: Object, new: Object, curves: list[Any]) -> None:
    taken = set(map(channel_of, fcurves.curves_of(new)))
    groups.set_aside(old, [curve for curve in curves if channel_of(curve) in taken])
    for curve in curves:
        if channel_of(curve) not in taken:
            fcurves.copy_curve(curve, fcurves.ensure_assigned_bag(new))


def _copy_property(old: Any, new: Any, name: Any) -> None:
    new[name] = old[name]
    if isinstance(old[name], int | float | str) or hasattr(old[name], "typecode"):
        new.id_properties_ui(name).update_from(old.id_properties_ui(name))
