"""How objects go on past the frame range, and for how long to read them so that a game can too."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bpy.types import Object, Scene

from ...core.export.json.document import cycle_record
from ...core.movement.timestep import STEPS_PER_SECOND
from ...core.world.cycles import STILL, Cycle
from ..reading.closures import closure, may_move
from ..reading.cycles import in_seconds
from ..reading.missions import is_on_a_door
from ..reading.roles import is_actor
from ..scene.units import Clock
from .recording import MAX_POSES

LONGEST_SPAN = 120.0  # seconds; only a frame range is read for longer
KEYS_A_SECOND = 2 * STEPS_PER_SECOND  # at most, of a blocker or an actor


@dataclass(frozen=True)
class Cycles:
    by_object: dict[Object, Cycle]  # of those that move
    span: float  # seconds to read: the frame range, and each one's first round if it can be

    @classmethod
    def of(cls, objects: Iterable[Object], scene: Scene) -> "Cycles":
        """A door stands as on the first frame, and so does what is on it."""
        clock = Clock.of(scene)
        cycles = {
            obj: in_seconds(closure([obj], is_actor).cycle, clock)
            for obj in objects
            if may_move(obj) and not is_on_a_door(obj)
        }
        longest = min(LONGEST_SPAN, MAX_POSES / KEYS_A_SECOND / max(len(cycles), 1))
        ends = (cycle.lead + cycle.period for cycle in cycles.values())
        return cls(cycles, max([clock.duration, *(end for end in ends if end <= longest)]))

    def record(self, obj: Object) -> dict[str, float]:
        return cycle_record(self.by_object.get(obj, STILL), self.span)

    def cut_short(self) -> Iterator[Object]:
        """Those with a round that is not read to its end."""
        rounds = (obj for obj, cycle in self.by_object.items() if cycle.longest_round)
        return (obj for obj in rounds if not self.record(obj)["period"])
