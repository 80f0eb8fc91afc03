import math

import numpy as np
import pytest
from support.levels import slab, stairs
from support.shapes import geometry

from encounter_kit.core.blockout.flights import Flight
from encounter_kit.core.blockout.frames import Frame
from encounter_kit.core.movement.body import Body
from encounter_kit.core.movement.trials import can_walk
from encounter_kit.core.movement.walking import Ground
from encounter_kit.core.work import finish
from encounter_kit.core.world.level import AnimatedLevel

RISE = 1.6


@pytest.mark.parametrize(
    "body",
    [Body(), Body(radius=0.45), Body(step_height=0.5), Body(step_height=0.1, max_slope=0.5)],
)
@pytest.mark.parametrize("degrees_over", [-1, 1])
def test_stairs_are_too_steep_just_where_the_controller_stops_climbing(body, degrees_over):
    slope = Flight(Frame(), 1, RISE, 2, body).steepest + math.radians(degrees_over)
    flight = Flight(Frame(), run := RISE / math.tan(slope), RISE, 2, body)
    steps = stairs(0, -1, 1, flight.risers, RISE / flight.risers, run / flight.risers)
    level = geometry(slab((-2, -1), (0, 1)), *steps, slab((run, -1), (run + 2, 1), RISE))
    ends = np.array([[-1.0, 0, 0]]), np.array([[run + 1, 0, RISE]])

    climbs = finish(can_walk(Ground(AnimatedLevel(level), body), *ends))[0]

    assert climbs == (flight.problem() is None) == (degrees_over < 0)


def test_a_ramp_is_too_steep_past_the_bodys_slope():
    ramps = [Flight(Frame(), run, 1, 2, Body(), is_ramp=True) for run in (1.0, 0.9)]

    assert [ramp.problem() for ramp in ramps] == [
        None,
        "Too steep: 48.0°, and the player climbs 46.0°",
    ]
