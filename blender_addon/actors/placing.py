"""Where a new figure stands: at the 3D cursor, or beside whatever is already there."""

import numpy as np

from ...core.movement.walking import Ground
from ...core.numerics.arrays import UP, Points, Vec3, length
from ...core.numerics.tolerances import TOUCH
from ..context import Context
from ..reading.guards import feet_and_height
from ..reading.rooms import room_at, room_names
from ..reading.scenario import cast_of
from ..scene.objects import cursor_of
from ..scene.roles import the_player

LEAST_FLOOR = 3.0  # metres; a level that is no wider, such as the default cube, is not yet one
ELBOW_ROOM = 1.0  # metres between two figures
_WAYS = np.radians([90, 0, 180, 45, 135, -45, -135, -90])
ASIDE = [gap * np.array([np.cos(way), np.sin(way), 0.0]) for gap in (4, 2) for way in _WAYS]


def lacks_floor(ground: Ground) -> bool:
    corners = ground.level.fixed.triangles.reshape(-1, 3)[:, :2]
    is_small = not len(corners) or np.ptp(corners, axis=0).max() < LEAST_FLOOR
    return bool(is_small and not ground.level.has_movers)


def place_near_cursor(context: Context, ground: Ground) -> Vec3:
    """On the floor at the 3D cursor. Failing that in a room, or else at the cursor itself."""
    scene, others = context.scene, _figures(context)
    cursor = cursor_of(scene)
    if (feet := _free_place(ground, cursor, others)) is not None:
        return feet
    taken = {room_at(scene, figure) for figure in others}
    rooms = sorted(room_names(scene), key=lambda one: (one[0] in taken, length(one[1] - cursor)))
    places = (_free_place(ground, middle, others) for _, middle in rooms)
    return next((place for place in places if place is not None), _on_floor(ground, cursor))


def _free_place(ground: Ground, cursor: Vec3, others: Points) -> Vec3 | None:
    feet = _on_floor(ground, cursor)
    is_buried = feet[2] > cursor[2] + ground.body.step
    if not is_buried and (length(others - feet) >= ELBOW_ROOM).all():
        return None if ground.floor_for(cursor) is None else feet
    middle, waist = cursor if is_buried else feet, UP * ground.body.height / 2
    for offset in ASIDE:
        place = _on_floor(ground, middle + offset)
        if (
            abs(place[2] - middle[2]) <= ground.body.step
            and ground.footing(place[None]).firm[0]
            and ground.overlaps(place[None], ground.body.height)[0] <= TOUCH
            and (length(others - place) >= ELBOW_ROOM).all()
            and (is_buried or not ground.level.first_hit(feet + waist, place[None] + waist).found)
        ):
            return place
    return None


def _on_floor(ground: Ground, point: Vec3) -> Vec3:
    if (floor := ground.floor_for(point)) is None:
        return point
    # A cursor at the origin is often inside the slab that is the floor.
    above = ground.floors(np.array([[*point[:2], floor]]), 0.0, np.inf)[1].tolist()
    return np.array([*point[:2], ground.lowest_with_headroom([floor, *above])])


def _figures(context: Context) -> Points:
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    figures = filter(None, (the_player(scene), *cast_of(scene)))
    return np.reshape([feet_and_height(obj, depsgraph)[0] for obj in figures], (-1, 3))
