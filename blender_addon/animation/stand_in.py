"""The action that an object plays in place of the user's own, for as long as it is baked.

It holds the bakes' groups, and copies of the user's curves on every other channel. The user's
action is only read. What they key meanwhile lands in the stand-in, and is told from the copies by
their digests, as in a three-way merge. In the end it goes into a new action.
"""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Action

from ..scene import notices
from ..scene.records import records_of
from ..scene.rna import layout_of, plain
from ..scene.settings import peek, settings
from . import fcurves, groups
from .displaced import Displaced
from .fcurves import Source, channel_of

Claims = dict[str, Collection[str]]  # the data paths that each bake holds, by its group's name


def claims_on(obj: Any, but: Collection[str] = ()) -> Claims:
    return {
        groups.group_name(record.name): Displaced.of(record).values.keys()
        for record in records_of(obj)
        if record.displaced and record.name not in but
    }


def paths_in(claims: Claims) -> set[str]:
    return {path for paths in claims.values() for path in paths}


@dataclass
class Edits:
    """What the user did to the stand-in outside the bakes' groups, by channel."""

    changed: dict[str, Any]
    deleted: set[str]
    untouched: dict[str, tuple[Any, str]]  # each copy, with its digest


class StandIn:
    def __init__(self, obj: Any) -> None:
        self.obj = obj
        state = json.loads(peek(obj, "stand_in_state") or "{}")
        self.exists = bool(state)
        # Either action is None once the user deletes it.
        self.baked = Source(peek(obj, "stand_in_action"), state.get("slot"))
        self.own = Source(peek(obj, "own_action"), state.get("own_slot"))
        self.name: str = state.get("name", "")  # that a bake gave it
        self.copies: dict[str, str] = state.get("copies", {})  # digests by channel
        self._groups = set(claims_on(obj))
        active = obj.animation_data and obj.animation_data.action
        if _is_plain_copy(active, self.baked.action) and not self.players():
            self.baked = Source(active, self.baked.handle)

    def store(self) -> None:
        stored = settings(self.obj)
        stored.stand_in_action, stored.own_action = self.baked.action, self.own.action
        state = {"slot": self.baked.handle, "own_slot": self.own.handle, "copies": self.copies}
        stored.stand_in_state, self.exists = json.dumps(state | {"name": self.name}), True

    def players(self) -> list[Any]:
        """The animation data and the NLA strips of the object that play the stand-in.

        A strip that has no action of the user's to go back to keeps the bake, as their own.
        """
        animation, action = self.obj.animation_data, self.baked.action
        if animation is None or action is None:
            return []
        strips = fcurves.strips_of(self.obj) if self.own.action else ()
        return [each for each in (animation, *strips) if each.action == action]

    @property
    def is_active(self) -> bool:
        animation = self.obj.animation_data
        return bool(self.baked.action and animation and animation.action == self.baked.action)

    def edits(self) -> Edits:
        if self.baked.action is None:
            return Edits({}, set(), {})
        own, edits = self._own_by_channel(), Edits({}, set(self.copies), {})
        for curve in self.baked.curves():
            if groups.group_of(curve) not in self._groups:
                channel, digest = channel_of(curve), fcurves.whole_digest(curve)
                edits.deleted.discard(channel)
                if digest == self.copies.get(channel) or (
                    channel in own and digest == fcurves.whole_digest(own[channel])
                ):
                    edits.untouched[channel] = curve, digest
                else:
                    edits.changed[channel] = curve
        return edits

    def curves_under(self, claims: Claims) -> list[Any]:
        """What the stand-in would hold if only these bakes had run."""
        edits, held = self.edits(), paths_in(claims)
        merged = self._own_by_channel() | edits.changed
        own = [c for key, c in merged.items() if key not in edits.deleted]
        baked = [curve for curve in self.baked.curves() if groups.group_of(curve) in claims]
        return [curve for curve in own if curve.data_path not in held] + baked

    def activate(self, claims: Claims) -> None:
        """Makes it the active action, with the channels of `claims` free of the user's curves."""
        animation = self.obj.animation_data or self.obj.animation_data_create()
        self.make_private()
        if not self.is_active:
            self.hand_back()
            self._stand_in_for(Source.played_by(animation))
        self.baked.assign_to(animation)
        self.catch_up(claims)

    def make_private(self) -> None:
        """Goes on with a copy if the user keeps it: by another use, a fake user, or a new name."""
        action, players = self.baked.action, self.players()
        if (noted := peek(self.obj, "stand_in_action")) not in (action, None):
            self.store()
            if noted.users or Source(noted, self.baked.handle).digests() != self.baked.digests():
                notices.keep_if_unused(noted)
            else:
                bpy.data.actions.remove(noted)
        if action is None:
            return
        if action.name != self.name and _stem(action.name) != action.name and players:
            self._follow_duplicate()
        is_take = not players and _stem(action.name) != _stem(self.name)
        if is_take or action.users > 1 + len(players) or fcurves.is_linked(action):
            self.baked = self.baked.copy(self.name)
            self.name = self.baked.action.name
            for player in players:
                self.baked.assign_to(player)
            self.store()
            notices.keep_if_unused(action)

    def _follow_duplicate(self) -> None:
        """Blender has copied the stand-in, as Shift+D does, in place of the user's action."""
        own = self.own.action
        if own is not None and own.users - own.use_fake_user > 1 and not fcurves.is_linked(own):
            self.own = Source(own.copy(), self.own.handle)
            self.own.action.use_fake_user = False
        self.name = self.baked.action.name
        self.store()

    def catch_up(self, claims: Claims) -> None:
        """Brings the copies into line with the user's action, on all channels but those claimed."""
        held, edits = paths_in(claims), self.edits()
        if any(curve.data_path in held for curve in edits.changed.values()):
            self._keep_edits(edits)
            edits = self.edits()
        touched = edits.changed.keys() | edits.deleted
        wanted = {
            channel: curve
            for channel, curve in self._own_by_channel().items()
            if channel not in touched
            and curve.data_path not in held
            and groups.group_of(curve) not in claims
        }
        self.copies = {key: digest for key, digest in self.copies.items() if key in touched}
        bag, stale = self.baked.bag(), []
        for channel, (curve, digest) in edits.untouched.items():
            if channel in wanted and digest == fcurves.whole_digest(wanted[channel]):
                self.copies[channel] = digest
            else:
                stale.append(curve)
        fcurves.remove_curves(bag, stale)
        for channel, curve in wanted.items():
            if channel not in self.copies:
                self.copies[channel] = fcurves.whole_digest(fcurves.copy_curve(curve, bag))
        groups.note_copied(self.own.action, self.baked.action)
        self.store()

    def retire(self) -> None:
        action, stored = self.baked.action, settings(self.obj)
        has_settings = bool(_settings_of(action) - _settings_of(self.own.action))
        self.hand_back()
        stored.stand_in_action, stored.stand_in_state = None, ""
        if has_settings or self.baked.has_other_curves():
            notices.keep_if_unused(action)
        elif action is not None and not action.users:
            bpy.data.actions.remove(action)

    def hand_back(self) -> None:
        """Lets the user's action, with their edits, play wherever the stand-in does."""
        self._keep_edits(self.edits())
        animation = self.obj.animation_data
        players = self.players()
        if self.baked.action is None and self.own.action and animation and not animation.action:
            players = [animation]
        for player in players:
            if player != animation and player.name == self.baked.action.name:
                player.name = self.own.action.name
            self.own.assign_to(player)
        own, self.own = self.own.action, Source()
        settings(self.obj).own_action = None
        notices.keep_if_unused(own)

    def _stand_in_for(self, own: Source) -> None:
        name = f"{(own.action or self.obj).name} Baked"
        if self.baked.action is None:
            self.baked = own.copy(name)
            # The user may have chosen another object's stand-in, whose bakes are not this one's.
            loose = [c for c in self.baked.curves() if groups.group_of(c) in self._groups]
        else:
            self.baked.action.name = name
            loose = [c for c in self.baked.curves() if groups.group_of(c) not in self._groups]
        fcurves.remove_curves(self.baked.bag(), loose)
        self.own, self.copies, self.name = own, {}, self.baked.action.name

    def _keep_edits(self, edits: Edits) -> None:
        """Makes a new action of the user's own and their edits, which is their own from now on."""
        before = self.own.action
        markers = _markers_of(self.baked.action) - _markers_of(before)
        if not (edits.changed or edits.deleted & self._own_by_channel().keys() or markers):
            return
        name = before and f"{before.name.removesuffix(' Edited')} Edited"
        self.own = self.own.copy(name or f"{self.obj.name}Action")
        touched, bag = edits.changed.keys() | edits.deleted, self.own.bag()
        fcurves.remove_curves(bag, [c for c in self.own.curves() if channel_of(c) in touched])
        for channel, curve in edits.changed.items():
            fcurves.copy_curve(curve, bag)
            self.copies[channel] = fcurves.whole_digest(curve)
        for channel in edits.deleted:
            del self.copies[channel]
        for label, frame in sorted(markers):
            self.own.action.pose_markers.new(label).frame = frame
        self.store()
        if before is not None:
            before.use_fake_user |= not before.users
            notices.tell(
                f"What you keyed on '{self.obj.name}' while it was baked is in the action"
                f" '{self.own.action.name}': '{before.name}' is as it was"
            )

    def _own_by_channel(self) -> dict[str, Any]:
        return {channel_of(curve): curve for curve in self.own.curves()}


def _is_plain_copy(action: Any, stand_in: Any) -> bool:
    """As Make Single User and a scene's Full Copy leave it. One that is renamed is the user's."""
    if action is None or stand_in in (None, action) or action.use_fake_user:
        return False
    is_alike = action.encounter_written == stand_in.encounter_written != ""
    return is_alike and _stem(action.name) == _stem(stand_in.name)


def _stem(name: str) -> str:
    return re.sub(r"\.\d+$", "", name)


def _settings_of(action: Any) -> set[tuple[str, Any]]:
    """Those that are on, such as a manual frame range, and its custom properties."""
    if action is None:
        return set()
    layout = layout_of(Action)
    custom = (item for item in action.items() if item[0] not in action.bl_rna.properties)
    named = (*zip(layout.names, layout.values(action), strict=True), *custom)
    return {(name, plain(value)) for name, value in named if value}


def _markers_of(action: Any) -> set[tuple[str, int]]:
    return {(marker.name, marker.frame) for marker in (action.pose_markers if action else ())}
