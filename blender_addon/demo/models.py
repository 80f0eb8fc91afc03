"""The demo's cast. Each faces −Y and has its origin between its feet."""

from ..scene.figures import Part

HOUND: list[Part] = [
    ("rod", "Guard", (0, 0.05, 0.45), (0.4, 0.8, 0.4)),
    ("box", "Guard", (0, -0.45, 0.66), (0.32, 0.4, 0.28)),
    ("box", "Visor", (0, -0.62, 0.72), (0.24, 0.08, 0.07)),
    *(
        ("post", "Steel", (x, y, 0.17), (0.12, 0.12, 0.34))
        for x in (-0.13, 0.13)
        for y in (-0.25, 0.35)
    ),
]
TURRET: list[Part] = [
    ("post", "Steel", (0, 0, 0.1), (0.9, 0.9, 0.2)),
    ("post", "Steel", (0, 0, 0.6), (0.3, 0.3, 1.0)),
    ("ball", "Guard", (0, 0, 1.3), (0.75, 0.75, 0.6)),
    ("rod", "Steel", (0, -0.55, 1.42), (0.16, 0.8, 0.16)),
]
MECH: list[Part] = [
    *(("box", "Steel", (x, 0, -1.4), (0.4, 0.5, 1.6)) for x in (-0.5, 0.5)),
    *(("box", "Steel", (x, -0.15, -2.1), (0.55, 0.95, 0.2)) for x in (-0.5, 0.5)),
    ("box", "Guard", (0, 0, -0.25), (1.4, 1.2, 1.0)),
    ("box", "Visor", (0, -0.58, -0.1), (0.8, 0.1, 0.2)),
    *(("box", "Steel", (x, 0, 0.15), (0.6, 1.3, 0.7)) for x in (-1.0, 1.0)),
]  # the one exception: missiles leave from the origin, so it is at the shoulders
DRONE: list[Part] = [
    ("ball", "Player", (0, 0, 0), (0.9, 0.9, 0.5)),
    *(("post", "Steel", (x, y, 0.1), (0.6, 0.6, 0.06)) for x in (-0.5, 0.5) for y in (-0.5, 0.5)),
]
BALL: list[Part] = [
    ("ball", "Ball", (0, 0, 0), (1.2, 1.2, 1.2)),
    ("post", "Guard", (0, 0, 0), (1.2, 1.2, 0.2)),
]
KEY: list[Part] = [
    ("post", "Gold", (0, 0, 0.02), (0.7, 0.7, 0.04)),
    ("rod", "Gold", (0, 0, 0.95), (0.34, 0.08, 0.34)),
    ("box", "Gold", (0, 0, 0.58), (0.08, 0.08, 0.46)),
    ("box", "Gold", (0.09, 0, 0.43), (0.18, 0.08, 0.12)),
]
LEVER: list[Part] = [
    ("box", "Steel", (0, 0, 0.12), (0.5, 0.5, 0.24)),
    ("post", "Steel", (0, 0, 0.55), (0.07, 0.07, 0.7)),
    ("ball", "Gold", (0, 0, 0.95), (0.22, 0.22, 0.22)),
]
PRIZE: list[Part] = [
    ("post", "Gold", (0, 0, 0.02), (1.2, 1.2, 0.04)),
    ("ball", "Gold", (0, 0, 0.9), (0.45, 0.45, 0.45)),
]
