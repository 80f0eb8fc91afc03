"""A volley's random numbers. No engine has numpy's generator, so the export carries them."""

import numpy as np

from ...engines.literals import VECTOR_DECIMALS
from ...missiles.paths.volley import MAX_MISSILES, random_draws
from .document import Record


def draw_records(seed: int, missiles: int) -> list[Record]:
    draws, luck = random_draws(seed, min(missiles, MAX_MISSILES))
    rows = np.round(np.column_stack([luck[:, 0], draws]), VECTOR_DECIMALS).tolist()
    names = "miss", "radius", "turns", "launch", "hit"
    return [dict(zip(names, row, strict=False)) | {"waves": row[len(names) :]} for row in rows]
