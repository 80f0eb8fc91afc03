"""The scenario over the frame range, with the player's own run and what keying the actors needs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...core.movement.timestep import STEP
from ...core.numerics.arrays import Floats, Points
from ...core.simulation.encounter import MAX_ACTOR_STEPS, PLAYER_GRID, step_times
from ...core.simulation.live import LONGEST_RUN
from ...core.simulation.player import Hands
from ...core.simulation.scenario import Scenario
from ...core.work import Work
from ..animation.channels import require_keyable
from ..context import Context
from ..scene.objects import is_output
from ..scene.roles import the_player
from ..scene.units import Clock
from .dragged import Drag
from .fittings import Fitting, FittingsReader
from .hands import hand_values, hands_of
from .motion import parent_space, world_matrix
from .samples import Samples
from .scenario import ScenarioReader, carrier_of, cast_of, goal_of, read_figure


@dataclass(frozen=True, eq=False)
class Member:
    """Transforms are (1 or n, 4, 4), before any simulation. The last holds from then on."""

    obj: Object
    on_steps: Floats
    on_frames: Floats
    parents: Floats  # its `parent_space`, on frames
    parent_carrier: int | None  # the actor that its parent is, or is fixed to
    drag: Drag | None


@dataclass(frozen=True, eq=False)
class Cast:
    """A scenario, with the objects that it was read from."""

    scenario: Scenario
    clock: Clock
    members: list[Member]  # one for each actor
    feet: Points | None  # (s, 3), the player's on each step, if there is one
    crouch: Floats  # (s,)
    hands: list[Hands]  # on each step. The last holds from then on
    fittings: list[Fitting]


def read_cast(
    context: Context,
    markers: Mapping[str, Object | None] = {},
    *,
    live: bool = False,
    to_key: bool = True,
    until: float = 0.0,
) -> Work[Cast]:
    """For the frame range, or `until` seconds if that is longer.

    If `live`, the player stays at its start. `to_key` refuses an actor that takes no keys.
    """
    scene, samples = context.scene, Samples(context)
    clock, player = Clock.of(scene), the_player(scene)
    whole = replace(clock, last=max(clock.last, math.ceil(clock.frames_at(until))))
    steps = step_times(whole.duration, len(cast_of(scene)))
    reader = ScenarioReader(context, samples, markers, whole.duration)
    keyed = reader.movers if to_key else {}
    for obj in keyed:
        require_keyable(obj)
    frames = clock.seconds(whole.frames)
    tracks = [
        [
            samples.over_time(read, one.obj, frames if one.obj in keyed else frames[:1])
            for read in (world_matrix, parent_space)
        ]
        for one in reader.actors
    ]
    run = player and samples.over_time(read_figure, player, steps[:1] if live else steps)
    hands = None if live else player and samples.over_time(hand_values, player, steps)
    fittings = FittingsReader(scene, samples)
    yield from samples.record()

    scenario, members = reader.scenario(), []
    for actor in scenario.actors:
        actor.require_armed()
    for one, (matrices, parents) in zip(reader.actors, tracks, strict=True):
        move, carrier = one.dragged_by(reader.actors), carrier_of(one.obj.parent, reader.movers)
        spaces = parents.array() if carrier is None else move @ parents.array()
        own = one.on_steps(reader.actors), move @ matrices.array()
        members.append(Member(one.obj, *own, spaces, carrier, one.drag))
    rows = np.broadcast_to(run.array() if run else 0.0, (len(steps), 5))
    if player and not is_output(player):
        heights = np.minimum(scenario.player.sight_height, rows[:, 3])
        # Rounding in the keys of a kept run is no change of size, or the run would not repeat.
        heights[np.abs(heights - heights[0]) < PLAYER_GRID] = heights[0]
        scenario = replace(scenario, player=replace(scenario.player, model_height=heights))
    feet, doing = rows[:, :3] if run else None, [Hands()]
    if hands:
        doing = hands_of(np.vstack([hands.array(), hands.array()[-1:]]))  # so that no throw holds
    return Cast(scenario, clock, members, feet, rows[:, 4], doing, fittings.result(scenario))


def read_to_play(context: Context) -> Work[Cast]:
    """For the longest run, unless something neither holds nor repeats: then for the frame range."""
    markers = {"goal": goal_of(context.scene)}
    cast = yield from read_cast(context, markers, live=True)
    scenario = cast.scenario
    cycles = [scenario.level.cycle, *(actor.cycle for actor in scenario.actors)]
    cycles += [travel.cycle for travel in scenario.travels.values()]
    if scenario.known_until < math.inf and all(cycle.period < math.inf for cycle in cycles):
        steps = min(LONGEST_RUN, MAX_ACTOR_STEPS // max(len(scenario.actors), 1) // 2)
        return (yield from read_cast(context, markers, live=True, until=steps * STEP))
    return cast
