"""What comes of a route when the guards react to it: nothing, a glimpse, or the alarm."""

from dataclasses import dataclass, replace
from typing import Literal

from ..missions.rules import Mission
from ..movement.walking import Ground
from ..simulation.encounter import STEPS_PER_REPORT, Encounter, step_times
from ..simulation.roles import Actor
from ..simulation.scenario import Scenario
from ..work import Work
from .routing.route import Route


@dataclass(frozen=True)
class Verdict:
    word: Literal["UNSEEN", "GLIMPSED", "SPOTTED"]
    peak_suspicion: float = 0.0
    guard: str = ""  # whose meter that is


def verdict_of(scenario: Scenario, route: Route) -> Work[Verdict]:
    if not route.seen.any():
        return Verdict("UNSEEN")
    if route.bumps_into:
        return Verdict("SPOTTED", 1.0, route.bumps_into)
    markers = filter(None, (scenario.start, *scenario.stops, scenario.goal))
    level, actors = (
        scenario.level.without({one.name for one in markers}),
        [*map(_on_watch, scenario.actors)],
    )
    ground = Ground(level, scenario.player.body, scenario.links)
    encounter = Encounter(ground, actors, scenario.player, Mission(items=scenario.items))
    frames = step_times(route.walk.last_frame * route.frame_time, len(actors)) / route.frame_time
    found, track = (
        Verdict("GLIMPSED"),
        zip(route.walk.at(frames), route.walk.crouch_at(frames), strict=True),
    )
    for step, (feet, crouch) in enumerate(track):
        if step % STEPS_PER_REPORT == 0:
            yield step / len(frames)
        encounter.step(feet, crouch, last=True)
        meters = encounter.decisions.suspicion
        if (peak := float(meters.max(initial=0.0))) > found.peak_suspicion:
            found = Verdict(
                "SPOTTED" if peak == 1 else "GLIMPSED", peak, actors[meters.argmax()].name
            )
            if peak == 1:
                break
    return found


def _on_watch(actor: Actor) -> Actor:
    """As a route takes it: looking for the player, whatever else it was set to look for."""
    turret = actor.turret if actor.gazes else None
    return replace(
        actor, reacts=True, target=None, turret=turret and replace(turret, bullet_speed=1.0)
    )
