"""What a player's hands do, as custom properties that can be keyed."""

from collections.abc import Sequence

import numpy as np
from bpy.types import Object

from ...core.numerics.arrays import Floats
from ...core.simulation.player import Hands
from ..animation.keys import Keys, property_keys
from ..context import Depsgraph
from .motion import custom_value
from .signatures import HANDS

USING, THROW, THROW_HEADING = HANDS


def hand_values(player: Object, depsgraph: Depsgraph) -> tuple[float, ...]:
    using, *throw = (custom_value(player, depsgraph, name) for name in HANDS)
    return (1.0 if player.get(USING) is None else using, *throw)


def hands_of(values: Floats) -> list[Hands]:
    """From `hand_values` (s, 3). It throws each time that its property rises."""
    using, is_up = (values[:, :2] > 0.5).T
    throws = is_up & ~np.append(False, is_up[:-1])
    rows = zip(using.tolist(), throws.tolist(), values[:, 2].tolist(), strict=True)
    return [Hands(uses, heading if throw else None) for uses, throw, heading in rows]


def hand_keys(player: Object, frames: Floats, hands: Sequence[Hands], can_use: bool) -> list[Keys]:
    """Those that `hands_of` reads back exactly. Throws must be some steps apart."""
    values: dict[str, object] = {}
    if can_use or player.get(USING) is not None:
        values[USING] = [one.using for one in hands]
    throws = {step: one.throw for step, one in enumerate(hands) if one.throw is not None}
    if throws or player.get(THROW) is not None:
        values[THROW] = [one.throw is not None for one in hands]
    if throws:
        # Level on both sides of a throw, as a key's frame is not exact.
        steps = np.array([*throws])
        nearest = np.searchsorted((steps[1:] + steps[:-1]) / 2, np.arange(len(hands)))
        values[THROW_HEADING] = np.array([*throws.values()])[nearest]
    return [property_keys(name, frames, np.array(row)) for name, row in values.items()]
