"""Foot locking: holds a planted foot still where the body turns, starts or changes its gait.

Bones are world matrices (f, 4, 4) over f frames.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..numerics.arrays import (
    UP,
    Bools,
    Floats,
    Points,
    dot,
    length,
    smoothstep,
    transformed,
    true_runs,
    unit,
    wrap_angle,
)
from ..numerics.polylines import segment_lengths
from ..numerics.rotations import turn_about

MOST_TWIST = np.radians(60)
# In strides.
REACH = 0.5  # the furthest that a foot is held from where the clips have it
CLEAR = 0.015  # a foot that swings is at least this high
SETTLING = 0.08  # seconds before and after a stance, in which a lower foot counts as down
STRAIGHTEST = 0.999  # of a leg's length


@dataclass(frozen=True)
class Leg:
    """Bones by their index. Without a thigh and a shin, the foot itself is moved."""

    foot: int
    soles: tuple[int, ...]  # the foot and its toes
    thigh: int | None = None
    shin: int | None = None


def find_legs(parents: Sequence[int], heads: Points, is_planted: Bools, slides: Bools) -> list[Leg]:
    """Of bones with these `parents`, -1 for none. One that `slides` is keyed to move by itself."""

    def above(bone: int) -> list[int]:
        return [] if parents[bone] < 0 else [parents[bone], *above(parents[bone])]

    lines = {bone: above(bone) for bone in np.flatnonzero(is_planted).tolist()}
    feet = [bone for bone, line in lines.items() if not is_planted[line].any()]
    legs = []
    for foot in feet:
        soles = (foot, *(bone for bone, line in lines.items() if foot in line))
        shared = {bone for other in feet if other != foot for bone in lines[other]}
        chain = [bone for bone in lines[foot] if bone not in shared]
        if slides[foot]:
            legs.append(Leg(foot, soles))
        elif len(chain) > 1:
            # Among twist and pelvis bones, the knee parts a leg into two long and like halves.
            pairs = np.array([*combinations(chain, 2)])
            knees, hips = heads[pairs.T]
            lower, upper = length(knees - heads[foot]), length(hips - knees)
            shin, thigh = pairs[(np.minimum(lower, upper) - np.abs(lower - upper) / 2).argmax()]
            legs.append(Leg(foot, soles, int(thigh), int(shin)))
    return legs


@dataclass(frozen=True, eq=False)
class Foot:
    """Its k joints, the ankle first, as the clips move them over f frames."""

    joints: Points  # (f, k, 3)
    planted: Bools  # (f, k), by the clips' timing
    lifts: Floats  # (f, k), over the height at which each is planted

    def holding_moves(self, places: Points, headings: Floats, stride: float, step: float) -> Floats:
        """The moves (f, 4, 4) after which it stays put while it is down, under a body at `places`.

        Each stance is centred on where the clips have it, and the swing makes up the difference.
        """
        # A blend of two poses can reach under the floor.
        rises = np.maximum(-self.lifts.min(axis=1), 0.0)
        lifts, down = self.lifts + rises[:, None], self.planted
        for _ in range(max(round(SETTLING / step), 1)):
            beside = np.vstack([down[:1], down[:-1]]) | np.vstack([down[1:], down[-1:]])
            down = down | (beside & (lifts < CLEAR * stride))
        held = down[1:] & down[:-1]
        stands = held.any(axis=1)
        twists = _undone(wrap_angle(np.diff(headings))[:, None], stands)
        moves = _about(self.joints[:, 0], turn_about(twists.clip(-MOST_TWIST, MOST_TWIST) * UP))
        slips = np.diff(transformed(moves[:, None], self.joints), axis=0) * held[..., None]
        slips = slips.sum(axis=1) / np.maximum(held.sum(axis=1), 1)[:, None]
        # It stays behind on a ramp, but goes along in a lift.
        onward = segment_lengths(places[:, :2])
        slips[:, 2] = np.diff(places[:, 2]).clip(-onward, onward)
        shifts = _undone(slips, stands)
        shifts = unit(shifts) * np.minimum(length(shifts), REACH * stride)[:, None]
        swings = ~(np.append(stands, False) | np.append(False, stands))
        shifts[:, 2] += rises + swings * np.maximum(CLEAR * stride - lifts.min(axis=1), 0.0)
        moves[:, :3, 3] += shifts
        return moves


def _undone(slips: Floats, stands: Bools) -> Floats:
    """Offsets (f, n) that take back `slips` (f - 1, n) in each stance, and are 0 on average."""
    offsets, is_known = np.zeros((len(slips) + 1, slips.shape[1])), np.zeros(len(slips) + 1, bool)
    for first, last in true_runs(stands).tolist():
        stance = slice(first, last + 2)
        offsets[first + 1 : last + 2] = -np.cumsum(slips[first : last + 1], axis=0)
        offsets[stance] -= offsets[stance].mean(axis=0)
        is_known[stance] = True
    for first, last in true_runs(~is_known).tolist():
        before, after = offsets[[max(first - 1, 0), min(last + 1, len(slips))]]
        shares = smoothstep(np.linspace(0, 1, last - first + 3)[1:-1, None])
        offsets[first : last + 1] = before + shares * (after - before)
    return offsets


def bent_to(
    hips: Points, knees: Points, ankles: Points, targets: Points, forwards: Points
) -> tuple[Floats, Floats]:
    """Two-bone inverse kinematics: the moves (f, 4, 4) of a thigh and of its shin.

    A target that is too far is raised, as the heel would be, and not pulled along the ground.
    """
    upper, lower = knees - hips, ankles - knees
    thigh, shin = length(upper), length(lower)
    longest = np.maximum(STRAIGHTEST * (thigh + shin), length(ankles - hips))
    wanted = targets - hips
    room = np.maximum(longest**2 - length(wanted[:, :2]) ** 2, (longest / 2) ** 2)
    wanted[:, 2] = np.maximum(wanted[:, 2], -np.sqrt(room))
    # A straight leg does not say which way it bends.
    hinges = unit(np.cross(upper, lower) + 1e-3 * (thigh * shin)[:, None] * np.cross(UP, forwards))
    bend = np.arctan2(dot(np.cross(upper, lower), hinges), dot(upper, lower))
    cosines = (np.minimum(length(wanted), longest) ** 2 - thigh**2 - shin**2) / (2 * thigh * shin)
    at_knee = _about(knees, turn_about(hinges * (np.arccos(cosines.clip(-1, 1)) - bend)[:, None]))
    reached = transformed(at_knee, ankles) - hips
    axes = np.cross(reached, wanted)
    swing = unit(axes) * np.arctan2(length(axes), dot(reached, wanted))[:, None]
    at_hip = _about(hips, turn_about(swing))
    return at_hip, at_hip @ at_knee


def _about(pivots: Points, rotations: Floats) -> Floats:
    moves = np.tile(np.eye(4), (len(pivots), 1, 1))
    moves[:, :3, :3] = rotations
    moves[:, :3, 3] = pivots - transformed(moves, pivots)
    return moves
