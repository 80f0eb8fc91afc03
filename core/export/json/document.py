"""The JSON export's records, in an engine's axes and units. docs/export.schema.json defines them.

The shape suits Unity's JsonUtility: no maps, no nulls, no arrays of arrays, one type to an array.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ...engines.axes import Engine
from ...engines.literals import COARSE_DECIMALS, VECTOR_DECIMALS
from ...numerics.arrays import UP, Bools, Floats, Points
from ...numerics.polylines import outside_holds
from ...numerics.rotations import without_sign_flips
from ...perception.gazes import Gazes
from ...world.cycles import Cycle
from ..motions import Curve, Motion

FORMAT = "encounter_kit"
FORMAT_VERSION = 1
# A vertical gaze keeps its heading in a lean of 1e-4, which must survive the rounding.
DIRECTION_DECIMALS = 9
QUATERNION_DECIMALS = 7
KEY_ROUNDING = 1e-4  # seconds; keys are float32

Record: TypeAlias = dict[str, object]


@dataclass(frozen=True)
class Records:
    """Turns core's metres, radians and axes into the records of one engine."""

    engine: Engine

    def header(self) -> Record:
        return {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "engine": self.engine.name,
            "units_per_metre": number(self.engine.units_per_metre),
            "up": self.directions(UP)[0],
        }

    def length(self, metres: float) -> float:
        return round(float(metres) * self.engine.units_per_metre, self._length_decimals)

    def points(self, points: Points) -> list[Record]:
        return _named("xyz", self.engine.point(points), self._length_decimals)

    def directions(self, directions: Points) -> list[Record]:
        return _named("xyz", self.engine.direction(directions), DIRECTION_DECIMALS)

    def poses(self, positions: Points, axes: Floats, facings: Points) -> list[Record]:
        """Of n objects, from (n, 3), their rotation and scale (n, 3, 3), and (n, 3)."""
        return _rows(
            position=self.points(positions),
            rotation=_named("xyzw", self.engine.quaternion(axes), QUATERNION_DECIMALS),
            **self._angles(self.engine.angles(axes)),
            scale=_named("xyz", self.engine.scale(axes), VECTOR_DECIMALS),
            facing=self.directions(facings),
        )

    def keys(self, motion: Motion, *, with_scale: bool) -> list[Record]:
        if not len(motion.times):
            return []
        quaternions = without_sign_flips(self.engine.quaternion(motion.axes))
        columns: dict[str, Iterable[object]] = {
            "time": _rounded(motion.times),
            "position": self.points(motion.positions),
            "rotation": _named("xyzw", quaternions, QUATERNION_DECIMALS),
            **self._angles(self.engine.steady_angles(motion.axes)),
        }
        if with_scale:
            columns["scale"] = _named("xyz", self.engine.scale(motion.axes), VECTOR_DECIMALS)
        return _rows(**columns)

    def transforms(self, matrices: Floats) -> list[Record]:
        """Of matrices (n, 4, 4) whose translation is in metres."""
        if not len(matrices):
            return []
        return _rows(
            position=self.points(matrices[:, :3, 3]),
            rotation=_named("xyzw", self.engine.quaternion(matrices), QUATERNION_DECIMALS),
            scale=_named("xyz", self.engine.scale(matrices), VECTOR_DECIMALS),
        )

    def transform_keys(self, times: Floats, matrices: Floats, present: Bools) -> list[Record]:
        kept = outside_holds(np.column_stack([matrices.reshape(-1, 16), present]))
        columns = _rounded(times[kept]), self.transforms(matrices[kept]), present[kept].tolist()
        return [
            {"time": time} | transform | {"present": is_present}
            for time, transform, is_present in zip(*columns, strict=True)
        ]

    def sector(self, now: Gazes, times: Floats, over_time: Gazes) -> Record:
        """A guard's gaze as it is `now`, and keys from its gazes at `times` if they differ."""
        samples = over_time.table()
        kept = np.flatnonzero(outside_holds(samples) & np.ptp(samples, axis=0).any())
        keys = zip(_rounded(times[kept]), self._gazes(over_time[kept]), strict=True)
        return self._gazes(now)[0] | {"keys": [{"time": time} | gaze for time, gaze in keys]}

    def _gazes(self, gazes: Gazes) -> list[Record]:
        return _rows(
            shape=["CONE" if cone else "FAN" for cone in gazes.cone],
            eye=self.points(gazes.eyes),
            facing=self.directions(gazes.forwards),
            radius=map(self.length, gazes.radius),
            inner_radius=map(self.length, gazes.inner_radius),
            angle=map(degrees, gazes.angle),
            half_angle=map(degrees, gazes.angle / 2),
            vertical_angle=map(degrees, gazes.vertical_angle),
            half_vertical_angle=map(degrees, gazes.vertical_angle / 2),
            use_occlusion=gazes.occlusion.tolist(),
        )

    def _angles(self, angles: Floats) -> dict[str, list[Record]]:
        if not self.engine.is_unreal:
            return {"euler": _named("xyz", angles, COARSE_DECIMALS)}
        decimals = 0 if self.engine.has_whole_angles else COARSE_DECIMALS
        return {"rotator": _named(("pitch", "yaw", "roll"), angles, decimals)}

    @property
    def _length_decimals(self) -> int:
        return COARSE_DECIMALS if self.engine.units_per_metre >= 100 else VECTOR_DECIMALS


def number(value: ArrayLike) -> float:
    return round(float(np.asarray(value)), VECTOR_DECIMALS) + 0.0


def degrees(radians: float) -> float:
    return round(float(np.degrees(radians)), COARSE_DECIMALS) + 0.0


def cycle_record(cycle: Cycle, span: float) -> dict[str, float]:
    """Of keys that were read for `span` seconds. They repeat only if they hold a whole round."""
    period = cycle.period if cycle.lead + cycle.period <= span + KEY_ROUNDING else 0.0
    return {"start": number(cycle.lead), "period": number(period)}


def curve_record(curve: Curve) -> Record:
    kept = outside_holds(np.round(curve.values, VECTOR_DECIMALS))
    return {
        "owner": curve.owner,
        "property": curve.name,
        "interpolation": "STEP" if curve.is_stepped else "LINEAR",
        "times": _rounded(curve.times[kept]),
        "values": _rounded(curve.values[kept]),
    }


def document_chunks(header: Record, sections: Mapping[str, object]) -> Iterator[bytes]:
    """The UTF-8 file, a record at a time and a record to a line, so that it diffs well.

    A section is an iterable of records, or a mapping of further sections and plain values.
    """
    yield ("{\n" + ",\n".join(f'  "{key}": {_json(header[key])}' for key in header)).encode()
    yield from _members(sections, "  ", ",")
    yield b"\n}\n"


def _members(sections: Mapping[str, object], indent: str, comma: str) -> Iterator[bytes]:
    for name, section in sections.items():
        yield f'{comma}\n{indent}"{name}": '.encode()
        comma = ","
        if isinstance(section, Mapping) and any(isinstance(v, list) for v in section.values()):
            yield b"{"
            yield from _members(section, indent + "  ", "")
            yield f"\n{indent}}}".encode()
        elif isinstance(section, list | Iterator):
            count = 0
            for count, record in enumerate(section, 1):
                yield f"{',' if count > 1 else '['}\n{indent}  {_json(record)}".encode()
            yield f"\n{indent}]".encode() if count else b"[]"
        else:
            yield _json(section).encode()


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def _rounded(values: Floats) -> list[float]:
    rounded: list[float] = (np.round(values, VECTOR_DECIMALS) + 0.0).tolist()
    return rounded


def _named(names: Iterable[str], values: Floats, decimals: int) -> list[Record]:
    """A record for each row of `values`. With no decimals, its numbers are integers."""
    rounded = np.round(np.atleast_2d(values), decimals) + 0.0
    rows = (rounded if decimals else rounded.astype(np.int64)).tolist()
    return [dict(zip(names, row, strict=True)) for row in rows]


def _rows(**columns: Iterable[object]) -> list[Record]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
