"""A spiral's settings, and its missiles' random draws, as the export has them."""

from typing import Any

from bpy.types import Collection, Object, Scene

from ...core.export.json.document import Record, Records, number
from ...core.export.json.draws import draw_records
from ..reading.flight_times import FlightTimes
from ..scene.objects import alive
from ..scene.roles import role_of
from ..scene.spirals import ends_in, launch_height, launcher_bone, muzzle_axis
from ..scene.units import Clock, as_typed
from .fields import setting_of

# Listed, so that a new setting does not slip into the format before the schema has it.
SETTINGS = (
    "radius", "turns", "phase", "ramp", "taper", "arc_height", "gravity", "aim",
    "use_facing", "target_bone",
    "count", "salvos", "arrival", "spread", "fan_out", "wander",
    "radius_variation", "turns_variation", "timing_variation", "seed",
    "timing", "speed", "acceleration", "pattern", "burst_distance", "burst_angle",
    "stop_at_walls", "avoid_level", "clearance",
    "hit_surface", "hit_spread", "misses", "miss_distance", "miss_time",
    "look", "forward_axis", "size", "roll", "spin",
    "use_trails", "trail_style", "trail_length", "trail_width", "trail_life",
    "impact", "impact_size",
)  # fmt: skip
IN_FRAMES = ("stagger", "salvo_interval")
# What it looks like, by the pointer that names it.
LOOKS = ("projectile", "impact_object")
NAMED_BLOCKS = ("trail_material", "impact_collection")


def spiral_settings(spiral: Object, scene: Scene, records: Records) -> Record:
    stored, clock = role_of(spiral, "spiral"), Clock.of(scene)
    times = FlightTimes.of(spiral, clock)
    return {
        **{name: setting_of(stored, name, scene, records) for name in SETTINGS},
        **{name: number(as_typed(getattr(stored, name)) / clock.fps) for name in IN_FRAMES},
        **{name: getattr(getattr(stored, name), "name", "") for name in NAMED_BLOCKS},
        "launcher_bone": launcher_bone(stored),
        "launcher_axis": muzzle_axis(stored),
        "launch_height": records.length(launch_height(stored, scene)),
        "launch_time": number(clock.seconds(times.launch)),
        "flight_time": number((times.hit - times.launch) / clock.fps),
        "trail_color": dict(zip("rgba", map(number, (*stored.trail_color, 1)), strict=True)),
    }


def spiral_draws(spiral: Object) -> list[Record]:
    stored = role_of(spiral, "spiral")
    return draw_records(stored.seed, stored.count * stored.salvos)


def spiral_ends(spiral: Object, scene: Scene) -> tuple[list[Object], list[Object]]:
    """Its launchers and its targets, in the order in which missiles take them."""
    stored = role_of(spiral, "spiral")
    launchers = _members(stored.muzzles, stored.launcher, scene, [spiral])
    if stored.pattern != "TARGET":
        return launchers, []
    return launchers, _members(stored.targets, stored.target, scene, [spiral, *launchers])


def spiral_looks(spiral: Object, scene: Scene) -> dict[str, Object | None]:
    return {name: alive(getattr(role_of(spiral, "spiral"), name), scene) for name in LOOKS}


def _members(many: Collection | None, one: Any, scene: Scene, others: list[Object]) -> list[Object]:
    if many is None:
        return [one] if alive(one, scene) else []
    return ends_in(many, scene, others)
