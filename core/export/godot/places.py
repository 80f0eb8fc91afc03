"""The motion of a stop, a key or a switch."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...missions.rules import ARMS_LENGTH
from ...numerics.arrays import Floats, Points, length
from .actors import Record
from .tscn import Node, Resources, Track


@dataclass(frozen=True, eq=False)
class Drift:
    """Either keys or a carrier."""

    times: Floats = field(default_factory=lambda: np.zeros(1))
    # (n, 3), from where it is at first, on Godot's axes
    shifts: Points = field(default_factory=lambda: np.zeros((1, 3)))
    cycle: Record = field(default_factory=dict)
    carrier_id: str = ""

    @property
    def goes_far(self) -> bool:
        return bool(length(self.shifts).max() > ARMS_LENGTH)

    def fill(self, node: Node, actors: Mapping[str, Node], resources: Resources) -> None:
        node.properties["carrier"] = actors.get(self.carrier_id)
        if (track := Track("position", self.times, self.shifts)).changes:
            node.properties["animation"] = resources.animation([track], self.cycle)
