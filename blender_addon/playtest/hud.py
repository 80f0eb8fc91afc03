"""What a playtest draws over the viewport: the player, bullets, alarms, the mission, the tally."""

import numpy as np

from ...core.numerics.arrays import UP, Vec3, length
from ...core.simulation.live import LiveRun
from ..actors.bakes import summary
from ..actors.meters import draw_live_meters
from ..viewport.drawing import ACCENT, ALERT, CAUTION, SAFE, Color, Drawing, capsule, circle
from .challenge import Challenge
from .preferences import Controls
from .views import FreeView

TRACER_SECONDS = 0.04  # of its flight that a bullet's streak covers
FLASH_SECONDS = 0.7  # for which a hit or a catch is called out
BEACON_LIFT, BEACON_HEIGHT, BEACON_RING = 0.1, 2.6, 0.6  # metres
POINTER = 0.7, 1.3  # metres from the player, of the ends of the arrow to the next stop


def key_hints(controls: Controls, view: FreeView) -> str:
    walk = " ".join(map(controls.name_of, ("forward", "left", "back", "right")))
    others = ("jump", "crouch", "view", "restart", "keep")
    hints = [f"{controls.name_of(action)}: {action}" for action in others]
    return "    ".join(
        [f"{walk}: move", *["Mouse: look"] * (not view.is_free), *hints, "Esc: discard"]
    )


def _call_out(drawing: Drawing, view: FreeView, feet: Vec3, words: str, color: Color) -> None:
    lift = float(view.callout_place[2] - feet[2])
    drawing.label(view.callout_place - UP * lift, words, color, lift)


def _mission(drawing: Drawing, challenge: Challenge, feet: Vec3, view: FreeView) -> None:
    progress = challenge.progress
    if (target := next(iter(progress.wanted), None)) is None:
        _call_out(drawing, view, feet, "You win!", SAFE)
        drawing.note(f"You win, in {progress.deeds[-1].time:.1f} s", color=SAFE)
        drawing.note(challenge.comparison or "Seeking the best route…")
        return
    stops = len(progress.mission.stops)
    done = stops - len(progress.stops_left)
    name = f"Stop {done + 1} of {stops}: {target.name}" if done < stops else f"Goal: {target.name}"
    base, top = target.feet + UP * BEACON_LIFT, target.feet + UP * BEACON_HEIGHT
    drawing.polyline(circle(base, BEACON_RING, sides=32), ACCENT, width=4, hidden_alpha=0.7)
    drawing.segments([base, top], ACCENT, width=4, hidden_alpha=0.7)
    drawing.label(target.feet, name, ACCENT, BEACON_HEIGHT)
    # The beacon may be off the screen.
    way = (target.feet - feet) * (1, 1, 0)
    if (distance := float(length(way))) > 2 * POINTER[1]:
        start, end = feet + UP * BEACON_LIFT + np.outer(POINTER, way / distance)
        drawing.arrow(start, end, ACCENT, head=0.3)
    drawing.note(f"{name}, {length(target.feet - feet):.0f} m away", color=ACCENT)


def playing(
    run: LiveRun, challenge: Challenge | None, hints: str, view: FreeView, has_tried_to_jump: bool
) -> Drawing:
    drawing, encounter, player = Drawing(), run.encounter, run.player
    now, noticing = encounter.time, encounter.latest[2]
    searching = encounter.aware & ~noticing
    state, color = ("Hidden", SAFE)
    if noticing.any() or searching.any():
        state, color = ("Seen", ALERT) if noticing.any() else ("Hunted", CAUTION)
    elif (encounter.decisions.intent & encounter.after_player).any():
        state, color = "Suspected", CAUTION
    radius = encounter.player.body.radius
    if view.shows_capsule:
        capsule(drawing, player.feet, radius, player.height, color)
    elif view.shows_body:
        drawing.polyline(circle(player.feet, 1.5 * radius, sides=32), color, width=3)

    draw_live_meters(drawing, encounter)
    drawing.segments(encounter.bullets.streaks(now, TRACER_SECONDS), ACCENT, width=3)
    for event in reversed(encounter.events):
        if event.time < now - FLASH_SECONDS or (challenge and challenge.progress.is_won):
            break
        if event.kind in ("HIT", "CAUGHT") and encounter.after_player[event.actor]:
            _call_out(drawing, view, player.feet, f"{event.kind.title()}!", ALERT)
            break

    drawing.note(f"{state}    {now:.1f} s    {summary(encounter.tally)}", color)
    if challenge:
        _mission(drawing, challenge, player.feet, view)
    if run.is_over:
        drawing.note("Time is up: the scene's animation ends here", color=CAUTION)
    if not player.has_floor:
        drawing.note("The player started above no floor, so it keeps its height", color=CAUTION)
    if player.falls:
        drawing.note(f"Falls longer than its Drop, and put back: {player.falls}", color=CAUTION)
    if has_tried_to_jump and not encounter.player.body.jump_height:
        drawing.note("The player cannot jump: raise Jump under Player's Body", color=CAUTION)
    drawing.note(hints)
    return drawing
