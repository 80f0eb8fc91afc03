"""Refuses a run of too many bullets before it is stepped."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..movement.timestep import STEP
from ..numerics.arrays import Points, flat, length, true_runs, turned, wrap_angle
from ..perception.underfoot import varies
from ..work import PAUSE, Work
from ..world.level import AnimatedLevel
from . import bullets
from .roles import Actor, turn_limits
from .routines import headings_of


def check_shots(level: AnimatedLevel, actors: Sequence[Actor], targets: Points) -> Work[None]:
    """`targets` (s, 3) is the player's sight point on each step.

    Only turrets that stand still, and go by plain sight alone, can be foreseen. The others' shots
    are counted as they are fired.
    """
    standing = [actor for actor in actors if _stands(actor)]
    if (
        level.doors
        or varies(level, "concealment")
        or any(actor.senses.alarm_radius for actor in actors)
    ):
        return
    cooldowns = [max(actor.turret.cooldown, STEP) for actor in standing if actor.turret]
    if sum(1 + len(targets) * STEP / cooldown for cooldown in cooldowns) <= bullets.MAX_SHOTS:
        return
    count = 0
    for actor in standing:
        yield PAUSE
        count += fewest_shots(level, actor, targets)
    if count > bullets.MAX_SHOTS:
        raise bullets.too_many_shots(count)


def _stands(actor: Actor) -> bool:
    if actor.gazes is None or actor.patrol or actor.chaser or actor.carrier is not None:
        return False
    if actor.senses.has_meter or actor.target or actor.off_switch:
        return False
    return actor.turret is not None and not np.ptp(actor.gazes.table(), axis=0).any()


def fewest_shots(level: AnimatedLevel, actor: Actor, targets: Points) -> int:
    """What a standing turret fires in the spells in which it can keep its aim on the player."""
    assert actor.turret is not None and actor.gazes is not None
    turret, steps = actor.turret, np.arange(len(targets))
    gaze = actor.gazes[:1]
    bearings = np.angle(flat(targets - gaze.eyes))
    turns = bearings - headings_of(actor.forwards[:1])
    aimed = gaze[np.zeros_like(steps)]
    aimed = replace(aimed, forwards=turned(aimed.forwards, turns))

    half, limit = min(float(gaze.angle[0]), np.pi) / 2, float(turn_limits([turret])[0])
    if turret.leads and turret.turn_rate:
        return 0  # its aim jumps with the player's velocity, and it may never catch up
    keeps_up = np.abs(wrap_angle(np.diff(bearings))) <= min(half, limit) / 2
    if turret.leads:  # aiming far ahead would take the player out of its view
        keeps_up &= length(np.diff(targets, axis=0)) < turret.bullet_speed * STEP * np.sin(half) / 2

    count, parked = 0, 0.0  # it stays turned to where it last saw the player
    # Nobody fires on the last step.
    for first, last in true_runs(aimed.sees(targets, level, steps * STEP)[:-1]).tolist():
        waiting = replace(gaze, forwards=turned(gaze.forwards, np.array([parked])))
        if not len(inside := np.flatnonzero(waiting.contains(targets[first : last + 1]))):
            continue
        seen = first + inside[0]
        held = int(np.append(keeps_up[seen:last], False).argmin())
        firing = held - 2 * float(np.abs(wrap_angle(turns[seen] - parked))) / limit
        if firing >= 0:
            # The first shot of a later spell may have to wait for the cooldown.
            count += int(firing * STEP / max(turret.cooldown, STEP)) + (count == 0)
        if turret.leads or firing < 0 or seen + held < last:
            break  # only stepping can tell which way it is left facing
        parked = turns[last]
    return count
