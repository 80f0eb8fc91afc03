"""One object's patrol, chaser and turret settings as core takes them."""

from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ...core.numerics.arrays import length
from ...core.perception.senses import Senses
from ...core.simulation.roles import Chaser, Patrol, Turret
from ..scene.objects import alive
from ..scene.records import record_of
from ..scene.roles import role_of, the_player
from ..scene.units import as_typed, metres
from .curves import Polyline

ACTOR_ROLES = ("patrol", "chaser", "turret")
SIMULATION_NAME = "SIMULATION"


def acts(obj: Object) -> bool:
    """Whether a simulation moves the object."""
    return any(role_of(obj, role) for role in ACTOR_ROLES) or _turns_to_look(obj)


def _turns_to_look(obj: Object) -> bool:
    """Whether it has a suspicion meter, and looks for the player."""
    sector = role_of(obj, "sector")
    if (
        sector is None
        or not Senses(sector.notice_time, hearing_radius=sector.hearing_radius).has_meter
    ):
        return False
    return sector.target is None or sector.target in map(the_player, obj.users_scene)


def is_actor(obj: Object) -> bool:
    """Whether it `acts`, or still has the keys from when it did."""
    return acts(obj) or record_of(obj, SIMULATION_NAME) is not None


def path_of(obj: Object, scene: Scene) -> Object | None:
    stored = role_of(obj, "patrol")
    if stored is None or stored.path is None:
        return None
    path = alive(stored.path, scene)
    if path is None:
        raise EncounterError(
            f"The patrol path of '{obj.name}' was deleted: choose another, or clear the field"
        )
    return path


def loops(stored: Any, line: Polyline) -> bool:
    return bool(stored.mode == "LOOP" or (stored.mode == "AUTO" and line.closed))


def read_patrol(obj: Object, scene: Scene, line: Polyline | None) -> Patrol | None:
    if (stored := role_of(obj, "patrol")) is None:
        return None
    navigates = line is not None and stored.use_navigation
    path = None if line is None else line.controls if navigates else line.points
    stops = []
    if line is not None and stored.pause_at == "POINTS":
        stops = [length(path - control).argmin() for control in line.controls]
    return Patrol(
        path=path,
        speed=metres(stored, "speed", scene),
        loop=line is not None and loops(stored, line),
        start=as_typed(stored.start),
        turn_rate=stored.turn_rate,
        pause=as_typed(stored.pause),
        stops=np.array(stops, dtype=np.intp),
        sweep_angle=stored.sweep_angle,
        sweep_period=as_typed(stored.sweep_period),
        follow_floor=stored.follow_floor,
        navigates=navigates,
        corner_radius=metres(stored, "corner_radius", scene),
    )


def read_senses(obj: Object, scene: Scene) -> Senses:
    if (stored := role_of(obj, "sector")) is None:
        return Senses()
    return Senses(
        notice_time=as_typed(stored.notice_time),
        forget_time=as_typed(stored.forget_time),
        hearing_radius=metres(stored, "hearing_radius", scene),
        alarm_radius=metres(stored, "alarm_radius", scene),
    )


def read_chaser(obj: Object, scene: Scene) -> Chaser | None:
    if (stored := role_of(obj, "chaser")) is None:
        return None
    return Chaser(
        speed=metres(stored, "speed", scene),
        detect_radius=metres(stored, "detect_radius", scene),
        stop_distance=metres(stored, "stop_distance", scene),
        lose_radius=metres(stored, "lose_radius", scene),
        memory=as_typed(stored.memory),
        eased=stored.use_easing,
        returns=stored.use_return,
        turn_rate=stored.turn_rate,
    )


def read_turret(obj: Object, scene: Scene) -> Turret | None:
    if (stored := role_of(obj, "turret")) is None:
        return None
    return Turret(
        cooldown=as_typed(stored.cooldown),
        bullet_speed=metres(stored, "bullet_speed", scene),
        turn_rate=stored.turn_rate,
        leads=stored.use_lead,
        muzzle_distance=metres(stored, "muzzle_distance", scene),
        lifetime=as_typed(stored.lifetime),
        bounds=metres(stored, "bounds", scene),
    )
