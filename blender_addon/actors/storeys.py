"""The level's storeys, for the cutaway to choose from."""

from dataclasses import dataclass, field

import numpy as np
from bpy.types import Scene

from ...core.movement.body import Body
from ...core.navigation.building.floor_search import walkable_floor
from ...core.navigation.grid import walking_cell_size
from ...core.navigation.query.storeys import Storey, storeys_of
from ...core.numerics.arrays import Floats, Points
from ...core.work import Work
from ...core.world.geometry import Geometry
from ..context import Context
from ..live.derived import Derived, Pace
from ..reading.guards import feet_and_height
from ..reading.level import level_as_built
from ..reading.scenario import cast_of
from ..scene.roles import the_player
from ..scene.settings import settings
from ..scene.units import player_body


@dataclass(frozen=True, eq=False)
class _Inputs:
    level: Geometry
    body: Body
    # Who stands where matters only for floor that is shut inside a mesh: their heights will do.
    occupied: Points = field(compare=False)
    heights: Floats


def _read(context: Context, scene: Scene) -> _Inputs:
    depsgraph, cast = context.evaluated_depsgraph_get(), [the_player(scene), *cast_of(scene)]
    feet = np.reshape([feet_and_height(obj, depsgraph)[0] for obj in cast if obj], (-1, 3))
    heights = np.unique(np.rint(feet[:, 2]))
    return _Inputs(level_as_built(context).fixed, player_body(scene), feet, heights)


def _find(inputs: _Inputs) -> Work[list[Storey]]:
    level, body = inputs.level, inputs.body
    floor = yield from walkable_floor(level, body, walking_cell_size(level), inputs.occupied)
    return storeys_of(floor.centres[:, 2], body.height)


_storeys = Derived[Scene, _Inputs, list[Storey]](_read, _find, pace=Pace.AT_REST)


def chosen_storey(context: Context) -> Storey | None:
    """The nearest to `cutaway_storey` that there is. None until the floor is found."""
    storeys = _storeys.settled(context, context.scene).result
    return storeys[: max(settings(context.scene).cutaway_storey, 1)][-1] if storeys else None
