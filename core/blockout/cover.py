"""Crates that hide the player."""

from dataclasses import dataclass
from functools import cached_property

from ..movement.body import Body
from .frames import Bounds, Frame, Rect
from .shapes import Shape, block

OVER_CROUCHED, OVER_UPRIGHT, TO_EACH_SIDE = 0.1, 0.2, 0.2  # metres past the body


@dataclass(frozen=True)
class Cover:
    frame: Frame  # at the middle of its underside
    length: float
    width: float
    height: float

    @property
    def rect(self) -> Rect:
        return -self.length / 2, -self.width / 2, self.length / 2, self.width / 2

    @cached_property
    def bounds(self) -> Bounds:
        return self.frame.bounds(self.rect, 0.0, self.height)

    @cached_property
    def shape(self) -> Shape:
        return block(self.length, self.width, 0.0, self.height)


def cover_height(body: Body, is_high: bool) -> float:
    return body.height + OVER_UPRIGHT if is_high else body.crouched().height + OVER_CROUCHED


def cover_width(body: Body) -> float:
    return 2 * (body.radius + TO_EACH_SIDE)
