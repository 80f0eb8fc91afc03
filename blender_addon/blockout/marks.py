"""What the viewport shows of the pieces: a floor plan's marks, and in red what is wrong."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from bpy.types import Scene

from ...core.blockout.cover import Cover
from ...core.blockout.flights import Flight
from ...core.blockout.frames import Frame, Rect
from ...core.blockout.openings import Opening
from ...core.blockout.rooms import Room, name_place
from ...core.blockout.shapes import Shape
from ...core.blockout.solids import Solid
from ...core.numerics.arrays import Floats, Points
from ...core.numerics.equality import ByIdentity
from ...core.numerics.groups import first_rows
from ..context import Context
from ..live.derived import Derived
from ..scene.objects import active
from ..scene.units import metres_per_unit
from ..ui.pages import BLOCKOUT, shown_page
from ..viewport.clipping import shown_cut
from ..viewport.drawing import ALERT, CALM, CAUTION, NEUTRAL, Color, Drawing, faded
from ..viewport.overlays import Overlay
from .building import building_of
from .materials import COLORS
from .pieces import EDITED, Piece
from .storeys import ON_FLOOR, drawing_height, storey_height

CUT_WALL: Color = (0.13, 0.14, 0.18, 1.0)
UNDER_CUT = 0.016  # metres; the cutaway may trail its height by nearly as much
PLAN_HEIGHT = 1.0  # metres above the drawing plane: the storey shown is the one that this is in

Part = Room | Opening | Flight | Cover


def size_label(*lengths: float) -> str:
    return " × ".join(f"{round(length, 2):g}" for length in lengths) + " m"


def flight_label(flight: Flight) -> str:
    steps = "" if flight.is_ramp else f"{flight.risers} steps, "
    return f"{steps}{size_label(flight.rise)} up at {math.degrees(flight.slope):.0f}°"


def corners_of(frame: Frame, rect: Rect, height: float = 0.0) -> Points:
    west, south, east, north = rect
    ring = (west, south), (east, south), (east, north), (west, north)
    return frame.to_world([(x, y, height) for x, y in ring])


def triangles_of(quads: Points) -> Floats:
    return quads.reshape(-1, 4, 3)[:, [0, 1, 2, 0, 2, 3]]


def edges_of(shape: Shape, frame: Frame) -> Floats:
    following = np.arange(1, len(shape.corners) + 1)
    starts = first_rows(shape.counts)
    following[starts + shape.counts - 1] = starts
    pairs = np.column_stack([shape.corners, shape.corners[following]])
    return frame.to_world(shape.vertices)[
        np.vstack([shape.wires, pairs[pairs[:, 0] < pairs[:, 1]]])
    ]


def highlight(drawing: Drawing, part: Opening | Flight | Cover, color: Color, text: str) -> None:
    """Its edges, a tint across its way, and `text` beside it."""
    shape = part.outline if isinstance(part, Opening) else part.shape
    drawing.segments(edges_of(shape, part.frame), color, width=2.5, hidden_alpha=0.45)
    face: list[tuple[float, float, float]]
    if isinstance(part, Opening):
        half, (low, high) = part.gap.width / 2, part.span
        face = [(-half, 0, low), (half, 0, low), (half, 0, high), (-half, 0, high)]
    elif isinstance(part, Flight):
        half, top = part.width / 2, part.rise
        face = [(0, -half, 0), (part.run, -half, top), (part.run, half, top), (0, half, 0)]
    else:
        face = corners_of(Frame(), part.rect, part.height).tolist()
    quad = part.frame.to_world(face)
    drawing.fill(triangles_of(quad), faded(color, 0.3), on_top=True)
    if text:
        drawing.label(quad.mean(axis=0), text, color)


@dataclass(frozen=True, eq=False)
class _Shown(ByIdentity):
    part: Part | None
    name: str
    place: tuple[float, ...]
    problem: str | None
    is_edited: bool
    is_active: bool
    solid: Solid | None


_shown = lru_cache(maxsize=4096)(_Shown)  # the same value for the same piece, quick to compare


def _as_shown(piece: Piece, is_active: bool, scale: float) -> _Shown:
    assert piece.matrix is not None
    place, is_piece = tuple((piece.matrix[:3, 3] * scale).tolist()), piece.stored.enabled
    problem, is_edited = piece.problem if is_piece else None, is_piece and piece.is_edited
    solid = None if piece.is_edited else piece.solid
    return _shown(piece.part, piece.obj.name, place, problem, is_edited, is_active, solid)


def _read(context: Context, scene: Scene) -> tuple[_Shown, ...]:
    scale, chosen = metres_per_unit(scene), active(context)
    return tuple(
        _as_shown(piece, piece.obj == chosen and piece.obj.select_get(), scale)
        for piece in building_of(scene).pieces.values()
        if piece.obj.visible_get() and not piece.carrier
    )


_pieces = Derived(_read, lambda pieces: pieces)


def _heights(one: _Shown) -> tuple[float, float]:
    if one.part is None:
        return one.place[2], one.place[2]
    return one.part.frame.z, one.part.top if isinstance(one.part, Flight) else one.part.bounds[5]


@lru_cache(maxsize=4)
def _warnings(pieces: tuple[_Shown, ...], low: float, high: float) -> Drawing:
    drawing = Drawing()
    for one in pieces:
        if (one.problem or one.is_edited) and _heights(one)[0] < high and _heights(one)[1] >= low:
            if not one.problem:
                drawing.label(np.array(one.place), f"{one.name}: {EDITED.lower()}", CAUTION)
            elif one.part is None or isinstance(one.part, Room):
                drawing.label(np.array(one.place), f"{one.name}: {one.problem}", ALERT)
            else:
                highlight(drawing, one.part, ALERT, one.problem)
    return drawing


@lru_cache(maxsize=4)
def _cut_faces(pieces: tuple[_Shown, ...], height: float) -> Drawing:
    """Blender leaves what it cuts hollow."""
    drawing = Drawing(is_underlay=True)
    quads: dict[Color, list[Points]] = {}
    for one in pieces:
        part = one.part
        if part is None or one.is_edited or not part.frame.z < height < _heights(one)[1]:
            continue
        over = height - part.frame.z
        if one.solid is not None:
            quads.setdefault(CUT_WALL, []).append(_section(one.solid, part.frame, over))
        elif isinstance(part, Flight):
            share = over / part.rise
            share = share if part.is_ramp else math.floor(share * part.risers) / part.risers
            cut = corners_of(part.frame, part.stretch(share * part.run), over)
            quads.setdefault(faded(np.multiply(COLORS["Stairs"], 0.55), 1), []).append(cut[None])
        elif isinstance(part, Cover):
            cut = corners_of(part.frame, part.rect, over)
            quads.setdefault(faded(np.multiply(COLORS["Cover"], 0.6), 1), []).append(cut[None])
    for color, found in quads.items():
        drawing.fill(triangles_of(np.concatenate(found)), color)
    return drawing


@lru_cache(maxsize=4096)
def _section(solid: Solid, frame: Frame, height: float) -> Points:
    return frame.to_world(solid.section(height))


@lru_cache(maxsize=4)
def _plan_marks(pieces: tuple[_Shown, ...], floor: float, has_names: bool) -> Drawing:
    drawing = Drawing()
    sills: list[Points] = []
    for one in pieces:
        part = one.part
        if part is None or one.problem:
            continue
        is_here = abs(part.frame.z - floor) < PLAN_HEIGHT
        if isinstance(part, Room) and (one.is_active or (is_here and has_names)):
            _name_room(drawing, one, part, pieces)
        elif isinstance(part, Opening) and is_here and has_names:
            sills.append(corners_of(part.frame, part.rect, part.gap.sill))
        elif (
            isinstance(part, Flight)
            and has_names
            and part.frame.z - ON_FLOOR <= floor <= part.top + ON_FLOOR
        ):
            riser = 0 if part.is_ramp else part.rise / part.risers
            ends = [(part.run * share, 0, part.rise * share + riser) for share in (0.08, 0.55)]
            foot, head = part.frame.to_world(ends)
            drawing.arrow(foot, head, NEUTRAL, head=0.4, width=2)
        if one.is_active and isinstance(part, Flight):
            drawing.label(part.frame.to_world((0, 0, 0)), flight_label(part))
        elif one.is_active and isinstance(part, Opening):
            highlight(drawing, part, CALM, "")
    if sills:
        drawing.fill(triangles_of(np.array(sills)), faded(CALM, 0.75))
    return drawing


def _name_room(drawing: Drawing, one: _Shown, room: Room, pieces: tuple[_Shown, ...]) -> None:
    text = one.name
    if one.is_active:
        (west, south, east, north), is_plain = room.rects[0], len(room.rects) == 1
        text += "\n" + (
            size_label(east - west, north - south) if is_plain else f"{room.area:.1f} m²"
        )
    place = name_place(room, [other.part for other in pieces if isinstance(other.part, Room)])
    drawing.label(np.array([place.real, place.imag, room.floor]), text, is_centred=True)


def _cut_height(context: Context, scene: Scene) -> float:
    space: Any = context.space_data
    view = getattr(context, "region_data", None)
    return math.inf if view is None else shown_cut(space, view) * metres_per_unit(scene)


def warnings(context: Context, scene: Scene) -> Drawing | None:
    if not building_of(scene).pieces:
        return None
    cut = _cut_height(context, scene)
    low = -math.inf if cut == math.inf else cut - 0.9 * storey_height(scene)
    return _warnings(_pieces(context, scene), low, cut)


def cut_faces(context: Context, scene: Scene) -> Drawing | None:
    if not building_of(scene).pieces or (cut := _cut_height(context, scene)) == math.inf:
        return None
    return _cut_faces(_pieces(context, scene), cut - UNDER_CUT)


def plan_marks(context: Context, scene: Scene) -> Drawing | None:
    if not building_of(scene).pieces:
        return None
    is_drawing = shown_page(context) is BLOCKOUT
    return _plan_marks(_pieces(context, scene), drawing_height(scene), is_drawing)


OVERLAYS = (Overlay(None, cut_faces), Overlay(None, plan_marks), Overlay(None, warnings))
