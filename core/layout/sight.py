"""How much floor is seen from each place, and how far off the farthest of it is.

Every pair of places is settled, most of them in bulk. The shaft between two clusters is empty, or
shut, or else is split into narrower ones. Between two tiles, its faces are tried on each pair.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats, Points
from ..numerics.groups import batches
from ..work import PAUSE, Work, part
from ..world.blockers import Blockers
from .clusters import Clusters, clusters_of
from .faces import Faces, faces_of
from .pairs import open_pairs
from .probes import Probes, windings_of
from .shafts import Shafts, sifted
from .tally import Tally

FACES_AT_ONCE = 1 << 15  # in the shafts that are split together
SHAFT_COST = 16  # faces
PREPARED = 0.03  # the share of the work that comes before the first shaft


@dataclass(frozen=True, eq=False)
class Sight:
    areas: Floats  # (n,), m²
    longest: Floats  # (n,), m


def sight_of(blockers: Blockers, places: Points, areas: Floats) -> Work[Sight]:
    """Between all `places` (n, 3), each of which stands for its one of `areas`."""
    faces = yield from part(faces_of(blockers, places), 0.0, 0.01)
    clusters = yield from part(clusters_of(places - faces.origin), 0.01, 0.02)
    windings = yield from part(windings_of(clusters, faces), 0.02, PREPARED)
    tally, pending, done = Tally(clusters, areas), [Shafts.whole(faces)], PREPARED
    while pending:
        wide = pending.pop()
        rest = yield from part(_settle(wide, clusters, faces, windings, tally), done, done)
        costs = rest.counts + SHAFT_COST
        pending += [rest.only(np.arange(len(rest))[some]) for some in batches(costs, FACES_AT_ONCE)]
        settled = _pairs_in(wide, clusters) - _pairs_in(rest, clusters)
        done += (1 - PREPARED) * settled / len(places) ** 2
    return Sight(*tally.totals())


def _settle(
    wide: Shafts, clusters: Clusters, faces: Faces, windings: Floats, tally: Tally
) -> Work[Shafts]:
    """Splits each, tallies the parts that can be judged, and gives the others."""
    shafts, bearings = yield from sifted(wide, *clusters.split(wide.ends), clusters, faces)
    probes = Probes(shafts, bearings, clusters, faces)
    yield PAUSE
    unsure = (shafts.counts > 0) & ~probes.shut()
    yield from tally.add_all(shafts.ends[:, shafts.counts == 0])

    are_tiles = clusters.are_tiles(shafts.ends).all(axis=0)
    narrowest = shafts.only(rows := np.flatnonzero(unsure & are_tiles))
    bits = yield from open_pairs(narrowest, probes.balanced(windings)[rows], clusters, faces)
    yield from tally.add_some(narrowest.ends, bits)
    return shafts.only(np.flatnonzero(unsure & ~are_tiles))


def _pairs_in(shafts: Shafts, clusters: Clusters) -> float:
    """Both ways."""
    ways = np.where(shafts.ends[0] == shafts.ends[1], 1.0, 2.0)
    return float(ways @ clusters.counts[shafts.ends].prod(axis=0, dtype=float))
