"""What each guard covers and sees on this frame, shared by the overlay, handles and panel."""

import time
from dataclasses import dataclass, field
from weakref import WeakSet

import bpy
from bpy.types import Object, Scene

from ...core.drawing.sector_profiles import Stances, movers_near
from ...core.drawing.sector_view import DRAFT_EFFORT, FloorView, floor_view
from ...core.numerics.arrays import Vec3
from ...core.perception.gazes import Gazes
from ...core.perception.verdict import Verdict, judge
from ...core.world.geometry import Geometry, Piece
from ...core.world.level import AnimatedLevel
from ..context import Context
from ..live.results import Live
from ..reading.guards import (
    GazeValues,
    feet_and_height,
    gaze_values,
    gazes_of,
    sight_point,
    stances_of,
    target_of,
)
from ..reading.level import read_level
from ..ui.operators import redraw
from ..viewport.drawing import Drawing

# A sector that has stood still for this long is worth drawing with full effort.
REST_SECONDS = 0.25


@dataclass(eq=False)
class Watch:
    """One guard in one place. Its `view` starts as a draft, so that dragging stays quick."""

    gaze: Gazes
    level: AnimatedLevel
    stances: Stances
    feet: float
    drawings: dict[tuple[bool, ...], Drawing] = field(default_factory=dict)
    since: float = field(default_factory=time.monotonic)
    _view: FloorView | None = None

    @property
    def view(self) -> FloorView:
        if self._view is None:
            self._view = floor_view(self.gaze, self.level, self.stances, self.feet, DRAFT_EFFORT)
            if self._view.rough:
                _drafts.add(self)
                if not bpy.app.timers.is_registered(sharpen_drafts):
                    bpy.app.timers.register(sharpen_drafts, first_interval=REST_SECONDS)
        return self._view

    def sharp_view(self) -> FloorView:
        if self._view is None or self in _drafts:
            self._view = floor_view(self.gaze, self.level, self.stances, self.feet)
            self.drawings.clear()
            _drafts.discard(self)
        return self._view


_drafts: WeakSet[Watch] = WeakSet()


def sharpen_drafts() -> float | None:
    """A timer. It does one sector a call, so that the window stays responsive."""
    rested = [draft for draft in _drafts if time.monotonic() - draft.since >= REST_SECONDS]
    if rested:
        rested[0].sharp_view()
        redraw()
    if not _drafts:
        return None
    return 0.0 if len(rested) > 1 else REST_SECONDS


def stop_sharpening() -> None:
    _drafts.clear()
    if bpy.app.timers.is_registered(sharpen_drafts):
        bpy.app.timers.unregister(sharpen_drafts)


def _read_surroundings(context: Context, scene: Scene) -> tuple[AnimatedLevel, Stances]:
    return read_level(context), stances_of(scene)


def _read_target(context: Context, target: Object) -> tuple[Vec3, float]:
    depsgraph = context.evaluated_depsgraph_get()
    point = sight_point(target, depsgraph, stances_of(context.scene))
    return point, feet_and_height(target, depsgraph)[1]


def _read_pose(context: Context, guard: Object) -> GazeValues:
    return gaze_values(guard, context.evaluated_depsgraph_get())


# Read once for all guards. Each hands back the very same value for as long as nothing changed.
_surroundings = Live(_read_surroundings, lambda values: values)
_target = Live(_read_target, lambda values: values)
_gaze = Live(_read_pose, gazes_of)

WatchInputs = tuple[Gazes, Geometry, tuple[Piece, ...], Stances, float]


def _read_watch(context: Context, guard: Object) -> WatchInputs:
    scene = context.scene
    gaze, (level, stances) = _gaze(context, guard), _surroundings(context, scene)
    if (target := target_of(guard, scene)) is not None:
        height = _target(context, target)[1]
        if height < stances.sight_height:
            stances = Stances(height, stances.body)
    feet = feet_and_height(guard, context.evaluated_depsgraph_get())[0]
    # A door on the far side of the level must not make every sector start again.
    return gaze, level.fixed, movers_near(level, gaze), stances, float(feet[2])


def _new_watch(inputs: WatchInputs) -> Watch:
    gaze, fixed, movers, stances, feet = inputs
    return Watch(gaze, AnimatedLevel(fixed, (movers,)), stances, feet)


watch = Live(_read_watch, _new_watch)


def _read_verdict(context: Context, guard: Object) -> tuple[Gazes, Vec3, AnimatedLevel] | None:
    target = target_of(guard, context.scene)
    if target is None:
        return None
    own = watch(context, guard)
    return own.gaze, _target(context, target)[0], own.level


def _judged(inputs: tuple[Gazes, Vec3, AnimatedLevel] | None) -> Verdict | None:
    return None if inputs is None else judge(*inputs)


verdict = Live(_read_verdict, _judged)
