"""The axis of each missile's spiral: straight, arched, guided, homing, diverted or fanned out."""

import math
from dataclasses import replace

import numpy as np

from ...errors import EncounterError
from ...numerics.arrays import UP, Floats, Ints, Points, dot, length, unit
from ...numerics.polylines import interpolated, running_total, segment_lengths
from .frames import headings_of, level_sides, rolled
from .vias import Vias
from .volley import Ends, Volley, in_turn

PLAIN_NODES = 33
GUIDED_NODES = 257
# Rounds the corners of a guide's polyline, which the spiral about it would magnify.
GUIDE_SMOOTHING = 4
# Ends nearer than this are in one place, as far as float32 positions can tell.
SAME_PLACE = 1e-6
HOMING_SMOOTHING = 24  # spreads the turn after a hang, in which the target has moved on
EJECTION_CONE = math.radians(20)  # or the missiles of a volley would all hang in one place
# A missile that leaves backwards loops out by this, which is about 0.3 of the way at its widest.
LOOP = 9.0
LOOP_LIFT = 0.3  # one that leaves within this sine of straight back loops upwards


def axis_nodes(
    volley: Volley, ends: Ends, missiles: Ints, launches: Floats, hits: Floats, vias: Vias | None
) -> Points:
    """Points (n, k, 3) in even steps of progress, from each ignition to each hit."""
    course, timing = volley.course, volley.timing
    progress = np.linspace(0.0, 1.0, PLAIN_NODES if course.guide is None else GUIDED_NODES)
    along, ignitions = progress[:, None], launches + timing.unlit
    starts, stops = in_turn(ends.launchers, missiles, launches), ends.aims(missiles, hits)
    together = length(stops - starts) < SAME_PLACE
    if course.guide is None and together.any():
        missile = missiles[together][0]
        launcher, target = ends.launcher_of(missile), ends.target_of(missile)
        raise EncounterError(
            f"'{launcher.name}' and '{target.name}' are in one place: move them apart"
        )

    if timing.ejection is not None:
        starts += timing.ejection.distance * ejection_headings(volley, ends, missiles, launches)
        ends = replace(ends, facings=())  # it turns toward its path while it hangs
    aims = stops[:, None]
    if course.homing:
        shares: Floats = progress
        if timing.progress is not None:
            rounds = HOMING_SMOOTHING * (len(progress) // PLAIN_NODES) ** 2
            shares = _smoothed(timing.progress.first_at(progress), rounds)
        aims = ends.aims(missiles, np.outer(ignitions, 1.0 - shares) + np.outer(hits, shares))
    nodes: Points = (1.0 - along) * starts[:, None] + along * aims
    nodes += 4.0 * course.arc_height * along * (1.0 - along) * UP
    if course.gravity:
        nodes += lob(course.gravity, hits - ignitions, progress)
    if course.guide is not None:
        nodes += _guided(course.guide, ends, volley, along)
    if vias is not None:
        vias.bend(nodes)
    if ends.facings or volley.variation.fan_out:
        nodes += _swerves(volley, ends, missiles, launches, nodes, along)
    return nodes


def ejection_headings(volley: Volley, ends: Ends, missiles: Ints, launches: Floats) -> Points:
    """Unit directions (n, 3): along the muzzle or else upwards, and fanned out."""
    headings = np.tile(UP, (len(missiles), 1))
    if ends.facings:
        headings = unit(in_turn(ends.facings, missiles, launches), UP)
    cone = max(volley.variation.fan_out, EJECTION_CONE * (volley.count > 1))
    return _fanned(volley, missiles, headings, cone)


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
    nodes = _smoothed(interpolated(along[:, 0] * distances[-1], distances, guide), GUIDE_SMOOTHING)
    detour: Points = nodes - (1.0 - along) * nodes[0] - along * nodes[-1]
    return detour


def _smoothed(nodes: Floats, rounds: int) -> Floats:
    """In place. The first and the last stay."""
    for _ in range(rounds):
        nodes[1:-1] += np.diff(nodes, n=2, axis=0) / 4.0
    return nodes


def _swerves(
    volley: Volley, ends: Ends, missiles: Ints, launches: Floats, nodes: Points, along: Floats
) -> Points:
    """What (n, k, 3) makes each axis leave along the facing, fanned out, and arrive as before."""
    slopes = np.gradient(nodes[:, :3], axis=1, edge_order=2)[:, 0] * (nodes.shape[1] - 1)
    ahead = facings = headings_of(nodes[:, :3])[:, 0]
    if ends.facings:
        facings = unit(in_turn(ends.facings, missiles, launches), ahead)
    leaving = _fanned(volley, missiles, facings, volley.variation.fan_out)
    # The cubic alone would stop dead and reverse where a missile leaves backwards.
    cosines, right = dot(leaving, ahead)[:, None], level_sides(ahead)
    backness, reach = np.minimum(cosines, 0.0) ** 2, length(slopes)[:, None]
    aside = unit(leaving - cosines * ahead + LOOP_LIFT * np.cross(right, ahead), right)
    turns, loops = leaving * reach * (1.0 + backness) - slopes, LOOP * backness * reach * aside
    cubic = along * (1.0 - along) ** 2
    swerves: Points = cubic * (turns[:, None] + loops[:, None] * along * (1.0 - along))
    return swerves


def _fanned(volley: Volley, missiles: Ints, headings: Points, angle: float) -> Points:
    phases = volley.spiral.phase + volley.traits.turn[missiles]
    outward = rolled(level_sides(headings), headings, phases)
    angles = (angle * volley.traits.widen[missiles])[:, None]
    fanned: Points = np.cos(angles) * headings + np.sin(angles) * outward
    return fanned
