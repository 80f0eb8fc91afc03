"""Tells a guard that is fixed to a wall or a ceiling, like a camera, from one that can walk."""

import numpy as np
from bpy.types import Object

from ...core.movement.walking import Ground
from ..context import Context, Depsgraph
from ..reading.guards import feet_and_height
from ..reading.level import level_as_built
from ..scene.units import player_body


def mounted_among(context: Context, depsgraph: Depsgraph, guards: list[Object]) -> set[Object]:
    """Those that are further above the floor than the player is tall."""
    body = player_body(context.scene)
    feet = np.array([feet_and_height(guard, depsgraph)[0] for guard in guards])
    ground = Ground(level_as_built(context), body)
    rows, heights = ground.floors(feet, np.inf, body.step)
    standing = rows[feet[rows, 2] - heights <= body.height]
    return {guards[row] for row in np.setdiff1d(rows, standing).tolist()}
