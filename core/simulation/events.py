"""What happens in an encounter, and how it went."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..missions.progress import Deed
from ..movement.timestep import STEP
from ..numerics.arrays import UP, Bools, Floats, Points, Vec3, transformed, wrap_angle
from ..numerics.polylines import interpolated
from ..numerics.rotations import turn_about

Kind: TypeAlias = Literal["SPOTTED", "LOST", "FIRED", "HIT", "CAUGHT", "SUSPICIOUS", "ALERTED"]


@dataclass(frozen=True)
class Event:
    time: float
    kind: Kind
    actor: int


@dataclass(eq=False)
class Shot:
    """One bullet. Its end moves earlier if the player or a door gets in its way."""

    actor: int
    launch_time: float
    start: Vec3
    velocity: Vec3
    end_time: float

    def position(self, time: float) -> Vec3:
        return self.start + self.velocity * (time - self.launch_time)


@dataclass
class Tally:
    first_sighting: float | None = None  # s
    time_seen: float = 0.0  # s for which any actor saw or sensed the player
    shots: int = 0
    hits: int = 0
    catches: int = 0
    suspicions: int = 0  # times that a guard grew suspicious
    alerts: int = 0  # times that a guard was alerted by another

    def count(self, event: Event) -> None:
        if event.kind == "SPOTTED" and self.first_sighting is None:
            self.first_sighting = event.time
        self.shots += event.kind == "FIRED"
        self.hits += event.kind == "HIT"
        self.catches += event.kind == "CAUGHT"
        self.suspicions += event.kind == "SUSPICIOUS"
        self.alerts += event.kind == "ALERTED"


@dataclass(frozen=True, eq=False)
class Outcome:
    """An encounter of n actors over s steps."""

    origins: Points  # (s, n, 3)
    turns: Floats  # (s, n), about the vertical, on top of each actor's own rotation
    noticing: Bools  # (s, n), who saw or sensed the player
    suspicion: Floats  # (s, n)
    states: NDArray[np.int8]  # (s, n), each a `State`
    events: list[Event]  # in order of time
    shots: list[Shot]
    tally: Tally
    notes: list[str]  # sentences about what the user may not have meant
    opened: Bools  # (s, d), the doors that the player has open
    deeds: list[Deed] = field(default_factory=list)  # of the mission, in order of time

    def at(self, actor: int, times: Floats) -> tuple[Points, Floats]:
        """An actor's origins (f, 3) and turns (f,) at `times` (f,)."""
        steps, turns = np.arange(len(self.origins)) * STEP, self.turns[:, actor]
        unwound = np.cumsum(np.append(turns[0], wrap_angle(np.diff(turns))))
        return interpolated(times, steps, self.origins[:, actor]), np.interp(times, steps, unwound)

    def carried(self, actor: int, own_origins: Points, matrices: Floats, times: Floats) -> Floats:
        """`matrices` as `carried` by an actor at `times` (f,), where its own origins are these."""
        return carried(matrices, own_origins, *self.at(actor, times))


def carried(matrices: Floats, pivots: Points, places: Points, turns: Floats) -> Floats:
    """`matrices` (1 or n, 4, 4) turned about upright `pivots` (1 or n, 3) that move to `places`."""
    moves = np.tile(np.eye(4), (len(turns), 1, 1))
    moves[:, :3, :3] = turn_about(np.outer(turns, UP))
    moves[:, :3, 3] = places - transformed(moves, pivots)
    return moves @ matrices
