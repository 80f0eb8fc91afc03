"""What a bake replaces on a user's object besides keys: values, constraints and drivers."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from bpy.types import Object

from .fcurves import property_name

OFFSETS = ("delta_location", "delta_scale")


@dataclass
class Displaced:
    """Waits in the bake's record. Its JSON is part of the file format."""

    values: dict[str, Any] = field(default_factory=dict)  # by path; None where there was none
    property_ui: dict[str, Any] = field(default_factory=dict)
    rotation_mode: str | None = None  # set where the bake owns the object's motion
    constraints: list[str] = field(default_factory=list)  # that the bake paused
    drivers: list[list[Any]] = field(default_factory=list)  # likewise, as path and index
    stack: dict[str, str] = field(default_factory=dict)  # every constraint's type by name
    figures: dict[str, float] = field(default_factory=dict)  # that the bake set and did not key

    @classmethod
    def of(cls, record: Any) -> "Displaced":
        return cls(**json.loads(record.displaced or "{}"))

    @classmethod
    def found_on(cls, obj: Any, paths: Iterable[str]) -> "Displaced":
        found = cls({path: _value_at(obj, path) for path in paths}, stack=constraint_stack(obj))
        for path in found.values:
            name = property_name(path)
            if name is not None and name in obj:
                found.property_ui[path] = obj.id_properties_ui(name).as_dict()
        if "location" in found.values:
            found.rotation_mode = obj.rotation_mode
            found.constraints = [c.name for c in obj.constraints if c.enabled]
        drivers = obj.animation_data.drivers if obj.animation_data else ()
        found.drivers = [
            [d.data_path, d.array_index]
            for d in drivers
            if d.data_path in found.values and not d.mute
        ]
        return found

    @property
    def moves(self) -> bool:
        """Whether the bake owns the object's motion, or keys an offset from it."""
        return self.rotation_mode is not None or not self.values.keys().isdisjoint(OFFSETS)

    def store(self, record: Any) -> None:
        record.displaced = json.dumps(asdict(self))

    def set_values(self, obj: Any) -> None:
        # The mode goes first, because changing it converts the rotation.
        if self.rotation_mode is not None:
            obj.rotation_mode = self.rotation_mode
        for path, value in self.values.items():
            name = property_name(path)
            if name is None:
                bone, _, name = path.rpartition(".")
                with suppress(ValueError):  # the bone has been renamed or deleted
                    setattr(obj.path_resolve(bone) if bone else obj, name, value)
            elif value is not None:
                obj[name] = value
                if path in self.property_ui:
                    obj.id_properties_ui(name).update(**self.property_ui[path])
            elif name in obj:
                del obj[name]

    def paused_constraints(self, obj: Any) -> list[Any]:
        """A constraint has no identity but its name, so a renamed one is known by its type."""
        if not self.constraints:
            return []
        stack = self.stack
        known = {c.name: c for c in obj.constraints if stack.get(c.name) == c.type}
        renamed = [c for c in obj.constraints if c.name not in known and not c.enabled]
        for name in [name for name in stack if name not in known]:
            if match := next((c for c in renamed if c.type == stack[name]), None):
                renamed.remove(match)
                known[name] = match
        return [c for name, c in known.items() if name in self.constraints and not c.enabled]

    def paused_drivers(self, obj: Any) -> list[Any]:
        drivers = obj.animation_data.drivers if obj.animation_data else ()
        return [d for d in drivers if d.mute and [d.data_path, d.array_index] in self.drivers]

    def pause(self, obj: Any) -> None:
        """Straight after `found_on`."""
        for name in self.constraints:
            obj.constraints[name].enabled = False
        # Blender 4.5 and 5.2 write a driven value back while its keys are being set, muted or not.
        # About one frame in 100,000 then shows the last one's value. Only deleting it would help.
        for path, index in self.drivers:
            obj.animation_data.drivers.find(path, index=index).mute = True

    def resume(self, obj: Object) -> "Displaced":
        """Returns what it resumed, under today's names."""
        constraints, drivers = self.paused_constraints(obj), self.paused_drivers(obj)
        for constraint in constraints:
            constraint.enabled = True
        for driver in drivers:
            driver.mute = False
        return Displaced(
            constraints=[constraint.name for constraint in constraints],
            drivers=[[driver.data_path, driver.array_index] for driver in drivers],
        )


def constraint_stack(obj: Any) -> dict[str, str]:
    return {constraint.name: constraint.type for constraint in obj.constraints}


def _value_at(obj: Object, path: str) -> Any:
    if (name := property_name(path)) is not None:
        return obj.get(name)
    try:
        value: Any = obj.path_resolve(path)
    except ValueError:  # of a bone that is gone
        return None
    return list(value) if hasattr(value, "__len__") else value
