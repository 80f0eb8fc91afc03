"""A camera at the player's eye, or on a boom behind it, that keeps out of the level."""

import math
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import UP, Floats, Vec3, length
from ..numerics.triangles import offsets_from
from ..world.level import AnimatedLevel
from ..world.nearby import triangles_around

# Lengths are shares of the player's standing height, so that a mouse and a giant play alike.
EYE_BELOW_TOP = 0.09
CLEARANCE = 0.07  # from any surface, which the corners of the near plane stay within
BOOM = 2.0
STAIR_LAG = 0.15  # the most by which the eye trails the head
# The time constants, in seconds, with which the eye follows a step and the boom grows back.
EYE_EASING, BOOM_EASING = 0.07, 0.25
STEEPEST = math.radians(89)


@dataclass
class PlayCamera:
    level: AnimatedLevel
    stature: float  # the player's standing height
    heading: float  # about the vertical, from +X
    pitch: float = 0.0  # up from the horizontal
    boom: float = math.inf  # how far behind the eye it last was
    _eye_height: float | None = None

    @property
    def clearance(self) -> float:
        return CLEARANCE * self.stature

    @property
    def rotation(self) -> Floats:
        """(3, 3), of a view that looks down its own −Z."""
        ahead = np.array([math.cos(self.heading), math.sin(self.heading), 0.0])
        back = -math.cos(self.pitch) * ahead - math.sin(self.pitch) * UP
        right = np.array([ahead[1], -ahead[0], 0.0])
        return np.column_stack([right, np.cross(back, right), back])

    def turn(self, right: float, up: float) -> None:
        self.heading -= right
        self.pitch = min(max(self.pitch + up, -STEEPEST), STEEPEST)

    def eye(self, feet: Vec3, height: float, time: float, elapsed: float) -> Vec3:
        """In the head of a body that is now `height` tall. It glides over stairs."""
        wanted = float(feet[2]) + max(height - EYE_BELOW_TOP * self.stature, height / 2)
        lag = 0.0 if self._eye_height is None else self._eye_height - wanted
        most = STAIR_LAG * self.stature
        self._eye_height = wanted + min(max(lag * math.exp(-elapsed / EYE_EASING), -most), most)
        waist = feet + UP * height / 2
        rise = max(self._eye_height - float(waist[2]), 0.0)
        eye: Vec3 = waist + UP * self._room(waist, UP, rise, time)
        return eye

    def behind(self, eye: Vec3, time: float, elapsed: float, cut: float = math.inf) -> Vec3:
        """A wall pulls it in at once. What is above the height `cut` is not in its way."""
        back = self.rotation[:, 2]
        room = self._room(eye, back, BOOM * self.stature, time, cut)
        self.boom = room - max(room - self.boom, 0.0) * math.exp(-elapsed / BOOM_EASING)
        place: Vec3 = eye + back * self.boom
        return place

    def _room(
        self, start: Vec3, along: Vec3, most: float, time: float, cut: float = math.inf
    ) -> float:
        """How far a ball of `clearance` gets from `start`: a sphere cast, in steps too short to
        cross a surface."""
        steps = np.linspace(0.0, most, math.ceil(2 * most / self.clearance) + 1)
        points, reach = start + steps[:, None] * along, 1.5 * self.clearance
        pose = int(self.level.pose_at(time))
        pairs = triangles_around(self.level, points, reach, reach, reach, pose)
        if not len(pairs.rows):
            return most
        offsets = offsets_from(pairs.corners, points[pairs.rows])
        shown = points[pairs.rows, 2] - offsets[:, 2] <= cut
        gaps = np.full(len(steps), reach)
        np.minimum.at(gaps, pairs.rows[shown], length(offsets[shown]))
        # A slim body can stand nearer to a wall than the clearance, and must still see.
        least = min(self.clearance, 0.99 * gaps[0])
        if not (gaps < least).any():
            return most
        last = int(np.argmax(gaps < least))
        return float(np.interp(least, gaps[[last, last - 1]], steps[[last, last - 1]]))
