"""Whether two values are the same, through the arrays and dataclasses in them."""

from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np


class ByIdentity:
    """A base for values that are too large to compare, and so are replaced when they change."""


def same(a: Any, b: Any) -> bool:
    if a is b:
        return True
    if type(a) is not type(b) or isinstance(a, ByIdentity):
        return False
    if isinstance(a, np.ndarray):
        return np.array_equal(a, b)
    if isinstance(a, tuple | list):
        return len(a) == len(b) and all(map(same, a, b))
    if isinstance(a, dict):
        return same(list(a.items()), list(b.items()))
    if is_dataclass(a):
        return all(map(same, declared(a), declared(b)))
    return bool(a == b)


def declared(value: Any) -> list[object]:
    """The values of a dataclass's fields, less those that are marked `compare=False`."""
    return [getattr(value, item.name) for item in fields(value) if item.compare]
