"""When an animation settles, and whether it then holds or repeats. In the frames of its keys."""

import math
from typing import Any

from ...core.world.cycles import ENDLESS, STILL, Cycle
from ..scene.units import Clock

TURNS = ("rotation_euler", "delta_rotation_euler")
SAME_VALUE = 1e-5
FAR = 1000.0  # frames past the last key, over which float32 still gives a slope well


def cycle_of_curve(curve: Any) -> Cycle:
    if curve.mute:
        return STILL
    first, last = curve.range()
    modifiers, is_turn = [one for one in curve.modifiers if not one.mute], curve.data_path in TURNS
    if not modifiers:
        if curve.extrapolation == "CONSTANT":
            return Cycle(last)
        slope = abs(curve.evaluate(last + FAR) - curve.evaluate(last)) / FAR
        if slope and is_turn:
            return Cycle.repeating(math.tau / slope, last)
        return Cycle(last, math.inf if slope else 0.0)
    cycles, span = modifiers[0], last - first
    if len(modifiers) > 1 or cycles.type != "CYCLES" or cycles.use_restricted_range:
        return Cycle(last, math.inf)
    if cycles.mode_after == "NONE" or cycles.cycles_after:
        end = last + span * cycles.cycles_after
        return Cycle(end, 0.0 if curve.extrapolation == "CONSTANT" else math.inf)
    if cycles.mode_after == "REPEAT_OFFSET" and len(keys := curve.keyframe_points):
        offset = keys[-1].co.y - keys[0].co.y
        if abs(math.remainder(offset, math.tau) if is_turn else offset) > SAME_VALUE:
            return Cycle(first, math.inf, span)
    return Cycle.repeating(span * (2 if cycles.mode_after == "MIRROR" else 1), first)


def cycle_of_modifier(modifier: Any) -> Cycle:
    """Of one that changes with the frame. Physics holds once its cache ends."""
    if modifier.type == "PARTICLE_SYSTEM":
        stored = modifier.particle_system.settings
        return Cycle(stored.frame_end + stored.lifetime) if stored.type == "EMITTER" else STILL
    if modifier.type == "BUILD":
        return Cycle(modifier.frame_start + modifier.frame_duration)
    cache = getattr(modifier, "point_cache", None)
    return ENDLESS if cache is None else Cycle(cache.frame_end)


def in_seconds(cycle: Cycle, clock: Clock) -> Cycle:
    lead, pace = max(float(clock.seconds_of_keys(cycle.lead)), 0.0), clock.fps * clock.stretch
    return Cycle(lead, cycle.period / pace, cycle.longest_round / pace)
