"""Values in the syntax of Godot's text files. A `str` is always written as text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...numerics.arrays import Floats, Ints

ESCAPED = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029]')
LONGEST_LINE = 160  # of a list; a longer one gets a line for each item, which a diff can show


@dataclass(frozen=True)
class Code:
    """What is already in Godot's syntax."""

    text: str


def literal(value: object) -> str:
    if isinstance(value, Code):
        return value.text
    if isinstance(value, str):
        return f'"{ESCAPED.sub(_escape, value)}"'
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, int | np.integer):
        return str(value)
    if isinstance(value, float):
        return repr(float(value))
    if isinstance(value, Mapping):
        return "{" + _joined([f"{literal(k)}: {literal(v)}" for k, v in value.items()]) + "}"
    assert isinstance(value, list), value
    return "[" + _joined([*map(literal, value)]) + "]"


def built(kind: str, *arguments: object) -> Code:
    return Code(f"{kind}({', '.join(map(literal, arguments))})")


def numbers(kind: str, values: ArrayLike, width: int = 12) -> Code:
    """Such as a Vector3 or a packed array, to the precision that those have. `width` to a line."""
    flat = (np.asarray(values, dtype=float).ravel().round(9) + 0.0).tolist()
    texts = [*map("{:.7g}".format, flat)]
    lines = [", ".join(texts[start : start + width]) for start in range(0, len(texts), width)]
    return Code(f"{kind}({_joined(lines)})")


def rows(kind: str, values: Ints) -> Code:
    """A packed array of whole numbers (r, k)."""
    return Code(f"{kind}({_joined([', '.join(map(str, row)) for row in values.tolist()])})")


def transform(matrix: Floats) -> Code:
    return numbers("Transform3D", np.append(matrix[:3, :3], matrix[:3, 3]))


def _joined(items: list[str]) -> str:
    is_short = len(items) < 2 or sum(map(len, items)) <= LONGEST_LINE
    return ", ".join(items) if is_short else "\n" + ",\n".join(items) + "\n"


def _escape(found: re.Match[str]) -> str:
    return f"\\{found[0]}" if found[0] in '"\\' else f"\\u{ord(found[0]):04x}"
