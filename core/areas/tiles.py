"""The layers of a level at one moment, prepared tile by tile as balls come near."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from ..errors import EncounterError
from ..numerics.arrays import Flat, Floats, Ints, Points, flat, ragged_ranges
from ..numerics.groups import batches, chunks
from ..numerics.triangles import corner_bounds
from .boxes import boxes_between, touching_pairs, uncrowded
from .columns import TRIANGLES_A_STEP
from .faces import Faces
from .layers import Layers, layers_of
from .regions import Regions

# About 100 MB. A cache that has grown past it starts again.
KEPT_LAYERS = 500_000
# A tile serves tops within this share of its width: taller ones are reused more, but hold more.
BAND = 0.5
# Tiles whose triangles are looked up in one go.
TILES_A_LOOKUP = 512


@dataclass(frozen=True, eq=False)
class Visits:
    """Which tiles each disc reaches."""

    layers: list[Layers]  # (t,)
    origins: Flat  # (t,)
    discs: Ints  # (v,), ascending
    tiles: Ints  # (v,)


class Tiles:
    """A tile's width is the power of two that just holds the disc, so a disc reaches 4 at most."""

    def __init__(self, *parts: Faces) -> None:
        self.parts = parts
        self._layers: dict[bytes, Layers] = {}
        self._held = 0

    def faces_near(self, boxes: Floats) -> tuple[Ints, Faces]:
        """The faces that reach each box, and the ascending index of that box."""
        found = [touching_pairs(boxes, part.boxes) for part in self.parts]
        homes = np.concatenate([homes for homes, _ in found])
        faces = [part.take(near) for part, (_, near) in zip(self.parts, found, strict=True)]
        order = np.argsort(homes, kind="stable")
        return homes[order], Faces.joined(faces).take(order)

    def visit(self, centres: Points, radii: Floats, limit: int) -> Generator[None, None, Visits]:
        """The tiles of balls (n, 3) and (n,), with a pause after each step of preparation.

        A tile of more than `limit` triangles is refused.
        """
        widths = np.exp2(np.ceil(np.log2(2 * radii)))
        lows = np.floor((centres[:, :2] - radii[:, None]) / widths[:, None])
        # (n, 2): whether the disc reaches 1 or 2 tiles along x and along y.
        spans = 1 + (centres[:, :2] + radii[:, None] > (lows + 1) * widths[:, None])
        discs, places = ragged_ranges(np.zeros(len(radii), dtype=np.intp), spans.prod(axis=1))
        storeys = np.floor((centres[:, 2] + radii) / (BAND * widths))
        addresses = np.column_stack([lows, storeys, widths])[discs]
        addresses[:, :2] += np.column_stack(np.divmod(places, spans[discs, 1]))
        slots: dict[bytes, int] = {}
        # The bytes of an address are a far quicker key than a tuple of its floats.
        keys = addresses.view("V32").ravel().tolist()
        tiles = np.array([slots.setdefault(key, len(slots)) for key in keys], dtype=np.intp)

        if self._held > KEPT_LAYERS:
            self._layers, self._held = {}, 0
        known = self._layers  # stays whole if another caller empties the cache during a pause
        missing = [key for key in slots if key not in known]
        for batch in chunks(len(missing), TILES_A_LOOKUP):
            some = missing[batch]
            built: list[Layers] = []
            for step in self._build(_addresses(some), limit):
                built += step
                yield None
            known.update(zip(some, built, strict=True))
            self._held += sum(layers.table.shape[1] + 2 for layers in built)
        addresses = _addresses(list(slots))
        origins = flat(addresses[:, :2] * addresses[:, 3:])
        return Visits([known[key] for key in slots], origins, discs, tiles)

    def _build(self, addresses: Floats, limit: int) -> Iterator[list[Layers]]:
        """The layers of each tile in turn, a step's worth at a time."""
        sizes = addresses[:, 3:] * (1.0, 1.0, BAND)
        lows = addresses[:, :3] * sizes
        boxes = boxes_between(lows, lows + sizes)
        bands = boxes[:, 2].copy()
        boxes[0, 2] = -np.inf
        homes, faces = self.faces_near(boxes)
        homes, faces = homes[faces.lying], faces.take(np.flatnonzero(faces.lying))
        counts = np.bincount(homes, minlength=len(lows))
        if counts.max() > limit:
            raise EncounterError(
                f"{counts.max():,} triangles lie around the ball, over the limit of {limit:,}:"
                " mark the most detailed mesh there as Ignored in the Level panel,"
                " or use a smaller radius"
            )
        triangles = faces.triangles - (lows * (1.0, 1.0, 0.0))[homes, None]
        squares = np.stack([np.zeros(len(sizes)), flat(sizes)])

        for batch in batches(counts, TRIANGLES_A_STEP):
            own = np.arange(*np.searchsorted(homes, [batch.start, batch.stop]))
            if len(own) <= TRIANGLES_A_STEP:
                places = homes[own] - batch.start
                regions = Regions(squares[:, batch], bands[:, batch], triangles[own], places)
                yield layers_of(regions, faces.take(own))
                continue
            # One crowded tile, which is prepared in parts so that Esc is heard.
            parts = []
            square = np.stack([np.zeros(2), sizes[batch.start, :2]])
            own_boxes = boxes_between(*corner_bounds(triangles[own]))
            for rectangle, near, _ in uncrowded(square, own_boxes, TRIANGLES_A_STEP):
                regions = Regions.one(rectangle, bands[:, batch.start], triangles[own[near]])
                parts += layers_of(regions, faces.take(own[near]))
                yield []
            yield [Layers.joined(parts)]


def _addresses(keys: list[bytes]) -> Floats:
    """(n, 4): the place of each tile along x, y and z, and its width."""
    return np.frombuffer(b"".join(keys)).reshape(-1, 4)
