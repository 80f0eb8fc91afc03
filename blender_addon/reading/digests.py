"""One short string for any plain values, to tell later whether they have changed."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import is_dataclass
from enum import Enum
from typing import Any

import numpy as np
from bpy.types import (
    ID,
)

from ...core.numerics.equality import declared
from ..scene.rna import plain


def digest_of(values: Iterable[object]) -> str:
    """The same in every session, and with every numpy."""
    return hashlib.sha1(json.dumps(list(values), default=_described).encode()).hexdigest()


def _described(value: Any) -> object:
    if isinstance(value, bytes):
        return hashlib.sha1(value).hexdigest()
    if isinstance(value, np.ndarray):
        # As floats, because the width of numpy's integers depends on the system.
        return value.shape, value.astype(np.float64).tobytes()
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, ID | Enum):
        return getattr(value, "name_full", value.name)
    return declared(value) if is_dataclass(value) else plain(value)
