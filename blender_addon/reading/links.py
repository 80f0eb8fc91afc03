"""The scene's ladders, vents and teleporters as core takes them."""

from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ...core.movement.links import Link
from ...core.numerics.arrays import Vec3
from ..context import Depsgraph
from ..scene.objects import alive
from ..scene.roles import role_of
from ..scene.units import as_typed
from .guards import feet_and_height
from .presence import present_by_name


def links_of(scene: Scene) -> list[Object]:
    return present_by_name(scene, "link")


def end_of(link: Object, scene: Scene) -> Object:
    end = alive(role_of(link, "link").end, scene)
    if end is None:
        raise EncounterError(f"The link '{link.name}' leads nowhere: choose its End")
    return end


def link_between(link: Object, start: Vec3, end: Vec3) -> Link:
    stored = role_of(link, "link")
    return Link(link.name, start, end, as_typed(stored.duration), stored.one_way)


def read_link(link: Object, scene: Scene, depsgraph: Depsgraph) -> Link:
    """As it stands on the current frame."""
    start, end = (feet_and_height(obj, depsgraph)[0] for obj in (link, end_of(link, scene)))
    return link_between(link, start, end)


def link_inputs(scene: Scene) -> list[object]:
    return [(obj, role_of(obj, "link")) for obj in links_of(scene)]
