"""The level's doors as they stand when shut."""

from collections import defaultdict

from bpy.types import Object

from ...core.world.doors import NO_DOORS, Door, Doors
from ...core.world.geometry import Piece
from ..context import Context, Depsgraph
from ..scene.units import player_body
from .closures import motion_of
from .level import level_reader
from .level_reader import Placed
from .missions import doors_of, name_needed
from .signatures import Motion


class DoorTrack:
    """Records these `objects`, which are doors or parts of doors, on one frame."""

    def __init__(self, objects: list[Object]) -> None:
        self.objects = objects
        self.placed: dict[int, Placed] = {}

    def prepare(self, context: Context) -> Motion:
        self._reader = level_reader(context).for_scratch_scene(is_rigid=False)
        return max([Motion.KEYED, *map(motion_of, self.objects)])

    def read(self, depsgraph: Depsgraph) -> None:
        self._reader.refresh_only(depsgraph, {obj.session_uid for obj in self.objects})
        self.placed = self._reader.placed

    def repeat(self, times: int) -> None:
        pass


def read_doors(context: Context, moving: DoorTrack) -> Doors:
    """One with no faces is left out."""
    if not (objects := doors_of(scene := context.scene)):
        return NO_DOORS
    reader = level_reader(context)
    recorded = {obj.session_uid for obj in moving.objects}
    pieces = defaultdict[int, list[Piece]](list)
    for uid, door in sorted(reader.classification.door_of.items()):
        if placed := (moving if uid in recorded else reader).placed.get(uid):
            pieces[door] += placed.pieces
    doors = tuple(
        Door(obj.name, tuple(own), name_needed(obj, scene), player_body(scene).radius)
        for obj in objects
        if (own := pieces[obj.session_uid])
    )
    return Doors(doors) if doors else NO_DOORS
