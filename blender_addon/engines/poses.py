"""Where an object is, how it is turned and which way it faces."""

from dataclasses import dataclass

from bpy.types import Object

from ...core.engines import literals
from ...core.engines.axes import Engine
from ...core.numerics.arrays import Floats, Vec3, unit
from ..context import Context, Depsgraph
from ..live.derived import Derived
from ..reading.guards import AXES, LENS_TYPES, MODEL_FRONT, read_gaze
from ..reading.motion import world_matrix
from ..scene.engine import engine_of
from ..scene.roles import role_of
from ..scene.units import metres_per_unit


@dataclass(frozen=True, eq=False)
class Pose:
    position: Vec3  # metres
    axes: Floats  # (3, 3), rotation and scale
    facing: Vec3


def engine_matrix(obj: Object, depsgraph: Depsgraph) -> Floats:
    """The world matrix of an object whose own coordinates are in metres too, as in an engine."""
    matrix = world_matrix(obj, depsgraph)
    matrix[:3, :3] /= metres_per_unit(depsgraph.scene)
    return matrix


def read_pose(obj: Object, depsgraph: Depsgraph) -> Pose:
    matrix = engine_matrix(obj, depsgraph)
    if role_of(obj, "sector"):
        facing = read_gaze(obj, depsgraph).forwards[0]
    else:
        front = AXES["TRACK_NEGATIVE_Z" if obj.type in LENS_TYPES else MODEL_FRONT]
        facing = unit(matrix[:3, :3] @ front, front)
    return Pose(matrix[:3, 3], matrix[:3, :3], facing)


@dataclass(frozen=True, eq=False)
class Value:
    """One row of an engine's inspector."""

    numbers: Vec3
    literal: str


def read_in_engine(context: Context, obj: Object) -> tuple[Engine, Pose]:
    return engine_of(context.scene), read_pose(obj, context.evaluated_depsgraph_get())


def inspect(seen: tuple[Engine, Pose]) -> dict[str, Value]:
    engine, pose = seen
    position, angles = engine.point(pose.position), engine.angles(pose.axes)
    scale, facing = engine.scale(pose.axes), engine.direction(pose.facing)
    return {
        "POSITION": Value(position, literals.point_literal(engine, position)),
        "ROTATION": Value(angles, literals.rotation_literal(engine, angles)),
        "SCALE": Value(scale, literals.vector_literal(engine, scale)),
        "FACING": Value(facing, literals.vector_literal(engine, facing)),
    }


live_values = Derived(read_in_engine, inspect)
