"""Where a new figure, goal or key goes: at the 3D cursor, or else where there is room for it."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from bpy.types import Object

from ...core.movement.walking import Ground
from ...core.navigation.query.far_places import far_place
from ...core.numerics.arrays import UP, Points, Vec3, length
from ...core.numerics.tolerances import TOUCH
from ...core.work import finish
from ..context import Context
from ..scene.objects import cursor_of
from ..scene.roles import roster, the_player
from ..scene.units import player_body
from .doors import DoorTrack, read_doors
from .guards import feet_and_height
from .level import level_as_built
from .rooms import room_at, room_names
from .scenario import cast_of, goal_of

LEAST_FLOOR = 3.0  # metres; a level that is no wider, such as the default cube, is not yet one
ELBOW_ROOM = 1.0  # metres between two figures
IN_WALL = 0.6  # of its radius, by which a body overlaps a wall that its middle is in
_WAYS = np.radians([90, 0, 180, 45, 135, -45, -135, -90])
ASIDE = [gap * np.array([np.cos(way), np.sin(way), 0.0]) for gap in (4, 2) for way in _WAYS]


def ground_of(context: Context) -> Ground:
    return Ground(level_as_built(context), player_body(context.scene))


def lacks_floor(ground: Ground) -> bool:
    corners = ground.level.fixed.triangles.reshape(-1, 3)[:, :2]
    is_small = not len(corners) or np.ptp(corners, axis=0).max() < LEAST_FLOOR
    return bool(is_small and not ground.level.has_movers)


def place_near_cursor(context: Context, ground: Ground) -> Vec3:
    """For a figure: on the floor at the 3D cursor, or beside it, or in a room, or at the cursor.

    Where the cursor's place is taken, a room without the player comes before the player's room.
    """
    scene, others = context.scene, _feet(context, _figures(context))
    cursor = cursor_of(scene)
    if _is_free(ground, cursor, others):
        return _on_floor(ground, cursor)
    taken = {room_at(scene, figure) for figure in others}
    rooms = sorted(room_names(scene), key=lambda one: (one[0] in taken, length(one[1] - cursor)))
    wishes = [cursor, *(middle for _, middle in rooms)]
    places = (place for wish in wishes for place in _free_places(ground, wish, others))
    if (first := next(places, None)) is None:
        return _on_floor(ground, cursor)
    if the_player(scene) is None or (players_room := room_at(scene, others[0])) is None:
        return first
    elsewhere = (
        one for one in chain([first], places) if room_at(scene, one) not in (None, players_room)
    )
    return next(elsewhere, first)


def place_to_walk_to(context: Context, new: Object | None = None) -> Vec3 | None:
    """Far from the player: for a goal, or for the `new` key, which no locked door may shut away.

    None leaves it at the 3D cursor: that is over free floor, or there is nowhere better.
    """
    scene = context.scene
    context.view_layer.update()
    things = [goal_of(scene), *roster(scene, "key"), *roster(scene, "switch")]
    others = _feet(context, [*_figures(context), *(obj for obj in things if obj and obj != new)])
    level = level_as_built(context).without({new.name} if new else set())
    ground, cursor = Ground(level, player_body(scene)), cursor_of(scene)
    if _is_free(ground, cursor, others):
        return None
    if the_player(scene) is None:
        return place_near_cursor(context, ground) if _is_buried(ground, cursor) else None
    locked = read_doors(context, DoorTrack([])).locked if new else None
    geometry = level.fixed if locked is None else level.fixed.joined(locked)
    return finish(far_place(geometry, ground.body, others[0], others[1:]))


def _is_buried(ground: Ground, cursor: Vec3) -> bool:
    """In a crate, or in the foot of a wall. Higher up, it may be on the wall's face."""
    feet, body = _on_floor(ground, cursor), ground.body
    if abs(feet[2] - cursor[2]) > body.step:
        return bool(feet[2] > cursor[2])
    return bool(ground.overlaps(feet[None], body.height)[0] > IN_WALL * body.radius)


def _is_free(ground: Ground, cursor: Vec3, others: Points) -> bool:
    if ground.floor_for(cursor) is None or _is_buried(ground, cursor):
        return False
    return bool((length(others - _on_floor(ground, cursor)) >= ELBOW_ROOM).all())


def _free_places(ground: Ground, cursor: Vec3, others: Points) -> Iterator[Vec3]:
    feet, is_buried = _on_floor(ground, cursor), _is_buried(ground, cursor)
    if _is_free(ground, cursor, others):
        yield feet
    elif ground.floor_for(cursor) is None and (length(others - feet) >= ELBOW_ROOM).all():
        return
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
            yield place


def _on_floor(ground: Ground, point: Vec3) -> Vec3:
    if (floor := ground.floor_for(point)) is None:
        return point
    # A cursor at the origin is often inside the slab that is the floor.
    above = ground.floors(np.array([[*point[:2], floor]]), 0.0, np.inf)[1].tolist()
    return np.array([*point[:2], ground.lowest_with_headroom([floor, *above])])


def _figures(context: Context) -> list[Object]:
    """The player first."""
    return [*filter(None, (the_player(context.scene), *cast_of(context.scene)))]


def _feet(context: Context, objects: list[Object]) -> Points:
    depsgraph = context.evaluated_depsgraph_get()
    return np.reshape([feet_and_height(obj, depsgraph)[0] for obj in objects], (-1, 3))
