"""The curves of new patrols."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.movement.walking import Ground
from ...core.numerics.arrays import UP, Points, Vec3, length, transformed
from ...core.simulation.patrol_lines import Line
from ..context import Context
from ..reading.curves import add_poly_spline, new_poly_curve
from ..scene.objects import alive, is_editable, new_object
from ..scene.roles import role_of, roster
from ..scene.units import metres_per_unit

PATH_SIDE = 4.0  # metres, of the square that a patrol without a curve gets
FRONT = np.array([0.0, -1.0, 0.0])


def square(ahead: Vec3, side: float = PATH_SIDE) -> Points:
    """Corners (4, 3) from the origin, first along `ahead` and then to the left."""
    left = np.cross(UP, ahead)
    return np.array([0 * ahead, ahead, ahead + left, left]) * side


def fitting_patrol(ground: Ground, feet: Vec3, wished_way: Vec3 = FRONT) -> Points | None:
    """The corners of a square from `feet`, or else the ends of a line, that can be walked."""
    for shape in _shapes(wished_way):
        # A body's width further, so that no corner is against a wall or on a rim.
        wider = shape + np.sign(shape - shape.mean(axis=0)) * ground.body.radius
        wider[0] = 0.0
        if (walk := _clear_walk(ground, feet + shape)) and _clear_walk(ground, feet + wider):
            offsets = (walk.points - (feet + shape)[:, None])[..., :2]
            corners: Points = walk.points[length(offsets).argmin(axis=1)]
            return corners
    return None


def _clear_walk(ground: Ground, corners: Points) -> Line | None:
    path = np.vstack([corners, corners[:1]])
    line = Line.laid(path, np.zeros(len(path), dtype=bool), ground)
    return None if line.blocked(ground.body.step).any() else line


def _shapes(wished_way: Vec3) -> Iterator[Points]:
    ways = square(FRONT, 1.0)
    ways = np.roll(ways, -1, axis=0) - ways
    ways = np.roll(ways, -(ways @ wished_way).argmax(), axis=0)
    for corners, side in ((4, PATH_SIDE), (4, PATH_SIDE / 2), (2, PATH_SIDE), (2, PATH_SIDE / 2)):
        yield from (square(ahead, side)[:corners] for ahead in ways)


def give_path(context: Context, guards: list[Object], corners: Points, *, closed: bool) -> None:
    """Has the guards find their way between `corners` (n, 3), in metres."""
    places = corners / metres_per_unit(context.scene)
    if (path := _own_path(context.scene, guards)) is None:
        curve = new_poly_curve(f"{guards[0].name} Path", places - places[0], closed=closed)
        path = new_object(context, curve.name, curve)
        path.location = places[0].tolist()
    else:
        path.data.splines.clear()
        local = transformed(np.array(path.matrix_world.inverted()), places)
        add_poly_spline(path.data, local).use_cyclic_u = closed
    for guard in guards:
        stored = role_of(guard, "patrol")
        stored.path, stored.use_navigation, stored.follow_floor = path, True, True


def _own_path(scene: Scene, guards: list[Object]) -> Any:
    """The curve that was made for these guards, if nothing else depends on it."""
    path: Any = alive(role_of(guards[0], "patrol").path, scene)
    if path is None or path.type != "CURVE" or not path.name.startswith(f"{guards[0].name} Path"):
        return None
    walkers = {obj for obj in roster(scene, "patrol") if role_of(obj, "patrol").path == path}
    is_plain = [spline.type for spline in path.data.splines] == ["POLY"] and not path.modifiers
    is_free = is_editable(path) and is_editable(path.data) and path.data.users == 1
    is_flat = path.data.dimensions == "2D" or not path.matrix_world.determinant()
    return path if is_plain and is_free and not is_flat and walkers <= set(guards) else None
