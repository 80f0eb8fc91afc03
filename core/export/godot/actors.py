"""The nodes of one actor, from its record in the export's rules."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...numerics.arrays import Floats, Points, Vec3
from .literals import transform
from .tscn import Node, Resources, Track

Record = dict[str, Any]

SECTOR_SHAPES = ("FAN", "CONE")
KEYED_SETTINGS = ("radius", "inner_radius", "angle", "vertical_angle", "use_occlusion")
SENSES = ("notice_time", "forget_time", "hearing_radius", "alarm_radius")
# The legs already follow the floor, go round walls, and loop.
NOT_SETTINGS = ("enabled", "loop", "follow_floor", "use_navigation")
LEVEL = 1e-4  # of a facing's length; with less on the ground it has no heading


def vector(record: Record) -> Vec3:
    return np.array([record["x"], record["y"], record["z"]], dtype=float)


def headings_of(facings: Points) -> Floats:
    """About the vertical, from +Z."""
    x, z = facings[..., 0], facings[..., 2]
    return np.where(np.hypot(x, z) > LEVEL, np.arctan2(x, z), 0.0)


def placed(positions: Points, headings: Floats, pitches: Floats | float = 0.0) -> Floats:
    """Transforms (..., 4, 4) whose +Z has these headings, and is raised by `pitches`."""
    sin, cos, rise, run = np.sin(headings), np.cos(headings), np.sin(pitches), np.cos(pitches)
    matrices = np.zeros((*np.shape(headings), 4, 4))
    matrices[..., 0, 0], matrices[..., 2, 0], matrices[..., 3, 3] = cos, -sin, 1.0
    for column, (out, up) in enumerate(((-rise, run), (run, rise)), start=1):
        matrices[..., 0, column], matrices[..., 2, column] = sin * out, cos * out
        matrices[..., 1, column] = up
    matrices[..., :3, 3] = positions
    return matrices


def upright(record: Record) -> Floats:
    """(4, 4), at the record's position and turned to its facing."""
    return placed(vector(record["position"]), headings_of(vector(record["facing"])))


def fill_actor(node: Node, actor: Record, resources: Resources) -> None:
    keys = actor["keys"] or [actor | {"time": 0.0}]
    times = np.array([key["time"] for key in keys], dtype=float)
    origins = Track("position", times, _vectors(keys, "position"))
    headings = Track("rotation:y", times, np.unwrap(headings_of(_vectors(keys, "facing"))))
    is_animated, cycle = origins.changes or headings.changes, actor["cycle"]
    node.properties |= {
        "transform": transform(upright(actor)),
        "script": resources.script("actors/actor"),
        "reacts": actor["reacts"],
        "origin_height": actor["origin_height"],
        "deck_id": actor["deck_id"] or None,
        "animation": resources.animation([origins, headings], cycle) if is_animated else None,
        "sent_transform": transform(upright(actor)),
    }
    if (target := actor["target"])["id"]:
        node.properties |= {f"target_{key}": v for key, v in target.items() if key != "name"}
    if actor["sector"]["enabled"]:
        _add_sector(node, actor["sector"], (origins, headings), resources, cycle)
    for role in ("patrol", "chaser", "turret"):
        if actor[role]["enabled"]:
            settings = {key: v for key, v in actor[role].items() if key not in NOT_SETTINGS}
            settings |= {"lift": actor["lift"]} if role == "chaser" else {}
            node.add(role.title(), "Node", script=resources.script(f"actors/{role}"), **settings)


def _add_sector(
    actor: Node, sector: Record, own: tuple[Track, Track], resources: Resources, cycle: Record
) -> None:
    """The export has it in the world. Here it is on its actor, so it has keys only of its own."""
    keys = sector["keys"] or [sector | {"time": 0.0}]
    keyed = np.array([key["time"] for key in keys], dtype=float)
    times = np.union1d(keyed, own[0].times)

    def at_times(known: Floats, values: Any) -> Floats:
        columns = np.reshape(values, (len(known), -1)).T
        return np.column_stack([np.interp(times, known, column) for column in columns])

    origins, headings = (at_times(track.times, track.values) for track in own)
    eyes, facings = (at_times(keyed, _vectors(keys, name)) for name in ("eye", "facing"))
    x, y, z = facings.T
    gazes = placed(eyes, np.arctan2(x, z), np.arctan2(y, np.hypot(x, z)))
    local = np.linalg.inv(placed(origins, headings[:, 0])) @ gazes
    tracks = [
        Track("transform", times, local),
        Track("shape", keyed, np.array([SECTOR_SHAPES.index(key["shape"]) for key in keys])),
        *(Track(name, keyed, np.array([key[name] for key in keys])) for name in KEYED_SETTINGS),
    ]
    changing = [track for track in tracks if track.changes]
    actor.add(
        "Sector",
        "Node3D",
        transform=transform(local[0]),
        script=resources.script("actors/sector"),
        **{track.name: track.values[0] for track in tracks[1:]},
        **{name: sector[name] for name in SENSES},
        animation=resources.animation(changing, cycle) if changing else None,
    )


def _vectors(keys: Iterable[Record], name: str) -> Points:
    return np.array([vector(key[name]) for key in keys])
