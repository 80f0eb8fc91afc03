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
    PIECE_ROLES,
    ("draw_room", "add_room", "add_player", "add_guard"),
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
    (
        *("add_player", "add_guard", "draw_patrol", "add_link"),
        *("add_sector", "add_patrol", "add_chaser", "add_turret", "add_gait"),
    ),
    "play",
)
MISSION = Page(
    "Mission",
    "Add doors, keys and switches, and see that the level can be won",
    LEVEL_ROLES,
    ("add_door", "add_key", "add_switch", "add_link"),
    "mission",
)
STEALTH = Page(
    "Stealth",
    "Map what the guards see, and find the way past them",
    LEVEL_ROLES,
    ("add_guard", "draw_patrol"),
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
PAGES = (BLOCKOUT, LAYOUT_PAGE, PLAY, MISSION, STEALTH, ENGINE, MISSILES, FLOORS, PROBE)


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
        homes = (BLOCKOUT, PLAY, MISSILES, FLOORS, PROBE)
        pages = (MISSION,) if roles & {*MISSION_ROLES} else homes
        page = next((one for one in pages if roles & {*one.roles}), page)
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
