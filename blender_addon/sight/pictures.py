"""How a sector and its line of sight look."""

import numpy as np

from ...core.numerics.arrays import UP, Floats, Points, length
from ...core.perception.gazes import Gazes
from ...core.perception.verdict import Judgement, Outcome
from ...core.sectors.guide import Guide
from ...core.sectors.profiles import Seen
from ...core.sectors.view import FloorView
from ...core.sectors.volume import grid_border, sight_ends, triangles_of, view_directions
from ..viewport.drawing import ALERT, CALM, CAUTION, NEUTRAL, Color, Drawing, faded
from . import wording
from .watching import Watch

# Opacity at the guard and at the rim: it reads as light, and overlapping sectors stay apart.
FILL_ALPHA = 0.62, 0.28
BEAM_ALPHA = 0.20, 0.02
SECOND_SHADE = 0.3  # of that, where it takes a certain stance to be seen
BEAM_STEP = np.radians(3)
EYE_SIZE = 0.09  # metres
# The eight triangles of an octahedron.
DIAMOND = (np.array(list(np.ndindex(2, 2, 2))) * 2 - 1)[:, None] * np.eye(3)


def sector_picture(watch: Watch, alert: bool, active: bool, filled: bool) -> Drawing:
    """The active guard's has the guides that its handles sit on."""
    picture, view, gaze = Drawing(), watch.view, watch.gaze
    color = ALERT if alert else CALM
    # A deep fill under a bright edge stands out on a pale blockout and on a dark one.
    deep = faded(np.power(color, 1.6) * 0.92, 1.0)
    bright = faded(np.power(color, 0.55), 1.0)
    if active:
        picture.segments(_guides(gaze, view), faded(NEUTRAL, 0.6), 1.2, hidden_alpha=0.45)
    if filled:
        _floor(picture, gaze, view, deep)
        picture.segments(view.hatching, faded(deep, 0.85), 1.6, hidden_alpha=0.0)
    picture.segments(view.outline, faded(deep, 0.55), 5.0, hidden_alpha=0.0)
    picture.segments(view.outline, bright, 2.0 if active else 1.5, hidden_alpha=0.15)
    if gaze.cone[0] or (active and gaze.limited_vertically[0]):
        _beam(picture, watch, color)

    eye, size = gaze.eyes[0], min(EYE_SIZE, gaze.radius[0] / 20)
    picture.segments([eye, eye + gaze.forwards[0] * size * 5], bright, 2.0, hidden_alpha=0.4)
    picture.fill(DIAMOND * size + eye, bright)
    picture.segments([eye, eye + UP * (view.floor_height - eye[2])], faded(bright, 0.7), 1.2, 0.0)
    return picture


def off_picture(watch: Watch) -> Drawing:
    """Of a guard that is switched off: only where it will see again."""
    picture = Drawing()
    picture.segments(watch.view.outline, faded(NEUTRAL, 0.45), 1.2, hidden_alpha=0.1)
    picture.label(watch.gaze.eyes[0], "Off", NEUTRAL)
    return picture


def sight_picture(verdict: Judgement | None, active: bool) -> Drawing | None:
    """A line to a target that is seen. The active guard's also says why one is not."""
    if verdict is None or not (verdict.seen or active):
        return None
    picture, eye, stop, point = Drawing(), verdict.eye, verdict.sight_end, verdict.point
    color = {Outcome.SEEN: ALERT, Outcome.BLOCKED: CAUTION}.get(verdict.outcome, NEUTRAL)
    if color != NEUTRAL:
        picture.segments([eye, stop], color, 2.5, hidden_alpha=0.35)
        picture.fill(DIAMOND * EYE_SIZE + stop, color, on_top=True)
    if not verdict.seen:
        start = eye if color == NEUTRAL else stop
        picture.segments(np.linspace(start, point, 40), faded(color, 0.7), 1.4, hidden_alpha=0.6)
    if active:
        picture.label(point, wording.reason(verdict), color, 0.4)
    return picture


def _guides(gaze: Gazes, view: FloorView) -> Points:
    """The sector as it would be without walls, in dashes."""
    guide = Guide.across(gaze, view.floor_height)
    dashes = [guide.dashes(gaze.angle[0], gaze.radius[0])]
    if gaze.inner_radius[0] > 0:
        dashes.append(guide.arc_dashes(gaze.angle[0], gaze.inner_radius[0]))
    if gaze.limited_vertically[0]:
        dashes.append(Guide.upright(gaze).dashes(gaze.vertical_angle[0], gaze.radius[0]))
    return np.concatenate(dashes)


def _floor(picture: Drawing, gaze: Gazes, view: FloorView, color: Color) -> None:
    triangles = triangles_of(view.quads)
    share = length(triangles[..., :2] - gaze.eyes[0, :2]) / gaze.radius[0]
    shade = np.where(view.seen == Seen.ALWAYS, 1.0, SECOND_SHADE).repeat(2)[:, None]
    picture.fill(triangles, _tinted(color, np.interp(share, (0, 1), FILL_ALPHA) * shade))


def _beam(picture: Drawing, watch: Watch, color: Color) -> None:
    """The sides of the view, from the eye to where each ray ends."""
    gaze, eye = watch.gaze, watch.gaze.eyes[0]
    if gaze.radius[0] <= gaze.inner_radius[0]:
        return
    for rim in grid_border(view_directions(gaze, BEAM_STEP), gaze.cone[0]):
        ends = sight_ends(gaze, rim, watch.level)
        starts = eye + rim * np.minimum(gaze.inner_radius[0], length(ends - eye))[:, None]
        sides = triangles_of(np.stack([starts[:-1], ends[:-1], ends[1:], starts[1:]], axis=1))
        share = length(sides - eye) / gaze.radius[0]
        picture.fill(sides, _tinted(color, np.interp(share, (0, 1), BEAM_ALPHA)))
        picture.polyline(ends, faded(color, 0.45), 1.2, hidden_alpha=0.0)


def _tinted(color: Color, alphas: Floats) -> Floats:
    colors = np.full((*alphas.shape, 4), color)
    colors[..., 3] = alphas
    return colors
