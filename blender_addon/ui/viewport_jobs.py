"""The base of jobs that the user steers in a viewport, which can be navigated meanwhile."""

from collections.abc import Iterable
from typing import Any, ClassVar

from bpy.types import Event, Object

from ...core.errors import EncounterError
from ..context import Context
from ..live.scheduler import running_jobs
from ..scene import changes
from ..scene.rendering import is_rendering
from .operators import JobOperator, Status

# Operators that move the view and nothing else, by the start of their names.
NAVIGATION = tuple(
    f"view3d.{name}"
    for name in (
        *("rotate", "move", "zoom", "dolly", "ndof_", "view_orbit", "view_pan", "view_roll"),
        *("view_axis", "view_persportho", "view_camera", "view_all", "view_selected"),
        *("view_center_pick", "view_center_cursor"),
    )
)
MODIFIERS = ("shift", "ctrl", "alt", "oskey")
EITHER = -1  # as the state of a modifier in a keymap item


class ViewportJob(JobOperator):
    """Its `work` sets `is_steered` and yields for as long as that stays on. Meanwhile `steer` gets
    the events, and Esc closes the work."""

    without_viewport: ClassVar[str]  # what to tell a script

    def steer(self, context: Context, event: Event) -> bool:
        """Handles an event. Returns whether it may go on to move the view."""
        raise NotImplementedError

    def run(self, context: Context) -> str | None:
        raise EncounterError(self.without_viewport)

    def invoke(self, context: Context, event: Event) -> Status:
        areas = [context.area, *(context.screen.areas if context.screen else ())]
        self.area: Any = next((area for area in areas if area and area.type == "VIEW_3D"), None)
        if self.area is None:
            return self.execute(context)
        self.region: Any = [region for region in self.area.regions if region.type == "WINDOW"][-1]
        self.is_steered = False
        self._needed: dict[int, str] = {}
        self._checked = changes.revisions.structure
        return super().invoke(context, event)

    def depend_on(self, objects: Iterable[Object]) -> None:
        """The job ends if a script or another add-on deletes one of these."""
        self._needed |= {obj.session_uid: obj.name for obj in objects}

    def _deleted_name(self, context: Context) -> str | None:
        context.evaluated_depsgraph_get()
        if self._checked == changes.revisions.structure:
            return None
        self._checked = changes.revisions.structure
        there = {obj.session_uid for obj in context.scene.objects}
        return next((name for uid, name in self._needed.items() if uid not in there), None)

    def modal(self, context: Context, event: Event) -> Status:
        if self in running_jobs and (name := self._deleted_name(context)):
            self.cancel(context)
            self.warn(f"'{name}' was deleted, so {self.bl_label} has ended")
            return {"CANCELLED"}
        if not self.is_steered or event.type == "ESC" or is_rendering():
            return super().modal(context, event)
        changes.revisions.held = False  # so that overlays follow
        try:
            may_navigate = self.steer(context, event)
        except EncounterError as error:
            self.cancel(context)
            return self.fail(error)
        except BaseException:
            self.cancel(context)
            raise
        passes = may_navigate and (event.type == "MOUSEMOVE" or navigates(context, event))
        return {"PASS_THROUGH"} if passes and self.region_under(event) else {"RUNNING_MODAL"}

    def region_under(self, event: Event) -> Any:
        return region_under(self.area, event)

    def _drop_work(self, context: Context) -> None:
        self.is_steered = False
        super()._drop_work(context)


def region_under(area: Any, event: Event) -> Any:
    """The 3D region that the mouse is over, unless a header or a sidebar lies on top."""
    under = [
        region
        for region in area.regions
        if 0 <= event.mouse_x - region.x < region.width
        and 0 <= event.mouse_y - region.y < region.height
    ]
    return under[0] if [region.type for region in under] == ["WINDOW"] else None


def navigates(context: Context, event: Event) -> bool:
    """Whether the user's keymap moves the view with this key or button."""
    keyconfigs: Any = context.window_manager.keyconfigs
    return any(
        item.type in _names_of(event.type)
        and item.active
        and item.idname.startswith(NAVIGATION)
        and item.idname != "view3d.zoom_border"
        and item.key_modifier == "NONE"
        and all(getattr(item, key) in (EITHER, getattr(event, key)) for key in MODIFIERS)
        for item in keyconfigs.user.keymaps["3D View"].keymap_items
    )


def _names_of(kind: str) -> tuple[str, ...]:
    """A keymap says "in" and "out" for the wheel, whose events say "up" and "down"."""
    is_wheel = kind in ("WHEELUPMOUSE", "WHEELDOWNMOUSE")
    return (kind, "WHEELINMOUSE", "WHEELOUTMOUSE") if is_wheel else (kind,)
