"""The objects that show a mission's state: doors that slide, and keys that vanish."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene

from ...core.numerics.arrays import UP, Floats, Vec3
from ...core.simulation.scenario import Scenario
from ...core.world.doors import Door
from ..scene.objects import is_editable
from ..scene.roles import players, role_of
from ..scene.units import Clock
from .missions import doors_of, items_of
from .motion import parent_space, world_matrix
from .roles import acts
from .samples import Samples

SHOWING = 0.04  # the share of an open door that still shows


@dataclass(frozen=True, eq=False)
class Fitting:
    """A door or a key on the first frame, before any simulation."""

    obj: Object
    matrix: Floats  # (4, 4)
    parent: Floats  # its `parent_space`
    door: int | None  # which of the level's it is
    slide: Vec3  # metres in the world, from shut to open


def fittings_of(scene: Scene) -> list[Object]:
    keys = (obj for obj, is_switch in items_of(scene).items() if not is_switch)
    found = dict.fromkeys((*doors_of(scene), *keys))
    return [
        obj for obj in found if is_editable(obj) and not acts(obj) and obj not in players(scene)
    ]


class FittingsReader:
    def __init__(self, scene: Scene, samples: Samples) -> None:
        first = Clock.of(scene).frames_at([0.0])
        self._tracks = {
            obj: [samples.track(read, obj, first) for read in (world_matrix, parent_space)]
            for obj in fittings_of(scene)
        }

    def result(self, scenario: Scenario) -> list[Fitting]:
        doors, found = scenario.level.doors.each, []
        numbers = {door.name: number for number, door in enumerate(doors)}
        for obj, tracks in self._tracks.items():
            matrix, parent = (track.values[0] for track in tracks)
            number = numbers.get(obj.name)
            slide = np.zeros(3) if number is None else slide_of(obj, doors[number], matrix)
            found.append(Fitting(obj, matrix, parent, number, slide))
        return found


def slide_of(obj: Object, door: Door, matrix: Floats) -> Vec3:
    """Metres in the world, from shut to open."""
    width, _, height = (door.box[1] - door.box[0]) * (1 - SHOWING)
    # Right is along whichever of its own axes lies along the leaf.
    shares = door.axes[0] @ matrix[:3, :3]
    right = door.axes[0] * np.copysign(width, shares[np.abs(shares).argmax()])
    ways = {"LEFT": -right, "RIGHT": right, "UP": UP * height, "DOWN": -UP * height}
    return np.asarray(ways[role_of(obj, "door").slide])
