"""Numbers as each engine's code and editor write them."""

from ..numerics.arrays import Floats, Vec3
from .axes import Engine

# A micrometre, or a millionth of a unit vector: about what Blender's float32 holds.
VECTOR_DECIMALS = 6
# Unreal's centimetres, and degrees, have two more digits before the point.
COARSE_DECIMALS = 4


def number_text(value: float, decimals: int) -> str:
    """`value` without an exponent, trailing zeros or a minus on 0."""
    text = f"{round(float(value), decimals) + 0.0:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def point_literal(engine: Engine, point: Vec3) -> str:
    """A point (3,) that is already in the engine's axes and units."""
    return vector_literal(engine, point, COARSE_DECIMALS if engine.is_unreal else VECTOR_DECIMALS)


def vector_literal(engine: Engine, vector: Vec3, decimals: int = VECTOR_DECIMALS) -> str:
    template = {
        "UNITY": "new Vector3({}f, {}f, {}f)",
        "GODOT": "Vector3({}, {}, {})",
        "UNREAL": "(X={},Y={},Z={})",
        "UNREAL3": "vect({},{},{})",
    }[engine.name]
    return template.format(*(number_text(value, decimals) for value in vector))


def inspector_literal(numbers: Vec3, decimals: int) -> str:
    """What a vector field of Unity's Inspector pastes. It refuses `new` and the suffix `f`."""
    return "Vector3({},{},{})".format(*(number_text(value, decimals) for value in numbers))


def rotation_literal(engine: Engine, angles: Floats) -> str:
    """The three numbers of `Engine.angles`. Godot's are for `rotation_degrees`."""
    template = {
        "UNITY": "Quaternion.Euler({}f, {}f, {}f)",
        "GODOT": "Vector3({}, {}, {})",
        "UNREAL": "(Pitch={},Yaw={},Roll={})",
        "UNREAL3": "rot({},{},{})",
    }[engine.name]
    return template.format(*(number_text(value, COARSE_DECIMALS) for value in angles))
