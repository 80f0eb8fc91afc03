"""The preferences for a playtest: its keys and its mouse."""

import math
from dataclasses import dataclass, field
from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty
from bpy.types import Event

from ..context import Context
from ..scene.preferences import stored_preferences

SLOTS = 3
# Z and Q are where W and A are on an AZERTY keyboard.
ACTIONS = {
    "forward": ("Forward", "W", "UP_ARROW", "Z"),
    "left": ("Left", "A", "LEFT_ARROW", "Q"),
    "back": ("Back", "S", "DOWN_ARROW"),
    "right": ("Right", "D", "RIGHT_ARROW"),
    "jump": ("Jump", "SPACE"),
    "crouch": ("Crouch", "C", "LEFT_SHIFT"),
    "use": ("Use", "E"),
    "throw": ("Throw", "G"),
    "view": ("Next View", "V"),
    "restart": ("Restart", "R"),
    "keep": ("Keep the Run", "RET", "NUMPAD_ENTER"),
}
_EVENT_TYPE: Any = Event.bl_rna.properties["type"]
# With Blender's own numbers, which is what a button that waits for a key stores.
KEY_ITEMS = [(key.identifier, key.name, "", key.value) for key in _EVENT_TYPE.enum_items]
KEY_NAMES = {identifier: name for identifier, name, _, _ in KEY_ITEMS}
KEY_NAMES |= {"RET": "Enter", "SPACE": "Space"}


@dataclass(frozen=True)
class Controls:
    keys: dict[str, tuple[str, ...]] = field(
        default_factory=lambda: {action: row[1:] for action, row in ACTIONS.items()}
    )
    mouse_speed: float = 1.0
    invert_mouse: bool = False
    field_of_view: float = math.radians(90)

    def name_of(self, action: str) -> str:
        return next((KEY_NAMES[key] for key in self.keys[action]), "No key")


def _slots(action: str) -> list[str]:
    return [f"key_{action}_{slot + 1}" for slot in range(SLOTS)]


def _controls_in(stored: Any) -> Controls:
    keys = {
        action: tuple(
            key for name in _slots(action) if (key := getattr(stored, name)) not in ("NONE", "")
        )
        for action in ACTIONS
    }
    return Controls(keys, stored.mouse_speed, stored.invert_mouse, stored.field_of_view)


def controls(context: Context) -> Controls:
    stored = stored_preferences(context)
    return Controls() if stored is None else _controls_in(stored)


class _Keys:
    __annotations__ = {
        name: EnumProperty(
            name=label,
            description="Click, then press the key. Esc clears it",
            items=KEY_ITEMS,
            default=key,
        )
        for action, (label, *keys) in ACTIONS.items()
        for name, key in zip(_slots(action), [*keys, *["NONE"] * SLOTS], strict=False)
    }


class PlaytestPreferences(_Keys):
    mouse_speed: FloatProperty(
        name="Mouse Speed",
        description="How fast the mouse turns the view in first and third person",
        default=Controls.mouse_speed,
        min=0.01,
        soft_max=5,
    )
    invert_mouse: BoolProperty(
        name="Invert Mouse", description="Look down when the mouse is pushed forward"
    )
    field_of_view: FloatProperty(
        name="Field of View",
        description="The angle across the viewport in first and third person",
        subtype="ANGLE",
        default=Controls.field_of_view,
        min=math.radians(30),
        max=math.radians(130),
        step=100,
    )

    def draw_section(self, layout: Any) -> None:
        layout.label(text="Playtest", icon="PLAY")
        bound = [key for keys in _controls_in(self).keys.values() for key in set(keys)]
        column = layout.column(align=True)
        for action, (label, *_) in ACTIONS.items():
            split = column.split(factor=0.4)
            heading, row = split.row(), split.row(align=True)
            heading.alignment, row.use_property_split = "RIGHT", False
            heading.label(text=label, translate=False)
            for name in _slots(action):
                cell = row.row(align=True)
                cell.alert = bound.count(getattr(self, name)) > 1
                cell.prop(self, name, text="", event=True)
        if len(set(bound)) < len(bound):
            layout.label(text="A key in red does two things at once", icon="ERROR")
        for name in ("mouse_speed", "invert_mouse", "field_of_view"):
            layout.prop(self, name)
