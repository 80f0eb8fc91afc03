"""The level's storeys, for the cutaway to choose from."""

from dataclasses import dataclass

import numpy as np

from ...core.navigation.building.floor_search import walkable_floor
from ...core.navigation.grid import walking_cell_size
from ...core.navigation.query.storeys import Storey, storeys_of
from ...core.numerics.equality import same
from ...core.work import Work
from ..context import Context
from ..live.background import Background
from ..reading.guards import feet_and_height
from ..reading.level import level_as_built
from ..reading.scenario import cast_of
from ..scene.roles import the_player
from ..scene.settings import settings
from ..scene.units import player_body


@dataclass(frozen=True, eq=False)
class _Found:
    inputs: object
    storeys: list[Storey]


def _find(context: Context, earlier: _Found | None) -> Work[_Found]:
    scene, depsgraph = context.scene, context.evaluated_depsgraph_get()
    cast = filter(None, [the_player(scene), *cast_of(scene)])
    occupied = np.reshape([feet_and_height(obj, depsgraph)[0] for obj in cast], (-1, 3))
    level, body = level_as_built(context).fixed, player_body(scene)
    # Who stands where matters only for floor that is shut inside a mesh: their heights will do.
    inputs = level, body, np.unique(np.rint(occupied[:, 2]))
    if earlier is not None and same(inputs, earlier.inputs):
        return earlier
    floor = yield from walkable_floor(level, body, walking_cell_size(level), occupied)
    return _Found(inputs, storeys_of(floor.centres[:, 2], body.height))


_found = Background(_find)


def chosen_storey(context: Context) -> Storey | None:
    """The nearest to `cutaway_storey` that there is. None until the floor is found."""
    found, number = _found(context), settings(context.scene).cutaway_storey
    return found.storeys[: max(number, 1)][-1] if found and found.storeys else None
