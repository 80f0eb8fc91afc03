"""What changes over time, as exports take it. Times are seconds from the scene's first frame."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..engines.axes import ENGINES
from ..numerics.arrays import Floats, Points
from ..numerics.polylines import outside_holds
from ..numerics.rotations import quaternions_of, rotation_of, without_sign_flips
from .glb import Channel

GLTF = ENGINES["GODOT"]  # the same axes and units


@dataclass(frozen=True, eq=False)
class Motion:
    """An object's way through the world, straight from each key to the next."""

    name: str
    times: Floats  # (n,), ascending
    positions: Points  # (n, 3)
    axes: Floats  # (n, 3, 3), its rotation and scale
    # Times (k,) at which the scale jumps, and the scales (k, 3). `axes` then hold none.
    scale_steps: tuple[Floats, Points] | None = None

    @classmethod
    def sampled(cls, name: str, times: Floats, matrices: Floats) -> "Motion":
        """From matrices (n, 4, 4) whose translation is in metres."""
        kept = outside_holds(matrices)
        return cls(name, times[kept], matrices[kept, :3, 3], matrices[kept, :3, :3])

    @property
    def is_still(self) -> bool:
        return not (np.ptp(self.positions, axis=0).any() or np.ptp(self.axes, axis=0).any())

    def while_present(self) -> "Motion":
        """Without the keys on which a scale of 0 hides the object."""
        shown = self.axes.any(axis=(1, 2))
        return Motion(self.name, self.times[shown], self.positions[shown], self.axes[shown])

    def channels(self) -> Iterator[Channel]:
        yield Channel(self.name, "translation", self.times, GLTF.point(self.positions))
        quaternions = without_sign_flips(GLTF.quaternion(self.axes))
        yield Channel(self.name, "rotation", self.times, quaternions)
        if self.scale_steps is None:
            yield Channel(self.name, "scale", self.times, GLTF.scale(self.axes))
        else:
            times, scales = self.scale_steps
            yield Channel(self.name, "scale", times, scales @ np.abs(GLTF.basis).T, is_stepped=True)


@dataclass(frozen=True, eq=False)
class BoneClip:
    """A cycle of a rig, on the spot."""

    name: str
    speed: float  # m/s over the ground that it is made for
    times: Floats  # (f,)
    bones: list[str]
    offsets: Floats  # (f, bones, 4, 4), from each bone's rest, on its own axes

    def channels(self, rig: str) -> Iterator[Channel]:
        for bone, offsets in zip(self.bones, self.offsets.swapaxes(0, 1), strict=True):
            turns = rotation_of(offsets)
            quaternions = without_sign_flips(np.roll(quaternions_of(turns), -1, axis=-1))
            scales = (turns * offsets[:, :3, :3]).sum(axis=1)
            yield Channel(rig, "translation", self.times, offsets[:, :3, 3].round(6), bone=bone)
            yield Channel(rig, "rotation", self.times, quaternions, bone=bone)
            yield Channel(rig, "scale", self.times, scales.round(6), bone=bone)


@dataclass(frozen=True, eq=False)
class Curve:
    """A custom property on each frame."""

    owner: str
    name: str
    times: Floats  # (f,)
    values: Floats  # (f,)
    is_stepped: bool
