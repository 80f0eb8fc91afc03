"""A patrol while it is being drawn: its waypoints, and the walks between them as they are found."""

import time
from itertools import pairwise

import numpy as np

from ...core.movement.walking import Ground
from ...core.navigation.query.waypoints import WaypointWalk, walk_through
from ...core.numerics.arrays import Points, Vec3
from ...core.numerics.polylines import segment_lengths
from ...core.work import Work
from ..viewport.drawing import ALERT, INK, NEUTRAL, PATH, Drawing, circle, faded, fan
from .patrol_marks import mark

Place = tuple[float, float, float]
Leg = tuple[Place, Place]


class PatrolSketch:
    def __init__(self, ground: Ground) -> None:
        self.ground = ground
        self.points: list[Place] = []
        self.pointed_at: Place | None = None  # the floor under the mouse
        self._walks: dict[Leg, WaypointWalk] = {}
        self._search: tuple[Leg, Work[WaypointWalk]] | None = None

    def floor_along(self, start: Vec3, end: Vec3) -> Place | None:
        """Where a ray meets the level, unless that is too steep to stand on, or a ceiling."""
        hits = self.ground.level.first_hit(start, end[None])
        if not hits.found[0] or hits.normals[0, 2] < np.cos(self.ground.body.max_slope):
            return None
        x, y, z = (start + hits.fractions[0] * (end - start)).tolist()
        return x, y, z

    def search(self, seconds: float) -> bool:
        """Works on the walks that are not known yet. Returns whether one was found."""
        legs, deadline = self._legs(), time.perf_counter() + seconds
        self._walks = {leg: self._walks[leg] for leg in legs if leg in self._walks}
        leg = next((leg for leg in legs if leg not in self._walks), None)
        if leg is None:
            return False
        if self._search is None or self._search[0] != leg:
            self._search = leg, walk_through(self.ground, np.array(leg))
        try:
            while time.perf_counter() < deadline:
                next(self._search[1])
        except StopIteration as end:
            self._walks[leg], self._search = end.value, None
        return self._search is None

    def drawing(self, hints: str) -> Drawing:
        drawing, body, metres = Drawing(), self.ground.body, 0.0
        for place, leg in enumerate(self._legs()):
            walk, is_placed = self._walks.get(leg), place < len(self.points) - 1
            line: Points = np.array(leg) if walk is None else walk.points
            metres += float(segment_lengths(line).sum())
            if walk is None:
                drawing.polyline(line, faded(NEUTRAL, 0.5), width=1)
            elif walk.unjoined:
                drawing.polyline(line, ALERT)
                mark(drawing, line[-1], body.height / 2, "No way here on foot")
            else:
                width = 4 if is_placed else 2
                drawing.polyline(line, INK, width + 2, hidden_alpha=0.0)  # against a pale floor
                drawing.polyline(line, PATH, width, hidden_alpha=0.4)
        for number, point in enumerate(np.array(self.points), 1):
            drawing.fill(fan(circle(point, body.radius / 2, sides=24), point), PATH, on_top=True)
            drawing.label(point, str(number), PATH)
        if self.pointed_at is not None:
            drawing.polyline(circle(np.array(self.pointed_at), body.radius, sides=32), NEUTRAL)
        if self.points:
            drawing.note(f"{metres:.1f} m", PATH)
        drawing.note(hints)
        return drawing

    def _legs(self) -> list[Leg]:
        ahead = self.pointed_at
        is_new = ahead is not None and ahead not in self.points[-1:]
        return list(pairwise([*self.points, ahead] if ahead and is_new else self.points))
