"""The suspicion meter and the state over a guard's head."""

from bpy.types import Object

from ...core.numerics.arrays import UP, Vec3
from ...core.simulation.decisions import State
from ..context import Context
from ..live.preview import previewed_move
from ..live.results import Live
from ..reading.guards import feet_and_height, gaze_values
from ..reading.motion import custom_value
from ..reading.roles import SIMULATION_NAME
from ..scene.records import record_of
from ..viewport.drawing import ALERT, CALM, CAUTION, NEUTRAL, Drawing

# The custom properties that Simulate keys.
SUSPICION, STATE = "suspicion", "guard_state"

# A sign and a word as well as a colour, so that no two states differ by colour alone.
LOOKS = {
    State.CALM: ("", "", NEUTRAL),
    State.SUSPICIOUS: ("?", "Suspicious", CAUTION),
    State.ALERT: ("!", "Alert", ALERT),
    State.RETURNING: ("«", "Returning", CALM),
}
OVER_EYE = 0.2  # metres, to the top of a head that has no shape

Reading = tuple[Vec3, float, State]


def draw_meter(drawing: Drawing, head: Vec3, suspicion: float, state: State) -> None:
    sign, word, color = LOOKS[state]
    drawing.gauge(head, suspicion, sign, word, color, is_solid=state is State.ALERT)


def _read(context: Context, guard: Object) -> Reading | None:
    if STATE not in guard or record_of(guard, SIMULATION_NAME) is None:
        return None
    if previewed_move(context, guard) is not None:  # Live shows it undisturbed, somewhere else
        return None
    depsgraph = context.evaluated_depsgraph_get()
    head, height = feet_and_height(guard, depsgraph)
    eye = gaze_values(guard, depsgraph)[2]
    top = head[2] + height if height < float("inf") else eye + OVER_EYE
    state = min(max(round(custom_value(guard, depsgraph, STATE)), 0), len(State) - 1)
    return head + UP * (top - head[2]), custom_value(guard, depsgraph, SUSPICION), State(state)


def _draw(reading: Reading | None) -> Drawing | None:
    if reading is None:
        return None
    drawing = Drawing()
    draw_meter(drawing, *reading)
    return drawing


keyed_meter = Live(_read, _draw)
