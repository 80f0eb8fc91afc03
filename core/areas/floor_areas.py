"""The area of whole floors as seen from above, and where two of them overlap."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..numerics.arrays import Floats, Ints, ragged_ranges
from ..numerics.groups import run_starts
from ..work import Work
from ..world.geometry import UNTAGGED, Geometry
from .boxes import boxes_between, uncrowded
from .columns import TRIANGLES_A_STEP, cut_into_columns
from .faces import Faces
from .layers import top_down
from .regions import Regions

# m². Less than a square centimetre is the rounding along a seam.
SEAM = 1e-4
ALL_HEIGHTS = np.array([-np.inf, np.inf])


@dataclass(frozen=True)
class Pair:
    """Two owners, or one whose instances overlap each other."""

    first: int
    second: int
    overlap: float  # m², whatever their heights
    doubled: float  # m², where their tops also lie in one plane


@dataclass(frozen=True, eq=False)
class FloorAreas:
    """Areas in m² of the tagged faces. Within each figure, a spot counts once."""

    surface_areas: Floats  # (s,)
    areas: Floats  # (o,), of each owner
    overlaps: Floats  # (o,), the part of it above or below another floor
    doubled: Floats  # (o,), the part whose top lies in the top of another floor
    surfaces_of: dict[int, list[int]] = field(default_factory=dict)  # by owner
    pairs: list[Pair] = field(default_factory=list)  # the most doubled first


def measure_floors(geometry: Geometry) -> Work[FloorAreas]:
    tagged = geometry.only((geometry.surfaces != UNTAGGED) & Faces.of(geometry).lying)
    owner_count = len(geometry.owner_names)
    measured = FloorAreas(np.zeros(len(geometry.surface_table)), *np.zeros((3, owner_count)))
    for face in _firsts(tagged.owners, tagged.surfaces).tolist():
        measured.surfaces_of.setdefault(int(tagged.owners[face]), []).append(
            int(tagged.surfaces[face])
        )
    overlaps: Counter[int] = Counter()
    doubled: Counter[int] = Counter()
    for done, regions, near in _regions(tagged):
        columns = top_down(regions, cut_into_columns(regions))
        if not len(columns.cells):
            continue
        sizes, cells, faces = columns.outlines.areas(), columns.cells, near[columns.triangles]
        owners, pieces = tagged.owners[faces], tagged.pieces[faces]
        _add(measured.surface_areas, sizes, cells, tagged.surfaces[faces])
        _add(measured.areas, sizes, cells, owners)

        # The top face of each mesh in each cell, then every two (2, p) of them that share a cell.
        tops = _firsts(cells, pieces)
        later = np.searchsorted(cells[tops], cells[tops], side="right") - np.arange(len(tops)) - 1
        pairs = tops[np.stack(ragged_ranges(np.arange(len(tops)) + 1, later))]
        level = pairs[:, regions.coplanar(*columns.triangles[pairs])]
        for found, by_owner, by_pair in (
            (pairs, measured.overlaps, overlaps),
            (level, measured.doubled, doubled),
        ):
            _add(by_owner, sizes, cells[found.ravel()], owners[found.ravel()])
            keys = owners[found].min(axis=0) * owner_count + owners[found].max(axis=0)
            distinct, slots = np.unique(keys, return_inverse=True)
            totals = np.zeros(len(distinct))
            _add(totals, sizes, cells[found[0]], slots)
            by_pair.update(dict(zip(distinct.tolist(), totals.tolist(), strict=True)))
        yield done
    for areas in (measured.overlaps, measured.doubled):
        areas[areas < SEAM] = 0.0
    measured.pairs.extend(
        Pair(*divmod(key, owner_count), area, doubled[key] if doubled[key] >= SEAM else 0.0)
        for key, area in overlaps.items()
        if area >= SEAM
    )
    measured.pairs.sort(key=lambda pair: (-pair.doubled, -pair.overlap))
    return measured


def _firsts(cells: Ints, labels: Ints) -> Ints:
    """The index of the first of each label in each cell, in the order of the cells."""
    order = np.lexsort((labels, cells))
    return order[run_starts(cells[order]) | run_starts(labels[order])]


def _add(totals: Floats, sizes: Floats, cells: Ints, labels: Ints) -> None:
    """Adds each cell's size once to each of its labels."""
    firsts = _firsts(cells, labels)
    totals += np.bincount(labels[firsts], sizes[cells[firsts]], len(totals))


def _regions(geometry: Geometry) -> Iterator[tuple[float, Regions, Ints]]:
    """Rectangles of few triangles that tile the level: the share done, each, and its triangles."""
    if not len(geometry):
        return
    boxes = boxes_between(*geometry.boxes)
    origin = np.append(boxes[0, :2].min(axis=1), 0.0)
    boxes = boxes - origin[:, None]
    whole = np.stack([np.zeros(2), boxes[1, :2].max(axis=1)])
    for rectangle, near, done in uncrowded(whole, boxes, TRIANGLES_A_STEP):
        yield done, Regions.one(rectangle, ALL_HEIGHTS, geometry.triangles[near] - origin), near
