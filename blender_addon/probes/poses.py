"""A probe's poses as the points and attributes that its node groups read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ...core.numerics.arrays import UP, Floats, Vec3
from ...core.probes.figure import Figure, Part
from ..scene.flipbook import ALWAYS, pages
from .labels import Label, labels_of
from .reading import Reading

Paint = Part | Literal["plate"]

TEXT_SIZE = 1.0  # of an arrow's head
# In lines, on the camera's axes. All text stands over its place, clear of the floor.
ANSWER_OFFSET, LABEL_OFFSET = np.array([-6.0, 4.2, 1.0]), np.array([0.5, 0.5, 1.5])
LAYER = np.array([0.0, 0.0, 0.05])  # from one label to the next, should they meet
# In lines: how far a line's plate reaches before and under its start, and its widest letters.
MARGIN, LETTER = np.array([0.3, 0.35, 0.0]), 0.62


@dataclass(frozen=True, eq=False)
class Pose:
    reading: Reading
    since: float = -ALWAYS
    until: float = ALWAYS

    @cached_property
    def figure(self) -> Figure:
        return self.reading.figure()


def poses_of(readings: list[Reading], frames: Floats) -> list[Pose]:
    return [Pose(readings[index], *span) for index, *span in pages(readings, frames)]


@dataclass
class PointTable:
    """In Blender units, from `origin`."""

    origin: Vec3  # world metres
    scale: float
    paints: list[Paint] = field(default_factory=list)  # by material slot
    places: list[Vec3] = field(default_factory=list)
    triangles: list[range] = field(default_factory=list)
    columns: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))
    texts: list[str] = field(default_factory=list)

    def add_figures(self, poses: list[Pose]) -> Iterator[None]:
        """Pauses after each pose."""
        for pose in poses:
            for rod in pose.figure.rods():
                span, radius = (rod.end - rod.start) / self.scale, rod.radius / self.scale
                self._add(
                    pose, rod.part, rod.start, span=span, radius=radius, is_cone=1.0 * rod.is_cone
                )
            for corners in pose.figure.parallelogram:
                self.triangles.append(range(len(self.places), len(self.places) + 3))
                for corner in corners:
                    self._add(pose, "area", corner, span=np.zeros(3), radius=0.0, is_cone=0.0)
            yield

    def add_labels(self, poses: list[Pose]) -> Iterator[None]:
        """Pauses after each pose."""
        self.paints.append("plate")
        size, start = TEXT_SIZE * max(pose.figure.head_length for pose in poses) / self.scale, 0
        # The answer keeps one height over all poses, so that it is easy to read.
        top = max(stroke.points[:, 2].max() for pose in poses for stroke in pose.figure.strokes)
        for pose in poses:
            answer, *others = labels_of(pose.reading, pose.figure)
            lines = [
                (Label(answer.part, UP * top, line), ANSWER_OFFSET - (0, row, 0), 1.0)
                for row, line in enumerate(answer.text.split("\n"))
            ]
            lines += [(each, LABEL_OFFSET + i * LAYER, 0.0) for i, each in enumerate(others)]
            text = "\n".join(label.text for label, _, _ in lines)
            shared = {"size": size, "text_start": start, "text_length": len(text)}
            rows = answer.text.count("\n") + 1
            for (paint, place, words), offset, is_answer in lines:
                # The block that is kept in the picture as one. The answer's is as wide as any.
                low = ANSWER_OFFSET - (0, rows - 1, 0) if is_answer else offset
                extent = (len(text), rows, 0) if is_answer else (LETTER * len(words), 1, 0)
                block = {"low": low - MARGIN, "extent": extent + MARGIN * (2, 1, 0)}
                self._add(pose, paint, place, offset=offset, is_answer=is_answer, **block, **shared)
            self.texts.append(text)
            start += len(text)
            yield

    def _add(self, pose: Pose, paint: Paint, place: Vec3, **values: Any) -> None:
        if paint not in self.paints:
            self.paints.append(paint)
        self.places.append((pose.reading.origin - self.origin + place) / self.scale)
        values |= {
            "since": pose.since,
            "until": pose.until,
            "slot": float(self.paints.index(paint)),
        }
        for name, value in values.items():
            self.columns[name].append(value)
