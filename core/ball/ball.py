"""A solid ball under gravity at one moment, and what the surfaces that it touches do to it."""

import math
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..numerics.arrays import UP, Vec3
from .contacts import AT_REST, FIXED, SLIP, TOUCH, Contact, Surroundings, allowed, cross
from .scope import Scope

GRAVITY = 9.81
# The share of a push that moves a solid ball along. The rest spins it up.
ROLLING = 5 / 7
# Cosines. A slope up to FLOOR is a floor; a steeper one only where a BEND leads onto it.
FLOOR, BEND = math.cos(math.radians(50)), math.cos(math.radians(35))
# A sine: from a sharper wedge than this, a ball cannot give way.
WEDGE = 0.15
# In radii.
LIP = 0.05  # the ball rolls over a lower edge, such as a decal's, without a jump
HOP = 1 / 64  # a lower hop is not made. Round an edge, that is the true limit v² < g r
RATTLE = 0.02  # a shorter rebound from a wall, or swing across a gutter, is not made
STILL = 1e-4  # with no further to go, the ball is at rest
# m/s². Less is a level floor, tilted by float32 rounding.
LEVEL = 1e-3
# Blows that follow sooner are one push. Else a closing gap would speed a ball up without end.
PUSH_SECONDS = 0.02
# Pushes out of the level, or bounces, in one moment.
TRIES = 6


def drag_integrals(drag: Any, seconds: Any) -> tuple[Any, Any]:
    """How far a speed of 1, and an acceleration of 1 from rest, carry a body against `drag`."""
    # Under this, the series is exact and the closed form cancels.
    lost, small = drag * seconds, drag * seconds < 1e-4
    safe = lost + small
    pulled = small * (1 / 2 - lost / 6) + (1 - small) * (np.expm1(-safe) + safe) / safe**2
    return seconds * (1 - lost * pulled), seconds**2 * pulled


@dataclass(eq=False)
class Ball:
    """Its vectors are replaced and never changed, so a shallow copy is a snapshot."""

    radius: float
    bounce: float
    use_slopes: bool
    time: float
    centre: Vec3
    velocity: Vec3  # over its ground
    is_held: bool = False  # it is not let go yet, and nothing can move it
    ground: Vec3 | None = None  # the normal of what it rolls on or skims over. None in flight
    ridden: int = FIXED  # the mover that is its ground
    carrier: Vec3 = field(default_factory=lambda: AT_REST)  # the velocity of its ground
    drag: float = 0.0  # of the floor under it
    flight_spin: Vec3 = field(default_factory=lambda: AT_REST)  # radians a second
    acceleration: Vec3 = field(default_factory=lambda: AT_REST)  # without drag
    near: list[Contact] = field(default_factory=list)
    resting: list[Contact] = field(default_factory=list)  # what it moves along
    driven_at: float = -math.inf  # when a mover or a held ball last ran into it
    pushed_at: float = -math.inf  # when one last did so twice running
    passing: frozenset[int] = frozenset()  # the movers that have crushed it, and go through it

    @property
    def speed(self) -> float:
        return math.sqrt(self.velocity @ self.velocity)

    @property
    def world_velocity(self) -> Vec3:
        return self.velocity + self.carrier

    @property
    def slowing(self) -> float:
        """There is no drag in the air."""
        return 0.0 if self.ground is None else self.drag

    @property
    def spin(self) -> Vec3:
        if self.ground is None:
            return self.flight_spin
        return cross(self.ground, self.velocity) / self.radius

    @property
    def touching(self) -> list[Contact]:
        return [contact for contact in self.near if contact.gap < TOUCH * self.radius]

    @property
    def is_still(self) -> bool:
        # Without drag, it is the way that it would go in a second.
        is_slow = self.speed <= STILL * self.radius * (self.slowing or 1.0)
        return is_slow and not (self.acceleration.any() or self.carrier.any())

    @property
    def free_acceleration(self) -> Vec3:
        """By gravity and drag, if nothing held it."""
        share = 1.0 if self.ground is None else ROLLING
        return share * self._gravity - self.slowing * self.velocity

    @property
    def _gravity(self) -> Vec3:
        ground = self.ground
        if self.use_slopes or ground is None or ground[2] < FLOOR:
            return -GRAVITY * UP
        return np.asarray(-GRAVITY * ground[2] * ground)

    def at(self, time: float) -> "Ball":
        """The ball further along its arc."""
        ball, seconds, drag = copy(self), time - self.time, self.slowing
        coasted, pulled = drag_integrals(drag, seconds)
        moved = self.velocity * coasted + self.acceleration * pulled + self.carrier * seconds
        ball.time, ball.centre = time, self.centre + moved
        ball.velocity = self.velocity * (1 - drag * coasted) + self.acceleration * coasted
        return ball

    def accelerate(self, net: Vec3) -> None:
        """Sets the acceleration that, with drag, comes to `net`."""
        own = net + self.slowing * self.velocity
        self.acceleration = own if own @ own > LEVEL**2 else AT_REST

    def meet(self, scope: Scope) -> Surroundings:
        """Puts the ball on what it has reached, and finds how it moves from here."""
        height = self.centre[2]
        for _ in range(TRIES):
            around = scope.triangles(self.time, self.passing).around(self.centre, self.radius)
            self.near = [self._over_a_lip(contact) for contact in around.contacts()]
            self._ride(scope.interval)
            if crushing := {c.mover for c in self.near if self._is_crushed_by(c)}:
                self.passing |= crushing
            elif (shift := self._shift()) is not None:
                self.centre = self.centre + shift
            else:
                break
        if self.use_slopes and self.ground is not None and self.centre[2] != height:
            self._pay_for(self.centre[2] - height)
        self.react()
        return around

    def react(self) -> None:
        """To what it has met, as after a change of its velocity."""
        touching = self.touching
        self._collide(touching)
        self._find_ground(touching)
        self._settle(touching)

    def parting(self, contact: Contact) -> float:
        """The speed at which the gap grows."""
        if contact.velocity is self.carrier:
            return float(self.velocity @ contact.normal)
        return float((self.velocity + (self.carrier - contact.velocity)) @ contact.normal)

    def _advance_of(self, contact: Contact) -> float:
        """Its speed towards the ball, as seen from the ball's ground."""
        return float((contact.velocity - self.carrier) @ contact.normal)

    def _over_a_lip(self, contact: Contact) -> Contact:
        """A low edge ahead counts as more floor, if the ball has the speed to climb it."""
        if contact.on_face or self.ground is None or self.parting(contact) >= 0:
            return contact
        rise = 1 - contact.normal @ self.ground
        if rise > LIP or self.speed**2 < 2 * GRAVITY * rise * self.radius:
            return contact
        return replace(contact, normal=self.ground)

    def _ride(self, interval: float) -> None:
        """A platform takes the ball along, unless it drops away faster than a ball can fall."""
        if self.ridden == FIXED:
            return
        own = [c for c in self.near if c.mover == self.ridden and c.gap < HOP * self.radius]
        if (under := self._ground_among(own)) is not None:
            leaving, self.carrier = -self._advance_of(under), under.velocity
            if leaving > GRAVITY * interval:
                self.velocity = self.velocity + leaving * under.normal
                self._take_off()

    def _is_crushed_by(self, contact: Contact) -> bool:
        """Whether this mover presses the ball against what does not give way."""
        if not contact.drives or contact.gap >= TOUCH * self.radius:
            return False
        others = [c for c in self.near if c.mover != contact.mover]
        closing = [(c.velocity - contact.velocity) @ c.normal for c in others]
        way_out = allowed(contact.normal, [c.normal for c in others])
        return bool(max(closing, default=0.0) > SLIP and way_out @ way_out < WEDGE**2)

    def _shift(self) -> Vec3 | None:
        """The move out of what it is sunk into, or down onto ground that has curved away."""
        touch = TOUCH * self.radius
        shift: Vec3 = np.zeros(3)
        sunk = [c for c in self.near if c.gap < -touch / 4 and not self._is_under(c)]
        for contact in sunk * (TRIES if len(sunk) > 1 else 1):
            shift = shift - min(contact.gap + float(shift @ contact.normal), 0.0) * contact.normal
        if sunk:
            return shift
        under = self._ground_among(self.near)
        if under is not None and under.gap >= touch and self._keeps_to(under):
            held = [c.normal for c in self.near if c.gap < touch]
            shift = allowed(-under.gap * under.normal, held)
            return shift if shift @ shift > under.gap**2 / 4 else None
        return None

    def _is_under(self, contact: Contact) -> bool:
        """A roof that appears on the ball must not press it through the floor."""
        return bool(contact.normal[2] < -FLOOR and contact.gap < -LIP * self.radius)

    def _ground_among(self, contacts: list[Contact]) -> Contact | None:
        if self.ground is None:
            return None
        return next((c for c in contacts if c.normal @ self.ground > BEND), None)

    def _keeps_to(self, contact: Contact) -> bool:
        leaving = max(self.parting(contact), 0.0)
        room = HOP * self.radius - contact.gap
        return bool(room > 0 and leaving**2 < 2 * GRAVITY * contact.normal[2] * room)

    def _pay_for(self, rise: float) -> None:
        """Being put on the ground must neither give nor take energy."""
        if (speed := self.speed) > 0:
            left = math.sqrt(max(speed**2 - 2 * ROLLING * GRAVITY * rise, 0.0))
            self.velocity = self.velocity * (left / speed)

    def _collide(self, touching: list[Contact]) -> None:
        noise = 1e-9 * (self.speed + math.hypot(*self.carrier))
        for _ in range(TRIES):
            hit = min(touching, key=self.parting, default=None)
            if hit is None or self.parting(hit) >= -noise:
                return
            bend = -1.0 if self.ground is None else hit.normal @ self.ground
            is_floor = hit.normal[2] >= FLOOR
            if bend > 1 - LIP or (hit.on_face and bend > (FLOOR if is_floor else BEND)):
                self._roll_onto(hit)
            elif is_floor:
                self._land_on(hit)
            else:
                self._bounce_off(hit, self._ground_among(touching))
        self._keep_out_of(touching)

    def _keep_out_of(self, contacts: list[Contact], *, stay: bool = False) -> None:
        """Takes away its speed into them, and with `stay` also its speed away from them."""
        normals, speeds = [c.normal for c in contacts], [*map(self._advance_of, contacts)]
        along = np.linalg.lstsq(normals, speeds, rcond=WEDGE / 4)[0] if any(speeds) else AT_REST
        normals += [-normal for normal in normals] if stay else []
        self.velocity = along + allowed(self.velocity - along, normals)

    def _roll_onto(self, contact: Contact) -> None:
        """A mesh's facets stand for a smooth surface, so a bend costs no speed."""
        assert self.ground is not None
        if contact.mover != self.ridden and math.dist(contact.velocity, self.carrier) > SLIP:
            self._land_on(contact)
            return
        speed, velocity, ground, normal = self.speed, self.velocity, self.ground, contact.normal
        if abs(velocity @ ground) < 1e-6 * speed:  # fold its way over the crease
            velocity = velocity - (velocity @ normal) / (1 + ground @ normal) * (ground + normal)
        velocity = velocity - (velocity @ normal) * normal
        left = math.sqrt(velocity @ velocity)
        self.velocity = velocity * (speed / left) if left > BEND * speed else velocity
        self.stand_on(contact)

    def _land_on(self, contact: Contact) -> None:
        """It grips at once, and keeps its angular momentum about the point of contact."""
        velocity, normal = self.world_velocity - contact.velocity, contact.normal
        along = velocity - (velocity @ normal) * normal
        self.velocity = ROLLING * along + (1 - ROLLING) * self.radius * cross(self.spin, normal)
        self.stand_on(contact)

    def stand_on(self, contact: Contact) -> None:
        self.ground, self.ridden, self.carrier = contact.normal, contact.mover, contact.velocity

    def _bounce_off(self, wall: Contact, under: Contact | None) -> None:
        way, closing = wall.normal, -self.parting(wall)
        if under is not None:  # along the floor, so that a low rail does not throw it up
            flat = way - (way @ under.normal) * under.normal
            size, advance = math.sqrt(flat @ flat), self._advance_of(wall)
            if self.velocity @ flat < advance and size > (WEDGE if advance else 0.0):
                way, closing = flat / size, (advance - float(self.velocity @ flat)) / size
        if wall.drives:
            self.note_blow()
        self.velocity = self.velocity + (1.0 if self.is_pushed else 1 + self.bounce) * closing * way

    def note_blow(self) -> None:
        """From something that nothing can stop."""
        if self.time - self.driven_at <= PUSH_SECONDS:
            self.pushed_at = self.time
        self.driven_at = self.time

    @property
    def is_pushed(self) -> bool:
        return self.time - self.pushed_at <= PUSH_SECONDS

    def _find_ground(self, touching: list[Contact]) -> None:
        under = self._ground_among(touching)
        if under is not None and self.ground is not None:
            own = (c for c in touching if c.mover == self.ridden)
            is_on_it = any(c.normal @ self.ground > 1 - 1e-12 for c in own)
            if not is_on_it and self._keeps_to(under):
                self._roll_onto(under)
        elif self._ground_among(self.near) is None:
            self._take_off()

    def _take_off(self) -> None:
        self.flight_spin, self.velocity = self.spin, self.world_velocity
        self.ground, self.ridden, self.carrier = None, FIXED, AT_REST

    def _settle(self, touching: list[Contact]) -> None:
        """Finds what the ball stays against, and the part of gravity that is left."""
        noise = 1e-6 * (self.speed + math.hypot(*self.carrier))
        resting = [c for c in touching if self.parting(c) <= noise]
        for contact in [c for c in touching if c not in resting]:
            normals = [each.normal for each in resting]
            pull = -(allowed(self._gravity, normals) @ contact.normal)
            pull += self.slowing * self._advance_of(contact)
            sine = math.sqrt(1 - min(max((n @ contact.normal for n in normals), default=0), 1) ** 2)
            if self.parting(contact) ** 2 < 2 * pull * RATTLE * self.radius * sine:
                resting.append(contact)
                self._keep_out_of(resting, stay=True)
        highest = max(resting, key=lambda contact: contact.normal[2], default=None)
        if highest is not None and highest.normal[2] > LIP and not self._ground_among(resting):
            self._land_on(highest)
            self._keep_out_of(resting)
        self.resting = resting
        self.accelerate(allowed(self.free_acceleration, [contact.normal for contact in resting]))
