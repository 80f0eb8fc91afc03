"""A sector as it is drawn: the ground on which a target would be seen.

Each slice is exact. Slices go on both sides of every corner of the level, and more are added
wherever two neighbours disagree, so that the straight edges between them are true as well.
"""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, ragged_ranges
from ..numerics.tolerances import TINY
from ..perception.gazes import Gazes
from ..work import Work, finish
from ..world.level import AnimatedLevel
from .hiding import outside
from .profiles import SectorProfiles, Seen, Stances
from .slices import CRUMB, SAME_SLOPE, Lines

STEP = np.radians(1.5)  # between slices where nothing happens
HAIR = 1e-4  # radians from a corner to the slice on each side: 1 mm at 10 m
SPLITS = 6  # wedges that one in doubt is cut into
ROUNDS = 2
BEND = 1e-3  # an edge that strays by this share of its distance has a corner in it
# Effort is counted in cuts of a triangle by a slice. Past it, slices are fewer but still exact.
FULL_EFFORT = 200_000
DRAFT_EFFORT = 6_000  # for a sector on the move
STEP_EFFORT = 10_000  # between two yields
ROUND_EFFORT = 2_500  # what a round costs before its first cut
MOST_CORNERS = 1000
HATCH_RINGS = 48  # from the eye to the rim


@dataclass(frozen=True, eq=False)
class FloorView:
    quads: Points  # (k, 4, 3), facing up
    seen: Ints  # (k,), the `Seen` of each quad
    outline: Points  # (e, 2, 3), round all of them, which are on its left
    hatching: Points  # (h, 2, 3), rings across those where only a standing target is seen
    floor_height: float  # under the eye
    rough: bool  # whether more effort would sharpen it

    @classmethod
    def joined(cls, views: list["FloorView"]) -> "FloorView":
        parts = zip(
            *((one.quads, one.seen, one.outline, one.hatching) for one in views), strict=True
        )
        quads, seen, outline, hatching = map(np.concatenate, parts)
        rough = any(one.rough for one in views)
        return cls(quads, seen, outline, hatching, views[0].floor_height, rough)


def floor_view(
    gaze: Gazes,
    level: AnimatedLevel,
    stances: Stances,
    feet: float,
    effort: int = FULL_EFFORT,
) -> FloorView:
    """What one gaze covers. `feet` is the height of the ground if there is no floor under it."""
    return finish(floor_view_in_steps(gaze, level, stances, feet, effort))


def floor_view_in_steps(
    gaze: Gazes, level: AnimatedLevel, stances: Stances, feet: float, effort: int = FULL_EFFORT
) -> Work[FloorView]:
    """`floor_view`, a step at a time."""
    if gaze.radius[0] <= gaze.inner_radius[0] or gaze.angle[0] <= 4 * HAIR:
        no_lines = np.zeros((0, 2, 3))
        return FloorView(np.zeros((0, 4, 3)), np.zeros(0, np.intp), no_lines, no_lines, feet, False)
    profiles, views = SectorProfiles(gaze, level, stances, feet), []
    if effort <= DRAFT_EFFORT:
        view = yield from _view_of(profiles, effort)
        return replace(view, rough=view.rough or profiles.has_floors_overhead)
    for storey in profiles.by_storey():
        views.append((yield from _view_of(storey, effort)))
    return FloorView.joined(views)


def _view_of(profiles: SectorProfiles, effort: int) -> Work[FloorView]:
    bearings, draft = _first_bearings(profiles), effort <= DRAFT_EFFORT
    effort -= profiles.slicer.cost(bearings)
    if effort < 0:
        span = profiles.half_span - HAIR
        count = len(bearings) * (1 + effort / profiles.slicer.cost(bearings))
        bearings = np.linspace(-span, span, 2 + int(max(count, span / STEP)))
    pieces = yield from _along(profiles, bearings, climb=effort >= 0 or not draft)
    for _ in range(ROUNDS):
        doubtful = _doubtful_wedges(bearings, pieces)
        shares = np.arange(1, SPLITS) / SPLITS
        added = (bearings[doubtful, None] + np.diff(bearings)[doubtful, None] * shares).ravel()
        effort -= ROUND_EFFORT + profiles.slicer.cost(added) if len(added) else 0
        if not len(added) or effort < 0:
            break
        more = yield from _along(profiles, added)
        pieces = Lines.joined(pieces, replace(more, slices=more.slices + len(bearings)))
        bearings = np.concatenate([bearings, added])
        order = bearings.argsort()
        bearings, pieces = bearings[order], replace(pieces, slices=order.argsort()[pieces.slices])
        pieces = pieces[pieces.slices.argsort(kind="stable")]
    return _stitched(profiles, bearings, pieces, rough=effort < 0)


def _along(profiles: SectorProfiles, bearings: Floats, climb: bool = True) -> Work[Lines]:
    steps = min(profiles.slicer.cost(bearings) // STEP_EFFORT + 1, len(bearings))
    parts = []
    for chosen in np.array_split(np.arange(len(bearings)), steps):
        yield 0.0
        found = profiles.along(bearings[chosen], climb)
        parts.append(replace(found, slices=found.slices + chosen[0]))
    yield 0.0
    return reduce(Lines.joined, parts)


def _first_bearings(profiles: SectorProfiles) -> Floats:
    """Evenly spread, and a hair to each side of every corner."""
    span = profiles.half_span - HAIR

    def even(step: float) -> Floats:
        return np.linspace(-span, span, 2 + int(2 * span / step))

    corners = profiles.corner_bearings()
    corners = corners[np.abs(corners) < span - 2 * HAIR]
    # Corners within a few hairs of each other share one pair of slices.
    starts = corners[np.diff(corners, prepend=-np.inf) > 3 * HAIR] - HAIR
    ends = corners[np.diff(corners, append=np.inf) > 3 * HAIR] + HAIR
    if len(starts) > MOST_CORNERS:
        return even(span / MOST_CORNERS)
    beside, steps = np.array([starts, ends]).T.ravel(), even(STEP)
    # A slice right through a corner could pass down the crack between two walls.
    clear = outside(beside, steps)
    return np.unique(np.concatenate([beside, steps[clear]]))


def _partners(count: int, pieces: Lines) -> tuple[Bools, Ints]:
    """Whether each wedge (count,) has like pieces on both sides; each piece's one across it.

    A piece with no partner is its own.
    """
    sizes = np.bincount(pieces.slices, minlength=count + 1)
    alike = sizes[:-1] == sizes[1:]
    alike[-1] = False
    own = np.arange(len(pieces))
    across = own + sizes[pieces.slices] * alike[pieces.slices]
    # On stairs, one tread can end just as another begins, and the count stay the same.
    level = np.abs(pieces.slope) < SAME_SLOPE
    stepped = level & level[across] & (np.abs(pieces.height[0] - pieces.height[0, across]) > CRUMB)
    alike[pieces.slices[stepped | (pieces.labels != pieces.labels[across])]] = False
    return alike, np.where(alike[pieces.slices], across, own)


def _doubtful_wedges(bearings: Floats, pieces: Lines) -> Ints:
    """The wedges, each from a slice to the next, in which a straight edge would be a guess."""
    alike, across = _partners(len(bearings), pieces)
    doubtful = ~alike
    # Pieces that go on over two wedges, and so can be compared on three slices.
    first = (across[across] != across).nonzero()[0]
    wedges = pieces.slices[first]
    widths = np.diff(bearings)
    share = widths[wedges] / (widths[wedges] + widths[wedges + 1])
    rows = first, across[first], across[across[first]]
    before, middle, after = (pieces.reach.take(row, axis=1) for row in rows)
    # Along a straight edge, and along the rim, 1 / distance changes evenly with the bearing.
    expected = before * after / (before * share + after * (1 - share) + TINY)
    bent = wedges[(np.abs(middle - expected) > BEND * middle + CRUMB).any(axis=0)]
    doubtful[bent] = doubtful[bent + 1] = True
    wide: Ints = (doubtful[:-1] & (widths > 5 * HAIR)).nonzero()[0]
    return wide


def _stitched(profiles: SectorProfiles, bearings: Floats, pieces: Lines, rough: bool) -> FloorView:
    """Each piece as a quad across its wedge, with the outline and the hatching."""
    alike, across = _partners(len(bearings), pieces)
    closed = profiles.half_span >= np.pi - HAIR
    sides = _sides(pieces, alike, closed)
    touching = pieces.keys[0, 1:] - pieces.keys[1, :-1] < CRUMB
    # (2, k): whether the near and the far end of each piece is on the outline.
    open_ends = np.ones((2, len(pieces)), dtype=bool)
    open_ends[0, 1:] = open_ends[1, :-1] = ~touching
    open_ends[0] &= pieces.reach[0] > CRUMB

    rows = (pieces.slices < len(bearings) - 1).nonzero()[0]
    right, left = pieces[rows], pieces[across[rows]]
    bearings[[0, -1]] = -profiles.half_span, profiles.half_span
    angles = bearings[right.slices], bearings[right.slices + 1]

    def edges(on_right: Lines, on_left: Lines, which: Ints | slice) -> Points:
        """The near and the far edge (2, k, 2, 3) of the quads between two lines."""
        ends = zip(angles, (on_right, on_left), strict=True)
        return np.stack([profiles.to_world(a[which], e.reach, e.height) for a, e in ends], axis=2)

    near, far = edges(right, left, slice(None))
    radial = profiles.to_world(bearings[sides.slices], sides.reach, sides.height).swapaxes(0, 1)
    radial = np.where(sides.labels[:, None, None], radial, radial[:, ::-1])

    inner, outer = np.ceil((right.reach + left.reach) / 2 * HATCH_RINGS).astype(np.intp)
    hatched, rings = ragged_ranges(inner, (outer - inner) * (right.labels == Seen.STANDING))
    arcs = [side[hatched] for side in (right, left)]
    arcs = [arc.between((rings / HATCH_RINGS).clip(*arc.reach)[None]) for arc in arcs]
    return FloorView(
        np.stack([near[:, 0], far[:, 0], far[:, 1], near[:, 1]], axis=1),
        right.labels,
        np.concatenate([near[open_ends[0, rows], ::-1], far[open_ends[1, rows]], radial]),
        edges(arcs[0], arcs[1], hatched)[0],
        profiles.floor_height,
        rough,
    )


def _sides(pieces: Lines, alike: Bools, closed: bool) -> Lines:
    """The outline along slices: where the quads on one side of a slice have none on the other.

    A label of 1 says that they are on its left.
    """
    count = len(alike)
    # The last wedge's quads end on the last slice, which in a full circle is also the first.
    last = pieces[pieces.slices == count - (1 if alike[-2] else 2)]
    last = replace(last, slices=np.full(len(last), 0 if closed else count - 1))
    ending = pieces[~alike[pieces.slices] & (pieces.slices < count - 2)]
    ending = replace(ending, slices=ending.slices + 1)
    ending = Lines.joined(last, ending) if closed else Lines.joined(ending, last)
    starting = pieces[~alike[pieces.slices - 1] & (pieces.slices < count - 1)]
    lines, _, lone = replace(ending, labels=ending.labels * 0).overlaid(
        replace(starting, labels=np.ones_like(starting.labels))
    )
    return lines[lone]
