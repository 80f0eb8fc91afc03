"""What a simulation shows of its mission: doors that open, keys that go, and events."""

from collections.abc import Iterator, Sequence

import numpy as np
from bpy.types import Object, Scene

from ...core.missions.progress import Deed
from ...core.missions.rules import LOSING, LoseOn
from ...core.movement.timestep import STEPS_PER_SECOND
from ...core.simulation import events
from ...core.simulation.openness import openness
from ...core.simulation.roles import Actor
from ..animation.channels import own_state
from ..animation.keys import Keys
from ..baking.events import Event
from ..reading.cast import Cast
from ..reading.roles import SIMULATION_NAME
from ..scene.roles import the_player
from ..scene.units import Clock


def fitting_keys(
    cast: Cast, outcome: events.Outcome, clock: Clock
) -> Iterator[tuple[Object, Keys]]:
    """On delta transforms, so that the user can still move a door or a key."""
    scenario, frames = cast.scenario, clock.frames
    if not cast.fittings:
        return
    shares = openness(scenario.level.doors, scenario.actors, outcome.origins, outcome.opened)
    taken = {deed.name: deed.time for deed in outcome.deeds if deed.kind == "TAKEN"}
    for one in cast.fittings:
        obj, own = one.obj, own_state(one.obj, [SIMULATION_NAME]).values
        if one.door is not None and shares[:, one.door].any():
            steps = clock.seconds(frames) * STEPS_PER_SECOND
            share = np.interp(steps, np.arange(len(shares)), shares[:, one.door])
            slide = np.outer(share, np.linalg.pinv(one.parent[:3, :3]) @ one.slide)
            shut = own.get("delta_location", obj.delta_location[:])
            yield obj, Keys("delta_location", frames, slide + shut).thinned()
        elif one.door is None and obj.name in taken:
            sizes = np.array([own.get("delta_scale", obj.delta_scale[:]), np.zeros(3)])
            gone = float(clock.frames_at(taken[obj.name]))
            yield obj, Keys("delta_scale", np.array([gone - 1, gone]), sizes, "CONSTANT")


def deed_events(scene: Scene, deeds: Sequence[Deed]) -> Iterator[Event]:
    clock, player = Clock.of(scene), the_player(scene)
    for deed in deeds:
        assert player is not None
        thing, frame = scene.objects[deed.name], min(float(clock.frames_at(deed.time)), clock.last)
        who, other = (player, thing) if deed.kind in ("WON", "FAILED") else (thing, player)
        yield Event(deed.kind.lower(), frame, who, other=other)


def what_lost_it(
    ending: Deed, happened: Sequence[events.Event], actors: Sequence[Actor], lose_on: LoseOn
) -> str:
    """Such as "caught by Hound"."""
    theirs = (one for one in happened if actors[one.actor].name == ending.name)
    cause = next(one for one in theirs if one.kind in LOSING[lose_on])
    return f"{cause.kind.lower()} by {ending.name}"


def ending_of(cast: Cast, outcome: events.Outcome) -> str | None:
    scenario = cast.scenario
    for deed in outcome.deeds:
        if deed.kind == "WON":
            return f"Won in {deed.time:.1f} s"
        if deed.kind == "FAILED":
            cause = what_lost_it(deed, outcome.events, scenario.actors, scenario.lose_on)
            return f"Lost after {deed.time:.1f} s, {cause}"
    return None
