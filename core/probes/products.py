"""What the dot and cross products say about two vectors."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from ..engines import unreal
from ..engines.axes import Engine
from ..numerics.arrays import UP, Vec3, length, unit

# A sine or cosine under this is 0: Blender's float32 positions cannot place a vector finer.
ALIGNED = 1e-6


@dataclass(frozen=True, eq=False)
class Probe:
    """Two vectors from one origin. The numbers hold on any axes; the words need Blender's."""

    a: Vec3
    b: Vec3
    up: Vec3 = field(default_factory=lambda: UP)
    a_is_facing: bool = False  # a direction of length 1, in any unit

    def normalised(self) -> "Probe":
        return replace(self, a=unit(self.a), b=unit(self.b))

    def on_ground(self) -> "Probe":
        """As seen from above."""
        a, b = (vector - (vector @ self.up) * self.up for vector in (self.a, self.b))
        return replace(self, a=unit(a) if self.a_is_facing else a, b=b)

    def in_engine(self, engine: Engine, *, as_directions: bool = False) -> "Probe":
        """The same vectors as that engine's code gets them. Directions keep their length."""
        convert = engine.direction if as_directions else engine.point
        a = engine.direction(self.a) if self.a_is_facing else convert(self.a)
        return replace(self, a=a, b=convert(self.b), up=engine.up)

    @property
    def dot(self) -> float:
        return float(self.a @ self.b)

    @property
    def cross(self) -> Vec3:
        return np.cross(self.a, self.b)

    @property
    def area(self) -> float:
        """|a×b|, the area of the parallelogram."""
        return float(length(self.cross))

    @property
    def has_angle(self) -> bool:
        return bool(self.a.any() and self.b.any())

    @property
    def is_flat(self) -> bool:
        """Whether the two span no plane: parallel, opposite or zero."""
        return self.area <= self._noise

    @property
    def angle(self) -> float:
        """0 to π, and 0 where a vector is zero."""
        return math.atan2(self.area, self.dot) if self.has_angle else 0.0

    @property
    def signed_angle(self) -> float:
        """The angle, negative where a×b points down. On Blender's axes, left is positive."""
        return -self.angle if self.cross @ self.up < -self._noise else self.angle

    @property
    def depth(self) -> Literal["in front", "behind", "abeam"]:
        """Where b is, for someone at the origin who looks along a."""
        if abs(self.dot) <= self._noise:
            return "abeam"
        return "in front" if self.dot > 0 else "behind"

    @property
    def side(self) -> Literal["left", "right", "neither left nor right"]:
        turn = self.cross @ self.up
        if abs(turn) <= self._noise:
            return "neither left nor right"
        return "left" if turn > 0 else "right"

    @property
    def verdict(self) -> str:
        if not self.has_angle:
            zero = "b is" if self.a.any() else "a is" if self.b.any() else "a and b are"
            return f"{zero} zero: no angle"
        if self.is_flat:
            return f"a and b are {'parallel' if self.dot > 0 else 'parallel, opposed'}: a×b = 0"
        return f"b is {self.depth}, {self.side}"

    def whereabouts(self, looker: str, other: str) -> str:
        """Where `other`, at b, is for the `looker` who faces along a."""
        if not self.has_angle:
            return f"{other} is on the same spot as {looker}"
        depth = {"in front": "in front of", "behind": "behind", "abeam": "beside"}[self.depth]
        if self.side in ("left", "right"):
            return f"{other} is {depth} {looker}, to the {self.side}"
        if self.depth == "abeam":
            return f"{other} is neither in front of {looker} nor to a side"
        return f"{other} is straight {depth} {looker}"

    @property
    def projection(self) -> Vec3:
        """The part of a that lies along b."""
        return unreal.project_onto(self.a, self.b)

    @property
    def mirrored(self) -> Vec3:
        """a after a bounce off the plane whose normal is b."""
        return unreal.mirror_by_normal(self.a, self.b)

    @property
    def gap(self) -> Vec3:
        """From a's tip to b's. Its components are the legs of the distance between them."""
        return self.b - self.a

    @property
    def _noise(self) -> float:
        return ALIGNED * float(length(self.a) * length(self.b))
