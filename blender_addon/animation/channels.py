"""Keys on objects: takes a user's channels over, and gives them back as they were.

The keys go into a stand-in for the user's action. What else they displace waits in the record.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.errors import EncounterError
from ..scene import notices
from ..scene.objects import require_editable
from ..scene.records import records_of
from . import fcurves, groups
from .displaced import Displaced
from .fcurves import Source, property_name
from .groups import group_name, group_of
from .groups import is_baked as is_baked
from .keys import Keys
from .stand_in import StandIn, claims_on, paths_in

ROTATIONS = ("rotation_euler", "rotation_quaternion", "rotation_axis_angle")
DELTAS = ("delta_location", "delta_rotation_quaternion")
MOTION_PATHS = ("location", *ROTATIONS, *DELTAS)
LARGEST_VALUE = float(np.finfo(np.float32).max)
SCRATCH = "Encounter Scratch"


def baked_curves(obj: Object, kind: str | None = None) -> list[Any]:
    curves = filter(is_baked, fcurves.curves_of(obj))
    return [curve for curve in curves if kind is None or curve.group.name == group_name(kind)]


def baked_properties(obj: Object) -> dict[str, Any]:
    """The F-curve of each custom property that a bake keyed, by name."""
    named = ((property_name(curve.data_path), curve) for curve in baked_curves(obj))
    return {name: curve for name, curve in named if name is not None}


def require_releasable(obj: Object) -> None:
    require_editable(obj)
    _require_no_tweak_mode(obj)


def _require_no_tweak_mode(obj: Object) -> None:
    if obj.animation_data is not None and obj.animation_data.use_tweak_mode:
        raise EncounterError(f"'{obj.name}' is in NLA tweak mode: leave it first")


def require_keyable(obj: Object, keys: Iterable[Keys] = ()) -> None:
    require_releasable(obj)
    animation = obj.animation_data
    if animation and (animation.action_blend_type != "REPLACE" or animation.action_influence < 1):
        raise EncounterError(
            f"The action of '{obj.name}' is blended in the NLA: push it down, and set the"
            " action's Blending to Replace and its Influence to 1"
        )
    for track in animation.nla_tracks if animation and animation.use_nla else ():
        if track.is_solo:
            raise EncounterError(
                f"'{obj.name}' plays only its NLA track '{track.name}': turn the track's Solo off"
            )
    for channel in keys:
        if not np.abs(channel.values).max(initial=0.0) <= LARGEST_VALUE:
            raise EncounterError(
                f"'{obj.name}' got no number for {channel.path}: check its settings"
            )
        body = obj.rigid_body
        if channel.path == "location" and body and body.type == "ACTIVE" and not body.kinematic:
            raise EncounterError(
                f"'{obj.name}' is a rigid body, which ignores keys: tick Animated in its physics"
            )
        name = property_name(channel.path)
        if name is not None and not isinstance(obj.get(name, 0), int | float | str):
            raise EncounterError(f"'{obj.name}' has a property '{name}' of its own: rename it")


def write_curves(obj: Object, kind: str, keys: Sequence[Keys]) -> None:
    """Keys an output: replaces the curves of this kind, and any others on the same paths."""
    with _own_action_active(obj):
        _set_first_values(obj, keys)
        group, paths = group_name(kind), {channel.path for channel in keys}
        keyed = [channel for channel in keys if len(channel.frames)]

        def in_the_way() -> list[Any]:
            curves = fcurves.curves_of(obj)
            return [c for c in curves if c.data_path in paths or group_of(c) == group]

        animation, old = obj.animation_data, in_the_way()
        action = animation.action if animation and (keyed or old) else None
        is_users = action is not None and all(group_of(curve) != group for curve in old)
        if action is not None and (is_users or action.users > 1 or fcurves.is_linked(action)):
            Source.played_by(animation).copy(f"{obj.name}Action").assign_to(animation)
            notices.keep_if_unused(action)
            old = in_the_way()
        if is_users:
            fcurves.remove_curves(fcurves.assigned_bag(animation), old)
        else:
            groups.discard(obj, fcurves.assigned_bag(animation), old)
        if keyed:
            groups.add_group(fcurves.ensure_assigned_bag(obj), kind, keyed)
    fcurves.refresh(obj)


def take_over(obj: Any, record: Any, keys: Sequence[Keys]) -> None:
    """Writes `keys`, and keeps in `record` what they displace. No bake may hold the channels."""
    displaced = Displaced.found_on(obj, paths_claimed_by(keys))
    stand_in, keyed = StandIn(obj), [channel for channel in keys if len(channel.frames)]
    figures = (each for each in keys if len(each.values) and not len(each.frames))
    displaced.figures = {each.path: float(each.values[0]) for each in figures}
    displaced.store(record)
    displaced.pause(obj)
    if keyed or stand_in.is_active or _animates(fcurves.curves_of(obj), displaced.values):
        stand_in.activate(claims_on(obj))
        groups.add_group(stand_in.baked.bag(), record.name, keyed)
    _set_first_values(obj, keys)
    fcurves.refresh(obj)


def paths_claimed_by(keys: Iterable[Keys]) -> list[str]:
    paths = [channel.path for channel in keys]
    return list(dict.fromkeys([*paths, *(MOTION_PATHS if "location" in paths else ())]))


def give_back(obj: Any, record: Any) -> None:
    """Undoes `take_over`, but for the user's curves: `take_over` or `tidy_action` must follow."""
    if not record.displaced:
        return
    stand_in, group = StandIn(obj), group_name(record.name)
    stand_in.make_private()
    old = [curve for curve in stand_in.baked.curves() if group_of(curve) == group]
    groups.discard(obj, stand_in.baked.bag(), old)
    displaced = _to_restore(obj, record, stand_in)
    # A property that the bake made stays if the user has come to animate it.
    for curve in (*fcurves.curves_of(obj), *_kept_bakes(obj, stand_in)):
        if displaced.values.get(curve.data_path, 0) is None:
            del displaced.values[curve.data_path]
    displaced.set_values(obj)
    displaced.resume(obj)
    record.displaced = ""


def tidy_action(obj: Any) -> None:
    """Lets the user's curves play wherever no bake is left, in their own action if none is."""
    stand_in, claims = StandIn(obj), claims_on(obj)
    if stand_in.exists:
        stand_in.make_private()
        curves = [*stand_in.baked.curves(), *stand_in.own.curves()]
        if stand_in.baked.action is not None and _animates(curves, paths_in(claims)):
            stand_in.catch_up(claims)
        else:
            stand_in.retire()
            animation = obj.animation_data
            if animation and not (animation.action or animation.drivers or animation.nla_tracks):
                obj.animation_data_clear()
    fcurves.refresh(obj)


@dataclass(frozen=True)
class OwnState:
    """An object as it would be without its bakes. The curves are Blender's: only read them."""

    curves: list[Any]  # of the active action
    strip_curves: list[list[Any]]  # of each of `fcurves.strips_of`
    values: dict[str, Any]  # that bakes displaced, by data path; None for a property they made
    rotation_mode: str
    paused_constraints: list[Any]
    paused_drivers: list[Any]


def own_state(obj: Any, kinds: Collection[str] | None = None) -> OwnState:
    """Changes nothing. Given `kinds`, the other bakes count as the object's own."""
    records = [
        record
        for record in records_of(obj)
        if record.displaced and (kinds is None or record.name in kinds)
    ]
    stand_in, undone = StandIn(obj), [record.name for record in records]
    displaced = [_to_restore(obj, record, stand_in) for record in records]

    def curves_for(player: Any) -> list[Any]:
        if records and player is not None and player in stand_in.players():
            return stand_in.curves_under(claims_on(obj, but=undone))
        return fcurves.curves_in(fcurves.assigned_bag(player))

    animation = obj.animation_data
    return OwnState(
        curves_for(animation),
        [curves_for(strip) for strip in fcurves.strips_of(obj)] if animation else [],
        {path: value for each in displaced for path, value in each.values.items()},
        next((each.rotation_mode for each in displaced if each.rotation_mode), obj.rotation_mode),
        [constraint for each in displaced for constraint in each.paused_constraints(obj)],
        [driver for each in displaced for driver in each.paused_drivers(obj)],
    )


def motion_bakes(obj: Object) -> list[str]:
    """The kinds of bake that have taken the object's motion over."""
    return [record.name for record in records_of(obj) if Displaced.of(record).moves]


@contextmanager
def original_motion(objects: Iterable[Object]) -> Iterator[None]:
    """For as long as it lasts, these objects move as they did before any motion bake."""
    with ExitStack() as undo:
        for obj in objects:
            for record in records_of(obj):
                if Displaced.of(record).moves:
                    _lend_back(obj, record, undo)
        yield


def _lend_back(obj: Any, record: Any, undo: ExitStack) -> None:
    """Works on a linked object too: all is put back, and Blender saves none of it."""
    _require_no_tweak_mode(obj)
    stand_in = StandIn(obj)
    displaced = _to_restore(obj, record, stand_in)
    undo.callback(fcurves.refresh, obj)
    undo.callback(Displaced.found_on(obj, displaced.values).set_values, obj)
    for track in obj.animation_data.nla_tracks if obj.animation_data else ():
        if fcurves.is_gait_track(track):
            undo.callback(setattr, track, "mute", track.mute)
            track.mute = True
    if players := stand_in.players():
        curves = stand_in.curves_under(claims_on(obj, but=[record.name]))
        _play_instead(stand_in.own.copy_with(curves, SCRATCH), players, undo)
    displaced.set_values(obj)
    undo.callback(displaced.resume(obj).pause, obj)
    fcurves.refresh(obj)


def _play_instead(scratch: Source, players: Iterable[Any], undo: ExitStack) -> None:
    undo.callback(bpy.data.actions.remove, scratch.action)
    for player in players:
        undo.callback(Source.played_by(player).assign_to, player)
        scratch.assign_to(player)


def _to_restore(obj: Any, record: Any, stand_in: StandIn) -> Displaced:
    displaced = Displaced.of(record)
    # A motion bake has keyed neither these nor its figures, so any change to them is the user's.
    for path in displaced.values.keys() & DELTAS if displaced.rotation_mode else ():
        displaced.values[path] = list(getattr(obj, path))
    for path, figure in displaced.figures.items():
        value = obj.get(property_name(path), figure)
        if value != figure and isinstance(value, int | float | str):
            displaced.values[path] = value
    if displaced.rotation_mode and stand_in.exists and not stand_in.is_active:
        # An action that the user has keyed or kept since is in the rotation mode of the bake.
        is_new = obj.animation_data and obj.animation_data.action != stand_in.own.action
        curves = [*(fcurves.curves_of(obj) if is_new else ()), *_kept_bakes(obj, stand_in)]
        if {curve.data_path for curve in curves} & set(ROTATIONS) == {"rotation_quaternion"}:
            displaced.rotation_mode = obj.rotation_mode
    return displaced


def _kept_bakes(obj: Any, stand_in: StandIn) -> list[Any]:
    """The baked curves in NLA strips that have become the user's."""
    strips, ours = fcurves.strips_of(obj) if obj.animation_data else (), stand_in.players()
    bags = (fcurves.assigned_bag(strip) for strip in strips if strip not in ours)
    return [curve for bag in bags for curve in fcurves.curves_in(bag) if is_baked(curve)]


@contextmanager
def _own_action_active(obj: Any) -> Iterator[None]:
    """An output can have a stand-in too: a missile that a guard looks for, say."""
    if not records_of(obj):
        yield
        return
    stand_in = StandIn(obj)
    was_active = stand_in.is_active
    if was_active:
        stand_in.make_private()
        stand_in.hand_back()
    yield
    if was_active:
        stand_in.activate(claims_on(obj))


def _animates(curves: Iterable[Any], paths: Collection[str]) -> bool:
    return any(curve.data_path in paths for curve in curves)


def _set_first_values(obj: Any, keys: Sequence[Keys]) -> None:
    for channel in keys:
        if (name := property_name(channel.path)) is not None:
            obj[name] = float(channel.values[0])
        elif channel.path == "rotation_quaternion" and obj.rotation_mode != "QUATERNION":
            obj.rotation_mode = "QUATERNION"
