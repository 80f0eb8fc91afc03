"""Turrets and lookouts that are fixed to another actor, and go where it goes."""

from collections.abc import Sequence

import numpy as np

from ..numerics.arrays import Floats, Points, turned
from .roles import Actor


class Attachments:
    """Arguments have a row for each of n actors, and are changed in place."""

    def __init__(self, actors: Sequence[Actor], steps: tuple[int, ...] = ()) -> None:
        """With `steps`, arguments hold that many at once, along their first axis."""
        carriers = {
            index: actor.carrier
            for index, actor in enumerate(actors)
            if actor.carrier is not None and not actor.walks
        }
        self.attached = np.isin(np.arange(len(actors)), list(carriers))
        # In tiers, so that a child's own children are placed after it.
        self._tiers = []
        while carriers:
            tier = [child for child, carrier in carriers.items() if carrier not in carriers]
            self._tiers.append((np.array(tier), np.array([carriers.pop(child) for child in tier])))
        self._turns = np.zeros((*steps, len(actors)))  # how far its carrier has turned each one

    def steer(self, wanted: Floats) -> None:
        """Makes each child's routine heading relative to its carrier."""
        wanted += self._turns

    def carry(
        self, origins: Points, headings: Floats, own_origins: Points, own_headings: Floats
    ) -> None:
        for children, carriers in self._tiers:
            turns = headings[..., carriers] - own_headings[..., carriers]
            seats = own_origins[..., children, :] - own_origins[..., carriers, :]
            origins[..., children, :] = origins[..., carriers, :] + turned(seats, turns)
            headings[..., children] += turns - self._turns[..., children]
            self._turns[..., children] = turns
