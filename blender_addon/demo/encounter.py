"""Puts every feature to use in the demo's level, through the same operators as a user."""

import math
from typing import Any

import bpy
from bpy.types import Object

from ...core.work import Work
from ..context import Context
from ..scene.figures import person
from ..scene.objects import select_only
from ..scene.roles import give_role
from ..scene.settings import settings
from . import models
from .courtyard import (
    DECK_HEIGHT,
    LAST_FRAME,
    TOWER_HEIGHT,
    Courtyard,
    build_courtyard,
    light_and_frame,
)
from .workshop import Workshop, key_locations

SHOWN_FRAME = 108
# The demo's own player is careless, so that there are events to look through.
CARELESS_RUN = {
    1: (-13, -7.2, 0),
    100: (-13, -7.2, 0),
    112: (-12.6, -8.4, 0),
    130: (-10.6, -8.4, 0),
    162: (-10.6, -4.6, 0),
    196: (-7, -3, 0),
    250: (-6.6, 3, 0),
    262: (-6.6, 3, 0),
    292: (-5.6, 6.3, 0),
    312: (-3.4, 6.3, 0),
    392: (-3.4, -3.4, 0),
    464: (4.6, -3.4, 0),
    500: (4.6, 0.4, 0),
    576: (4.6, 0.4, 0),
    592: (4.6, 2.3, 0),
    612: (6.8, 2.3, 0),
    660: (12.6, 2.3, 0),
    682: (12.6, 4.6, DECK_HEIGHT),
    714: (13.4, 8.4, DECK_HEIGHT),
}


def build_demo(context: Context) -> Work[None]:
    """Fills the context's scene, which is empty."""
    scene, shop = context.scene, Workshop(context.scene)
    scene.frame_end = LAST_FRAME
    courtyard = build_courtyard(shop)
    light_and_frame(shop, scene)
    # They still work. In the viewport they would draw lines across the level.
    for obj in scene.objects:
        if obj.type in ("LIGHT", "CAMERA") or obj.name.startswith("Parapet"):
            obj.hide_set(True)
    shop.start_collection("Cast")
    ball = _floors(context, shop, courtyard)
    guard = _guards(context, shop)
    _player(context, shop)
    spiral = _volley(context, shop)
    _mission(context, shop)
    for done, (name, subject) in enumerate(bakes := (
        ("bake_roll", ball),
        ("bake_overlap", ball),
        ("simulate", guard),
        ("bake_sightings", guard),
        ("map_exposure", guard),
        ("find_route", guard),
        ("bake_flight", spiral),
    )):  # fmt: skip
        yield (done + 1) / (len(bakes) + 1)
        _use(context, name, subject)
    # It would cover the floors and sectors. The Exposure panel shows it.
    settings(scene).exposure_map.hide_set(True)
    settings(scene).exposure_map.hide_render = True
    scene.frame_set(SHOWN_FRAME)
    select_only(context, settings(scene).player)


def _use(context: Context, operator: str, subject: Object, **arguments: Any) -> Any:
    select_only(context, subject)
    getattr(bpy.ops.encounter, operator)(**arguments)  # type: ignore[attr-defined]
    return settings(subject)


def _set(group: Any, **values: Any) -> None:
    for name, value in values.items():
        setattr(group, name, value)


def _floors(context: Context, shop: Workshop, courtyard: Courtyard) -> Object:
    for floor, name, drag, color in (
        (courtyard.rooms[0], "stone", 0.1, (0.62, 0.66, 0.74)),
        (courtyard.ice, "ice", 0.02, (0.45, 0.85, 1.0)),
        (courtyard.mud, "mud", 0.9, (0.85, 0.52, 0.22)),
        (courtyard.gravel, "gravel", 0.1, (0.80, 0.74, 0.62)),
        (courtyard.grass, "grass", 0.1, (0.30, 0.70, 0.25)),
    ):
        _use(context, "tag_floor", floor, surface=name, drag=drag)
        settings(context.scene).surfaces[name].color = color
    give_role(context.scene, courtyard.rooms, "floor")
    for room in courtyard.rooms:
        settings(room).floor.surface = "stone"
    settings(context.scene).surfaces["gravel"].noise = 2
    settings(context.scene).surfaces["grass"].concealment = 0.7
    ball = shop.model("Ball", models.BALL, (-2.9, -7.5, 0.62))
    _use(context, "add_footprint", ball).footprint.velocity = (0.85, 0.15, 0)
    return ball


def _guards(context: Context, shop: Workshop) -> Object:
    def watcher(obj: Object, radius: float, degrees: float, **senses: float) -> Object:
        sector = _use(context, "add_sector", obj).sector
        _set(sector, radius=radius, angle=math.radians(degrees), **senses)
        return obj

    def walker(
        obj: Object, corners: list[tuple[float, float]], closed: bool, **values: Any
    ) -> None:
        path = shop.path(f"{obj.name} Path", [(x, y, 0) for x, y in corners], closed=closed)
        _set(_use(context, "add_patrol", obj, path=path.name).patrol, **values)

    def sweeper(obj: Object, degrees: float, period: float, **gun: Any) -> None:
        """Its bullets are slow enough to sidestep."""
        give_role(context.scene, [obj], "patrol")
        _set(settings(obj).patrol, sweep_angle=math.radians(degrees), sweep_period=period)
        _set(_use(context, "add_turret", obj).turret, bullet_speed=11, **gun)

    # Both chasers are slower than the player, so that being spotted starts a race, not a loss.
    guard = watcher(shop.model("Yard Guard", person("Guard"), (-6.6, 4, 0)), 7, 80, notice_time=1)
    round_the_block = [(-6.6, 4), (-6.6, -3.6), (-11.6, -3.6), (-11.6, 4)]
    walker(guard, round_the_block, True, speed=1.4, start=0.29, pause=0.8, pause_at="POINTS")
    chase = _use(context, "add_chaser", guard).chaser
    _set(chase, speed=1.9, detect_radius=0.7, lose_radius=2, stop_distance=0.6, memory=1.5)

    sentry = watcher(
        shop.model("Sentry", person("Guard"), (0.5, 5.6, 0)),
        14,
        50,
        notice_time=1,
        hearing_radius=2,
    )
    sweeper(sentry, 130, 9, cooldown=1.2, turn_rate=math.radians(120), muzzle_distance=0.4)

    hound = watcher(
        shop.model("Hound", models.HOUND, (12.6, -7.4, 0)),
        5,
        100,
        notice_time=0.6,
        hearing_radius=2.5,
    )
    walker(hound, [(7.2, -3.8), (12.8, -3.8), (12.8, -7.4)], False, speed=1.2, pause=2)
    _set(_use(context, "add_chaser", hound).chaser, speed=2.4, detect_radius=1.2, stop_distance=0.6)

    turret = shop.model("Turret", models.TURRET, (9.3, 5.3, DECK_HEIGHT), 5)
    watcher(turret, 7.5, 55, alarm_radius=11)
    sweeper(turret, 110, 8, cooldown=0.8, turn_rate=math.radians(90), use_lead=True)
    return guard


def _player(context: Context, shop: Workshop) -> None:
    player = shop.model("Player", person("Player"), CARELESS_RUN[1], heading=90)
    key_locations(player, CARELESS_RUN)
    start = shop.place("Start", None, CARELESS_RUN[1])
    prize = shop.model("Prize", models.PRIZE, (12.6, 7.4, DECK_HEIGHT))
    _use(context, "mark_blocker", prize, blocking="IGNORE")
    _set(settings(context.scene), player=player, route_start=start, route_goal=prize)
    settings(context.scene).exposure_start = start

    origin = shop.place("Probe", None, (-10.5, -13.4, 0))
    tips = [
        shop.place(name, None, at)
        for name, at in (("A", (-8.5, -13.8, 0)), ("B", (-9.3, -12.4, 0)))
    ]
    for empty in (start, origin, *tips):
        empty.empty_display_size = 0.1
    _use(context, "add_probe", origin, origin=origin.name, a=tips[0].name, b=tips[1].name)


def _mission(context: Context, shop: Workshop) -> None:
    """Fetch the key, creep behind the sentry, pull the lever, and jump up to the prize."""
    stored = settings(context.scene)
    stored.route_stops = shop.start_collection("Stops")
    for name, parts, at in (
        ("Key", models.KEY, (-9.6, 7.8, 0)),
        ("Lever", models.LEVER, (9.4, 3.2, 0)),
    ):
        _use(context, "mark_blocker", shop.model(name, parts, at), blocking="IGNORE")
    _set(
        stored,
        route_stance="MIXED",
        route_margin=0.75,
        jump_height=0.55,
        max_drop=DECK_HEIGHT + 0.1,
    )


def _volley(context: Context, shop: Workshop) -> Object:
    mech = shop.model("Mech", models.MECH, (-12.5, 7.5, TOWER_HEIGHT + 2.2), heading=90)
    drone = shop.model("Drone", models.DRONE, (12, 12, 7))
    key_locations(drone, {1: (13, 13, 6), 170: (10, 7, 7.5), 300: (16, 12, 9)}, "BEZIER")
    _use(context, "add_spiral", mech, launcher=mech.name, target=drone.name)
    spiral: Any = context.view_layer.objects.active
    _set(settings(spiral).spiral, count=6, stagger=3, radius=1.1, turns=3, arc_height=1.5)
    _set(settings(spiral).spiral, launch_frame=52, hit_frame=124, trail_length=0.8)
    made: Object = spiral
    return made
