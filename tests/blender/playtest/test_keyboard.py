"""The events are those that Blender sends on X11, where other alphabets' letters have no type."""

import bpy
import pytest

from encounter_kit.blender_addon.playtest.keyboard import Keyboard
from encounter_kit.blender_addon.playtest.preferences import controls

WALK = ("forward", "left", "back", "right")


@pytest.fixture
def keyboard():
    return Keyboard(controls(bpy.context).keys)


def held(keyboard):
    return [action for action in WALK if keyboard.holds(action)]


@pytest.mark.parametrize(
    "letters", ["wasd", "zqsd", "цфыв", "ЦФЫВ", "цфів", "ςασδ", "صشسي", "ไฟหก"]
)
def test_the_keys_in_the_places_of_wasd_walk(keyboard, letters):
    for letter, action in zip(letters, WALK, strict=True):
        kind = letter.upper() if letter.isascii() else ""
        assert keyboard.press(kind, letter) == held(keyboard) == [action]
        keyboard.release(kind)
        assert held(keyboard) == []


def test_hebrew_has_a_quote_for_w_whose_release_has_no_letter(keyboard):
    keyboard.press("QUOTE", "'")
    keyboard.press("", "ג")
    keyboard.release("QUOTE")

    assert held(keyboard) == ["right"]


def test_a_nameless_release_is_the_latest_keys_until_that_key_repeats(keyboard):
    keyboard.press("", "ц")
    keyboard.press("", "в")
    keyboard.release("")
    assert held(keyboard) == ["forward"]

    for _ in range(2):
        assert keyboard.press("", "в", is_repeat=True) == []
        assert held(keyboard) == ["right"]
    keyboard.release("")
    assert held(keyboard) == []


def test_an_action_lasts_while_either_of_its_keys_is_down(keyboard):
    keyboard.press("W", "w")
    keyboard.press("UP_ARROW")
    keyboard.release("W")

    assert held(keyboard) == ["forward"]


def test_each_notch_of_the_wheel_is_a_tap():
    keyboard = Keyboard({"jump": ["WHEELDOWNMOUSE"]})

    assert [keyboard.press("WHEELDOWNMOUSE") for _ in range(2)] == [["jump"], ["jump"]]
    assert not keyboard.holds("jump")
