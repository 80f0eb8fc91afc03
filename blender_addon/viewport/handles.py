"""Gizmo handles: a feature says where each one is, and what dragging it to a point means."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import bpy
import numpy as np
from bpy.types import Event, Gizmo, GizmoGroup, Object, Scene
from bpy_extras import view3d_utils
from mathutils import Matrix

from ...core.errors import EncounterError
from ...core.numerics.arrays import Vec3, dot, length, unit
from ..context import Context
from ..scene.formats import is_newer
from ..scene.objects import active, is_editable
from ..scene.roles import subject
from ..scene.settings import peek
from ..scene.units import SCALED_UNITS, metres_per_unit
from .drawing import NEUTRAL, Color, circle, fan
from .palette import preferred

GRAB_PIXELS = 12
PRECISE_SHARE = 0.1  # of the mouse's movement, while Shift is held
SNAP_METRES, SNAP_RADIANS = 0.25, np.radians(5)  # while Ctrl is held
# Seen more edge-on than this, a plane or an axis would fling the handle to the horizon.
MIN_SINE_TO_VIEW = 0.05


class Drag(Protocol):
    def to(self, point: Vec3, is_ctrl_held: bool) -> str:
        """Follows the mouse, and returns what the header says."""

    def end(self, is_cancelled: bool) -> None:
        """Puts everything back, or makes an undo step."""


@dataclass(frozen=True, eq=False)
class Handle:
    position: Vec3  # world metres
    data: Any  # the settings or object that hold the property
    name: str
    value_at: Callable[[Vec3], Any]  # a dragged-to point to the value, in Blender's units
    axis: Vec3 | None = None  # it slides along this,
    normal: Vec3 | None = None  # or in the plane across this, or else in the plane of the view
    color: Color = NEUTRAL

    def grab(self, scene: Scene) -> Drag:
        return _PropertyDrag(self, scene)


@dataclass(frozen=True, eq=False)
class SlideHandle:
    """For a drag along `axis` that changes more than one property."""

    position: Vec3
    data: Any
    grab: Callable[[Scene], Drag]
    axis: Vec3
    color: Color = NEUTRAL
    normal: None = None


class _PropertyDrag:
    def __init__(self, handle: Handle, scene: Scene) -> None:
        self._handle, self._scene = handle, scene
        self._prop = handle.data.bl_rna.properties[handle.name]
        self._original = np.array(getattr(handle.data, handle.name)).tolist()

    def to(self, point: Vec3, is_ctrl_held: bool) -> str:
        handle, prop = self._handle, self._prop
        value = np.asarray(handle.value_at(point), dtype=np.float64)
        scale = metres_per_unit(self._scene) if prop.unit in SCALED_UNITS else 1.0
        if is_ctrl_held:
            step = SNAP_RADIANS if prop.unit == "ROTATION" else SNAP_METRES / scale
            value = np.round(value / step) * step
        if np.isfinite(value).all():
            setattr(handle.data, handle.name, value.tolist())
        shown = np.atleast_1d(getattr(handle.data, handle.name)) * scale
        return f"{prop.name}: {_with_unit(shown, prop.unit)}    Shift: precise    Ctrl: snap"

    def end(self, is_cancelled: bool) -> None:
        handle = self._handle
        if is_cancelled:
            setattr(handle.data, handle.name, self._original)
        elif not np.array_equal(getattr(handle.data, handle.name), self._original):
            if self._scene.tool_settings.use_keyframe_insert_auto:
                handle.data.keyframe_insert(handle.name)
            bpy.ops.ed.undo_push(message=self._prop.name)


class HandleGroup(GizmoGroup):
    """Handles of the selected, active object with `role`. A subclass sets that and `bl_label`."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT", "SHOW_MODAL_ALL"}
    role: ClassVar[str]

    @staticmethod
    def handles(context: Context, obj: Object) -> Sequence[Handle | SlideHandle]:
        """Runs on every redraw: keep it cheap. An `EncounterError` hides the handles."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj, picked = subject(context, cls.role), active(context)
        if obj is None or picked is None or not picked.select_get():
            return False
        shown = context.mode == "OBJECT" and peek(context.scene, "show_overlays") is not False
        return shown and obj.visible_get() and not is_newer(obj)

    @classmethod
    def current(cls, context: Context) -> Sequence[Handle | SlideHandle]:
        obj = subject(context, cls.role)
        try:
            handles = () if obj is None else cls.handles(context, obj)
        except EncounterError:
            return ()
        return [handle for handle in handles if is_editable(handle.data.id_data)]

    def setup(self, context: Context) -> None:
        """Gizmos are made as they are needed, in `draw_prepare`."""

    def draw_prepare(self, context: Context) -> None:
        handles = self.current(context)
        while len(self.gizmos) < len(handles):
            self.gizmos.new(ENCOUNTER_GT_handle.bl_idname)
        view: Any = context.region_data
        facing = view.view_matrix.inverted().to_3x3().to_4x4()
        gizmo: Any
        for index, gizmo in enumerate(self.gizmos):
            gizmo.index, gizmo.hide = index, index >= len(handles)
            if not gizmo.hide:
                position = handles[index].position / metres_per_unit(context.scene)
                gizmo.matrix_basis = Matrix.Translation(position.tolist()) @ facing
                gizmo.tint = preferred(handles[index].color)[:3]


class ENCOUNTER_GT_handle(Gizmo):
    """A dot that sets a property. Shift is precise, Ctrl snaps, and Esc puts the value back."""

    bl_idname = "ENCOUNTER_GT_handle"
    __slots__ = ("_disc", "_drag", "_handle", "_mouse", "_point", "index", "tint")
    index: int
    tint: Any

    def setup(self) -> None:
        disc = fan(circle(np.zeros(3), 1.0, sides=24), np.zeros(3))
        self._disc = self.new_custom_shape("TRIS", disc.reshape(-1, 3).tolist())
        self.scale_basis, self.alpha, self.alpha_highlight = 0.1, 1.0, 1.0
        self.use_draw_modal = True

    def draw(self, context: Context) -> None:
        lit = self.is_highlight or self.is_modal
        rings = (1.0, (0.05, 0.05, 0.07)), (0.82, (1.0, 1.0, 1.0)), (0.64, self.tint)
        for size, color in rings:
            self.color = self.color_highlight = color
            matrix = self.matrix_world @ Matrix.Scale(size * (1.3 if lit else 1.0), 4)
            self.draw_custom_shape(self._disc, matrix=matrix)

    def test_select(self, context: Context, location: Any) -> int:
        centre = self.matrix_basis.translation
        spot = view3d_utils.location_3d_to_region_2d(context.region, context.region_data, centre)
        reach = GRAB_PIXELS * context.preferences.system.ui_scale
        return 0 if spot is not None and length(np.array(spot) - location) <= reach else -1

    def invoke(self, context: Context, event: Event) -> set[Any]:
        group: Any = self.group
        handles = group.current(context)
        if self.index >= len(handles):
            return {"CANCELLED"}
        self._handle: Handle | SlideHandle = handles[self.index]
        self._drag = self._handle.grab(context.scene)
        self._point = self._handle.position
        self._mouse = self._under_mouse(context, event)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event, tweak: Any) -> set[Any]:
        mouse = self._under_mouse(context, event)
        precise = "PRECISE" in tweak
        self._point = self._point + (mouse - self._mouse) * (PRECISE_SHARE if precise else 1.0)
        self._mouse = mouse
        context.area.header_text_set(self._drag.to(self._point, "SNAP" in tweak))
        return {"RUNNING_MODAL"}

    def exit(self, context: Context, cancel: bool | None) -> None:
        context.area.header_text_set(None)
        self._drag.end(bool(cancel))

    def _under_mouse(self, context: Context, event: Event) -> Vec3:
        """The point on the handle's axis or plane that the mouse is over."""
        view = context.region, context.region_data
        pixel = event.mouse_region_x, event.mouse_region_y
        handle, scale = self._handle, metres_per_unit(context.scene)
        near = view3d_utils.region_2d_to_location_3d(
            *view, pixel, (handle.position / scale).tolist()
        )
        in_view_plane = np.array(near) * scale
        ray = np.array(view3d_utils.region_2d_to_vector_3d(*view, pixel))
        offset = in_view_plane - handle.position
        point: Vec3 = in_view_plane
        if handle.axis is not None:
            axis = unit(handle.axis)
            across = axis - ray * dot(axis, ray)
            squared_sine = max(float(dot(across, across)), MIN_SINE_TO_VIEW**2)
            point = handle.position + axis * dot(offset, across) / squared_sine
        elif handle.normal is not None:
            normal = unit(handle.normal)
            slide = ray if abs(dot(ray, normal)) > MIN_SINE_TO_VIEW else normal
            point = in_view_plane - slide * dot(offset, normal) / dot(slide, normal)
        return point


def _with_unit(values: Vec3, unit_name: str) -> str:
    if unit_name == "ROTATION":
        return f"{np.degrees(values[0]):.1f}°"
    suffix = {"LENGTH": " m", "VELOCITY": " m/s"}.get(unit_name, "")
    return ", ".join(f"{value:.3f}" for value in values) + suffix
