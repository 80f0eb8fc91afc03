"""The colours of an exposure map, and the values that each stands for."""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Floats, Ints

Rgb = tuple[float, float, float]  # sRGB

# Blue for never seen, then steadily darker from yellow to purple: the order survives any kind of
# colour blindness, and a grey print.
COLORMAP: tuple[Rgb, ...] = (
    (0.42, 0.68, 0.90),
    (0.99, 0.94, 0.70),
    (0.99, 0.78, 0.40),
    (0.96, 0.55, 0.24),
    (0.83, 0.29, 0.26),
    (0.58, 0.14, 0.38),
    (0.28, 0.07, 0.36),
)
# Of the second route and those after it.
ROUTE_COLORS: tuple[Rgb, ...] = (
    (1.00, 0.36, 0.72),
    (0.16, 0.42, 1.00),
    (0.66, 0.80, 0.10),
    (0.66, 0.42, 0.20),
    (0.50, 0.20, 0.70),
)
# Values are stored as float32, so one that is on a bound may be a little over it.
BOUND_SLACK = 1e-6


@dataclass(frozen=True)
class Measure:
    """One thing that a map can show."""

    attribute: str
    title: str
    labels: tuple[str, ...]  # of each colour of COLORMAP after the first
    bounds: tuple[float, ...]  # between those colours; a value on one takes the safer colour

    @property
    def names(self) -> dict[int, str]:
        """Of each index into COLORMAP that it uses."""
        return dict(enumerate(("Never seen", *self.labels)))

    @property
    def legend(self) -> list[tuple[str, Rgb]]:
        return [(name, COLORMAP[band]) for band, name in self.names.items()]

    def bands(self, values: Floats, share_seen: Floats) -> Ints:
        """The index into COLORMAP of each value."""
        bounds = np.array(self.bounds)
        sign = np.sign(bounds[1] - bounds[0])
        bands = 1 + np.searchsorted(sign * bounds + BOUND_SLACK, sign * values)
        return np.where(share_seen > 0, bands, 0)


class YesOrNo(Measure):
    """Takes the safest colour where its value is not 0, and the darkest elsewhere."""

    @property
    def names(self) -> dict[int, str]:
        return dict(zip((0, len(COLORMAP) - 1), self.labels, strict=True))

    def bands(self, values: Floats, share_seen: Floats) -> Ints:
        return np.where(values, 0, len(COLORMAP) - 1)


WAYS_THROUGH = YesOrNo("way_through", "Ways through", ("Along an unseen route", "Elsewhere"), ())
MEASURES = {
    "TIME_SEEN": Measure(
        "exposure",
        "Time seen",
        ("Up to 5%", "5–10%", "10–25%", "25–50%", "50–75%", "Over 75%"),
        (0.05, 0.1, 0.25, 0.5, 0.75),
    ),
    "SAFE_WINDOW": Measure(
        "safe_window",
        "Longest safe window",
        ("16 s or more", "8–16 s", "4–8 s", "2–4 s", "1–2 s", "Under 1 s"),
        (16, 8, 4, 2, 1),
    ),
    "GUARDS": Measure(
        "guards", "Guards that see it", ("1", "2", "3", "4", "5", "6 or more"), (1, 2, 3, 4, 5)
    ),
    "WAYS_THROUGH": WAYS_THROUGH,
}
