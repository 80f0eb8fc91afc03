"""What the viewport shows of the pieces: a floor plan's marks, and in red what is wrong."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from bpy.types import Scene

from ...core.blockout.cover import Cover
from ...core.blockout.flights import Flight
from ...core.blockout.openings import Opening
from ...core.blockout.rooms import Room
from ...core.blockout.solids import Solid
from ...core.numerics.arrays import Floats, Vec3
from ...core.numerics.equality import ByIdentity
from ..context import Context
from ..live.derived import Derived
from ..scene import changes
from ..scene.objects import active
from ..scene.units import metres_per_unit
from ..ui.pages import BLOCKOUT, shown_page
from ..viewport.clipping import shown_cut
from ..viewport.drawing import ACCENT, ALERT, CALM, CAUTION, NEUTRAL, Color, Drawing, faded
from ..viewport.overlays import Overlay
from .building import Building, building_of, count_soon
from .materials import COLORS
from .outlines import corners_of, flight_label, highlight, size_label, triangles_of
from .pieces import EDITED, Piece
from .storeys import ON_FLOOR, drawing_height, storey_height

CUT_WALL: Color = (0.13, 0.14, 0.18, 1.0)
CUT_STAIRS = faded(np.multiply(COLORS["Stairs"], 0.55), 1)
CUT_COVER = faded(np.multiply(COLORS["Cover"], 0.6), 1)
SILLS = {"DOORWAY": faded(NEUTRAL, 0.45), "WINDOW": faded(CALM, 0.9), "VENT": faded(CAUTION, 0.9)}
PIECES_KEPT = 8192
UNDER_CUT = 0.016  # metres; the cutaway may trail its height by nearly as much
PLAN_HEIGHT = 1.0  # metres above the drawing plane: the storey shown is the one that this is in

Part = Room | Opening | Flight | Cover


@dataclass(frozen=True, eq=False)
class _Shown(ByIdentity):
    part: Part | None
    name: str
    place: Vec3
    problem: str | None
    is_edited: bool
    solid: Solid | None
    name_place: Vec3 | None

    @cached_property
    def heights(self) -> tuple[float, float]:
        if (part := self.part) is None:
            return self.place[2], self.place[2]
        return part.frame.z, part.top if isinstance(part, Flight) else part.bounds[5]


Pieces = tuple[_Shown, ...]


@lru_cache(maxsize=PIECES_KEPT)
def _as_shown(piece: Piece, revision: int, name: str, scale: float) -> _Shown:
    assert piece.matrix is not None
    place, is_piece = piece.matrix[:3, 3] * scale, piece.stored.enabled
    problem, is_edited = piece.problem if is_piece else None, is_piece and piece.is_edited
    solid = None if piece.is_edited else piece.solid
    return _Shown(piece.part, name, place, problem, is_edited, solid, piece.name_place)


@lru_cache(maxsize=1)
def _visible(building: Building, structure: int, view_layer: str) -> list[Piece]:
    return [piece for piece in building.pieces.values() if piece.obj.visible_get()]


def _read(context: Context, scene: Scene) -> tuple[Pieces, _Shown | None]:
    """With the one that is active and selected."""
    building, scale, obj = building_of(scene), metres_per_unit(scene), active(context)
    shown = {
        piece: _as_shown(piece, piece.revision, piece.obj.name, scale)
        for piece in _visible(building, changes.revisions.structure, context.view_layer.name)
        if not piece.carrier
    }
    piece = building.piece_of(obj) if obj and obj.select_get() else None
    return tuple(shown.values()), shown.get(piece) if piece else None


_pieces = Derived(_read, lambda found: found)


@lru_cache(maxsize=4)
def _warnings(pieces: Pieces, low: float, high: float) -> Drawing:
    drawing = Drawing()
    for one in pieces:
        if (one.problem or one.is_edited) and one.heights[0] < high and one.heights[1] >= low:
            if not one.problem:
                place = one.place if one.name_place is None else one.name_place
                drawing.label(place, f"{one.name}: {EDITED.lower()}", CAUTION)
            elif one.part is None or isinstance(one.part, Room):
                drawing.label(one.place, f"{one.name}: {one.problem}", ALERT)
            else:
                highlight(drawing, one.part, ALERT, one.problem)
    return drawing


@lru_cache(maxsize=PIECES_KEPT)
def _cut_face(one: _Shown, height: float) -> tuple[Color, Floats] | None:
    part = one.part
    if part is None or one.is_edited or not one.heights[0] < height < one.heights[1]:
        return None
    over = height - part.frame.z
    if one.solid is not None:
        return CUT_WALL, triangles_of(part.frame.to_world(one.solid.section(over)))
    if isinstance(part, Flight):
        share = over / part.rise
        share = share if part.is_ramp else math.floor(share * part.risers) / part.risers
        return CUT_STAIRS, triangles_of(
            corners_of(part.frame, part.stretch(share * part.run), over)
        )
    if isinstance(part, Cover):
        return CUT_COVER, triangles_of(corners_of(part.frame, part.rect, over))
    return None


@lru_cache(maxsize=4)
def _cut_faces(pieces: Pieces, height: float) -> Drawing:
    """Blender leaves what it cuts hollow."""
    drawing = Drawing(is_underlay=True)
    faces = [face for one in pieces if (face := _cut_face(one, height))]
    for color in dict(faces):
        drawing.fill(np.concatenate([found for own, found in faces if own is color]), color)
    return drawing


@lru_cache(maxsize=PIECES_KEPT)
def _sill(one: _Shown) -> Floats:
    assert isinstance(one.part, Opening)
    return triangles_of(corners_of(one.part.frame, one.part.rect, one.part.gap.sill))


@lru_cache(maxsize=4)
def _plan_marks(pieces: Pieces, chosen: _Shown | None, floor: float) -> Drawing:
    """The storey's rooms' names, and its sills."""
    drawing = Drawing()
    sills: dict[Color, list[Floats]] = {}
    for one in pieces:
        if one.part is None or one.problem or abs(one.heights[0] - floor) >= PLAN_HEIGHT:
            continue
        if one.name_place is not None and one is not chosen:
            drawing.label(one.name_place, one.name, is_centred=True)
        elif isinstance(one.part, Opening):
            sills.setdefault(SILLS[one.part.gap.kind], []).append(_sill(one))
    for color, triangles in sills.items():
        drawing.fill(np.concatenate(triangles), color)
    return drawing


@lru_cache(maxsize=4)
def _ways_up(flights: tuple[Flight, ...], floor: float) -> Drawing:
    drawing = Drawing()
    for flight in flights:
        if flight.frame.z - ON_FLOOR <= floor <= flight.top + ON_FLOOR:
            riser = 0 if flight.is_ramp else flight.rise / flight.risers
            shares = (0.05, 0.45) if floor < flight.top - ON_FLOOR else (0.5, 0.9)
            foot, head = flight.frame.to_world(
                [(flight.run * share, 0, flight.rise * share + riser) for share in shares]
            )
            drawing.arrow(foot, head, NEUTRAL, head=0.4, width=2)
    return drawing


@lru_cache(maxsize=4)
def _measures(one: _Shown) -> Drawing:
    drawing, part = Drawing(), one.part
    if isinstance(part, Room) and one.name_place is not None:
        (west, south, east, north), *wings = part.rects
        size = f"{part.area:.1f} m²" if wings else size_label(east - west, north - south)
        drawing.label(one.name_place, f"{one.name}\n{size}", ACCENT, is_centred=True)
    elif isinstance(part, Flight):
        drawing.label(part.frame.to_world((0, 0, 0)), flight_label(part))
    elif isinstance(part, Opening):
        highlight(drawing, part, CALM, "")
    return drawing


def _cut_height(context: Context, scene: Scene) -> float:
    space: Any = context.space_data
    view = getattr(context, "region_data", None)
    return math.inf if view is None else shown_cut(space, view) * metres_per_unit(scene)


def _is_drawing(context: Context, scene: Scene) -> bool:
    return bool(building_of(scene).pieces) and shown_page(context) is BLOCKOUT


def warnings(context: Context, scene: Scene) -> Drawing | None:
    count_soon(scene)
    if not building_of(scene).pieces:
        return None
    cut = _cut_height(context, scene)
    low = -math.inf if cut == math.inf else cut - 0.9 * storey_height(scene)
    return _warnings(_pieces(context, scene)[0], low, cut)


def cut_faces(context: Context, scene: Scene) -> Drawing | None:
    if not building_of(scene).pieces or (cut := _cut_height(context, scene)) == math.inf:
        return None
    return _cut_faces(_pieces(context, scene)[0], cut - UNDER_CUT)


def plan_marks(context: Context, scene: Scene) -> Drawing | None:
    if not _is_drawing(context, scene):
        return None
    return _plan_marks(*_pieces(context, scene), drawing_height(scene))


def ways_up(context: Context, scene: Scene) -> Drawing | None:
    if not _is_drawing(context, scene):
        return None
    flights = (one.part for one in _pieces(context, scene)[0] if isinstance(one.part, Flight))
    return _ways_up(tuple(flights), drawing_height(scene))


def measures(context: Context, scene: Scene) -> Drawing | None:
    chosen = _pieces(context, scene)[1] if building_of(scene).pieces else None
    return None if chosen is None or chosen.problem else _measures(chosen)


OVERLAYS = tuple(Overlay(None, one) for one in (cut_faces, measures, plan_marks, ways_up, warnings))
