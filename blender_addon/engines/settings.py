"""The engine's part of `scene.encounter`."""

from typing import Any

from bpy.props import StringProperty

from ..context import Context
from ..ui import props

ENGINES = [
    ("UNITY", "Unity", "Left-handed, Y up, in metres"),
    ("GODOT", "Godot", "Right-handed, Y up, in metres"),
    ("UNREAL", "Unreal", "Unreal 4 and 5: left-handed, Z up, in centimetres and degrees"),
    ("UNREAL3", "Unreal 3", "Left-handed, Z up, with whole-number angles, 65536 to a turn"),
]


def _show_tripod_once(self: Any, context: Context) -> None:
    if not self.is_property_set("engine_tripod"):
        self.engine_tripod = "WORLD"


class EngineFields:
    engine: props.choice(
        "Engine",
        "The game engine whose axes and units are shown and exported",
        ENGINES,
        default="GODOT",
        options=set(),
        update=_show_tripod_once,
    )
    unreal3_unit_cm: props.number(
        "Unit (cm)",
        "Centimetres in one Unreal 3 unit: 1 in most games, 2 in Unreal Tournament",
        1.0,
        min=0.01,
        max=100.0,
        options=set(),
    )
    unity_notation: props.choice(
        "Copy For",
        "Where in Unity a copied value is to be pasted",
        [
            ("CODE", "Code", "As C#: new Vector3(1f, 2f, 3f)"),
            ("INSPECTOR", "Inspector", "For Paste in a field's menu: Vector3(1,2,3)"),
        ],
        options=set(),
    )
    engine_tripod: props.choice(
        "Tripod",
        "Draw the engine's axes at the active object",
        [
            ("NONE", "Off", "Draw no axes"),
            ("WORLD", "World", "The engine's world axes"),
            ("LOCAL", "Local", "The object's own axes, as the engine has them"),
        ],
        options=set(),
    )
    godot_project: props.text(
        "Project",
        "The Godot project to send to: the folder that holds project.godot",
        subtype="DIR_PATH",
        options=set(),
    )
    godot_name: props.text(
        "Scene",
        "The name of the scene that Send to Godot writes; this file's name if left empty",
        options=set(),
    )
    sender_id: props.internal(StringProperty, "Tells the level that it sent from those of others")
