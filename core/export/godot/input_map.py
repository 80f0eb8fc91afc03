"""The input actions that the add-on reads, as project.godot has them."""

from .config import Config

ARROW_LEFT, ARROW_UP, ARROW_RIGHT, ARROW_DOWN, SHIFT = 4194319, 4194320, 4194321, 4194322, 4194325
DEADZONE = 0.2


def _key(key: str | int) -> str:
    """By its place on the keyboard, so that W A S D works in every layout."""
    code = ord(key) if isinstance(key, str) else key
    return f'Object(InputEventKey,"device":-1,"physical_keycode":{code})'


def _stick(axis: int, value: float) -> str:
    return f'Object(InputEventJoypadMotion,"device":-1,"axis":{axis},"axis_value":{value})'


def _button(index: int) -> str:
    return f'Object(InputEventJoypadButton,"device":-1,"button_index":{index})'


ACTIONS = {
    "encounter_forward": (_key("W"), _key(ARROW_UP), _stick(1, -1.0)),
    "encounter_back": (_key("S"), _key(ARROW_DOWN), _stick(1, 1.0)),
    "encounter_left": (_key("A"), _key(ARROW_LEFT), _stick(0, -1.0)),
    "encounter_right": (_key("D"), _key(ARROW_RIGHT), _stick(0, 1.0)),
    "encounter_jump": (_key(" "), _button(0)),
    "encounter_crouch": (_key("C"), _key(SHIFT), _button(1)),
    "encounter_use": (_key("F"), _button(2)),
    "encounter_throw": (_key("G"), _button(10)),
    "encounter_turn_left": (_key("Q"), _stick(2, -1.0)),
    "encounter_turn_right": (_key("E"), _stick(2, 1.0)),
    "encounter_view": (_key("V"), _button(3)),
    "encounter_restart": (_key("R"), _button(4)),
}


def add_missing_actions(settings: Config) -> None:
    missing = {
        action: f'{{\n"deadzone": {DEADZONE},\n"events": [{", ".join(events)}]\n}}'
        for action, events in ACTIONS.items()
        if settings.get("input", action) is None
    }
    settings.set("input", missing)
