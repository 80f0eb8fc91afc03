"""The sidebar shows one page at a time, for one job. Which one is not stored in the file."""

from dataclasses import dataclass
from typing import Any

import bpy

from ..context import Context, current_context
from ..scene import changes
from ..scene.objects import active
from ..scene.roles import MISSION_ROLES, PIECE_ROLES, ROLES, in_use, subject, the_player

LEVEL_ROLES = (
    "sector",
    "patrol",
    "chaser",
    "turret",
    "link",
    "floor",
    *MISSION_ROLES,
    *PIECE_ROLES,
)
ALL_ROLES = (*ROLES, *PIECE_ROLES)


@dataclass(frozen=True)
class Page:
    name: str
    description: str
    roles: tuple[str, ...]  # selecting an object with none of these turns to another page
    buttons: tuple[str, ...]  # operators that add things
    manual: str


BLOCKOUT = Page(
    "Blockout",
    "Draw rooms, doorways, stairs and cover",
    LEVEL_ROLES,
    ("add_player", "add_guard", "add_goal"),
    "blockout",
)
LAYOUT_PAGE = Page(
    "Layout",
    "Find the sight lines, the shelter and the choke points, with no guards",
    LEVEL_ROLES,
    ("add_player", "add_link"),
    "layout",
)
PLAY = Page(
    "Play",
    "Put a player and guards in the level, and play it",
    LEVEL_ROLES,
    ("add_player", "add_guard", "draw_patrol", "add_link"),
    "play",
)
MISSION = Page(
    "Mission",
    "Add a goal, doors, keys and switches, and see that the level can be won",
    LEVEL_ROLES,
    ("add_door", "add_key", "add_switch", "add_goal"),
    "mission",
)
STEALTH = Page(
    "Stealth",
    "Map what the guards see, and find the way past them",
    LEVEL_ROLES,
    ("add_guard", "add_goal"),
    "stealth",
)
ENGINE = Page("Engine", "Take the encounter to Godot, Unity or Unreal", ALL_ROLES, (), "engine")
MISSILES = Page("Missiles", "Animate a volley", ("spiral",), ("add_spiral",), "missiles")
FLOORS = Page(
    "Floors",
    "Give floors a surface, and roll a ball over them",
    ("footprint", "floor"),
    ("tag_floor", "add_footprint"),
    "floors",
)
PROBE = Page("Probe", "See angles, dot and cross products", ("probe",), ("add_probe",), "probe")
# A row each: build a level, judge it and send it, and the jobs that need no level.
LEVEL_PAGES = (BLOCKOUT, MISSION, PLAY, LAYOUT_PAGE, STEALTH)
PAGES = (*LEVEL_PAGES, ENGINE, MISSILES, FLOORS, PROBE)
# Where an object with one of these roles turns the sidebar, if the page shown is not for it.
HOMES = (
    (MISSION, MISSION_ROLES),
    (BLOCKOUT, PIECE_ROLES),
    *((page, page.roles) for page in (PLAY, MISSILES, FLOORS, PROBE)),
)


@dataclass
class _Choice:
    page: Page | None = None  # until the file is first shown
    made_for: object = None  # the active object and its roles, when it was made


_choice = _Choice()
changes.forget_on_load(lambda: turn_to(None, None), on_undo=False)


def shown_page(context: Context) -> Page:
    """The user's choice, until they select something that belongs on another page."""
    page, selection = _choice.page, _selection(context)
    if page is None:
        page = PLAY if the_player(context.scene) or in_use(context.scene, *ROLES) else BLOCKOUT
    roles = set(selection[1])
    if selection != _choice.made_for and roles and not roles & {*page.roles}:
        page = next((home for home, own in HOMES if roles & {*own}), page)
    turn_to(page, selection)
    return page


def turn_to(page: Page | None, selection: object) -> None:
    _choice.page, _choice.made_for = page, selection


def page_property() -> Any:
    return bpy.props.EnumProperty(
        name="Job",
        description="What to work on",
        items=[(page.name.upper(), page.name, page.description) for page in PAGES],
        get=lambda _: PAGES.index(shown_page(current_context())),
        set=lambda _, number: turn_to(PAGES[number], _selection(current_context())),
        options=set(),
    )


def _selection(context: Context) -> tuple[int, list[str]]:
    obj = active(context)
    return 0 if obj is None else obj.session_uid, [
        role for role in ALL_ROLES if subject(context, role)
    ]
