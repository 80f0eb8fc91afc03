"""What takes part: all that is neither disabled in viewports nor excluded from the view layer.

H, a collection's eye and local view are only ways to look at the scene, so they change nothing.
"""

from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ...core.errors import EncounterError
from ..context import Context, current_context
from ..scene import changes
from ..scene.objects import active, selected
from ..scene.roles import ANY_ROLE, roster, with_role
from .hidden import has_keyed_visibility

_linked = changes.Memory[tuple[int, int], set[int]]()


def in_enabled_collections(view_layer: ViewLayer) -> set[int]:
    """The objects, by session_uid."""
    layers: list[Any] = [view_layer.layer_collection]
    for layer in layers:
        layers += [child for child in layer.children if not child.collection.hide_viewport]
    enabled = (layer.collection for layer in layers if not layer.exclude)
    return {obj.session_uid for collection in enabled for obj in collection.objects}


def is_present(obj: Object, linked: set[int]) -> bool:
    """On some frame. `linked` is from `in_enabled_collections`."""
    return obj.session_uid in linked and (not obj.hide_viewport or has_keyed_visibility(obj))


def present(scene: Scene, role: str = ANY_ROLE) -> list[Object]:
    """Those of the `roster` that take part."""
    linked = _linked_in(scene)
    return [obj for obj in roster(scene, role) if is_present(obj, linked)]


def takes_part(obj: Object, scene: Scene) -> bool:
    return is_present(obj, _linked_in(scene))


def _linked_in(scene: Scene) -> set[int]:
    context = current_context()
    view_layer = context.view_layer if context.scene == scene else scene.view_layers[0]
    key = view_layer.as_pointer(), changes.revisions.structure
    return _linked.only(key, lambda: in_enabled_collections(view_layer))


def present_by_name(scene: Scene, role: str) -> list[Object]:
    """So that results do not depend on the order of the Outliner."""
    return sorted(present(scene, role), key=lambda obj: obj.name)


def all_disabled(scene: Scene, role: str) -> str | None:
    """What to tell the user if there are objects with `role`, but none takes part."""
    if present(scene, role) or not (absent := roster(scene, role)):
        return None
    return f"'{absent[0].name}' is disabled in viewports or excluded: enable it in the Outliner"


def subjects(context: Context, role: str) -> list[Object]:
    """What a bake acts on: the active and selected objects with `role`, or else all with it."""
    chosen = (*selected(context), active(context))
    found = dict.fromkeys(filter(None, (with_role(obj, role, context.scene) for obj in chosen)))
    if not found and (reason := all_disabled(context.scene, role)):
        raise EncounterError(reason)
    return list(found) or present_by_name(context.scene, role)
