"""`obj.encounter.room`, `.opening`, `.stairs` and `.cover`, and the scene's storeys."""

from typing import Any

from bpy.props import BoolProperty, FloatVectorProperty, IntProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.blockout.flights import FLIGHT_WIDTH
from ...core.blockout.openings import usual_gap
from ...core.blockout.rooms import SLAB_THICKNESS, STOREY_HEIGHT, WALL_THICKNESS
from ..context import Context
from ..scene.units import metres_per_unit, player_body
from ..ui import props
from ..ui.props import FIXED
from .seating import NO_SIDE
from .storeys import go_to_storey, storey_number

LARGEST = 1e6  # Blender units
SIZE: dict[str, Any] = {"min": 1e-3, "max": LARGEST, **FIXED}
PAIR: dict[str, Any] = {"subtype": "XYZ", "unit": "LENGTH"}
OPENING_KINDS = [
    ("DOORWAY", "Doorway", "A way through for an upright body"),
    ("WINDOW", "Window", "A hole to see through, glazed or open"),
    ("VENT", "Vent", "A way through for a crouched body"),
]
COVER_KINDS = [
    ("LOW", "Low", "It hides a crouched player"),
    ("HIGH", "High", "It hides an upright player"),
]


class PieceSettings(props.RoleSettings):
    written: props.internal(StringProperty, "A digest of the mesh as it was last built")
    applied: props.internal(FloatVectorProperty, "The transform that was applied to it", size=16)
    is_converted: props.internal(BoolProperty, "It is a plain mesh, and others still fit round it")


class Rectangle:
    corner: props.vector(
        "Corner", "Where its walls' centre lines start, from the object's origin", (0, 0),
        **PAIR, **FIXED,
    )  # fmt: skip
    size: props.vector("Size", "Between its walls' centre lines", (6, 4), **PAIR, **SIZE)


class Wing(Rectangle, PropertyGroup):
    """A further rectangle of a merged room."""


class RoomSettings(Rectangle, PieceSettings):
    wings: props.items("Wings", "The rectangles that were merged into it", Wing)
    height: props.length("Height", "From its floor to the floor above", STOREY_HEIGHT, **SIZE)
    wall_thickness: props.length("Walls", "How thick its walls are", WALL_THICKNESS, **SIZE)
    slab_thickness: props.length(
        "Slabs", "How thick its floor and its ceiling are", SLAB_THICKNESS, **SIZE
    )
    lift: props.length(
        "Raise Floor", "Raises the floor's top, so that it does not flicker on your own ground",
        0.0, max=LARGEST, **FIXED,
    )  # fmt: skip
    use_floor: props.flag("Floor", "It has a floor", True, **FIXED)
    use_walls: props.flag("Walls", "It has walls. Off for open ground or a deck", True, **FIXED)
    use_ceiling: props.flag("Ceiling", "It has a ceiling. Off for a yard", True, **FIXED)


def _take_usual_size(stored: Any, context: Context) -> None:
    size_opening(stored, context.scene)


def size_opening(stored: Any, scene: Any) -> None:
    gap, scale = usual_gap(stored.kind, player_body(scene)), metres_per_unit(scene)
    stored.width, stored.height, stored.sill = (
        gap.width / scale,
        gap.height / scale,
        gap.sill / scale,
    )


class OpeningSettings(PieceSettings):
    kind: props.choice(
        "Kind", "What it is for. Choosing one gives it that kind's usual size", OPENING_KINDS,
        update=_take_usual_size, **FIXED,
    )  # fmt: skip
    width: props.length("Width", "Along its wall", 1.0, **SIZE)
    height: props.length("Height", "From its sill to its head", 2.1, **SIZE)
    sill: props.length("Sill", "How far above the floor it starts", 0.0, max=LARGEST, **FIXED)
    use_glass: props.flag("Glazed", "A pane stops bodies and shots, but not sight", True, **FIXED)
    side: props.internal(IntProperty, "Which way its wall faces in its room", default=NO_SIDE)
    wished: props.internal(FloatVectorProperty, "Where in its room it was put", size=2)
    placed: props.internal(FloatVectorProperty, "Where in its room its wall then held it", size=3)
    pose: props.internal(FloatVectorProperty, "Its last place and turn in the world", size=4)


class StairsSettings(PieceSettings):
    run: props.length("Run", "Its length on the ground", 4.8, **SIZE)
    rise: props.length("Rise", "How high it climbs", STOREY_HEIGHT, **SIZE)
    width: props.length("Width", "From side to side", FLIGHT_WIDTH, **SIZE)
    use_ramp: props.flag("Ramp", "A slope in place of steps", False, **FIXED)


class CoverSettings(PieceSettings):
    kind: props.choice("Kind", "Its height follows the player's body", COVER_KINDS, **FIXED)
    size: props.vector("Size", "On the ground", (1, 1), **PAIR, **SIZE)


class BlockoutFields:
    storey_height: props.length(
        "Storey Height", "From floor to floor, for new rooms", STOREY_HEIGHT, **SIZE
    )
    wall_thickness: props.length("Walls", "How thick new rooms' walls are", WALL_THICKNESS, **SIZE)
    grid_step: props.length(
        "Grid", "What drawing and dragging snap to. 0 for no grid", 0.5, max=LARGEST, **FIXED
    )
    drawing_height: props.length(
        "Floor At", "The height of the plane that rooms are drawn on", 0.0,
        min=-LARGEST, max=LARGEST, **FIXED,
    )  # fmt: skip
    storey: props.integer(
        "Storey", "The storey to work on: it sets the drawing plane and the cutaway", 1,
        min=-1000, max=1000, soft_min=-3, soft_max=10,
        get=lambda stored: storey_number(stored.id_data),
        set=lambda stored, number: go_to_storey(stored.id_data, number),
        **FIXED,
    )  # fmt: skip
