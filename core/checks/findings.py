"""What a check finds."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ..numerics.arrays import Vec3
from ..stealth.verdict import Verdict

Kind: TypeAlias = Literal["UNREACHABLE", "TRAP", "SOFT_LOCK", "FALL", "PATROL", "MARGIN", "UNUSED"]


@dataclass(frozen=True, eq=False)
class Finding:
    kind: Kind
    message: str
    place: Vec3
    name: str = ""  # of the object that it is about


@dataclass(frozen=True, eq=False)
class Report:
    findings: list[Finding]
    is_winnable: bool | None = None  # None without a goal
    best_margin: float | None = None  # seconds; None unless some route is clean
    verdict: Verdict | None = None  # of the best route


def at(place: Vec3) -> str:
    x, y, z = np.round(place, 1) + 0.0
    return f"({x:g}, {y:g}, {z:g}) m"
