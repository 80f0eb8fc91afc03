"""The export's schema, and rotations written out from their textbook formulas, as oracles."""

import json

import numpy as np
from checkout import ROOT

SCHEMA = json.loads((ROOT / "docs" / "export.schema.json").read_text(encoding="utf-8"))


def closed(schema):
    """The schema, refusing any field that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    return inner | ({"additionalProperties": False} if schema.get("type") == "object" else {})


def about(axis, degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array(
        {
            "x": [[1, 0, 0], [0, cos, -sin], [0, sin, cos]],
            "y": [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]],
            "z": [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]],
        }[axis]
    )


def blender_euler(x, y, z):
    return about("z", z) @ about("y", y) @ about("x", x)


def unreal_axes(pitch, yaw, roll):
    """Forward, right and up for a rotator in degrees."""
    angles = np.radians([pitch, yaw, roll])
    (cp, cy, cr), (sp, sy, sr) = np.cos(angles), np.sin(angles)
    return np.array(
        [
            [cp * cy, cp * sy, sp],
            [sr * sp * cy - cr * sy, sr * sp * sy + cr * cy, -sr * cp],
            [-cr * sp * cy - sr * sy, sr * cy - cr * sp * sy, cr * cp],
        ]
    )


def xyz(record):
    return np.array([record["x"], record["y"], record["z"]])
