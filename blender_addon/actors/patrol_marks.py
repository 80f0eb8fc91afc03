"""Where each patrol really walks, with marks where it crosses a wall or leaves the floor."""

from dataclasses import dataclass

from bpy.types import Object

from ...core.errors import EncounterError
from ...core.movement.walking import Ground
from ...core.navigation.building.cropping import box_around
from ...core.numerics.arrays import UP, Points, Vec3
from ...core.numerics.equality import same
from ...core.simulation.patrols import Faults, Round, along, walk_of
from ...core.simulation.roles import Patrol
from ...core.work import Work
from ...core.world.edits import digest_within
from ..context import Context
from ..live.background import Background
from ..reading.curves import read_polyline
from ..reading.level import level_as_built, read_level
from ..reading.roles import path_of, read_patrol
from ..scene.roles import roster
from ..scene.units import player_body
from ..viewport.drawing import ALERT, Drawing, circle

MOST_MARKS = 8  # of each kind on one patrol

Box = tuple[Vec3, Vec3]


@dataclass(frozen=True, eq=False)
class Checked:
    inputs: object
    box: Box  # nothing of the level outside this bears on it
    walk: Points | None  # between its waypoints, if it finds its way
    drawing: Drawing


def mark(drawing: Drawing, feet: Vec3, size: float, words: str) -> None:
    """A pin as tall as `size`, which shows through the wall that it stands in."""
    drawing.polyline(circle(feet, size / 4, sides=24), ALERT, width=3, hidden_alpha=0.8)
    drawing.segments([feet, feet + UP * size], ALERT, width=3, hidden_alpha=0.8)
    drawing.label(feet + UP * size, words, ALERT)


def _marks(faults: Faults, size: float) -> Drawing:
    drawing = Drawing()
    for places, words in ((faults.walls, "Through a wall"), (faults.voids, "Leaves the floor")):
        for place in places[:MOST_MARKS]:
            mark(drawing, place, size, words)
        if len(places) > MOST_MARKS:
            more = f"and {len(places) - MOST_MARKS} more further on"
            drawing.label(places[MOST_MARKS - 1] + UP * size, more, ALERT)
    return drawing


def _patrols(context: Context) -> dict[int, Patrol]:
    scene, depsgraph, found = context.scene, context.evaluated_depsgraph_get(), {}
    for obj in roster(scene, "patrol"):
        try:
            path = path_of(obj, scene)
            patrol = read_patrol(obj, scene, read_polyline(path, depsgraph)) if path else None
        except EncounterError:
            continue  # its panel says why
        if patrol is not None:
            found[obj.session_uid] = patrol
    return found


def _check(context: Context, earlier: dict[int, Checked] | None) -> Work[dict[int, Checked]]:
    patrols, shown, body = _patrols(context), read_level(context), player_body(context.scene)

    def inputs(patrol: Patrol, box: Box) -> object:
        # Summed, because an edited wall passes from one part of the viewport's level to the other.
        digest = sum(digest_within(part, *box) for part in (shown.fixed, shown.moving())) % 2**64
        return patrol.path, patrol.loop, patrol.follow_floor, patrol.navigates, body, digest

    checked = {
        uid: known
        for uid, known in (earlier or {}).items()
        if uid in patrols and same(known.inputs, inputs(patrols[uid], known.box))
    }
    if earlier is not None and checked.keys() == patrols.keys() == earlier.keys():
        return earlier
    ground = Ground(level_as_built(context), body)
    for uid in patrols.keys() - checked.keys():
        yield len(checked) / len(patrols)
        patrol = patrols[uid]
        assert patrol.path is not None
        walk = (yield from walk_of(patrol, ground)) if patrol.navigates else None
        box = walk.box if walk else box_around(patrol.path, body.radius)
        faults = Round.of(along(patrol, walk) if walk else patrol, ground).faults
        drawing = _marks(faults, body.height / 2)
        checked[uid] = Checked(inputs(patrol, box), box, walk.points if walk else None, drawing)
    return checked


_checked = Background(_check)


def marks_of(context: Context, guard: Object) -> Drawing | None:
    found = (_checked(context) or {}).get(guard.session_uid)
    return found.drawing if found and found.drawing.lines else None


def walk_of_guard(context: Context, guard: Object) -> Points | None:
    found = (_checked(context) or {}).get(guard.session_uid)
    return None if found is None else found.walk
