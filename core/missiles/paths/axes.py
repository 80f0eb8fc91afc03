"""The axis of each missile's spiral: straight, arched, guided, homing or fanned out."""

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import UP, Floats, Ints, Points, length, unit
from ...numerics.polylines import interpolated, running_total, segment_lengths
from .frames import headings_of, level_sides, rolled
from .volley import Ends, Volley, in_turn

PLAIN_NODES = 33
GUIDED_NODES = 257
# Rounds the corners of a guide's polyline, which the spiral about it would magnify.
GUIDE_SMOOTHING = 4
# Ends nearer than this are in one place, as far as float32 positions can tell.
SAME_PLACE = 1e-6


def axis_nodes(
    volley: Volley, ends: Ends, missiles: Ints, launches: Floats, hits: Floats
) -> Points:
    """Points (n, k, 3) in even steps of progress, from each launch to each hit."""
    course = volley.course
    progress = np.linspace(0.0, 1.0, PLAIN_NODES if course.guide is None else GUIDED_NODES)
    along = progress[:, None]
    starts, stops = in_turn(ends.launchers, missiles, launches), ends.aims(missiles, hits)
    together = length(stops - starts) < SAME_PLACE
    if course.guide is None and together.any():
        missile = missiles[together][0]
        launcher, target = ends.launcher_of(missile), ends.target_of(missile)
        raise EncounterError(
            f"'{launcher.name}' and '{target.name}' are in one place: move them apart"
        )

    aims = stops[:, None]
    if course.homing:
        aims = ends.aims(missiles, np.outer(launches, 1.0 - progress) + np.outer(hits, progress))
    nodes: Points = (1.0 - along) * starts[:, None] + along * aims
    nodes += 4.0 * course.arc_height * along * (1.0 - along) * UP
    if course.gravity:
        nodes += lob(course.gravity, hits - launches, progress)
    if course.guide is not None:
        nodes += _guided(course.guide, ends, volley, along)
    if ends.facings or volley.variation.fan_out:
        # This cubic changes the direction at launch, and neither the ends nor the arrival.
        swerve = _swerve(volley, ends, missiles, launches, nodes)
        nodes += swerve[:, None] * along * (1.0 - along) ** 2
    return nodes


def lob(gravity: float, durations: Floats, shares: Floats) -> Points:
    """How far (n, k, 3) shells are above their chords, at `shares` (k,) of `durations` (n,)."""
    heights: Floats = np.outer(gravity * durations**2 / 2.0, shares * (1.0 - shares))
    return heights[..., None] * UP


def _guided(guide: Points, ends: Ends, volley: Volley, along: Floats) -> Points:
    """How far the guide is (k, 3) from the line between its own ends."""
    start = ends.launchers[0].at(np.array(volley.timing.launch))
    if len(guide) and length(guide[-1] - start) < length(guide[0] - start):
        guide = guide[::-1]
    distances = running_total(segment_lengths(guide))
    if not distances[-1] > SAME_PLACE:
        raise EncounterError("The guide curve has no length: draw it, or clear Guide")
    nodes = interpolated(along[:, 0] * distances[-1], distances, guide)
    for _ in range(GUIDE_SMOOTHING):
        nodes[1:-1] += np.diff(nodes, n=2, axis=0) / 4.0
    detour: Points = nodes - (1.0 - along) * nodes[0] - along * nodes[-1]
    return detour


def _swerve(volley: Volley, ends: Ends, missiles: Ints, launches: Floats, nodes: Points) -> Points:
    """The change (n, 3) of slope at launch that leaves along the facing, fanned out."""
    slopes = np.gradient(nodes[:, :3], axis=1, edge_order=2)[:, 0] * (nodes.shape[1] - 1)
    headings = headings_of(nodes[:, :3])[:, 0]
    if ends.facings:
        headings = unit(in_turn(ends.facings, missiles, launches), headings)
    phases = volley.spiral.phase + volley.traits.turn[missiles]
    outward = rolled(level_sides(headings), headings, phases)
    angles = (volley.variation.fan_out * volley.traits.widen[missiles])[:, None]
    leaving = np.cos(angles) * headings + np.sin(angles) * outward
    swerve: Points = leaving * length(slopes)[:, None] - slopes
    return swerve
