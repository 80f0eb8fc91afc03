"""Writing a bake in one piece, and clearing it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from types import TracebackType
from typing import Any

import bpy
from bpy.types import ID, Object, Scene

from ..animation import channels
from ..animation.displaced import Displaced
from ..animation.keys import Keys
from ..context import Context
from ..scene import changes, notices
from ..scene.formats import stamp
from ..scene.objects import is_editable, require_editable
from ..scene.records import ensure_record, partner_of, record_of, records_of, remove_record
from ..scene.units import Clock
from .events import Event, replace_events
from .fingerprints import fingerprint
from .outputs import Outputs, outputs_of

REPLACED = "replaced from another scene"  # a fingerprint that no digest equals


@dataclass(frozen=True)
class BakeKind:
    name: str  # stored in files, and a value of clear_bake's `kind`
    label: str
    operator: str  # bakes it again
    inputs: Callable[[Context, Any], Iterable[object]]  # of an owner, as `fingerprint` takes them
    roles: tuple[str, ...] = ()  # removing one from an object clears this bake there
    scene_wide: bool = False  # the owner is the scene, not an object
    cleared: Callable[[Any], None] | None = None  # resets what else the bake stored on its owner
    # Of an owner and its shots' motions: ribbons that stand in for its smoke in a .glb.
    export_trails: Callable[[Context, Any, Any], AbstractContextManager[list[Object]]] | None = None
    # Of a rig: the work that gives the clips which an engine plays on it.
    export_clips: Callable[[Context, Object], Any] | None = None
    by_hand: bool = False  # the user made it, so it is never out of date


# By name, for as long as the add-on is enabled. It spares the features importing each other.
registered_kinds: dict[str, BakeKind] = {}
# For each open `together` block, the bakes that have yet to get their fingerprints.
_batches: list[list[tuple[BakeKind, ID]]] = []


@contextmanager
def together(context: Context) -> Iterator[None]:
    """Round many bakes, so that the scene is evaluated once, at the end. It must not yield."""
    _batches.append([])
    try:
        yield
    finally:
        _take_fingerprints(context, _batches.pop())


def _take_fingerprints(context: Context, bakes: list[tuple[BakeKind, ID]]) -> None:
    changes.note_edit(structure=True)
    context.evaluated_depsgraph_get()
    for kind, owner in bakes:
        digest = fingerprint(context, kind.inputs(context, owner))
        ensure_record(owner, kind.name).fingerprint = digest


class Bake:
    """`with Bake(...) as bake:` collects a result, and writes it all when the block ends well.

    It replaces the owner's last bake of this kind. Compute first: the block must not yield.
    `finish` writes whatever is neither keys nor outputs, once nothing can fail any more.
    """

    def __init__(
        self, context: Context, kind: BakeKind, owner: ID, finish: Callable[[], None] | None = None
    ) -> None:
        require_editable(owner)
        self.outputs = Outputs(context.scene, owner, kind.name)
        self.events: list[Event] = []
        self._context, self._kind, self._owner = context, kind, owner
        self._finish = finish
        self._keys: dict[Object, list[Keys]] = {}
        self._stretch = Clock.of(context.scene).stretch

    def key(self, obj: Object, keys: Sequence[Keys]) -> None:
        """Keys an output, or takes channels over: of the owner and one other object, its partner.

        A scene-wide bake may take those of any object.
        """
        channels.require_keyable(obj, keys)
        self._keys.setdefault(obj, []).extend(each.stretched(self._stretch) for each in keys)

    def __enter__(self) -> "Bake":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        try:
            if error is None:
                for holder in _key_holders(self._kind, self._owner):
                    channels.require_releasable(holder)
        except BaseException:
            self.outputs.roll_back()
            raise
        if error is None:
            self._commit()
        else:
            self.outputs.roll_back()

    def _commit(self) -> None:
        scene, kind, owner = self._context.scene, self._kind, self._owner
        stamp(scene)
        _outdate_other_scenes(scene, kind, {*_key_holders(kind, owner), *self._keys})
        for holder in _key_holders(kind, owner):
            if holder not in self._keys:
                _release(holder, kind.name, keep_record=holder == owner)
        if (record := record_of(owner, kind.name)) is not None:
            record.property_unset("partner")
        for obj, keys in self._keys.items():
            if obj in self.outputs:
                channels.write_curves(obj, kind.name, keys)
            else:
                _take_over(obj, kind.name, keys)
                if obj != owner and not kind.scene_wide:
                    record_of(obj, kind.name).partner = owner
                    ensure_record(owner, kind.name).partner = obj
        self.outputs.commit()
        if self._finish is not None:
            self._finish()
        if kind.scene_wide:
            replace_events(scene, kind.name, self.events)
        if _batches:
            _batches[-1].append((kind, owner))
        else:
            _take_fingerprints(self._context, [(kind, owner)])


def has_bake(owner: ID, kind: BakeKind) -> bool:
    record = record_of(owner, kind.name)
    if record is None or not record.fingerprint:
        return False
    # A duplicate carries the record, but the outputs are still its original's.
    return bool(record.displaced or not len(record.outputs) or outputs_of(owner, kind.name))


def require_clearable(kind: BakeKind, owner: ID) -> None:
    require_editable(owner)
    for holder in _key_holders(kind, owner):
        channels.require_releasable(holder)


def clear_bake(scene: Scene, kind: BakeKind, owner: ID) -> None:
    stamp(owner)
    outputs = Outputs(scene, owner, kind.name)
    _outdate_other_scenes(scene, kind, set(_key_holders(kind, owner)))
    if kind.cleared is not None:
        kind.cleared(owner)
    for holder in _key_holders(kind, owner):
        _release(holder, kind.name)
    if record_of(owner, kind.name) is not None:
        remove_record(owner, kind.name)
    outputs.remove_earlier()
    if owner == scene:
        replace_events(scene, kind.name, ())
    changes.note_edit(structure=True)


def _key_holders(kind: BakeKind, owner: ID) -> list[Object]:
    """The user's objects on which this owner's bake has taken channels over."""
    pair = filter(None, (owner, partner_of(owner, kind.name)))
    objects: Iterable[Any] = owner.objects if isinstance(owner, Scene) else pair
    return [obj for obj in objects if (found := record_of(obj, kind.name)) and found.displaced]


def _outdate_other_scenes(scene: Scene, kind: BakeKind, rekeyed: set[Object]) -> None:
    """Scenes that share an object share its keys, so only the last one's bake is on it."""
    for other in bpy.data.scenes if kind.scene_wide else ():
        if other == scene or not is_editable(other) or not has_bake(other, kind):
            continue
        if shared := sorted(obj.name for obj in rekeyed.intersection(_key_holders(kind, other))):
            record_of(other, kind.name).fingerprint = REPLACED
            notices.tell(
                f"'{shared[0]}' is in the scene '{other.name}' too, whose {kind.label} is now"
                " out of date: give each scene its own copy to keep both"
            )


def _take_over(obj: Object, kind: str, keys: list[Keys]) -> None:
    # Each channel has one owner, so another kind of bake that holds one of them lets go.
    wanted = set(channels.paths_claimed_by(keys))
    for name in [record.name for record in records_of(obj)]:
        record = record_of(obj, name)
        if name == kind:
            channels.give_back(obj, record)
        elif wanted & Displaced.of(record).values.keys():
            channels.give_back(obj, record)
            remove_record(obj, name)
    channels.take_over(obj, ensure_record(obj, kind), keys)


def _release(obj: Object, kind: str, *, keep_record: bool = False) -> None:
    channels.give_back(obj, record_of(obj, kind))
    if not keep_record:
        remove_record(obj, kind)
    channels.tidy_action(obj)
