"""Playtest: the modal operator that turns keys into a live run."""

from typing import Any

import numpy as np
from bpy.types import Event
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

from ...core.errors import EncounterError
from ...core.numerics.arrays import Vec3
from ...core.simulation.player import view_directions
from ...core.work import Work, part
from ..animation.channels import require_keyable
from ..context import Context
from ..live.scheduler import redraw
from ..reading.roles import acts
from ..reading.scenario import cast_of, read_cast
from ..scene import changes
from ..scene.roles import the_player
from ..scene.units import metres_per_unit
from ..ui.operators import JobOperator, Status
from . import hud
from .bakes import NO_PLAYER, summary
from .bullets import bullets_put_away
from .preview_poses import preview_poses
from .session import Session

RIGHT, LEFT = {"D", "RIGHT_ARROW"}, {"A", "LEFT_ARROW"}
AHEAD, BACK = {"W", "UP_ARROW"}, {"S", "DOWN_ARROW"}
CROUCH = {"C", "LEFT_SHIFT"}
KEEP = {"RET", "NUMPAD_ENTER"}
VIEW_KEYS = [f"NUMPAD_{digit}" for digit in range(10)]
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF_MOTION", "MOUSEMOVE", *VIEW_KEYS)
VIEW_MARGIN = 0.2  # share of the viewport's size: nearer its edge, the view moves with the player


class ENCOUNTER_OT_playtest(JobOperator):
    """Walk the player with W, A, S and D while the actors react. Enter keeps the run"""

    bl_idname = "encounter.playtest"
    bl_label = "Playtest"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return NO_PLAYER if the_player(context.scene) is None else None

    def run(self, context: Context) -> str | None:
        raise EncounterError("Playtest needs a 3D viewport and keys: from a script, use Simulate")

    def invoke(self, context: Context, event: Event) -> Status:
        areas = [context.area, *(context.screen.areas if context.screen else ())]
        area: Any = next((area for area in areas if area and area.type == "VIEW_3D"), None)
        if area is None:
            return self.execute(context)
        self._region = next(region for region in area.regions if region.type == "WINDOW")
        self._view, self._overlay = area.spaces.active.region_3d, area.spaces.active.overlay
        self.session: Session | None = None  # while the keys are the player's
        self._held: set[str] = set()
        return super().invoke(context, event)

    def work(self, context: Context) -> Work[str]:
        scene, player = context.scene, the_player(context.scene)
        assert player is not None
        require_keyable(player)
        cast = yield from part(read_cast(context, live=True), 0.0, 0.7)
        session = Session(context, cast, player)
        yield from part(session.run.encounter.prepare(), 0.7, 1.0)

        looked_at, overlays = self._view.view_location.copy(), self._overlay.show_overlays
        with (
            bullets_put_away(scene),
            preview_poses(scene, player, [*filter(acts, cast_of(scene))]) as shown,
        ):
            try:
                self.session, self._poses, self._overlay.show_overlays = session, shown, True
                session.show(shown)
                # From here `modal` drives the play, until Enter lets this go on or Esc closes it.
                while self.session:
                    yield 1.0
            finally:
                self.session = hud.current.drawing = None
                self._view.view_location, self._overlay.show_overlays = looked_at, overlays
                redraw()

        yield from session.keep(context)
        for note in session.run.encounter.notes:
            self.warn(note)
        return f"Kept the run. {summary(session.run.encounter.tally)}"

    def modal(self, context: Context, event: Event) -> Status:
        if self.session is None or event.type == "ESC":
            return super().modal(context, event)
        if event.type.startswith(NAVIGATION):
            if event.type == "MIDDLEMOUSE":
                self._held.clear()  # orbiting would swallow their release
            return {"PASS_THROUGH"} if self._is_over_view(event) else {"RUNNING_MODAL"}
        try:
            self._play(context, event, self.session)
        except EncounterError as error:
            self.cancel(context)
            return self.fail(error)
        except BaseException:
            self.cancel(context)
            raise
        return {"RUNNING_MODAL"}

    def _play(self, context: Context, event: Event, session: Session) -> None:
        if hud.current.drawing is None:
            changes.revisions.held = False  # sectors and rings follow the play
            context.window.cursor_modal_restore()
            context.workspace.status_text_set(hud.KEYS)
        # Up to now with the keys as they were, so that a tap between two redraws counts too.
        held, before = self._held, session.run.player.feet
        axes = [bool(held & RIGHT) - bool(held & LEFT), bool(held & AHEAD) - bool(held & BACK)]
        directions = view_directions(np.array(self._view.view_matrix.to_3x3()).T)
        session.catch_up(np.array(axes) @ directions, bool(held & CROUCH))
        self._follow(context, before, session.run.player.feet)

        if event.type == "TIMER":
            session.show(self._poses)
            hud.current.drawing = hud.playing(session.run)
            redraw()
        elif event.type == "WINDOW_DEACTIVATE":
            held.clear()
        elif event.value == "RELEASE":
            held.discard(event.type)
        elif event.value == "PRESS" and event.type in KEEP:
            self.session = None
        elif event.value == "PRESS" and event.type == "R" and not event.is_repeat:
            before = session.run.player.feet
            session.restart()
            self._follow(context, before, session.run.player.feet)
        elif event.value == "PRESS":
            held.add(event.type)

    def _follow(self, context: Context, before: Vec3, after: Vec3) -> None:
        """Moves the view along where the player is heading off the screen."""
        scale, size = metres_per_unit(context.scene), (self._region.width, self._region.height)

        def off_centre(point: Vec3) -> float:
            spot = location_3d_to_region_2d(self._region, self._view, (point / scale).tolist())
            return np.inf if spot is None else float(np.abs(np.array(spot) / size - 0.5).max())

        if off_centre(after) >= max(0.5 - VIEW_MARGIN, off_centre(before)):
            self._view.view_location += Vector(((after - before) / scale).tolist())

    def _is_over_view(self, event: Event) -> bool:
        region = self._region
        x, y = event.mouse_x - region.x, event.mouse_y - region.y
        return bool(0 <= x < region.width and 0 <= y < region.height)
