"""A solid ball under gravity at one moment, and what the surfaces that it touches do to it."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from ..numerics.arrays import UP, Vec3
from .contacts import TOUCH, Contact, Surroundings, Triangles, allowed, cross
from .roll_segments import GRAVITY, STEEPEST

# The share of a push that moves a solid ball along. The rest spins it up.
ROLLING = 5 / 7
# Cosines. A slope up to FLOOR is a floor; a steeper one only where a BEND leads onto it.
FLOOR = 1 / math.hypot(1, STEEPEST)
BEND = math.cos(math.radians(35))
# In radii.
LIP = 0.05  # the ball rolls over a lower edge, such as a decal's, without a jump
HOP = 1 / 64  # a lower hop is not made. Round an edge, that is the true limit v² < g r
RATTLE = 0.02  # a shorter rebound from a wall, or swing across a gutter, is not made
# m/s². Less is a level floor, tilted by float32 rounding.
LEVEL = 1e-3
# Pushes out of the level, or bounces, in one moment.
TRIES = 6


@dataclass(eq=False)
class Ball:
    """Its vectors are replaced and never changed, so a shallow copy is a snapshot."""

    radius: float
    bounce: float
    time: float
    centre: Vec3
    velocity: Vec3
    ground: Vec3 | None = None  # the normal of what it rolls on or skims over. None in flight
    flight_spin: Vec3 = field(default_factory=lambda: np.zeros(3))  # radians a second
    acceleration: Vec3 = field(default_factory=lambda: np.zeros(3))  # without drag
    resting: list[Contact] = field(default_factory=list)  # what it moves along

    @property
    def speed(self) -> float:
        return math.sqrt(self.velocity @ self.velocity)

    @property
    def spin(self) -> Vec3:
        if self.ground is None:
            return self.flight_spin
        return cross(self.ground, self.velocity) / self.radius

    def meet(self, triangles: Triangles, *, has_moved: bool = True) -> Surroundings:
        """Puts the ball on what it has reached, and finds how it moves from here."""
        height = self.centre[2]
        for _ in range(TRIES):
            around = triangles.around(self.centre, self.radius)
            contacts = [self._over_a_lip(contact) for contact in around.contacts()]
            if (shift := self._shift(contacts)) is None:
                break
            self.centre = self.centre + shift
        if has_moved and self.ground is not None and self.centre[2] != height:
            self._pay_for(self.centre[2] - height)
        touching = [contact for contact in contacts if contact.gap < TOUCH * self.radius]
        self._collide(touching)
        self._find_ground(contacts, touching)
        self._settle(touching)
        return around

    def _over_a_lip(self, contact: Contact) -> Contact:
        """A low edge ahead counts as more floor, if the ball has the speed to climb it."""
        if contact.on_face or self.ground is None or self.velocity @ contact.normal >= 0:
            return contact
        rise = 1 - contact.normal @ self.ground
        if rise > LIP or self.speed**2 < 2 * GRAVITY * rise * self.radius:
            return contact
        return replace(contact, normal=self.ground)

    def _shift(self, contacts: list[Contact]) -> Vec3 | None:
        """The move out of what it is sunk into, or down onto ground that has curved away."""
        touch = TOUCH * self.radius
        shift: Vec3 = np.zeros(3)
        # A door that comes down on the ball must not press it through the floor.
        sunk = [c for c in contacts if c.gap < -touch / 4 and not self._is_crushed_by(c)]
        for contact in sunk * (TRIES if len(sunk) > 1 else 1):
            shift = shift - min(contact.gap + float(shift @ contact.normal), 0.0) * contact.normal
        if sunk:
            return shift
        under = self._ground_among(contacts)
        if under is not None and under.gap >= touch and self._keeps_to(under):
            held = [c.normal for c in contacts if c.gap < touch]
            shift = allowed(-under.gap * under.normal, held)
            return shift if shift @ shift > under.gap**2 / 4 else None
        return None

    def _is_crushed_by(self, contact: Contact) -> bool:
        return bool(contact.normal[2] < -FLOOR and contact.gap < -LIP * self.radius)

    def _ground_among(self, contacts: list[Contact]) -> Contact | None:
        if self.ground is None:
            return None
        return next((c for c in contacts if c.normal @ self.ground > BEND), None)

    def _keeps_to(self, contact: Contact) -> bool:
        leaving = max(float(self.velocity @ contact.normal), 0.0)
        room = HOP * self.radius - contact.gap
        return bool(room > 0 and leaving**2 < 2 * GRAVITY * contact.normal[2] * room)

    def _pay_for(self, rise: float) -> None:
        """Being put on the ground must neither give nor take energy."""
        if (speed := self.speed) > 0:
            left = math.sqrt(max(speed**2 - 2 * ROLLING * GRAVITY * rise, 0.0))
            self.velocity = self.velocity * (left / speed)

    def _collide(self, touching: list[Contact]) -> None:
        for _ in range(TRIES):
            hit = min(touching, key=lambda contact: self.velocity @ contact.normal, default=None)
            if hit is None or self.velocity @ hit.normal >= -1e-9 * self.speed:
                return
            bend = -1.0 if self.ground is None else hit.normal @ self.ground
            is_floor = hit.normal[2] >= FLOOR
            if bend > 1 - LIP or (hit.on_face and bend > (FLOOR if is_floor else BEND)):
                self._roll_onto(hit.normal)
            elif is_floor:
                self._land_on(hit.normal)
            else:
                self._bounce_off(hit.normal, self._ground_among(touching))
        self.velocity = allowed(self.velocity, [contact.normal for contact in touching])

    def _roll_onto(self, normal: Vec3) -> None:
        """A mesh's facets stand for a smooth surface, so a bend costs no speed."""
        assert self.ground is not None
        speed, velocity, ground = self.speed, self.velocity, self.ground
        if abs(velocity @ ground) < 1e-6 * speed:  # fold its way over the crease
            velocity = velocity - (velocity @ normal) / (1 + ground @ normal) * (ground + normal)
        velocity = velocity - (velocity @ normal) * normal
        left = math.sqrt(velocity @ velocity)
        self.velocity = velocity * (speed / left) if left > BEND * speed else velocity
        self.ground = normal

    def _land_on(self, normal: Vec3) -> None:
        """It grips at once, and keeps its angular momentum about the point of contact."""
        along = self.velocity - (self.velocity @ normal) * normal
        self.velocity = ROLLING * along + (1 - ROLLING) * self.radius * cross(self.spin, normal)
        self.ground = normal

    def _bounce_off(self, normal: Vec3, under: Contact | None) -> None:
        if under is not None:  # along the floor, so that a low rail does not throw it up
            flat = normal - (normal @ under.normal) * under.normal
            if self.velocity @ flat < 0:
                normal = flat / math.sqrt(flat @ flat)
        self.velocity = self.velocity - (1 + self.bounce) * (self.velocity @ normal) * normal

    def _find_ground(self, contacts: list[Contact], touching: list[Contact]) -> None:
        under = self._ground_among(touching)
        if under is not None and self.ground is not None:
            is_on_it = any(c.normal @ self.ground > 1 - 1e-12 for c in touching)
            if not is_on_it and self._keeps_to(under):
                self._roll_onto(under.normal)
        elif self._ground_among(contacts) is None:
            self.flight_spin, self.ground = self.spin, None

    def _settle(self, touching: list[Contact]) -> None:
        """Finds what the ball stays against, and the part of gravity that is left."""
        noise = 1e-6 * self.speed
        resting = [c for c in touching if self.velocity @ c.normal <= noise]
        for contact in [c for c in touching if c not in resting]:
            normals = [each.normal for each in resting]
            pull = -(allowed(-GRAVITY * UP, normals) @ contact.normal)
            sine = math.sqrt(1 - min(max((n @ contact.normal for n in normals), default=0), 1) ** 2)
            if (self.velocity @ contact.normal) ** 2 < 2 * pull * RATTLE * self.radius * sine:
                resting.append(contact)
                both = [*normals, contact.normal]
                self.velocity = allowed(self.velocity, [*both, *(-normal for normal in both)])
        highest = max(resting, key=lambda contact: contact.normal[2], default=None)
        if highest is not None and highest.normal[2] > LIP and not self._ground_among(resting):
            self._land_on(highest.normal)
            self.velocity = allowed(self.velocity, [contact.normal for contact in resting])
        gravity = GRAVITY * (1.0 if self.ground is None else ROLLING)
        left = allowed(-gravity * UP, [contact.normal for contact in resting])
        self.acceleration = left if left @ left > LEVEL**2 else np.zeros(3)
        self.resting = resting
