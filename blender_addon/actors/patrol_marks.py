"""Where each patrol really walks, with marks at what it goes round, or cannot go round."""

from dataclasses import dataclass

from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ...core.movement.body import Body
from ...core.movement.walking import Ground
from ...core.numerics.arrays import UP, Points, Vec3
from ...core.numerics.equality import same
from ...core.simulation.patrol_ways import Way, way_inputs, way_of
from ...core.simulation.roles import Patrol
from ...core.work import Work
from ...core.world.edits import digest_within
from ...core.world.level import AnimatedLevel
from ..context import Context
from ..live.derived import Derived, Pace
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


@dataclass(frozen=True, eq=False)
class _Inputs:
    known: dict[int, Checked]  # the patrols that nothing has changed for
    changed: dict[int, Patrol]
    shown: AnimatedLevel
    ground: Ground


def _inputs_of(patrol: Patrol, box: Box, shown: AnimatedLevel, body: Body) -> object:
    # Summed, because an edited wall passes from one part of the viewport's level to the other.
    digest = sum(digest_within(part, *box) for part in (shown.fixed, shown.moving())) % 2**64
    return way_inputs(patrol), body, digest


def _read(context: Context, scene: Scene) -> _Inputs:
    patrols, shown, body = _patrols(context), read_level(context), player_body(scene)
    known = {
        uid: last
        for uid, last in (_checked.last(context, scene) or {}).items()
        if uid in patrols and same(last.inputs, _inputs_of(patrols[uid], last.way.box, shown, body))
    }
    changed = {uid: patrol for uid, patrol in patrols.items() if uid not in known}
    ground = Ground(level_as_built(context) if changed else shown, body)
    return _Inputs(known, changed, shown, ground)


def _check(inputs: _Inputs) -> Work[dict[int, Checked]]:
    checked, body = dict(inputs.known), inputs.ground.body
    for done, (uid, patrol) in enumerate(inputs.changed.items()):
        yield done / len(inputs.changed)
        way = yield from way_of(patrol, inputs.ground)
        read = _inputs_of(patrol, way.box, inputs.shown, body)
        checked[uid] = Checked(read, patrol, way, _marks(way, body.height / 2))
    return checked


_checked = Derived[Scene, _Inputs, dict[int, Checked]](_read, _check, pace=Pace.AT_REST)


def _last_checked(context: Context, guard: Object) -> Checked | None:
    return (_checked.settled(context, context.scene).result or {}).get(guard.session_uid)


def marks_of(context: Context, guard: Object) -> Drawing | None:
    found = _last_checked(context, guard)
    return found.drawing if found and found.drawing.lines else None


def walk_of_guard(context: Context, guard: Object, patrol: Patrol) -> Points | None:
    """Until the way of an edited path is found: the last one between waypoints, or else None."""
    found = _last_checked(context, guard)
    if found is None or not (patrol.navigates or same(found.patrol.path, patrol.path)):
        return None
    return found.way.line.points


def why_off_its_path(context: Context, guard: Object) -> list[str]:
    found = _last_checked(context, guard)
    if found is None:
        return []
    step = f", which is more than the player's Step of {player_body(context.scene).step:.2f} m"
    reasons = (f"It goes round {one.kind}" + step * bool(one.rise) for one in found.way.avoided)
    return [*dict.fromkeys(reasons)][:MOST_REASONS]
