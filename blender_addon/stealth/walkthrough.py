"""The route's legs, as `scene.encounter.route_legs` and as a panel."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from bpy.props import BoolProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import PropertyGroup, Scene

from ...core.numerics.arrays import Vec3
from ...core.stealth.routing.margins import margin_words
from ...core.stealth.routing.walkthrough import Leg
from ..live.answers import Answers
from ..scene.settings import peek, settings
from ..ui import props
from ..ui.panels import Layout, paragraph

LEGS_LISTED = 30


class RouteLeg(PropertyGroup):
    words: props.internal(StringProperty, "What it does, and by which doors and lifts")
    end: props.internal(FloatProperty, "When it ends, in seconds")
    margin: props.internal(FloatProperty, "In seconds; negative unless the route is clean")
    cause: props.internal(StringProperty, "What sets that margin, or who notices the player")
    is_noticed: props.internal(BoolProperty, "A guard notices the player on it")
    place: props.internal(FloatVectorProperty, "Where that begins, in metres")


class ShownLeg(NamedTuple):
    words: str
    end: float
    margin: float | None
    cause: str
    noticed_at: Vec3 | None


def write_legs(scene: Scene, legs: Sequence[Leg]) -> None:
    stored = settings(scene).route_legs
    stored.clear()
    for leg in legs:
        entry = stored.add()
        entry.name, entry.words, entry.end, entry.cause = leg.name, leg.words, leg.end, leg.cause
        entry.margin = -1.0 if leg.margin is None else leg.margin
        if leg.noticed_at is not None:
            entry.is_noticed, entry.place = True, leg.noticed_at.tolist()


def shown_legs(scene: Scene, live: Answers | None) -> list[ShownLeg]:
    """Live's if that is on, or else the baked route's."""
    if live is None:
        return [
            ShownLeg(
                *(one.words, one.end, one.margin if one.margin >= 0 else None, one.cause),
                np.array(one.place) if one.is_noticed else None,
            )
            for one in peek(scene, "route_legs") or ()
        ]
    found = live.difficulty.result or live.route.result
    legs = found.legs if found else ()
    return [ShownLeg(leg.words, leg.end, leg.margin, leg.cause, leg.noticed_at) for leg in legs]


def draw_legs(layout: Layout, lines: Sequence[ShownLeg]) -> None:
    for number, line in enumerate(lines[:LEGS_LISTED], start=1):
        column = layout.column(align=True)
        paragraph(column, f"{number}. {line.words}")
        details = [f"At {line.end:.1f} s"]
        if line.noticed_at is not None:
            details.append(f"noticed by {line.cause}" if line.cause else "noticed")
        elif line.margin is not None:
            details += [f"margin {margin_words(line.margin)}", *filter(None, [line.cause])]
        under = column.column()
        under.alert = line.noticed_at is not None
        paragraph(under, ", ".join(details), "BLANK1")
    if len(lines) > LEGS_LISTED:
        layout.label(text=f"and {len(lines) - LEGS_LISTED} more")
