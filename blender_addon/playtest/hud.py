"""What a playtest draws over the viewport: the player, bullets, alarms, the mission, the tally."""

from ..actors.bakes import summary
from ..actors.meters import draw_live_meters
from ..viewport.drawing import ACCENT, ALERT, CAUTION, SAFE, Drawing, capsule, circle
from . import mission_hud
from .preferences import Controls
from .session import Session
from .views import FreeView

TRACER_SECONDS = 0.04  # of its flight that a bullet's streak covers
FLASH_SECONDS = 0.7  # for which a hit or a catch is called out


def key_hints(controls: Controls, view: FreeView) -> str:
    walk = " ".join(map(controls.name_of, ("forward", "left", "back", "right")))
    others = ("jump", "crouch", "use", "throw", "view", "restart", "keep")
    hints = [f"{controls.name_of(action)}: {action}" for action in others]
    return "    ".join(
        [f"{walk}: move", *["Mouse: look"] * (not view.is_free), *hints, "Esc: discard"]
    )


def playing(
    session: Session, controls: Controls, view: FreeView, has_tried_to_jump: bool
) -> Drawing:
    run, challenge = session.run, session.challenge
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
        if event.time < now - FLASH_SECONDS or session.has_ended:
            break
        if event.kind in ("HIT", "CAUGHT") and encounter.after_player[event.actor]:
            mission_hud.call_out(drawing, view, player.feet, f"{event.kind.title()}!", ALERT)
            break

    drawing.note(f"{state}    {now:.1f} s    {summary(encounter.tally)}", color)
    if challenge and session.has_ended:
        mission_hud.draw_ending(drawing, encounter, challenge, player.feet, view)
    elif challenge:
        mission_hud.draw_objectives(drawing, encounter.progress, player.feet)
    mission_hud.draw_held(drawing, encounter.progress, now)
    prompt = mission_hud.prompt(encounter.progress, controls.name_of("use"))
    if prompt and not session.has_ended:
        mission_hud.call_out(drawing, view, player.feet, *prompt)
    if encounter.distraction:
        mission_hud.draw_distraction(drawing, encounter.distraction, now)
    if run.is_over:
        drawing.note("Time is up: the scene's animation ends here", color=CAUTION)
    if not player.has_floor:
        drawing.note("The player started above no floor, so it keeps its height", color=CAUTION)
    if player.falls:
        drawing.note(f"Falls longer than its Drop, and put back: {player.falls}", color=CAUTION)
    if has_tried_to_jump and not encounter.player.body.jump_height:
        drawing.note("The player cannot jump: raise Jump under Player's Body", color=CAUTION)
    drawing.note(key_hints(controls, view))
    return drawing
