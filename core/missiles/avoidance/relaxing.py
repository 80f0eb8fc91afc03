"""From any way past the obstacles to a smooth one that is as near as may be to the wanted path.

The result is the wanted path, plus a spline that moves it, less a spline that narrows its spiral,
so it is as smooth as the path itself. Each round fences every point in with planes that part it
from the triangles about it, solves for the gentlest splines within the fences, and goes as far
toward that as crosses nothing. This is the convex feasible set method, with soft constraints.
"""

import numpy as np

from ...numerics.arrays import Bools, Floats, Ints, Points, dot, length, unit
from ...numerics.triangles import offsets_from
from ...work import Work
from ...world.blockers import NO_HIT
from .obstacles import Obstacles

ROUNDS = 14
STEP_SHARES = (1.0, 0.6, 0.3, 0.1)
BEND_REACH = 0.25  # share of the path over which a push spreads
TIGHTEN_REACH = 0.12  # and over which a bend tightens
NARROWING_COST = 1.5  # beside that of moving the path by as much
# Fences are springs that stiffen from solve to solve. Stiff from the start, they would stick.
STIFFNESSES = (3e1, 3e2, 2e3, 1e4, 1e5, 1e6, 1e7, 1e7)
# Where there is room, a missile gives the level a wider berth, which rounds its turns.
BERTH_STIFFNESS = 2e3
LAUNCH_STIFFNESS = 0.3  # holds the direction in which a missile leaves
# Fences stand this much wide of the clearance, since they give a little.
SLACK = 1.04
KINK = 0.25  # radians from one sample to the next, unless the wanted path bends as sharply
SETTLED = 0.01  # share of the path's length by which it still moves in a round
# From an end that is nearer to the level than the clearance, a path draws away at this slope.
CLIMB = 0.2
LEAST_CLIMB = 0.15  # what is let pass, as the fences are set by where a point was a round before
NEAREST, FORMER, IN_THE_WAY, CROSSED = range(4)  # the triangles that fence a point in


class Relaxation:
    """`wanted` (n, m, 3) winds about `axes` (n, m, 3). The splines have `spans` pieces.

    `berths` (n,) are the shares of its length by which each would rather stay off the level.
    """

    def __init__(
        self, obstacles: Obstacles, wanted: Points, axes: Points, berths: Floats, spans: int
    ) -> None:
        self._obstacles, self._wanted, self._coils = obstacles, wanted, wanted - axes
        self._basis = _spline_basis(wanted.shape[1], spans)
        self._lengths = length(np.diff(axes, axis=1)).sum(axis=1)
        self._berths = obstacles.clearance + berths * self._lengths
        self._bends = np.maximum(1.5 * _sharpest_bends(wanted), KINK)
        samples = len(self._basis)
        bends = np.diff(self._basis, n=2, axis=0) * (BEND_REACH * samples) ** 2
        jerks = np.diff(self._basis, n=3, axis=0) * (TIGHTEN_REACH * samples) ** 3
        slope = self._basis[1] * samples
        effort = (self._basis.T @ self._basis + bends.T @ bends + jerks.T @ jerks) / samples
        effort += LAUNCH_STIFFNESS * BEND_REACH**2 * np.outer(slope, slope)
        self._effort = np.kron(effort, np.diag([1.0, 1.0, 1.0, NARROWING_COST]))
        radii = np.maximum(length(self._coils).max(axis=1), 1e-6 * self._lengths)
        self._coils = self._coils / radii[:, None, None]
        # The pairs of control points that share a sample, and their product at each sample.
        self._pairs = np.nonzero(self._basis.T @ self._basis)
        self._products = self._basis[:, self._pairs[0]] * self._basis[:, self._pairs[1]]

    def run(self, free: Points, polishing: int) -> Work[tuple[Points, Floats]]:
        """From paths (n, m, 3) that cross nothing, to the best smooth ones that were met.

        With them come scores (n,): 1 for the whole clearance and no kink, 0 where none was met.
        A path that scores 1 goes on, if it still moves, until `polishing` rounds after the first.
        """
        obstacles, free = self._obstacles, free.copy()
        best, kept = self._wanted.copy(), np.zeros(len(free))
        fences = np.full((*free.shape[:2], 4), NO_HIT)
        reach = obstacles.clearance + float(self._berths.max())
        fences[..., NEAREST], gaps = obstacles.nearest(free, reach)
        end_gaps, rows, aimed = gaps[:, [0, -1]], np.arange(len(free)), self._wanted
        for done in range(ROUNDS):
            now = free[rows]
            _keep_found(fences, rows, IN_THE_WAY, obstacles.crossed(now[:, 1:-1], aimed[:, 1:-1]))
            needs = self._needs(now, end_gaps[rows], CLIMB)
            wishes = needed_gaps(now, end_gaps[rows], self._berths[rows, None])
            aimed = self._solved(rows, now, fences[rows], needs, wishes)
            free[rows], whole = self._stepped(rows, now, aimed, fences)
            nearest, gaps = obstacles.nearest(free[rows], reach)
            former = fences[rows, :, NEAREST]
            _keep_found(fences, rows, FORMER, np.where(former != nearest, former, NO_HIT)[:, 1:-1])
            fences[rows, :, NEAREST] = nearest

            needs = self._needs(free[rows], end_gaps[rows], LEAST_CLIMB)
            shares = (gaps[:, 1:-1] / needs[:, 1:-1]).min(axis=1).clip(max=1.0) * whole
            shares *= self._bends[rows] / np.maximum(_sharpest_bends(aimed), self._bends[rows])
            better = (shares > 0) & (shares >= kept[rows])
            best[rows[better], 1:-1] = aimed[better, 1:-1]
            kept[rows[better]] = shares[better]
            moved = length(aimed - now).max(axis=1) / self._lengths[rows]
            going = (shares < 1) | ((moved > SETTLED) & (done < polishing))
            rows, aimed = rows[going], aimed[going]
            yield (done + 1) / ROUNDS
            if not len(rows):
                break
        return best, kept

    def _needs(self, paths: Points, end_gaps: Floats, climb: float) -> Floats:
        """A corner can lie between two samples, so they keep further off than the clearance."""
        steps = length(np.gradient(paths, axis=1))
        return needed_gaps(paths, end_gaps, np.hypot(self._obstacles.clearance, steps / 2), climb)

    def _stepped(
        self, rows: Ints, now: Points, aimed: Points, fences: Ints
    ) -> tuple[Points, Bools]:
        """Each path as far toward `aimed` as crosses nothing, and whether that is all the way."""
        moves = aimed - now
        moves[:, [0, -1]] = 0.0
        stepped, waiting, whole = now.copy(), np.arange(len(now)), np.zeros(len(now), dtype=bool)
        for share in STEP_SHARES:
            tried = now[waiting] + share * moves[waiting]
            crossed = self._obstacles.crossed(tried[:, :-1], tried[:, 1:])
            for side in (crossed[:, :-1], crossed[:, 1:]):
                _keep_found(fences, rows[waiting], CROSSED, side)
            clear = (crossed == NO_HIT).all(axis=1)
            stepped[waiting[clear]], whole[waiting[clear]] = tried[clear], share == 1.0
            if not len(waiting := waiting[~clear]):
                break
        return stepped, whole

    def _solved(
        self, rows: Ints, now: Points, fences: Ints, needs: Floats, wishes: Floats
    ) -> Points:
        """The gentlest change to the wanted paths that stays `needs` (n, m) within the fences."""
        wanted, coils, standing = self._wanted[rows], self._coils[rows], fences != NO_HIT
        standing[:, [0, -1]] = False
        paths, samples, kinds = np.nonzero(standing)
        offsets = offsets_from(self._obstacles.triangles[fences[standing]], now[paths, samples])
        normals, gaps = unit(offsets), length(offsets)
        # The nearest triangle has a second fence, further out, that gives easily.
        soft = np.flatnonzero(kinds == NEAREST)
        needed = np.append(SLACK * needs[paths, samples], wishes[paths[soft], samples[soft]])
        firmest = np.repeat([np.inf, BERTH_STIFFNESS], [len(paths), len(soft)])
        both = np.append(np.arange(len(paths)), soft)
        paths, samples, normals, gaps = paths[both], samples[both], normals[both], gaps[both]
        # A fence asks that `pushes` · (move, narrowing) be at least `lacks`.
        pushes = np.column_stack([normals, -dot(normals, coils[paths, samples])])
        lacks = needed - gaps - dot(normals, (wanted - now)[paths, samples])
        pressed, owners = lacks > 0, paths * now.shape[1] + samples
        for solve, stiffness in enumerate(STIFFNESSES):
            used = np.flatnonzero(pressed)
            springs = np.minimum(firmest[used], stiffness)
            changes = self._least_squares(
                len(now), owners[used], pushes[used], lacks[used], springs
            )
            broken = dot(pushes, changes.reshape(-1, 4).take(owners, axis=0)) < lacks
            # At the last no fence is let go, so that the choice of them cannot go round in circles.
            pressed = broken | (pressed & (solve >= len(STIFFNESSES) - 3))
        solved: Points = wanted + changes[..., :3] - changes[..., 3:] * coils
        return solved

    def _least_squares(
        self, count: int, owners: Ints, pushes: Floats, lacks: Floats, springs: Floats
    ) -> Floats:
        """Each sample's move and narrowing (count, m, 4), under `springs` at `owners`."""
        samples, controls = self._basis.shape
        terms = np.einsum(
            "pi,pj->pij", springs[:, None] * pushes, np.column_stack([pushes, lacks])
        ).reshape(-1, 20)
        slots = owners[:, None] * 20 + np.arange(20)
        sums = np.bincount(slots.ravel(), terms.ravel(), count * samples * 20)
        sums = sums.reshape(count, samples, 20) / samples
        blocks = (self._products.T @ sums).reshape(count, -1, 4, 5)[..., :4]
        systems: Floats = np.zeros((count, controls, 4, controls, 4))
        systems[:, self._pairs[0], :, self._pairs[1]] = blocks.transpose(1, 0, 2, 3)
        systems = systems.reshape(count, 4 * controls, 4 * controls)
        systems += self._effort
        loads = (self._basis.T @ sums[..., 4::5]).reshape(count, -1, 1)
        changes: Floats = self._basis @ np.linalg.solve(systems, loads).reshape(count, controls, 4)
        return changes


def needed_gaps(
    paths: Points, end_gaps: Floats, clearance: Floats | float, climb: float = CLIMB
) -> Floats:
    """How far (n, m) each point must be from the level, given how far the ends (n, 2) are."""
    leaving, arriving = (
        end_gaps[:, end, None] + climb * length(paths - paths[:, end, None]) for end in (0, -1)
    )
    return np.minimum(np.minimum(leaving, arriving), clearance)


def _sharpest_bends(paths: Points) -> Floats:
    return np.asarray(length(np.diff(unit(np.diff(paths, axis=1)), axis=1)).max(axis=1))


def _keep_found(fences: Ints, rows: Ints, kind: int, triangles: Ints) -> None:
    """Notes `triangles` (rows, m - 2) for the inner points, where there are any."""
    fences[rows, 1:-1, kind] = np.where(triangles != NO_HIT, triangles, fences[rows, 1:-1, kind])


def _spline_basis(samples: int, spans: int) -> Floats:
    """Uniform cubic B-splines (samples, spans - 1), mirrored so that all are 0 at both ends."""
    apart = np.abs(np.linspace(0.0, spans, samples)[:, None] - np.arange(-1, spans + 2))
    splines = (np.maximum(2.0 - apart, 0.0) ** 3 - 4.0 * np.maximum(1.0 - apart, 0.0) ** 3) / 6.0
    splines[:, 2] -= splines[:, 0]
    splines[:, -3] -= splines[:, -1]
    return np.asarray(splines[:, 2:-2])
