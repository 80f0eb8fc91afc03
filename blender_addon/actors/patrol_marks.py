"""Where each patrol really walks, with marks at what it goes round, or cannot go round."""

from dataclasses import dataclass

from bpy.types import Object

from ...core.errors import EncounterError
from ...core.movement.walking import Ground
from ...core.numerics.arrays import UP, Points, Vec3
from ...core.numerics.equality import same
from ...core.simulation.patrol_ways import Way, way_inputs, way_of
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
from ..viewport.drawing import ALERT, CAUTION, Color, Drawing, circle

MOST_MARKS = 8  # of each kind on one patrol
MOST_REASONS = 3

Box = tuple[Vec3, Vec3]


@dataclass(frozen=True, eq=False)
class Checked:
    inputs: object
    patrol: Patrol
    way: Way
    drawing: Drawing


def mark(drawing: Drawing, feet: Vec3, size: float, words: str, color: Color = ALERT) -> None:
    """A pin as tall as `size`, which shows through the wall that it stands in."""
    drawing.polyline(circle(feet, size / 4, sides=24), color, width=3, hidden_alpha=0.8)
    drawing.segments([feet, feet + UP * size], color, width=3, hidden_alpha=0.8)
    drawing.label(feet, words, color, size)


def _marks(way: Way, size: float) -> Drawing:
    """A wall speaks for itself. A ledge that looks low enough does not."""
    drawing, faults = Drawing(), way.line.faults
    for ledge in [obstacle for obstacle in way.avoided if obstacle.rise][:MOST_MARKS]:
        mark(drawing, ledge.place, size, f"Too high: {abs(ledge.rise):.2f} m", CAUTION)
    for places, words in ((faults.walls, "Through a wall"), (faults.voids, "Leaves the floor")):
        for place in places[:MOST_MARKS]:
            mark(drawing, place, size, words)
        if len(places) > MOST_MARKS:
            more = f"and {len(places) - MOST_MARKS} more further on"
            drawing.label(places[MOST_MARKS - 1], more, ALERT, size)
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
        return way_inputs(patrol), body, digest

    checked = {
        uid: known
        for uid, known in (earlier or {}).items()
        if uid in patrols and same(known.inputs, inputs(patrols[uid], known.way.box))
    }
    if earlier is not None and checked.keys() == patrols.keys() == earlier.keys():
        return earlier
    ground = Ground(level_as_built(context), body)
    for uid in patrols.keys() - checked.keys():
        yield len(checked) / len(patrols)
        patrol = patrols[uid]
        way = yield from way_of(patrol, ground)
        checked[uid] = Checked(inputs(patrol, way.box), patrol, way, _marks(way, body.height / 2))
    return checked


_checked = Background(_check)


def marks_of(context: Context, guard: Object) -> Drawing | None:
    found = (_checked(context) or {}).get(guard.session_uid)
    return found.drawing if found and found.drawing.lines else None


def walk_of_guard(context: Context, guard: Object, patrol: Patrol) -> Points | None:
    """Until the way of an edited path is found: the last one between waypoints, or else None."""
    found = (_checked(context) or {}).get(guard.session_uid)
    if found is None or not (patrol.navigates or same(found.patrol.path, patrol.path)):
        return None
    return found.way.line.points


def why_off_its_path(context: Context, guard: Object) -> list[str]:
    found = (_checked(context) or {}).get(guard.session_uid)
    if found is None:
        return []
    step = f", which is more than the player's Step of {player_body(context.scene).step:.2f} m"
    reasons = (f"It goes round {one.kind}" + step * bool(one.rise) for one in found.way.avoided)
    return [*dict.fromkeys(reasons)][:MOST_REASONS]
