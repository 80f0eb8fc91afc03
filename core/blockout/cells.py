"""Cuts a rectangle into trapezoids, so that each lies wholly in or out of every patch.

The cuts along Y make strips. In a strip no two lines cross, so its cells are a column of an array.
Where all the patches are square to the frame, that is a plain grid.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints
from ..numerics.groups import first_rows
from .frames import SAME_PLACE, SAME_TURN, Frame, Patches, Rect

QUARTER_TURN = np.pi / 2
# What float64 leaves of one crossing that is computed in two ways, in metres.
SAME_X, SAME_Y = 1e-12, 1e-10
# Rounding, of metres and of degrees, keeps float32's error from making crossings nearly that close.
DIGITS = 4


@dataclass(frozen=True, eq=False)
class Cells:
    xs: Floats  # (s + 1,), the edges of the strips
    slopes: Floats  # (l,), of the lines y = slope · x + intercept
    intercepts: Floats  # (l,)
    lines: Ints  # (s, r + 1), from south to north in each strip
    is_used: Bools  # (s, r + 1); a strip with fewer lines ends in unused ones
    covered: Bools  # (patches, s, r)

    def covered_by(self, counts: list[int]) -> Bools:
        """(groups, s, r), where the patches come in groups of `counts`, which may be 0."""
        groups = np.zeros((len(counts), *self.covered.shape[1:]), dtype=bool)
        sizes = np.array(counts)
        groups[sizes > 0] = np.logical_or.reduceat(self.covered, first_rows(sizes)[sizes > 0])
        return groups

    def y_of(self, lines: Ints, xs: Floats) -> Floats:
        return self.slopes[lines] * xs + self.intercepts[lines]


def clusters(values: Floats, gap: float) -> tuple[Floats, Ints]:
    """The least of each run of `values` (n,) within `gap` of the next, and each value's run."""
    ranked = np.sort(values)
    is_first = np.ones(len(ranked), dtype=bool)
    is_first[1:] = ranked[1:] - ranked[:-1] > gap
    firsts = ranked[is_first]
    return firsts, firsts.searchsorted(values, side="right") - 1


def snapped(values: Floats, gap: float = SAME_PLACE) -> Floats:
    firsts, runs = clusters(values.ravel(), gap)
    return firsts.round(DIGITS)[runs].reshape(values.shape)


def cut_up(frame: Frame, extent: Rect, patches: Patches) -> Cells:
    """`extent`, and the result, are in `frame`."""
    turns, us, vs = _in_frame(frame, np.vstack([frame.patches([extent]), patches]))
    square = turns == 0
    us[square], vs[square] = us[square].clip(*us[0]), vs[square].clip(*vs[0])
    for turn in set(turns.tolist()):
        alike = turns == turn
        us[alike], vs[alike] = snapped(us[alike]), snapped(vs[alike])
    inside = square & (us[:, 0] < us[:, 1]) & (vs[:, 0] < vs[:, 1])
    xs, intercepts = np.unique(us[inside]), np.unique(vs[inside])
    table = np.zeros((len(intercepts), 4))  # slope, intercept, first x, last x
    table[:, 1], table[:, 2:] = intercepts, us[0]
    if not square.all():
        table = np.vstack([table, _slanted_lines(turns[~square], us[~square], vs[~square])])
        events = np.concatenate([xs, table[:, 2:].ravel(), _crossings(table, *vs[0])])
        xs = clusters(events.clip(*us[0]), SAME_X)[0]

    slopes, intercepts, firsts, lasts = table.T
    middles = (xs[1:, None] + xs[:-1, None]) / 2
    ys = slopes * middles + intercepts
    beyond = vs[0, 1] + 1
    ys[(middles < firsts) | (middles > lasts) | (ys < vs[0, 0]) | (ys > vs[0, 1])] = beyond
    lines = ys.argsort(axis=1)[:, : (ys < beyond).sum(axis=1).max()]
    ys = np.take_along_axis(ys, lines, axis=1)
    centres = middles + 0.5j * (ys[:, 1:] + ys[:, :-1])
    covered = np.empty((len(turns), *centres.shape), dtype=bool)
    for turn in set(turns.tolist()):
        alike, seen = turns == turn, centres * np.exp(-1j * turn)
        (west, east), (south, north) = us[alike].T[..., None, None], vs[alike].T[..., None, None]
        u, v = seen.real, seen.imag
        covered[alike] = (west < u) & (u < east) & (south < v) & (v < north)
    is_used = ys < beyond
    return Cells(xs, slopes, intercepts, lines, is_used, covered[1:] & is_used[:, 1:])


def _in_frame(frame: Frame, patches: Patches) -> tuple[Floats, Floats, Floats]:
    """Each patch's turn, under a quarter, and its spans (n, 2) along the axes so turned."""
    relative = patches[:, 2] - frame.turn
    quarters = np.floor((relative + SAME_TURN) / QUARTER_TURN)
    rest = relative - quarters * QUARTER_TURN
    turns = np.radians(snapped(np.degrees(rest * (rest >= SAME_TURN)), np.degrees(SAME_TURN)))
    origins = patches[:, 0] - frame.x + 1j * (patches[:, 1] - frame.y)
    corners = (patches[:, 3::2] + 1j * patches[:, 4::2]) * 1j ** quarters[:, None]
    corners += (origins * np.exp(-1j * (frame.turn + turns)))[:, None]
    return turns, np.sort(corners.real), np.sort(corners.imag)


def _slanted_lines(turns: Floats, us: Floats, vs: Floats) -> Floats:
    """Rows of slope, intercept, first x and last x. Edges on one line make one row."""
    cos, sin = np.cos(turns)[:, None], np.sin(turns)[:, None]
    xs = us[:, :, None] * cos[..., None] - vs[:, None, :] * sin[..., None]
    edges = np.concatenate(
        [(sin / cos + 1j * vs / cos).ravel(), (1j * us / sin - cos / sin).ravel()]
    )
    ends = np.vstack([xs.transpose(0, 2, 1).reshape(-1, 2), xs.reshape(-1, 2)])
    lines, line_of = np.unique(edges, return_inverse=True)
    firsts, lasts = np.full(len(lines), np.inf), np.full(len(lines), -np.inf)
    np.minimum.at(firsts, line_of, ends.min(axis=1))
    np.maximum.at(lasts, line_of, ends.max(axis=1))
    return np.column_stack([lines.real, lines.imag, firsts, lasts])


def _crossings(table: Floats, south: float, north: float) -> Floats:
    """The x of each crossing of two lines between `south` and `north`."""
    one, other = (table[rows] for rows in np.nonzero(table[:, 0, None] < table[:, 0]))
    xs = (other[:, 1] - one[:, 1]) / (one[:, 0] - other[:, 0])
    ys = one[:, 0] * xs + one[:, 1]
    on_both = (xs > np.maximum(one[:, 2], other[:, 2])) & (xs < np.minimum(one[:, 3], other[:, 3]))
    found: Floats = xs[on_both & (ys > south - SAME_PLACE) & (ys < north + SAME_PLACE)]
    return found
