"""The suspicion meter and the state over a guard's head."""

import numpy as np
from bpy.types import Object

from ...core.numerics.arrays import UP, Vec3
from ...core.simulation.decisions import GuardState
from ...core.simulation.encounter import Encounter
from ..context import Context
from ..live.derived import Derived
from ..live.preview import previewed_move
from ..reading.guards import LENS_TYPES, STATE, SUSPICION, feet_and_height
from ..reading.motion import custom_value
from ..reading.roles import SIMULATION_NAME
from ..scene.records import record_of
from ..scene.units import player_body
from ..viewport.drawing import ALERT, CALM, CAUTION, NEUTRAL, Drawing, Gauge, circle

# A sign and a word as well as a colour, so that no two states differ by colour alone.
LOOKS = {
    GuardState.CALM: ("", "", NEUTRAL),
    GuardState.SUSPICIOUS: ("?", "Suspicious", CAUTION),
    GuardState.ALERT: ("!", "Alert", ALERT),
    GuardState.RETURNING: ("«", "Returning", CALM),
}
FOOT_RING = 0.45  # metres

Reading = tuple[Vec3, float, float, GuardState]  # a guard's feet, height, suspicion and state


def draw_meter(
    drawing: Drawing, feet: Vec3, height: float, suspicion: float, state: GuardState
) -> None:
    """A calm guard with an empty meter shows nothing."""
    if suspicion > 0 or state is not GuardState.CALM:
        sign, word, color = LOOKS[state]
        is_solid = state is GuardState.ALERT
        drawing.labels.append(
            Gauge(feet + UP * height, word, color, suspicion, sign, is_solid, lift=height)
        )
        drawing.polyline(circle(feet, FOOT_RING, sides=32), color, hidden_alpha=0.4)


def draw_live_meters(drawing: Drawing, encounter: Encounter) -> None:
    origins, decisions = encounter.latest[0], encounter.decisions
    for index in np.flatnonzero(decisions.suspicion + decisions.states).tolist():
        actor, state = encounter.actors[index], GuardState(decisions.states[index])
        feet = origins[index] - UP * actor.origin_height
        draw_meter(drawing, feet, actor.body_height, decisions.suspicion[index], state)


def _read(context: Context, guard: Object) -> Reading | None:
    if guard.get(STATE) is None or record_of(guard, SIMULATION_NAME) is None:
        return None
    if previewed_move(context, guard) is not None:  # Live shows it undisturbed, somewhere else
        return None
    depsgraph, body = context.evaluated_depsgraph_get(), player_body(context.scene)
    feet, height = feet_and_height(guard, depsgraph)
    height = 0.0 if guard.type in LENS_TYPES else body.height if np.isinf(height) else height
    state = min(max(round(custom_value(guard, depsgraph, STATE)), 0), len(GuardState) - 1)
    return feet, height, custom_value(guard, depsgraph, SUSPICION), GuardState(state)


def _draw(reading: Reading | None) -> Drawing | None:
    if reading is None:
        return None
    drawing = Drawing()
    draw_meter(drawing, *reading)
    return drawing


keyed_meter = Derived(_read, _draw)
