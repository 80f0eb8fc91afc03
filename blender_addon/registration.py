"""Puts the features into Blender, and takes every trace of them out again."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy

from . import demo, migrations, shell
from .animation import overrides
from .baking.bakes import registered_kinds
from .features import BAKE_KINDS, FEATURES
from .scene import changes
from .scene.preferences import ADD_ON
from .shell.settings import ObjectFields, SceneFields
from .ui import interruptions
from .ui.operators import stop_running_jobs
from .ui.pages import page_property
from .ui.props import OVERRIDABLE, completed, internal
from .ui.translation import TRANSLATION_CONTEXT, layout_of
from .viewport import overlays
from .viewport.palette import PalettePreferences

ALL_FEATURES = (shell.FEATURE, demo.FEATURE, *FEATURES, shell.CLOSING_PANELS)

_undo = ExitStack()


def register() -> None:
    try:
        _register_features()
    except BaseException:
        unregister()
        raise


def unregister() -> None:
    stop_running_jobs()
    _undo.close()


def _register_features() -> None:
    for feature in ALL_FEATURES:
        for cls in feature.classes:
            _register_class(cls)
    _register_class(interruptions.WM_OT_encounter_watch_window)
    _attach_settings()
    _register_class(_preferences_class())
    registered_kinds.update(BAKE_KINDS)
    _undo.callback(registered_kinds.clear)
    _undo.callback(changes.forget_everything)
    # Interruptions first, so that the other handlers find the scene as the user left it.
    for module in (interruptions, changes, migrations, overrides):
        for event, handler in module.HANDLERS.items():
            _listen(getattr(bpy.app.handlers, event), handler)
    shown = [overlay for feature in ALL_FEATURES for overlay in feature.overlays]
    _start(lambda: overlays.register(shown), overlays.unregister)
    for listener in (migrations.after_edit, *(feature.after_edit for feature in ALL_FEATURES)):
        if listener is not None:
            changes.edit_listeners.append(listener)
            _undo.callback(changes.edit_listeners.remove, listener)
    for feature in ALL_FEATURES:
        if feature.after_change is not None:
            changes.change_listeners.append(feature.after_change)
            _undo.callback(changes.change_listeners.remove, feature.after_change)
        _start(feature.register, feature.unregister)
    _start(migrations.register, migrations.unregister)


def _attach_settings() -> None:
    pointer: Any = bpy.props.PointerProperty
    roles = {
        name: pointer(type=group, override=OVERRIDABLE)
        for feature in ALL_FEATURES
        for name, group in feature.roles.items()
    }
    scene_fields = [feature.scene_fields for feature in ALL_FEATURES if feature.scene_fields]
    group = bpy.types.PropertyGroup
    object_fields = [feature.object_fields for feature in ALL_FEATURES if feature.object_fields]
    bases = (ObjectFields, *object_fields, group)
    on_object = type("EncounterObjectSettings", bases, {"__annotations__": roles})
    on_scene = type("EncounterSceneSettings", (SceneFields, *scene_fields, group), {})
    _register_class(on_object)
    _register_class(on_scene)
    baked = internal(bpy.props.BoolProperty, "A bake made this")
    written = internal(bpy.props.StringProperty, "Checksums of the curves that bakes wrote")
    for owner, name, prop in (
        (bpy.types.Object, "encounter", pointer(type=on_object, override=OVERRIDABLE)),
        (bpy.types.Scene, "encounter", pointer(type=on_scene, override=OVERRIDABLE)),
        (bpy.types.WindowManager, "encounter_page", page_property()),
        (bpy.types.Action, "encounter_written", written),
        (bpy.types.ID, "encounter_baked", baked),
        (bpy.types.ID, "encounter_owner", internal(pointer, "Who baked it", type=bpy.types.Object)),
    ):
        setattr(owner, name, completed(prop))
        _undo.callback(delattr, owner, name)


def _preferences_class() -> type:
    sections: list[Any] = [feature.preferences for feature in ALL_FEATURES if feature.preferences]
    sections.insert(0, PalettePreferences)

    def draw(self: Any, context: Any) -> None:
        layout = layout_of(self)
        layout.use_property_split = True
        for section in sections:
            section.draw_section(self, layout.box())

    bases = (*sections, bpy.types.AddonPreferences)
    return type("EncounterPreferences", bases, {"bl_idname": ADD_ON, "draw": draw})


def _register_class(cls: Any) -> None:
    if issubclass(cls, bpy.types.Operator | bpy.types.Panel | bpy.types.Menu):
        cls.bl_translation_context = TRANSLATION_CONTEXT
    for base in cls.__mro__:
        # Blender's own mix-ins serve other add-ons too.
        if base.__module__.startswith(ADD_ON):
            for declared in vars(base).get("__annotations__", {}).values():
                completed(declared)
    bpy.utils.register_class(cls)
    _undo.callback(bpy.utils.unregister_class, cls)


def _listen(event: list[Any], handler: Any) -> None:
    def stop() -> None:
        if handler in event:
            event.remove(handler)

    event.append(bpy.app.handlers.persistent(handler))
    _undo.callback(stop)


def _start(start: Callable[[], None] | None, stop: Callable[[], None] | None) -> None:
    if start is not None:
        start()
    if stop is not None:
        _undo.callback(stop)
