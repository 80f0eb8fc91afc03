from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from support.engines import about, blender_euler

from encounter_kit.core import EncounterError, Engine
from encounter_kit.core.engines.literals import point_literal, rotation_literal
from encounter_kit.core.engines.parsing import read_position, read_rotation

UNITY, GODOT, UNREAL, UNREAL3 = ALL = [
    Engine.named(name) for name in ("UNITY", "GODOT", "UNREAL", "UNREAL3")
]


def test_each_engine_gets_its_own_literal():
    assert [point_literal(engine, np.array([1.5, -1e-9, 200])) for engine in ALL] == [
        "new Vector3(1.5f, 0f, 200f)",
        "Vector3(1.5, 0, 200)",
        "(X=1.5,Y=0,Z=200)",
        "vect(1.5,0,200)",
    ]
    assert [rotation_literal(engine, engine.angles(about("z", 90))) for engine in ALL] == [
        "Quaternion.Euler(0f, -90f, 0f)",
        "Vector3(0, 90, 0)",
        "(Pitch=0,Yaw=-90,Roll=0)",
        "rot(0,-16384,0)",
    ]


@given(st.sampled_from(ALL), st.tuples(*[st.floats(-500, 500)] * 3))
def test_what_is_copied_pastes_back(engine, numbers):
    text = point_literal(engine, engine.point(numbers))
    assert_allclose(read_position(text, engine), numbers, atol=1e-6)
    rotation = blender_euler(*numbers)
    text = rotation_literal(engine, engine.angles(rotation))
    assert_allclose(read_rotation(f"degrees = {text}", engine), rotation, atol=2e-4)


@pytest.mark.parametrize(
    ("engine", "text"),
    [
        (UNREAL3, "vect(1.5,-20,300)"),
        (UNREAL3, " VECT ( +1.5 , - 20 , 3E2 ) ;\r\n"),
        (UNREAL3, "Location=(X=1.5,Y=-20,Z=300)"),
        (UNREAL, "(X=1.500000,Y=-20.000000,Z=300.000000)"),
        (UNREAL, "( z = 300 , x = 1.5 , y = -20 )"),
        (UNREAL, "X=1.500 Y=-20.000 Z=300.000"),
        (UNREAL, "（Ｘ＝１．５，Ｙ＝－２０，Ｚ＝３００）；"),
        (UNREAL, "FVector(1.5f, -20.f, 300.f)"),
        (UNITY, "new Vector3(1.5f, -2e+1F, .3e3f);"),
        (UNITY, "Vector3 spawn = new UnityEngine.Vector3(1.5f,\n\t-20,\n\t300); // by the door"),
        (UNITY, "Vector3 spawn = new(1.5f, -20, 300);"),
        (UNITY, "new Vector3(x: 1.5f, y: -20, z: 300)"),
        (UNITY, "{x: 1.5, y: -20, z: 300}"),
        (UNITY, "  m_LocalPosition: {x: 1.5, y: -20, z: 300}\r\n"),
        (UNITY, "Pickup: (1.50, -20.00, 300.00)"),
        (GODOT, '"position": {"x":1.5,"y":-20,"z":300},'),
        (UNITY, "(1.50, -20.00, 300.00)"),
        (GODOT, "\ufeffvector3(1.5，−20、\u00a0300)"),
        (GODOT, "var spawn := Vector3(1.5, -20, 300,) # by the door"),
        (GODOT, '{"x": 1.5, "y": -20, "z": 300},'),
        (GODOT, "1.5\t-20\t300"),
        (GODOT, "```gdscript\r\nVector3(1.5, -20, 300)\r\n```"),
        (GODOT, "1.5; -20; 300"),
        (GODOT, "@export var spawn: Vector3 = Vector3(1.5､-20､300)"),
        (UNITY, "new Vector3(1.5f, -20, 300) /* by the door */"),
    ],
)
def test_a_position_is_read_as_people_copy_it(engine, text):
    assert_allclose(engine.point(read_position(text, engine)), (1.5, -20, 300))


@pytest.mark.parametrize(
    ("engine", "text"),
    [
        (UNREAL3, "rot(0, -16384, 0);"),
        (UNREAL3, "(Pitch=0,Yaw=49152,Roll=0)"),
        (UNREAL, "ROT(0,-16384,0)"),
        (UNREAL, "(Pitch=0.000000,Yaw=-90.000000,Roll=0.000000)"),
        (UNREAL, "(roll=0, pitch=0, yaw=270)"),
        (UNREAL, "P=0.0 Y=-90.0 R=0.0"),
        (UNREAL, "FRotator(0.f, -90.f, 0.f)"),
        (UNITY, "Vector3(0,270,0)"),
        (UNITY, "transform.rotation = Quaternion.Euler(0, -90, 0);"),
        (UNITY, "Quaternion(0,-0.707106829,0,0.707106829)"),
        (UNITY, "(0.0, -0.7, 0.0, 0.7)"),
        (UNITY, "m_LocalRotation: {x: 0, y: -0.7071068, z: 0, w: 0.7071068}"),
        (UNITY, "m_LocalEulerAnglesHint: {x: 0, y: -90, z: 0}"),
        (GODOT, "(0, 0.707107, 0, 0.707107)"),
        (GODOT, "(0.0, 90.0, 0.0)"),
        (GODOT, "rotation_degrees = Vector3(0, 90, 0)"),
        (GODOT, "rotation = Vector3(0, 1.5707964, 0)"),
        (GODOT, "$Tank/Gun.global_rotation = Vector3(0, 1.5707964, 0)"),
        (UNITY, "Quaternion.Euler(new Vector3(0, -90, 0))"),
    ],
)
def test_a_rotation_is_read_as_people_copy_it(engine, text):
    assert_allclose(read_rotation(text, engine), about("z", 90), atol=1e-6)


@pytest.mark.parametrize(
    ("read", "engine", "text", "message"),
    [
        (read_position, GODOT, " \n", "nothing to paste"),
        (read_position, GODOT, "Vector3(1,5, 2,5, 3)", "5 numbers"),
        (read_position, GODOT, "Vector3(1, 2)", "2 numbers"),
        (read_position, GODOT, "1,5; 2", "not a plain number"),
        (read_position, GODOT, "1 000, 2", "not a plain number"),
        (read_position, GODOT, "1,5 2,5", "not a plain number"),
        (read_position, GODOT, "Vector3(1 + 2, 3, 4)", "not a plain number"),
        (read_position, GODOT, "Vector3(1², 3, 4)", "not a plain number"),
        (read_position, GODOT, "Vector3(1,,3)", "not a plain number"),
        (read_position, GODOT, "Vector3(nan, inf, 0)", "not a plain number"),
        (read_position, GODOT, "Vector3(1e999, 0, 0)", "too large"),
        (read_position, GODOT, "Vector3(1, 2, 3) * 2", "Cannot read"),
        (read_position, GODOT, "-Vector3(1, 2, 3)", "Cannot read"),
        (read_position, GODOT, "position += Vector3(1, 2, 3)", "Cannot read"),
        (read_position, GODOT, "Vector3(1, 2, 3) Vector3(4, 5, 6)", "Cannot read"),
        (read_position, GODOT, "Vector3(1, 2, 3", "Cannot read"),
        (read_position, GODOT, "print(1, 2, 3)", "Cannot read"),
        (read_position, GODOT, "1" * 5000, "too long"),
        (read_position, GODOT, "(X=1,Y=2,Z=3)", "choose Unreal or Unreal 3"),
        (read_position, UNREAL, "Vector3(1,2,3)", "choose Unity or Godot"),
        (read_position, UNREAL, "(X=1,5,Y=2,Z=3)", "has no name"),
        (read_position, UNREAL, "(X=1,X=2,Z=3)", "once each"),
        (read_position, UNREAL, "vect(Pitch=1,Yaw=2,Roll=3)", "do not fit"),
        (read_position, UNREAL3, "rot(0,100,100)", "is a rotation"),
        (read_position, GODOT, "new UnityEngine.Vector3(1, 2, 3)", "choose Unity"),
        (read_position, UNITY, "new Godot.Vector3(1, 2, 3)", "choose Godot"),
        (read_position, GODOT, "rotation = Vector3(0, 1.57, 0)", "is a rotation"),
        (read_rotation, GODOT, "position = Vector3(1, 2, 3)", "is a position"),
        (read_rotation, GODOT, "Quaternion.Euler(0f, 90f, 0f)", "choose Unity"),
        (read_rotation, GODOT, "var spawn_rotation = Vector3(0, 90, 0)", "radians or degrees"),
        (read_rotation, GODOT, "var rotation: Vector3 = Vector3(0, 2, 0)", "radians or degrees"),
        (read_rotation, GODOT, "(0.0, 1.570796, 0.0)", "radians or degrees"),
        (read_rotation, GODOT, "Rotation: (0.0, 90.0, 0.0)", "radians or degrees"),
        (read_rotation, GODOT, "var turn = Vector3(0, -3.14, 0)", "radians or degrees"),
        (read_rotation, UNITY, "transform.forward = new Vector3(1,0,0);", "is a direction"),
        (read_rotation, GODOT, "basis.z = Vector3(1, 0, 0)", "is a direction"),
        (read_rotation, UNITY, "m_LocalPosition: {x: 1, y: 2, z: 3}", "is a position"),
        (read_rotation, UNITY, "(1.0, 2.0, 3.0, 4.0)", "no quaternion"),
        (read_rotation, UNITY, "(0,1, 0, 0)", "decimals with a point"),
        (read_position, UNITY, "(0.0, 0.7, 0.0, 0.7)", "is a rotation"),
        (read_position, UNITY, "m_LocalScale: {x: 1, y: 2, z: 3}", "is a scale"),
        (read_position, UNREAL, "RelativeScale3D=(X=1,Y=2,Z=3)", "is a scale"),
        (read_position, GODOT, "velocity = Vector3(1, 2, 3)", "is a velocity"),
        (read_position, GODOT, "m_LocalPosition: {x: 1, y: 2, z: 3}", "choose Unity"),
        (read_rotation, UNREAL, "(10, 20, 30)", "name them"),
        (read_rotation, UNREAL, "(Yaw=90)", "once each"),
        (read_rotation, UNREAL, "(Pitch=0,Yaw=16384,Roll=0)", "look like Unreal 3"),
        (read_rotation, UNREAL3, "(Pitch=0.000000,Yaw=90.000000,Roll=0.000000)", "whole numbers"),
        (read_rotation, UNREAL3, "rot(0,24.9,0)", "whole numbers"),
    ],
)
def test_ambiguous_text_gets_a_message(read, engine, text, message):
    with pytest.raises(EncounterError, match=message):
        read(text, engine)


pieces = ["vect", "rot", "Vector3", "Quaternion", "Pitch", *"XYZ=:(){},; -.e12\n"]


@given(st.sampled_from(ALL), st.text() | st.lists(st.sampled_from(pieces)).map("".join))
def test_any_text_gives_finite_numbers_or_the_one_error(engine, text):
    for read in (read_position, read_rotation):
        with suppress(EncounterError):
            assert np.isfinite(read(text, engine)).all()
