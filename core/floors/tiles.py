"""The layers of a level that stands still, prepared tile by tile as balls come near."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..arrays import Floats, Ints, Points, ragged_ranges
from .boxes import batches, boxes_between, touching_pairs
from .faces import Faces
from .layers import Layers, layers_of
from .polygons import Flat, flat

# Triangles cut in one go: enough to keep numpy busy, few enough for Esc to be heard.
TRIANGLES_A_STEP = 4_000
# About 100 MB. A cache that has grown past it starts again.
KEPT_LAYERS = 500_000
# A tile serves tops within this share of its width: taller ones are reused more, but hold more.
BAND = 0.5


@dataclass(frozen=True, eq=False)
class Visits:
    """Which tiles each disc reaches."""

    layers: list[Layers]  # (t,)
    origins: Flat  # (t,)
    discs: Ints  # (v,), ascending
    tiles: Ints  # (v,)


# Pauses after each step of preparation, so that a long job can be stopped.
Visiting: TypeAlias = Generator[None, None, Visits]


class Tiles:
    """A tile's width is the power of two that just holds the disc, so a disc reaches 4 at most."""

    def __init__(self, faces: Faces) -> None:
        self.faces = faces
        self._layers: dict[bytes, Layers] = {}
        self._held = 0

    def visit(self, centres: Points, radii: Floats) -> Visiting:
        """The tiles of balls (n, 3) and (n,)."""
        widths = np.exp2(np.ceil(np.log2(2 * radii)))
        lows = np.floor((centres[:, :2] - radii[:, None]) / widths[:, None])
        spans = 1 + (centres[:, :2] + radii[:, None] > (lows + 1) * widths[:, None])
        discs, places = ragged_ranges(np.zeros(len(radii), dtype=np.intp), spans.prod(axis=1))
        storeys = np.floor((centres[:, 2] + radii) / (BAND * widths))
        addresses = np.column_stack([lows, storeys, widths])[discs]
        addresses[:, :2] += np.column_stack(np.divmod(places, spans[discs, 1]))
        slots: dict[bytes, int] = {}
        keys = addresses.view("V32").ravel().tolist()
        tiles = np.array([slots.setdefault(key, len(slots)) for key in keys], dtype=np.intp)
        addresses = np.frombuffer(b"".join(slots)).reshape(-1, 4)

        if self._held > KEPT_LAYERS:
            self._layers, self._held = {}, 0
        known = self._layers  # stays whole if another caller empties the cache during a pause
        missing = [(key, slot) for key, slot in slots.items() if key not in known]
        if missing:
            unbuilt = iter(missing)
            for built in self._build(addresses[[slot for _, slot in missing]]):
                known.update((next(unbuilt)[0], layers) for layers in built)
                self._held += sum(layers.table.shape[1] + 2 for layers in built)
                yield None
        origins = flat(addresses[:, :2] * addresses[:, 3:])
        return Visits([known[key] for key in slots], origins, discs, tiles)

    def _build(self, addresses: Floats) -> Iterator[list[Layers]]:
        steps = addresses[:, 3:] * (1.0, 1.0, BAND)
        boxes = boxes_between(addresses[:, :3] * steps, (addresses[:, :3] + 1) * steps)
        bands = boxes[:, 2].copy()
        boxes[0, 2] = -np.inf
        homes, near = touching_pairs(boxes, self.faces.boxes)
        yield from layers_in_steps(boxes, bands, self.faces, homes, near)


def layers_in_steps(
    boxes: Floats, bands: Floats, faces: Faces, homes: Ints, near: Ints
) -> Iterator[list[Layers]]:
    """The layers of all `boxes` in turn, where box `homes[i]` is reached by face `near[i]`."""
    for batch in batches(np.bincount(homes, minlength=boxes.shape[2]), TRIANGLES_A_STEP):
        pairs = slice(*np.searchsorted(homes, [batch.start, batch.stop]))
        yield layers_of(
            boxes[..., batch], bands[:, batch], faces.take(near[pairs]), homes[pairs] - batch.start
        )
