"""The scene's settings for its exposure map and its route."""

from typing import Any

from bpy.props import FloatProperty, PointerProperty
from bpy.types import Collection, Object, PropertyGroup

from ...core.navigation.grid import FINE_SPACING
from ...core.stealth.routing.distinct import MOST_ROUTES
from ...core.stealth.routing.margins import LONGEST_MARGIN
from ...core.stealth.time_limit import LONGEST_LIMIT
from ..context import Context
from ..maps.meshes import is_map_shown, show_map
from ..ui import props
from ..ui.props import FIXED
from .bakes import EXPOSURE, REACH
from .map_mesh import paint
from .walkthrough import RouteLeg

SHOWN = [
    ("TIME_SEEN", "Time Seen", "The share of the time for which any guard sees each cell"),
    ("SAFE_WINDOW", "Safe Window", "The longest time for which no guard sees each cell"),
    ("GUARDS", "Guards", "How many guards see each cell at some time"),
    ("WAYS_THROUGH", "Ways Through", "The floor along the unseen routes that Find Route gives"),
]
STANCES = [
    ("STANDING", "Standing", "The player stands upright"),
    ("CROUCHED", "Crouched", "The player crouches, and so is hidden by lower cover"),
]
ORDERS = [
    ("NAME", "By Name", "In the order of their names"),
    ("ANY", "Any", "In whichever order is quickest"),
]
MIXED = "MIXED", "Mixed", "The player runs, and crouches wherever that helps"


class GuardCoverage(PropertyGroup):
    guard: props.internal(PointerProperty, "Whose coverage this is", type=Object)
    area: props.internal(FloatProperty, "The floor that it sees at some time, in m²")
    area_alone: props.internal(FloatProperty, "How much of that no other guard sees, in m²")
    area_crouched: props.internal(FloatProperty, "Its area against a crouched player, in m²")
    area_alone_crouched: props.internal(FloatProperty, "How much of that is its own, in m²")


def _repaint(self: Any, context: Context) -> None:
    paint(self.id_data)


class StealthFields:
    use_live: props.flag(
        "Live",
        "Show the exposure map and the route, and redraw them whenever the level changes."
        " This writes nothing to the file",
        False,
        **FIXED,
    )
    time_limit: props.seconds(
        "Time Limit",
        "The time over which maps and routes are judged. At 0 it comes from the level: the last"
        " key, the walk and several rounds",
        0.0,
        max=LONGEST_LIMIT,
        **FIXED,
    )
    judged_time: props.internal(FloatProperty, "The time limit of the last map or route")
    cell_size: props.length(
        "Cell Size",
        "The side of one square of the exposure map",
        FINE_SPACING,
        min=1e-4,
        step=5,
        **FIXED,
    )
    exposure_start: props.object_pointer(
        "Reach From",
        "Map what can be reached from here. If empty: from the player, the start or the guards",
    )
    exposure_shown: props.choice(
        "Show", "What the colours of the map stand for", SHOWN, update=_repaint, **FIXED
    )
    exposure_stance: props.choice(
        "Stance", "Whose exposure the map shows", STANCES, update=_repaint, **FIXED
    )
    show_exposure: props.flag(
        "Show Map",
        "Show the exposure map and its legend in the viewport",
        True,
        get=lambda self: is_map_shown(self.id_data, EXPOSURE),
        set=lambda self, shown: show_map(self.id_data, shown, EXPOSURE),
        **FIXED,
    )
    exposure_map: props.internal(PointerProperty, "The mesh that Map Exposure made", type=Object)
    coverage: props.items("Coverage", "What each guard sees of the exposure map", GuardCoverage)
    reach_start: props.object_pointer(
        "Reach From", "Where the reach map begins. If empty, at the player"
    )
    show_reach: props.flag(
        "Show Reach",
        "Show the reach map and its legend in the viewport",
        True,
        get=lambda self: is_map_shown(self.id_data, REACH),
        set=lambda self, shown: show_map(self.id_data, shown, REACH),
        **FIXED,
    )
    reach_map: props.internal(PointerProperty, "The mesh that Map Reach made", type=Object)
    route_start: props.object_pointer(
        "Start", "Where the route begins, on the first frame. If empty, at the player"
    )
    route_goal: props.object_pointer("Goal", "Where the route ends, and the mission is won")
    route_stops: props.pointer(
        "Stops", "The route visits this collection's objects on its way", Collection
    )
    route_order: props.choice("Order", "In which order the stops are visited", ORDERS, **FIXED)
    route_stance: props.choice(
        "Stance",
        "How the player goes. Crouched is half as fast",
        [*STANCES, MIXED],
        default="MIXED",
        **FIXED,
    )
    route_margin: props.seconds(
        "Margin",
        "The route stays unseen and unheard when it is walked this much early or late",
        0.0,
        max=LONGEST_MARGIN,
        **FIXED,
    )
    route_count: props.integer(
        "Routes",
        "How many really different routes to look for. Above 1, the openings that all of them need,"
        " and that none can use, are marked too",
        1,
        min=1,
        max=MOST_ROUTES,
        **FIXED,
    )
    route_legs: props.items("Legs", "The baked route, leg by leg", RouteLeg)
    tightest_cause: props.internal(PointerProperty, "What sets the best margin", type=Object)
    route: props.internal(PointerProperty, "The empty that Find Route keyed", type=Object)
