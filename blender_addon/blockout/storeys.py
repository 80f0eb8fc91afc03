"""The storey switch: the drawing plane moves between the floors of the rooms, and on past them."""

from bisect import bisect_right

from bpy.types import Scene

from ...core.blockout.rooms import STOREY_HEIGHT
from ..scene.settings import peek, settings
from ..scene.units import metres, metres_per_unit, player_body
from .building import rooms_of

ON_FLOOR = 0.05  # metres


def drawing_height(scene: Scene) -> float:
    return 0.0 if peek(scene) is None else metres(settings(scene), "drawing_height", scene)


def storey_height(scene: Scene) -> float:
    return STOREY_HEIGHT if peek(scene) is None else metres(settings(scene), "storey_height", scene)


def _floors(scene: Scene) -> list[float]:
    """Upwards, and last the roof. A deck or a pit within a body's height is not a storey."""
    headroom, rooms = player_body(scene).height, rooms_of(scene)
    areas: dict[float, float] = {}
    for room in rooms:
        areas[round(room.frame.z, 3)] = areas.get(round(room.frame.z, 3), 0.0) + room.area
    floors: list[float] = []
    for z in [
        *sorted(areas, key=lambda z: -areas[z]),
        max((r.highest for r in rooms), default=0.0),
    ]:
        if all(abs(z - other) >= headroom for other in floors):
            floors.append(z)
    return sorted(floors)


def number_at(scene: Scene, height: float) -> int:
    """From 1, for the lowest floor. It goes on past both ends in steps of the storey height."""
    floors, height = _floors(scene), height + ON_FLOOR
    number = max(bisect_right(floors, height), 1)
    beyond = (height - floors[number - 1]) // storey_height(scene)
    return number + int(beyond) * (number == len(floors) or beyond < 0)


def floor_of(scene: Scene, number: int) -> float:
    floors = _floors(scene)
    known = min(max(number, 1), len(floors))
    return floors[known - 1] + (number - known) * storey_height(scene)


def storey_number(scene: Scene) -> int:
    return max(min(number_at(scene, drawing_height(scene)), 1000), -1000)


def go_to_storey(scene: Scene, number: int) -> None:
    settings(scene).drawing_height = floor_of(scene, number) / metres_per_unit(scene)
    cut_above_plane(scene)


def cut_above_plane(scene: Scene) -> None:
    settings(scene).use_cutaway = settings(scene).cutaway_at_plane = True
