"""What each guard covers and sees on this frame, shared by the overlay, handles and panel."""

from dataclasses import dataclass, replace
from functools import cached_property

from bpy.types import Object, Scene

from ...core.numerics.arrays import Floats, Vec3, transformed
from ...core.numerics.equality import ByIdentity
from ...core.perception.gazes import Gazes
from ...core.perception.verdict import Judgement, judge
from ...core.sectors.profiles import Stances, movers_near
from ...core.sectors.view import DRAFT_EFFORT, FloorView, floor_view, floor_view_in_steps
from ...core.work import Work, finish
from ...core.world.geometry import Geometry, Piece
from ...core.world.level import AnimatedLevel
from ..context import Context
from ..live.derived import Derived
from ..live.preview import previewed_move
from ..reading.guards import (
    GazeValues,
    feet_and_height,
    feet_and_sight_point,
    gaze_values,
    gazes_of,
    stances_of,
    target_of,
)
from ..reading.level import read_level


@dataclass(frozen=True, eq=False)
class Watch(ByIdentity):
    """One guard in one place. Its `view` starts as a draft, so that dragging stays quick."""

    gaze: Gazes
    level: AnimatedLevel
    stances: Stances
    feet: float
    exact: FloorView | None = None

    @cached_property
    def view(self) -> FloorView:
        return self.exact or floor_view(
            self.gaze, self.level, self.stances, self.feet, DRAFT_EFFORT
        )

    def sharp_view(self) -> FloorView:
        return finish(self.sharpened()).view

    def sharpened(self) -> Work["Watch"]:
        if self.exact or not self.view.rough:
            return self
        exact = yield from floor_view_in_steps(self.gaze, self.level, self.stances, self.feet)
        return replace(self, exact=exact)


def _read_surroundings(context: Context, scene: Scene) -> tuple[AnimatedLevel, Stances]:
    return read_level(context), stances_of(scene)


def _read_target(context: Context, target: Object) -> tuple[Vec3, Vec3, float]:
    depsgraph = context.evaluated_depsgraph_get()
    feet, point = feet_and_sight_point(target, depsgraph, stances_of(context.scene))
    return feet, point, feet_and_height(target, depsgraph)[1]


def _read_pose(context: Context, guard: Object) -> tuple[GazeValues, Floats | None]:
    return gaze_values(guard, context.evaluated_depsgraph_get()), previewed_move(context, guard)


def _posed(pose: tuple[GazeValues, Floats | None]) -> Gazes:
    values, move = pose
    return gazes_of(values) if move is None else gazes_of(values).moved(move)


# Read once for all guards. Each hands back the very same value for as long as nothing changed.
_surroundings = Derived(_read_surroundings, lambda values: values)
_target = Derived(_read_target, lambda values: values)
_gaze = Derived(_read_pose, _posed)

WatchInputs = tuple[Gazes, Geometry, tuple[Piece, ...], Stances, float]


def _read_watch(context: Context, guard: Object) -> WatchInputs:
    scene = context.scene
    gaze, (level, stances) = _gaze(context, guard), _surroundings(context, scene)
    if (target := target_of(guard, scene)) is not None:
        stances = stances.for_height(_target(context, target)[2])
    feet = feet_and_height(guard, context.evaluated_depsgraph_get())[0]
    if (move := previewed_move(context, guard)) is not None:
        feet = transformed(move, feet)
    # A door on the far side of the level must not make every sector start again.
    return gaze, level.fixed, movers_near(level, gaze), stances, float(feet[2])


def _new_watch(inputs: WatchInputs) -> Watch:
    gaze, fixed, movers, stances, feet = inputs
    level = AnimatedLevel(fixed, (movers,))
    return Watch(gaze.off_its_mount(level), level, stances, feet)


watch = Derived(_read_watch, _new_watch, lambda _, draft: draft.sharpened())


VerdictInputs = tuple[Gazes, Vec3, Vec3, AnimatedLevel]


def _read_verdict(context: Context, guard: Object) -> VerdictInputs | None:
    target = target_of(guard, context.scene)
    if target is None:
        return None
    own = watch(context, guard)
    return own.gaze, *_target(context, target)[:2], own.level


def _judged(inputs: VerdictInputs | None) -> Judgement | None:
    return None if inputs is None else judge(*inputs)


verdict = Derived(_read_verdict, _judged)
