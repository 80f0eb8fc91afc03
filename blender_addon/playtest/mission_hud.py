"""What a playtest shows of its mission: where to go, what is held and at hand, how it ended."""

import math

import numpy as np

from ...core.missions.progress import Progress
from ...core.missions.rules import Item, Objective
from ...core.numerics.arrays import UP, Vec3, length
from ...core.numerics.polylines import interpolated
from ...core.simulation.distractions import NOISE_RADIUS, NOISE_TIME, Distraction
from ...core.simulation.encounter import Encounter
from ..actors.deeds import what_lost_it
from ..viewport.drawing import (
    ACCENT,
    ALERT,
    CAUTION,
    NEUTRAL,
    PATH,
    SAFE,
    Color,
    Drawing,
    circle,
    faded,
)
from .challenge import Challenge
from .views import FreeView

BEACON_LIFT, BEACON_HEIGHT, BEACON_RING = 0.1, 2.6, 0.6  # metres
POINTER = 0.7, 1.3  # metres from the player, of the ends of the arrow to the next stop
LAST_SECONDS = 3.0  # of a switch's time, in which it is shown as a warning
PEBBLE = 0.08  # metres


def call_out(drawing: Drawing, view: FreeView, feet: Vec3, words: str, color: Color) -> None:
    lift = float(view.callout_place[2] - feet[2])
    drawing.label(view.callout_place - UP * lift, words, color, lift)


def draw_ending(
    drawing: Drawing, encounter: Encounter, challenge: Challenge, feet: Vec3, view: FreeView
) -> None:
    progress = encounter.progress
    ending = progress.ending
    assert ending is not None
    if progress.is_won:
        call_out(drawing, view, feet, "You win!", SAFE)
        drawing.note(f"You win, in {ending.time:.1f} s", color=SAFE)
        drawing.note(challenge.comparison(progress) or "Seeking the best route…")
    else:
        cause = what_lost_it(ending, encounter.events, encounter.actors, progress.mission.lose_on)
        call_out(drawing, view, feet, f"You lose: {cause}", ALERT)
        drawing.note(f"You lose, after {ending.time:.1f} s: {cause}", color=ALERT)


def draw_objectives(drawing: Drawing, progress: Progress, feet: Vec3) -> None:
    """Each that would count now has a beacon, and the nearest an arrow."""
    stops = len(progress.mission.stops)
    done = stops - len(progress.stops_left)

    def title(target: Objective) -> str:
        if done < stops:
            return f"Stop {done + 1} of {stops}: {target.name}"
        return target.name if target.name == "Goal" else f"Goal: {target.name}"

    for target in progress.wanted:
        base, top = target.feet + UP * BEACON_LIFT, target.feet + UP * BEACON_HEIGHT
        drawing.polyline(circle(base, BEACON_RING, sides=32), ACCENT, width=4, hidden_alpha=0.7)
        drawing.segments([base, top], ACCENT, width=4, hidden_alpha=0.7)
        name = title(target) if len(progress.wanted) == 1 else target.name
        drawing.label(target.feet, name, ACCENT, BEACON_HEIGHT)
    nearest = min(progress.wanted, key=lambda one: float(length(one.feet - feet)))
    # The beacon may be off the screen.
    way = (nearest.feet - feet) * (1, 1, 0)
    if (distance := float(length(way))) > 2 * POINTER[1]:
        start, end = feet + UP * BEACON_LIFT + np.outer(POINTER, way / distance)
        drawing.arrow(start, end, ACCENT, head=0.3)
    drawing.note(f"{title(nearest)}, {length(nearest.feet - feet):.0f} m away", color=ACCENT)


def draw_held(drawing: Drawing, progress: Progress, now: float) -> None:
    held = [item for item in progress.mission.items if item.name in progress.held]
    if keys := [item.name for item in held if not item.is_switch]:
        drawing.note(f"Keys: {', '.join(keys)}", ACCENT)
    for switch in (item.name for item in held if item.is_switch):
        left = progress.held[switch] - now
        words = "on" if left == math.inf else f"{left:.1f} s left"
        drawing.note(f"{switch}: {words}", PATH, color=CAUTION if left < LAST_SECONDS else NEUTRAL)


def prompt(progress: Progress, use_key: str) -> tuple[str, Color] | None:
    if (thing := progress.at_hand) is None:
        return None
    if isinstance(thing, Item):
        return f"{use_key}: use {thing.name}", NEUTRAL
    if thing.needs in progress.held:
        return f"{use_key}: open {thing.name}", NEUTRAL
    return f"Locked: it needs {thing.needs}", CAUTION


def draw_distraction(drawing: Drawing, thrown: Distraction, now: float) -> None:
    """Its arc so far, and then how far its noise carries."""
    since = now - float(thrown.times[-1])
    if since >= NOISE_TIME:
        return
    tip = interpolated([now], thrown.times, thrown.path)
    arc = np.vstack([thrown.path[thrown.times <= now], tip])
    drawing.polyline(arc, NEUTRAL, hidden_alpha=0.4)
    for axis in np.eye(3):
        drawing.polyline(circle(tip[0], PEBBLE, axis, sides=12), NEUTRAL, width=3)
    if since >= 0:
        share, place = since / NOISE_TIME, thrown.place + UP * BEACON_LIFT
        drawing.polyline(circle(place, NOISE_RADIUS), CAUTION, width=3, hidden_alpha=0.4)
        drawing.polyline(circle(place, NOISE_RADIUS * share), faded(CAUTION, 1 - share / 2))
