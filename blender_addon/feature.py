"""What a feature folder hands to the add-on, as `FEATURE` in its `__init__.py`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from bpy.types import Scene

from ..core.work import Work
from .baking.bakes import BakeKind
from .context import Context, Depsgraph
from .viewport.overlays import Overlay

Rebake: TypeAlias = Callable[[Context, Any], Work[object]]


@dataclass(frozen=True)
class Feature:
    classes: tuple[type, ...] = ()  # registered in this order: settings first, panels by rank
    roles: Mapping[str, type] = field(default_factory=dict)  # become `obj.encounter.<name>`
    object_fields: type | None = None  # a plain class, whose properties join `obj.encounter`
    scene_fields: type | None = None  # the same for `scene.encounter`
    preferences: type | None = None  # the same for the preferences, with `draw_section(layout)`
    # Each kind, with the work that bakes it again for an owner.
    bakes: Mapping[BakeKind, Rebake | None] = field(default_factory=dict)
    overlays: tuple[Overlay, ...] = ()
    add_menu: tuple[tuple[str, str], ...] = ()  # operator and icon, for Add > Encounter
    after_edit: Callable[[Scene, Depsgraph], None] | None = None  # never in playback or a render
    # After an edit or another frame: a script's edit goes unreported if it sets the frame next.
    after_change: Callable[[Scene], None] | None = None
    register: Callable[[], None] | None = None  # for anything else, such as a menu entry
    unregister: Callable[[], None] | None = None
