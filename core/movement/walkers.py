"""The one character controller: bodies that walk, jump, drop and take links, from step to step."""

import math

import numpy as np

from ..numerics.arrays import Bools, Floats, Ints, Points, dot, length
from ..numerics.polylines import interpolated, running_total, segment_lengths
from ..numerics.tolerances import TOUCH
from ..world.nearby import FIXED
from .contacts import floor_weights
from .timestep import STEP
from .walking import STRIDE, Ground

MAX_STRIDES = 50  # in one step; a faster body is slowed to this


class Walkers:
    """n bodies on one ground. In the air each keeps the sideways speed that it left with."""

    def __init__(self, ground: Ground, feet: Points) -> None:
        count = len(feet)
        self.ground = ground
        self.feet = feet.astype(float)  # (n, 3)
        self.airborne = np.zeros(count, dtype=bool)
        self.falls = np.zeros(count, dtype=np.intp)  # that were too long, and put it back
        self.daring = np.ones(count, dtype=bool)  # who walks off a ledge that it can drop from
        self._grounded = np.zeros(count, dtype=bool)
        self._jumping = np.zeros(count, dtype=bool)
        self._riding = np.full(count, FIXED)
        self._velocities = np.zeros((count, 3))
        self._ledges = self.feet.copy()  # where each left the floor
        self._pressures = np.zeros((count, 2))  # of a moving wall that has it against another
        self._travels: dict[int, list[Floats]] = {}  # the places to come on a link, last first

    @property
    def busy(self) -> Bools:
        """Who cannot be steered, being in the air or on a link."""
        busy = self.airborne.copy()
        busy[list(self._travels)] = True
        return busy

    def place(self, who: Ints, feet: Points) -> None:
        self.feet[who], self._riding[who], self._pressures[who] = feet, FIXED, 0.0
        self._grounded[who] = self.airborne[who] = False

    def jump(self, who: Ints) -> None:
        """On their next `walk`, if they stand on a floor."""
        self._jumping[who] = self.ground.body.jump_height > 0

    def travel(self, one: int, path: Points, duration: float) -> None:
        """Takes a body along `path` (k, 3) on its next steps, through whatever is in the way."""
        steps, marks = (
            max(math.ceil(duration / STEP - 1e-6), 1),
            running_total(segment_lengths(path)),
        )
        self._travels[one] = list(
            interpolated(np.arange(steps, 0, -1) / steps * marks[-1], marks, path)
        )

    def walk(self, who: Ints, moves: Floats, time: float, height: float) -> None:
        """Moves the bodies `who` (m,) by as much of `moves` (m, 2) as the level lets them."""
        level = self.ground.level
        before, pose = level.pose_at([time - STEP, time]).tolist() if level.has_movers else (0, 0)
        if self._travels:
            carried = np.isin(who, list(self._travels))
            self._follow_links(who[carried])
            who, moves = who[~carried], moves[~carried]
        unplaced = who[~self._grounded[who] & ~self.airborne[who]]
        if len(unplaced):
            # Finds the floor first, so that even a first move cannot go over its rim.
            self._stride(unplaced, np.zeros((len(unplaced), 2)), height, before)
        if pose != before:
            self._ride(who[self._riding[who] != FIXED], before, pose)
        if self._jumping.any():
            leaving = self._jumping[who] & self._grounded[who]
            self._leave(who[leaving], moves[leaving], self.ground.body.jump_speed)
            self._jumping[who] = False
        if (flying := self.airborne[who]).any():
            self._fly(who[flying], height, pose)
            who, moves = who[~flying], moves[~flying]
        if self._pressures.any():
            free = ~self._squeeze_out(who, moves, height, pose)
            who, moves = who[free], moves[free]
        counts = self._stride_counts(length(moves))
        for done in range(min(int(counts.max(initial=0)), MAX_STRIDES)):
            going = np.flatnonzero((counts > done) & ~self.airborne[who])
            if len(going):
                strides = moves[going] / counts[going, None]
                held = going[self._stride(who[going], strides, height, pose)]
                self._walk_off(who[held], moves[held], pose)

    def _stride_counts(self, distances: Floats) -> Floats:
        return np.maximum(np.ceil(distances / (STRIDE * self.ground.body.radius)), 1)

    def _stride(self, who: Ints, moves: Floats, height: float, pose: int) -> Bools:
        """Returns who was held back by a ledge."""
        before = self.feet[who]
        made = self.ground.stride(before, moves, self._grounded[who], height, pose)
        self.feet[who], self._grounded[who], self._riding[who] = (
            made.feet,
            made.standing,
            made.movers,
        )
        if self.ground.level.has_movers and made.squeezed.any():
            ways = self.ground.pressures(before[made.squeezed], height, pose)
            self._pressures[who[made.squeezed]] = ways
            # As far as the fixed wall lets it go.
            pressed = who[made.squeezed][ways.any(axis=1)]
            self._edge_along(
                pressed, self._pressures[pressed] * STRIDE * self.ground.body.radius, height
            )
        return made.checked & ~made.wedged

    def _squeeze_out(self, who: Ints, moves: Floats, height: float, pose: int) -> Bools:
        """Who is still pressed. It can only edge along, and the moving wall passes through it."""
        pressed, ground = self._pressures[who].any(axis=1), self.ground
        if pressed.any():
            pressed[pressed] = ground.overlaps(self.feet[who[pressed]], height, pose) > TOUCH
            self._pressures[who[~pressed]] = 0.0
            ways = self._pressures[who[pressed]]
            along = moves[pressed] - ways * dot(ways, moves[pressed])[:, None]
            self._edge_along(who[pressed], along, height)
        return pressed

    def _edge_along(self, who: Ints, moves: Floats, height: float) -> None:
        if len(who):
            ground = self.ground.unmoving
            self.feet[who] = ground.stride(self.feet[who], moves, self._grounded[who], height).feet

    def _walk_off(self, who: Ints, moves: Floats, pose: int) -> None:
        if len(who) and self.ground.body.drops:
            going = self.daring[who] & moves.any(axis=1)
            going &= self.ground.can_drop(self.feet[who], moves, pose)
            self._leave(who[going], moves[going], 0.0)

    def _leave(self, who: Ints, moves: Floats, upwards: float) -> None:
        self._velocities[who, :2], self._velocities[who, 2] = moves / STEP, upwards
        self._ledges[who], self._riding[who] = self.feet[who], FIXED
        self._grounded[who], self.airborne[who] = False, True

    def _fly(self, who: Ints, height: float, pose: int) -> None:
        body, velocities = self.ground.body, self._velocities
        speeds = np.maximum(length(velocities[who, :2]), np.abs(velocities[who, 2]) / 2)
        counts = np.minimum(self._stride_counts(speeds * STEP), MAX_STRIDES)
        for done in range(int(counts.max())):
            going = (counts > done) & self.airborne[who]
            if not going.any():
                break
            some, times = who[going], STEP / counts[going]
            moves = velocities[some] * times[:, None]
            moves[:, 2] -= body.gravity * times**2 / 2
            velocities[some, 2] -= body.gravity * times
            made = self.ground.flight(self.feet[some], moves, height, pose)
            velocities[some[made.checked], 2] = 0.0
            self.feet[some], self.airborne[some] = made.feet, ~made.standing
            self._grounded[some] = made.standing
            self._riding[some] = np.where(made.standing, made.movers, FIXED)
            too_far = made.feet[:, 2] < self._ledges[some, 2] - body.longest_fall - TOUCH
            if len(fallen := some[too_far | made.wedged]):
                self.falls[fallen] += 1
                self.place(fallen, self._ledges[fallen])

    def _follow_links(self, who: Ints) -> None:
        for one in who.tolist():
            self.place(np.array([one]), self._travels[one].pop()[None])
            if not self._travels[one]:
                del self._travels[one]

    def _ride(self, riders: Ints, *poses: int) -> None:
        """Carries those who stand on a platform along with it."""
        if not len(riders):
            return
        before, after = (self.ground.level.moving(one).triangles for one in poses)
        if len(before) == len(after):
            under = self._riding[riders]
            weights = floor_weights(before[under] - self.feet[riders, None])
            self.feet[riders] += np.einsum("pc,pci->pi", weights, after[under] - before[under])
