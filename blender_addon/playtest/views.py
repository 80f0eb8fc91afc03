"""How a viewport shows a playtest: as the user left it, from the eyes, or from behind."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
from bpy.types import Event, Object, ViewLayer
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Matrix, Vector

from ...core.movement.play_camera import PlayCamera
from ...core.numerics.arrays import UP, Floats, Vec3
from ...core.simulation.live import LiveRun
from ...core.simulation.player import view_directions
from ..actors import cutaway
from ..context import Context, current_context
from ..scene.characters import character_of
from ..scene.objects import selected, unless_removed
from ..scene.units import metres_per_unit
from ..viewport.borrowing import overridden, view_kept
from ..viewport.clipping import shown_cut
from .mouse import mouse_held
from .preferences import Controls
from .session import Session

VIEW_MARGIN = 0.2  # share of the viewport's size: nearer its edge, the view moves with the player
RADIANS_A_PIXEL = 0.0025
VIEWPORT_SENSOR = 72.0  # mm across the longer side, for a viewport's lens
PITCH_FROM_BEHIND = math.radians(-18)
# Shares of the player's height: on a shorter boom its body is hidden, until the boom is longer.
TOO_NEAR, FAR_ENOUGH = 0.4, 0.5
# Aids to editing, which only get in the way at eye level.
CLUTTER = (
    *("show_cursor", "show_relationship_lines", "show_outline_selected", "show_object_origins"),
    *("show_text", "show_axis_x", "show_axis_y"),
)


class FreeView:
    """The user's own view, which moves along where the player is heading off the screen."""

    is_free = shows_body = shows_capsule = True

    def __init__(self, area: Any, region: Any, session: Session) -> None:
        self._area, self._region, self._view, self._session = area, region, region.data, session
        self._feet = session.run.player.feet

    @contextmanager
    def shown(self, context: Context, controls: Controls) -> Iterator[None]:
        with view_kept(self._view):
            yield

    @property
    def directions(self) -> Floats:
        """Right and ahead (2, 2)."""
        return view_directions(np.array(self._view.view_matrix.to_3x3()).T)

    @property
    def callout_place(self) -> Vec3:
        """Where words about the player are in view."""
        player = self._session.run.player
        return player.feet + UP * player.height

    @property
    def aim(self) -> float:
        """The heading along which the player throws."""
        return self._session.run.player.heading

    def point_at(self, event: Event) -> None:
        """The mouse has moved."""

    def restart(self) -> None:
        """The player is back at its start."""

    def follow(self, context: Context) -> None:
        scale, size = metres_per_unit(context.scene), (self._region.width, self._region.height)
        before, self._feet = self._feet, self._session.run.player.feet

        def off_centre(point: Vec3) -> float:
            spot = location_3d_to_region_2d(self._region, self._view, (point / scale).tolist())
            return np.inf if spot is None else float(np.abs(np.array(spot) / size - 0.5).max())

        if off_centre(self._feet) >= max(0.5 - VIEW_MARGIN, off_centre(before)):
            self._view.view_location += Vector(((self._feet - before) / scale).tolist())


class FirstPerson(FreeView):
    is_free = shows_capsule = False
    first_pitch, is_cut = 0.0, False

    @contextmanager
    def shown(self, context: Context, controls: Controls) -> Iterator[None]:
        self.restart()
        self._controls = controls
        self._mouse: tuple[int, int] | None = None
        space, scale = self._area.spaces.active, metres_per_unit(context.scene)
        half_width = math.tan(controls.field_of_view / 2)
        near = self._camera.clearance / math.hypot(1, half_width, half_width) / 2 / scale
        with (
            view_kept(self._view),
            overridden(space, lens=VIEWPORT_SENSOR / 2 / half_width, clip_start=near),
            overridden(space, lock_object=None, lock_cursor=False, show_gizmo=False),
            overridden(space.overlay, **dict.fromkeys(CLUTTER, False)),
            overridden(cutaway.state, uncut=None if self.is_cut else self._region.as_pointer()),
            mouse_held(context, self._area, self._region),
            ExitStack() as self._hiding,
        ):
            self._view.is_orthographic_side_view = False
            self._view.view_perspective = "PERSP"
            yield

    @property
    def directions(self) -> Floats:
        return view_directions(self._camera.rotation)

    @property
    def callout_place(self) -> Vec3:
        return self._pivot

    @property
    def aim(self) -> float:
        return self._camera.heading

    def point_at(self, event: Event) -> None:
        before, self._mouse = self._mouse, (event.mouse_x, event.mouse_y)
        if before is not None:
            controls, preferences = self._controls, current_context().preferences
            # The screen's own density. `pixel_size` would also count the user's Line Width.
            pixel = preferences.system.ui_scale / preferences.view.ui_scale
            right, up = np.subtract(self._mouse, before) * RADIANS_A_PIXEL / pixel
            up = -up if controls.invert_mouse else up
            self._camera.turn(right * controls.mouse_speed, up * controls.mouse_speed)

    def restart(self) -> None:
        scenario, heading = self._session.cast.scenario, self._session.run.player.heading
        stature = scenario.player.body.height
        self._camera = PlayCamera(scenario.level, stature, heading, self.first_pitch)
        self._followed_at = time.perf_counter()

    def follow(self, context: Context) -> None:
        before, self._followed_at = self._followed_at, time.perf_counter()
        self._camera.level = self._session.run.encounter.level  # with its doors as they now are
        place = self._place(context, self._session.run, self._followed_at - before)
        view, rotation = self._view, self._camera.rotation
        view.view_rotation = Matrix(rotation.tolist()).to_quaternion()
        view.view_distance = self._camera.stature / metres_per_unit(context.scene)
        self._pivot: Vec3 = place - rotation[:, 2] * self._camera.stature
        view.view_location = (self._pivot / metres_per_unit(context.scene)).tolist()

    def _place(self, context: Context, run: LiveRun, elapsed: float) -> Vec3:
        self._show_body(context, False)
        return self._eye(run, elapsed)

    def _eye(self, run: LiveRun, elapsed: float) -> Vec3:
        return self._camera.eye(run.player.feet, run.player.height, run.encounter.time, elapsed)

    def _show_body(self, context: Context, shown: bool) -> None:
        if shown:
            self._hiding.close()
        elif self.shows_body:
            self._hiding.enter_context(_hidden(context, self._session.player))
        self.shows_body = shown


class ThirdPerson(FirstPerson):
    first_pitch, is_cut = PITCH_FROM_BEHIND, True

    def _place(self, context: Context, run: LiveRun, elapsed: float) -> Vec3:
        camera, eye = self._camera, self._eye(run, elapsed)
        top = shown_cut(self._area.spaces.active, self._view) * metres_per_unit(context.scene)
        place = camera.behind(eye, run.encounter.time, elapsed, top)
        is_far = camera.boom > (TOO_NEAR if self.shows_body else FAR_ENOUGH) * camera.stature
        # A model does not crouch, and would block the view: the capsule stands in for it.
        self._show_body(context, is_far and run.player.crouch == 0)
        self.shows_capsule = is_far and (run.player.crouch > 0 or self._session.player.data is None)
        return place


VIEWS = {"FREE": FreeView, "FIRST_PERSON": FirstPerson, "THIRD_PERSON": ThirdPerson}


@contextmanager
def nothing_selected(context: Context) -> Iterator[None]:
    """What is selected shows its handles, rings and sizes, which would cover the game."""
    layer = context.view_layer
    with ExitStack() as undo:
        for obj in selected(context):
            undo.callback(unless_removed, _show, obj, True, layer)
            obj.select_set(False, view_layer=layer)
        yield


@contextmanager
def _hidden(context: Context, player: Object) -> Iterator[None]:
    """Hides the body and what it carries, which a camera inside them would see from within."""
    layer = context.view_layer
    rig = character_of(player)
    with ExitStack() as undo:
        for obj in (rig, *rig.children_recursive):
            if obj.type != "LIGHT" and obj.visible_get(view_layer=layer):
                undo.callback(unless_removed, _show, obj, obj.select_get(view_layer=layer), layer)
                obj.hide_set(True, view_layer=layer)
        yield


def _show(obj: Object, is_selected: bool, layer: ViewLayer) -> None:
    if obj.name in layer.objects:
        obj.hide_set(False, view_layer=layer)
        obj.select_set(is_selected, view_layer=layer)  # hiding deselects
