"""Avoid the Level: which paths must change, and ever more thorough tries at changing them."""

from collections.abc import Mapping

import numpy as np

from ...numerics.arrays import Ints, Points, length, smoothstep
from ...numerics.polylines import interpolated
from ...work import Work, part
from ..paths.volley import Volley
from ..paths.winding import Paths
from .obstacles import Obstacles
from .relaxing import Relaxation, needed_gaps
from .routes import Lattice

# The lattice's margin as a share of the way, its nodes, and the pieces of the splines.
# A quick try does for open country; the next finds doors, and the last the end of a long wall.
TRIES = ((0.4, 3_000, 14), (0.25, 50_000, 40), (2.5, 30_000, 40))
WIDEST_MARGIN = max(margin for margin, _, _ in TRIES)
# As shares of the way. Each missile draws its own, or all would take a corner on one line.
BERTHS = (0.02, 0.09)
# A path with this score, about the share of the clearance that it keeps, is not tried again.
ENOUGH = 0.9
POLISHING = 4  # rounds
CLOSING = 0.3  # share of the way to a wall over which the spiral of a burst closes
LEAST_WAY = 0.03  # a burst's missile that meets the level within this share is not steered


def find_detours(
    paths: Paths, obstacles: Obstacles, earlier: Mapping[int, Points]
) -> Work[dict[int, Points]]:
    """By missile number, the samples of each path that had to change and could.

    `earlier` detours, to nearly the same ends, spare the search for a way.
    """
    wanted, axes = paths.sampled(), paths.sampled_axes()
    if not paths.ends.is_burst:
        found = yield from _detours(paths.volley, paths.missiles, wanted, axes, obstacles, earlier)
        vias = () if paths.vias is None else zip(paths.vias.rows, paths.vias.samples, strict=True)
        for row, sample in vias:
            if (missile := int(paths.missiles[row])) in found:
                # It has been steered off its via, so the two legs are steered one by one.
                found[missile] = wanted[row].copy()
                for leg in (slice(sample + 1), slice(sample, None)):
                    part_of = wanted[None, row, leg], axes[None, row, leg]
                    way = yield from _detours(
                        paths.volley, paths.missiles[[row]], *part_of, obstacles, {}
                    )
                    found[missile][leg] = way.get(missile, wanted[row, leg])
        return found

    # With nothing to reach, one that heads into the level is steered only to where it meets it.
    progress, whole = np.linspace(0.0, 1.0, axes.shape[1]), axes.copy()
    shares = obstacles.open_shares(axes)
    shares[shares < 1] -= progress[1]
    steered = shares > LEAST_WAY
    cut = np.flatnonzero(steered & (shares < 1))
    closing = smoothstep((1.0 - progress) / CLOSING)[:, None]
    for row in cut:
        coils = interpolated(progress * shares[row], progress, wanted[row] - whole[row])
        axes[row] = interpolated(progress * shares[row], progress, whole[row])
        wanted[row] = axes[row] + closing * coils
    detours = yield from _detours(
        paths.volley, paths.missiles[steered], wanted[steered], axes[steered], obstacles, {}
    )
    for row in cut:
        missile, before = int(paths.missiles[row]), progress <= shares[row]
        start = detours.get(missile, wanted[row])
        whole[row, before] = interpolated(progress[before], progress * shares[row], start)
        detours[missile] = whole[row]
    return detours


def _detours(
    volley: Volley,
    missiles: Ints,
    wanted: Points,
    axes: Points,
    obstacles: Obstacles,
    earlier: Mapping[int, Points],
) -> Work[dict[int, Points]]:
    if not len(missiles):
        return {}
    direct = wanted.copy()
    for end in (0, -1):
        direct[:, end] = obstacles.lifted(wanted[:, end])
    _, gaps = obstacles.nearest(direct, obstacles.clearance)
    needs = needed_gaps(direct, gaps[:, [0, -1]], obstacles.clearance)
    kept = (gaps[:, 1:-1] / needs[:, 1:-1]).min(axis=1) * obstacles.lets_through(direct)
    rows = np.flatnonzero(kept < 1)

    berths = np.interp(volley.traits.luck[missiles, 3], (0.0, 1.0), BERTHS)
    free = direct.copy()
    for row in rows:
        if (detour := earlier.get(missiles[row])) is not None:
            late = np.linspace(0.0, 1.0, len(detour))[1:-1, None] ** 8
            free[row, 1:-1] = detour[1:-1] + late * (wanted[row, -1] - detour[-1])
    is_free = obstacles.lets_through(free)
    detours: dict[int, Points] = {}
    for attempt, (margin, size, spans) in enumerate(TRIES):
        start, middle, end = (attempt + np.array([0.0, 0.5, 1.0])) / len(TRIES)
        lost = rows if attempt else rows[~is_free[rows]]
        if len(lost):
            routes = yield from part(_routes(direct[lost], obstacles, margin, size), start, middle)
            for row, route in zip(lost, routes, strict=True):
                if route is not None:
                    free[row], is_free[row] = route, True
        if len(found := rows[is_free[rows]]):
            relaxation = Relaxation(obstacles, wanted[found], axes[found], berths[found], spans)
            smooth, shares = yield from part(
                relaxation.run(free[found], 0 if earlier and not attempt else POLISHING),
                middle,
                end,
            )
            for row, path, share in zip(found, smooth, shares, strict=True):
                if share > kept[row]:
                    detours[int(missiles[row])], kept[row] = path, share
        rows = rows[kept[rows] < ENOUGH]
    return detours


def span_of(paths: Points) -> float:
    """The diagonal of the bounds of `paths` (..., 3), by which margins are measured."""
    return float(length(np.ptp(paths.reshape(-1, 3), axis=0)))


def _routes(
    paths: Points, obstacles: Obstacles, margin: float, size: int
) -> Work[list[Points | None]]:
    lattice = Lattice(obstacles, paths, margin * span_of(paths), size)
    yield from part(lattice.find_edge_costs(), 0.0, 0.5)
    routes = []
    for path, joined in zip(paths, lattice.joined(paths), strict=True):
        routes.append(lattice.route(path) if joined else None)
        yield 0.5 + 0.5 * len(routes) / len(paths)
    return routes
