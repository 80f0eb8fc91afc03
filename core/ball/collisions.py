"""What balls that touch do to each other: they bounce apart, or rest one against another.

Their mass goes with their volume, and there is no friction between them.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats, Vec3, length
from .ball import RATTLE, ROLLING, WEDGE, Ball
from .contacts import AT_REST, SLIP, Contact

# Blows for each pair in one moment. What closes after that, or slower than this share of the first
# blow, closes no further and does not bounce: a rack of soft balls would go on without end.
BLOWS, FAINTEST = 12, 1e-4
# Makes the forces in a pile unique.
SOFTNESS = 1e-10


@dataclass(frozen=True, eq=False)
class Pair:
    first: Ball
    second: Ball
    normal: Vec3  # towards the first

    @property
    def parting(self) -> float:
        return float((self.first.world_velocity - self.second.world_velocity) @ self.normal)

    @property
    def radius(self) -> float:
        return min(self.first.radius, self.second.radius)


def bounce(pairs: list[Pair]) -> None:
    """The fastest pair first, so that a blow runs along a row of balls to its last."""
    faintest = None
    for _ in range(BLOWS * len(pairs)):
        pair = min(pairs, key=lambda pair: pair.parting)
        closing, first, second = -pair.parting, pair.first, pair.second
        faintest = faintest or FAINTEST * abs(closing)
        one, other = _give(first, pair.normal), _give(second, pair.normal)
        give = float((one + other) @ pair.normal)
        # Pressed straight into its floor, a ball would shoot off sideways.
        is_wedged = give <= WEDGE**2 * min(filter(None, map(_lightness, (first, second))))
        if closing <= faintest or is_wedged:
            return
        impulse = (1 + _bounce_of(pair)) * closing / give
        for ball, change in ((first, impulse * one), (second, -impulse * other)):
            if not ball.is_held:
                ball.velocity = ball.velocity + change
                ball.react()


def press(balls: list[Ball], pairs: list[Pair]) -> list[Pair]:
    """Stops what still closes, and shares out the forces. Gives the pairs that rest together.

    `balls` are those that are not held.
    """
    # What could bring a pair back together: gravity, a push against drag, or uneven drag.
    both = [ball for pair in pairs for ball in (pair.first, pair.second)]
    pull = max(math.hypot(*ball.acceleration) for ball in balls)
    pull += float(np.ptp([ball.slowing for ball in both])) * max(ball.speed for ball in both)
    resting = [p for p in pairs if p.parting < math.sqrt(2 * pull * RATTLE * p.radius)]
    if not resting:
        return []
    rows, partings = _constraints(balls, resting, [ball.resting for ball in balls])
    # What rests together stays together, and nothing else that touches may close.
    others, gaping = _constraints(balls, pairs, [ball.touching for ball in balls])
    limits, openings = np.vstack([-rows, others]), np.append(-partings, gaping)
    changes = _least_changes(balls, limits, openings)
    closing = -(limits @ changes.ravel() + openings).min()
    fastest = max(math.hypot(*ball.world_velocity) for ball in both)
    if max(length(changes).max() * WEDGE, closing / WEDGE) > fastest + SLIP:
        for ball in balls:  # they are crushed, so what drives them goes through
            ball.passing |= {contact.mover for contact in ball.touching if contact.drives}
        return []
    for ball, change in zip(balls, changes, strict=True):
        ball.velocity = ball.velocity + change
    free = np.array([ball.free_acceleration for ball in balls])
    for ball, net in zip(
        balls, free + _least_changes(balls, rows, rows @ free.ravel()), strict=True
    ):
        ball.accelerate(net)
    return resting


def _bounce_of(pair: Pair) -> float:
    free, other = sorted((pair.first, pair.second), key=lambda ball: ball.is_held)
    if other.is_held and other.velocity.any():
        free.note_blow()
    return 0.0 if free.is_pushed or other.is_pushed else (free.bounce + other.bounce) / 2


def _lightness(ball: Ball) -> float:
    """One over its mass. A ball on the ground has to be spun up too."""
    return 0.0 if ball.is_held else (1.0 if ball.ground is None else ROLLING) / ball.radius**3


def _give(ball: Ball, normal: Vec3) -> Vec3:
    """Its change of velocity for a unit impulse. It keeps to its floor."""
    ground = AT_REST if ball.ground is None else ball.ground
    return np.asarray((normal - (normal @ ground) * ground) * _lightness(ball))


def _constraints(
    balls: list[Ball], pairs: list[Pair], walls: list[list[Contact]]
) -> tuple[Floats, Floats]:
    """A row (3 n,) for each pair and each ball's `walls`, and the speed at which it opens."""
    places = {ball: place for place, ball in enumerate(balls)}
    contacts = [(ball, contact) for ball, own in zip(balls, walls, strict=True) for contact in own]
    rows = np.zeros((len(pairs) + len(contacts), len(balls), 3))
    for row, pair in zip(rows, pairs, strict=False):
        for ball, sign in ((pair.first, 1), (pair.second, -1)):
            if not ball.is_held:
                row[places[ball]] = sign * pair.normal
    for row, (ball, contact) in zip(rows[len(pairs) :], contacts, strict=True):
        row[places[ball]] = contact.normal
    partings = [pair.parting for pair in pairs] + [ball.parting(one) for ball, one in contacts]
    return rows.reshape(len(rows), -1), np.array(partings)


def _least_changes(balls: list[Ball], rows: Floats, openings: Floats) -> Floats:
    """The changes (n, 3) of least energy after which no row closes, by pushing only.

    This is Lawson and Hanson's active set method for non-negative least squares.
    """
    weights = np.repeat(np.sqrt([*map(_lightness, balls)]), 3)
    sizes = length(rows * weights)
    rows, openings = rows * weights / sizes[:, None], openings / sizes
    coupling = rows @ rows.T + SOFTNESS * np.eye(len(rows))
    pushes, active = np.zeros(len(rows)), np.zeros(len(rows), dtype=bool)
    for _ in range(3 * len(rows)):
        left = np.where(active, 0.0, openings + coupling @ pushes)
        if left.min() >= -1e-7 * np.abs(openings).max():
            break
        active[left.argmin()] = True
        while active.any():
            wanted = np.zeros(len(rows))
            wanted[active] = np.linalg.solve(coupling[active][:, active], -openings[active])
            if not len(pulling := np.flatnonzero(wanted < 0)):
                pushes = wanted
                break
            shares = pushes[pulling] / (pushes - wanted)[pulling]
            pushes = pushes + shares.min() * (wanted - pushes)
            active[pulling[shares.argmin()]] = False
    return np.asarray((pushes @ rows * weights).reshape(-1, 3))
