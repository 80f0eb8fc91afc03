"""`scene.encounter.playtest_view`."""

from ..ui import props
from ..ui.props import FIXED

PLAYTEST_VIEWS = [
    ("FREE", "Free", "Keep the viewport's own view, and move it as usual"),
    ("FIRST_PERSON", "First Person", "Look through the player's eyes, with the mouse"),
    ("THIRD_PERSON", "Third Person", "Follow the player from behind, and look with the mouse"),
]


class PlaytestFields:
    playtest_view: props.choice("View", "From where a playtest is seen", PLAYTEST_VIEWS, **FIXED)
