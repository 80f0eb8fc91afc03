"""All the pieces of a scene. After an edit it rebuilds those that the edit touches."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...core.blockout.cover import Cover
from ...core.blockout.flights import Flight
from ...core.blockout.frames import SAME_PLACE, Bounds
from ...core.blockout.headway import flight_problem
from ...core.blockout.openings import REACH, Opening
from ...core.blockout.rooms import Room, name_place, part_within
from ...core.blockout.shapes import Shape
from ...core.blockout.sharing import shapes, share_of
from ...core.numerics.arrays import Floats
from ...core.work import Work
from ..context import Context, Depsgraph, current_context
from ..live import scheduler
from ..reading.presence import in_enabled_collections, is_present
from ..scene import changes
from ..scene.formats import is_newer
from ..scene.roles import PIECE_ROLES
from ..scene.units import metres_per_unit, player_body
from .pieces import Piece, role_in_blockout
from .seating import seat

SHAPED = ("room", "stairs")  # the roles that depend on all around them
NOWHERE = (np.inf,) * 3 + (-np.inf,) * 3


class Building:
    def __init__(self) -> None:
        self.pieces: dict[int, Piece] = {}  # by session_uid
        self.rooms_built = self.meshes_written = 0
        self.is_refreshing = False
        self._tracker = changes.Tracker(changes.Cause.EDIT)
        self._structure = -1
        self._context: object = None  # all else that pieces depend on
        self._waiting: set[Piece] = set()  # until they leave Edit Mode
        self._columns: dict[Piece, int] = {}
        self._listed: list[Piece] = []
        self._bounds: Floats = np.zeros((6, 0))  # a column for each of those

    @property
    def is_counted(self) -> bool:
        return self._structure >= 0

    def piece_of(self, obj: Object | None) -> Piece | None:
        return None if obj is None else self.pieces.get(obj.session_uid)

    def near(self, bounds: Bounds, margin: float = -SAME_PLACE) -> list[Piece]:
        """Those whose bounds, grown by `margin`, overlap `bounds`."""
        wanted = np.array(bounds)[:, None]
        overlap = (self._bounds[:3] < wanted[3:] + margin) & (
            self._bounds[3:] > wanted[:3] - margin
        )
        columns = np.flatnonzero(overlap.all(axis=0))
        return [self._listed[column] for column in columns.tolist()]

    def rooms_near(self, bounds: Bounds, carrier: int = 0) -> list[tuple[Piece, Room]]:
        """With those that only touch `bounds`. By name, so that ties always fall alike."""
        found = [one for one in self.near(bounds, 2 * SAME_PLACE) if one.carrier == carrier]
        rooms = [(one, one.part) for one in found if isinstance(one.part, Room)]
        return sorted(rooms, key=lambda pair: pair[0].obj.name_full)

    def refresh(self, depsgraph: Depsgraph) -> None:
        scene = depsgraph.scene
        if self.is_refreshing or is_newer(scene):
            return
        self.is_refreshing = True
        try:
            if self._rebuild(scene, depsgraph.view_layer):
                changes.evaluate_again(depsgraph)
        finally:
            self._tracker.clear()
            self.is_refreshing = False

    def _rebuild(self, scene: Scene, view_layer: ViewLayer) -> bool:
        """Returns whether it changed anything in Blender."""
        reshaped, places = set[Piece](), list[Bounds]()
        if self._structure != changes.revisions.structure:
            reshaped, places = self._recount(scene, view_layer)
        reshaped |= {self.pieces[uid] for uid in self._tracker.reshaped if uid in self.pieces}
        touched = reshaped | {self.pieces[uid] for uid in self._tracker.moved if uid in self.pieces}
        if not (touched or places or self._waiting):
            return False
        scale = metres_per_unit(scene)
        # Another frame may have moved an opening's room, which is no edit.
        homes = filter(None, (self._home_of(one) for one in touched if one.role == "opening"))
        touched |= {home for home in homes if home.carrier}
        applied = {piece for piece in reshaped if piece.look_at_mesh(scale)}
        openings = {piece for piece in touched if piece.role == "opening"}
        for piece in touched - openings:
            before = piece.part, piece.carrier
            piece.read(scene)
            places += self._note(piece, *before)
        for place in set(places):
            around = (one for one in self.near(place, REACH) if one.role == "opening")
            openings.update(one for one in around if not _is_on_other_storey(one, place))
        has_changed = False
        for piece in openings:
            before, home = (piece.part, piece.carrier), self._home_of(piece)
            put_back = piece in applied or home in applied
            has_changed |= seat(piece, home, self.rooms_near, scene, put_back=put_back)
            if changed := self._note(piece, *before):
                touched.add(piece)
                places += changed
        due = touched | self._waiting
        due.update(one for place in set(places) for one in self.near(place) if one.role in SHAPED)
        for piece in due:
            piece.revision += 1
        self._waiting = {piece for piece in due if piece.is_busy}
        shaped = [(piece, self._shape_of(piece)) for piece in due - self._waiting if piece.part]
        written = sum(
            piece.write(shape, scale, is_checked=piece in reshaped)
            for piece, shape in shaped
            if piece in touched or shape is not piece.written
        )
        self.meshes_written += written
        return has_changed or written > 0

    def _recount(self, scene: Scene, view_layer: ViewLayer) -> tuple[set[Piece], list[Bounds]]:
        """The pieces to read again, and the places that others have left."""
        self._structure, former = changes.revisions.structure, self.pieces
        roles = [(obj, role) for obj in scene.objects if (role := role_in_blockout(obj))]
        linked = in_enabled_collections(view_layer) if roles else set()
        self.pieces = {}
        for obj, role in roles:
            if is_present(obj, linked):
                known = former.get(obj.session_uid)
                self.pieces[obj.session_uid] = (
                    known if known and known.role == role else Piece(obj, role)
                )
        now, before = set(self.pieces.values()), set(former.values())
        self._waiting &= now
        self._listed = list(self.pieces.values())
        self._columns = {piece: column for column, piece in enumerate(self._listed)}
        boxes = [piece.part.bounds if piece.part else NOWHERE for piece in self._listed]
        self._bounds = np.array(boxes).reshape(-1, 6).T.copy()
        context, self._context = self._context, (metres_per_unit(scene), player_body(scene))
        left = [piece.part.bounds for piece in before - now if piece.part]
        return now - before if context == self._context else now, left

    def _note(self, piece: Piece, before: Any, carrier: int) -> list[Bounds]:
        """The places in which the rooms must be built again, now that `piece` was read."""
        if (piece.part, piece.carrier) == (before, carrier):
            piece.part = before  # which has its shape already
            return []
        self._bounds[:, self._columns[piece]] = piece.part.bounds if piece.part else NOWHERE
        return [part.bounds for part in (before, piece.part) if part and piece.role != "cover"]

    def _home_of(self, opening: Piece) -> Piece | None:
        home = self.piece_of(opening.obj.parent)
        return home if home is not None and home.role == "room" else None

    def _shape_of(self, piece: Piece) -> Shape:
        part = piece.part
        assert part is not None
        if isinstance(part, Opening | Cover):
            return part.shape
        around = [one for one in self.near(part.bounds) if one.carrier == piece.carrier]
        parts = [one.part for one in around]
        if isinstance(part, Flight):
            piece.flight_problem = flight_problem(part, parts)
            return part.shape
        rooms = {one: one.part for one in around if isinstance(one.part, Room)}
        rooms = {one: room for one, room in rooms.items() if shapes(room, part)} | {piece: part}
        # Only exact duplicates go by their names, which can change unheard.
        ranked = sorted(rooms, key=lambda one: (rooms[one].precedence, one.obj.name_full))
        # Of the others only what is near, so that a change to their far ends builds nothing.
        nearby = [part if one is piece else part_within(rooms[one], part.bounds) for one in ranked]
        piece.solid, shape = share_of(
            tuple(filter(None, nearby)),
            sum(map(bool, nearby[: ranked.index(piece)])),
            tuple(one for one in parts if isinstance(one, Opening) and one.depth),
            tuple(one for one in parts if isinstance(one, Flight)),
        )
        piece.name_place = name_place(part, list(rooms.values()))
        self.rooms_built += 1
        return shape


def _is_on_other_storey(opening: Piece, place: Bounds) -> bool:
    """One that is in no wall may yet find one there."""
    if not isinstance(part := opening.part, Opening) or not part.depth:
        return False
    return part.bounds[2] > place[5] - SAME_PLACE or part.bounds[5] < place[2] + SAME_PLACE


_buildings = changes.Memory[int, Building]()


def building_of(scene: Scene) -> Building:
    """As of the last edit that Blender reported. It changes nothing, so draw code may call it."""
    if scene.session_uid not in _buildings:
        _buildings[scene.session_uid] = Building()
    return _buildings[scene.session_uid]


def rooms_of(scene: Scene) -> list[Room]:
    return [one.part for one in building_of(scene).pieces.values() if isinstance(one.part, Room)]


def settled(context: Context) -> Building:
    """With every mesh up to date."""
    context.view_layer.update()
    building = building_of(context.scene)
    building.refresh(context.evaluated_depsgraph_get())
    return building


def count_soon(scene: Scene) -> None:
    """For draw code. Neither enabling the add-on nor turning to another scene is an edit."""
    if not building_of(scene).is_counted and not scheduler.is_busy(count_soon):
        scheduler.start(count_soon, _counting(), scheduler.Urgency.DRAFT)


def _counting() -> Work[None]:
    yield 0.0
    settled(current_context())
    scheduler.show_result()


def chosen(building: Building, objects: Iterable[Object], *roles: str) -> list[Piece]:
    pieces = filter(None, map(building.piece_of, objects))
    return [one for one in pieces if one.stored.enabled and one.role in (roles or PIECE_ROLES)]


def after_edit(scene: Scene, depsgraph: Depsgraph) -> None:
    building_of(depsgraph.scene).refresh(depsgraph)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def _take_stock(*_: object) -> None:
    """The pieces must be known before the next edit, and may have been moved without the add-on."""
    context = current_context()
    if context.scene is not None and any(map(role_in_blockout, context.scene.objects)):
        settled(context)


_EVENTS = ("load_post", "undo_post", "redo_post")


def register() -> None:
    for event in _EVENTS:
        getattr(bpy.app.handlers, event).append(_take_stock)


def unregister() -> None:
    for handlers in (getattr(bpy.app.handlers, event) for event in _EVENTS):
        if _take_stock in handlers:
            handlers.remove(_take_stock)
