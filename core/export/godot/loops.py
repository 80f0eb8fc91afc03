"""Which part of an animation Godot plays again and again."""

from collections.abc import Mapping

from .literals import Code, numbers


def loop_of(cycle: Mapping[str, float], duration: float, *, ends_as_begun: bool) -> Code | None:
    """When repeating begins, and its period: Blender's `cycle`, or else the frame range.

    That lasts `duration`, and repeats if its keys are all within it and it `ends_as_begun`.
    """
    if cycle["period"]:
        return numbers("Vector2", (cycle["start"], cycle["period"]))
    repeats = ends_as_begun and duration > 0 and cycle["start"] <= duration
    return numbers("Vector2", (0, duration)) if repeats else None
