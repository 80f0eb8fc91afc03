"""The built-in looks: their colours, and their sizes beside the projectile's length."""

from dataclasses import dataclass
from typing import TypeAlias

Color: TypeAlias = tuple[float, float, float]
# A material's name, its colour or None for the trail's, and how strongly it glows.
Finish: TypeAlias = tuple[str, Color | None, float]

SOOT = (0.2, 0.18, 0.17)


@dataclass(frozen=True)
class Style:
    description: str
    finishes: tuple[Finish, ...]  # in the order of the model's parts
    trail_color: Color
    trail_width: float
    trail_life: float  # seconds
    impact_size: float
    blast_color: Color | None  # of its smoke; None for one that glows in the trail's colour
    trail_glows: bool = False
    burns: bool = False  # a pale ribbon starts as fire
    lodges: bool = False  # the projectile stays in what it hits


# Files store a look's position, so new ones go at the end.
STYLES = {
    "ROCKET": Style(
        "A rocket with a flame and billowing smoke, which ends in a fireball",
        (
            ("Rocket Hull", (0.8, 0.8, 0.78), 0.0),
            ("Rocket Paint", (0.75, 0.05, 0.03), 0.0),
            ("Rocket Flame", (1.0, 0.55, 0.12), 8.0),
        ),
        trail_color=(1.0, 1.0, 1.0), trail_width=0.25, trail_life=2.0,
        impact_size=1.75, blast_color=SOOT, burns=True,
    ),
    "MAGIC": Style(
        "An orb that trails threads of light and sparkles, and bursts in a ring",
        (("Magic Core", (1.0, 1.0, 1.0), 12.0), ("Magic Glow", None, 60.0)),
        trail_color=(0.3, 0.1, 1.0), trail_width=0.3, trail_life=1.2,
        impact_size=1.75, blast_color=None, trail_glows=True,
    ),
    "ARROW": Style(
        "An arrow with a faint wake, which raises dust and stays in what it hits",
        (
            ("Arrow Shaft", (0.5, 0.27, 0.1), 0.0),
            ("Arrow Feather", (0.8, 0.06, 0.03), 0.0),
            ("Arrow Head", (0.45, 0.47, 0.5), 0.0),
        ),
        trail_color=(1.0, 1.0, 1.0), trail_width=0.03, trail_life=0.3,
        impact_size=0.4, blast_color=(0.62, 0.5, 0.36), lodges=True,
    ),
    "TRACER": Style(
        "A glowing round with a short streak, which ends in sparks",
        (("Tracer Core", (1.0, 0.9, 0.7), 12.0), ("Tracer Glow", None, 30.0)),
        trail_color=(1.0, 0.22, 0.03), trail_width=0.1, trail_life=0.12,
        impact_size=0.9, blast_color=SOOT, trail_glows=True,
    ),
}  # fmt: skip
