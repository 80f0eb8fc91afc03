"""A camera that follows a missile: it waits behind the launcher, and stops short of the impact."""

import itertools
import math

import numpy as np

from ..numerics.arrays import UP, Floats, Points, Vec3, length, unit
from ..numerics.polylines import interpolated, running_total, segment_lengths
from ..numerics.rotations import quaternions_of, without_sign_flips
from ..world.level import AnimatedLevel
from .paths.attitude import looking_along
from .paths.flights import model_axes
from .paths.frames import level_sides

LENS = model_axes(-UP)
SAMPLES = 400  # over the flight, whatever the frame rate
# Deviations of Gaussian filters, as shares of the flight: the camera glides, and its aim is quick.
GLIDE = 0.12
AIM = 0.075
# Where a missile stops dead or snaps ahead, the camera must not glide past it or lose it.
OUT_OF_STEP = 0.03  # share of the way
QUICKENINGS = 0.5 ** np.arange(7)
TAILS = 4  # deviations after which a filter has died away
SETTLING = TAILS * GLIDE  # share of the flight, before and after it, in which the camera moves
# How far the camera is above the missile's way and beside it, as shares of how far it is behind.
# That keeps it out of the smoke, and from looking straight up.
LIFT = 0.25
ASIDE = 0.3
# Where the level is in the way, the camera keeps nearer to the missile's own path, which is open.
SLACKS = (1.0, 0.6, 0.3, 0.1)
TIGHTNESS_COST = 0.03  # the share of the time with a bad view that the tightest track must spare
ROOM = 0.05  # to keep from the level, as a share of how far the camera is behind


def chase(
    times: Floats, points: Points, distance: float, level: AnimatedLevel, at: Floats
) -> tuple[Points, Floats]:
    """The camera's places (f, 3) and quaternions (f, 4) at the times `at` (f,).

    The missile is at `points` (k, 3) at `times` (k,). The camera keeps `distance` behind it, on
    the loosest of its tracks that the level leaves open. It looks along its own -Z.
    """
    margin = math.ceil(SETTLING * SAMPLES)
    shares = np.arange(-margin, SAMPLES + margin + 1) / SAMPLES
    moments = times[0] + (times[-1] - times[0]) * shares
    # The track is laid for a missile of even speed, and then run at the real one's pace.
    flown = running_total(segment_lengths(points))
    missile = interpolated(shares, flown / flown[-1], points)
    pace = _pace(shares, np.interp(moments, times, flown / flown[-1]))
    # On the level, so that the camera does not start underground.
    outward = _smoothed(missile, GLIDE)[margin + SAMPLES // 2] - missile[0]
    back = np.cross(level_sides(unit(outward, UP)), UP)
    tracks, costs = [], []
    for slack, side in itertools.product(SLACKS, (1.0, -1.0)):
        offset = slack * distance * (LIFT * UP + side * ASIDE * np.cross(UP, back))
        tracks.append(_behind(missile, distance * back, slack) + offset)
        trouble = _trouble(tracks[-1], missile, ROOM * distance, level)
        costs.append(trouble + TIGHTNESS_COST * (1.0 - slack))
        if not trouble:
            break
    places = tracks[int(np.argmin(costs))]

    views = unit(_smoothed(missile, AIM) - places, -back)
    quaternions = without_sign_flips(quaternions_of(looking_along(views) @ LENS.T))
    now = np.interp(at, moments, pace)
    return interpolated(now, shares, places), unit(interpolated(now, shares, quaternions))


def _pace(shares: Floats, flown: Floats) -> Floats:
    """How far along its track (m,) the camera is: as smoothly as keeps up with `flown` (m,)."""
    ahead = (flown - shares.clip(0.0, 1.0))[:, None]
    for deviation in GLIDE * QUICKENINGS:
        smooth = _smoothed(ahead, deviation)
        if np.abs(smooth - ahead).max() <= OUT_OF_STEP:
            break
    pace: Floats = shares + smooth[:, 0]
    return pace


def _behind(missile: Points, back: Vec3, slack: float) -> Points:
    """Places (m, 3) on its smoothed way that lag by the length of `back`, and start along it."""
    way = np.vstack([missile[0] + back, _smoothed(missile, slack * GLIDE)])
    covered = running_total(segment_lengths(way))
    # By the missile's own progress: the smoothed one would set off early, and overtake it.
    flown = running_total(segment_lengths(missile))
    behind = flown / flown[-1] * (covered[-1] - length(back))
    # The two filters add up to one of GLIDE, so a tight track starts and stops as gently.
    behind = _smoothed(behind[:, None], GLIDE * math.sqrt(1.0 - slack**2))[:, 0]
    return _smoothed(interpolated(behind, covered, way), slack * GLIDE)


def _trouble(places: Points, missile: Points, room: float, level: AnimatedLevel) -> float:
    """The walls that it goes through, and the shares of the time that it is cramped or blind."""
    crossings = level.first_hit(places[:-1], places[1:]).found.sum()
    feelers = room * np.vstack([np.eye(3), -np.eye(3)])
    cramped = np.any([level.first_hit(places, places + way).found for way in feelers], axis=0)
    # Short of the missile, which may start or end on a surface.
    blind = level.sight_blocked(places, missile + room * unit(places - missile))
    return float(crossings + cramped.mean() + blind.mean())


def _smoothed(points: Points, deviation: float) -> Points:
    reach = math.ceil(TAILS * deviation * SAMPLES)
    weights = np.exp(-0.5 * np.linspace(-TAILS, TAILS, 2 * reach + 1) ** 2)
    padded = np.pad(points, ((reach, reach), (0, 0)), mode="edge")
    return np.column_stack(
        [np.convolve(axis, weights / weights.sum(), "valid") for axis in padded.T]
    )
