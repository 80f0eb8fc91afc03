"""One object of the blockout: what it describes, and keeping its mesh to that."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.blockout.cover import Cover, cover_height
from ...core.blockout.flights import Flight
from ...core.blockout.frames import SAME_PLACE, Frame
from ...core.blockout.openings import Opening
from ...core.blockout.rooms import Room
from ...core.blockout.shapes import Shape
from ...core.blockout.solids import Solid
from ...core.numerics.arrays import Floats, Points, Vec3, transformed
from ..reading.rooms import Placement, read_room
from ..scene.formats import is_newer
from ..scene.meshes import column
from ..scene.objects import is_editable, lineage
from ..scene.roles import PIECE_ROLES
from ..scene.settings import peek, settings
from ..scene.units import in_metres, metres, metres_per_unit, player_body
from .materials import PAINTS, material_of
from .meshes import MeshData, is_as_written, record

TILTED = "Tilted or flat, so it is not built: clear its X and Y rotation, and its scale"
EDITED = "Edited by hand, so it no longer follows"


def role_in_blockout(obj: Object) -> str | None:
    if peek(obj) is not None and obj.type == "MESH":
        for role in PIECE_ROLES:
            stored = peek(obj, role)
            if stored is not None and (stored.enabled or stored.is_converted):
                return role
    return None


def is_animated(obj: Object) -> bool:
    played = obj.animation_data
    is_keyed = played is not None and (played.action or played.drivers or played.nla_tracks)
    return bool(is_keyed or obj.constraints)


@dataclass(eq=False)
class Piece:
    obj: Any
    role: str
    part: Room | Opening | Flight | Cover | None = None  # None while it cannot be built
    placement: Placement | None = None
    carrier: int = 0  # what animates it. Only pieces that move together fit together
    solid: Solid | None = None  # of a room
    name_place: Vec3 | None = None  # of a room
    flight_problem: str | None = None
    is_edited: bool = False
    revision: int = 0  # rises whenever any of the above may have changed
    # As last seen, to tell Apply Transform from a move.
    matrix: Floats | None = None
    vertices: Points = field(default_factory=lambda: np.zeros((0, 3)))
    own_scale: tuple[float, ...] = (1.0, 1.0, 1.0)
    written: Shape | None = None  # what its mesh was last made of

    @property
    def stored(self) -> Any:
        return getattr(settings(self.obj), self.role)

    @property
    def is_ours(self) -> bool:
        """Whether its settings and its place may be changed."""
        return self.stored.enabled and is_editable(self.obj) and not is_newer(self.obj)

    @property
    def follows(self) -> bool:
        """Whether its mesh is rebuilt."""
        return self.is_ours and not self.is_edited and self.obj.data.library is None

    @property
    def is_busy(self) -> bool:
        return bool(self.obj.mode != "OBJECT" or self.obj.data.is_editmode)

    @property
    def problem(self) -> str | None:
        if isinstance(self.part, Flight):
            return self.flight_problem
        if isinstance(self.part, Opening):
            return self.part.problem
        return TILTED if self.part is None and self.role in ("room", "stairs") else None

    def look_at_mesh(self, scale: float) -> bool:
        """Notes hand edits. Returns whether a transform was applied to it since the last look."""
        if self.is_busy:
            return False
        obj, stored, vertices = self.obj, self.stored, column(self.obj.data.vertices, "co", 3)
        matrix = in_metres(obj.matrix_world, 1.0)
        was_applied = self._has_only_changed_space(vertices, matrix, SAME_PLACE / scale)
        if was_applied and is_editable(obj) and self.matrix is not None:
            change = np.linalg.pinv(matrix) @ self.matrix
            # Blender 5 also turns the faces round, as it applies a mirror.
            is_intact = np.linalg.det(change) < 0 or is_as_written(obj, stored, anywhere=True)
            if is_intact and not self.is_edited:
                record(obj, stored)
            if self.role != "opening":
                before = np.reshape(stored.applied, (4, 4))
                before = before if stored.is_property_set("applied") else np.eye(4)
                stored.applied = (change @ before).ravel().tolist()
        self.is_edited = not is_as_written(obj, stored)
        if self.is_edited or not np.array_equal(vertices, self.vertices):
            self.vertices, self.written = vertices, None
        return was_applied

    def _has_only_changed_space(self, vertices: Points, matrix: Floats, tolerance: float) -> bool:
        if self.matrix is None or vertices.shape != self.vertices.shape:
            return False
        if np.array_equal(vertices, self.vertices) or not np.isfinite(matrix).all():
            return False
        shifts = transformed(matrix, vertices) - transformed(self.matrix, self.vertices)
        return bool(np.abs(shifts).max() < tolerance)

    def remember_place(self) -> None:
        obj = self.obj
        self.matrix, self.own_scale = in_metres(obj.matrix_world, 1.0), obj.scale[:]

    def read(self, scene: Scene) -> None:
        """Of anything but an opening, which depends on the rooms."""
        stored = self.stored
        self.carrier = next((one.session_uid for one in lineage(self.obj) if is_animated(one)), 0)
        self.placement = placement = Placement.of(self.obj, stored, scene)
        self.remember_place()
        if placement is None:
            self.part = None
        elif self.role == "room":
            self.part = read_room(stored, placement, scene)
        elif self.role == "stairs":
            run, width, rise = (
                metres(stored, name, scene) * abs(stretch)
                for name, stretch in zip(("run", "width", "rise"), placement.stretch, strict=True)
            )
            self.part = Flight(
                placement.frame, run, rise, width, player_body(scene), stored.use_ramp
            )
        else:
            size = placement.stretched(*stored.size) * metres_per_unit(scene)
            height = cover_height(player_body(scene), stored.kind == "HIGH") * placement.stretch[2]
            self.part = Cover(placement.frame, size.real, abs(size.imag), height)

    def write(self, shape: Shape, scale: float, *, is_checked: bool) -> bool:
        """Returns whether the mesh had to change. `is_checked` by `look_at_mesh`, just now."""
        assert self.part is not None and self.matrix is not None
        obj, frame = self.obj, self.part.frame
        if not np.linalg.det(to_world := in_metres(self.matrix, scale)):
            return False
        to_local = np.linalg.inv(to_world) @ frame.matrix
        tolerance = SAME_PLACE / 4 * float(np.abs(to_local[:3, :3]).max())
        if self.written is shape:
            shifts = transformed(to_local, shape.vertices) - self.vertices
            if np.abs(shifts).max(initial=0) <= tolerance:
                return False
        uvs = shape.grid_coordinates(Frame() if self.carrier or self.role != "room" else frame)
        new = MeshData.of(shape, uvs, to_local)
        if new.is_like(MeshData.read(obj.data), tolerance):
            self.written = shape
            return False
        if not is_checked:  # a script's edit may not have been reported
            self.is_edited = not is_as_written(obj, self.stored)
        if not self.follows:
            return False
        if obj.data.users > 1 + obj.data.use_fake_user:  # after Alt+D
            obj.data = obj.data.copy()
        if not self.stored.written and not obj.data.materials:
            for paint in PAINTS[self.role]:
                obj.data.materials.append(material_of(paint))
        new.write(obj.data, shape.wires)
        record(obj, self.stored)
        self.vertices, self.written = new.vertices, shape
        return True
