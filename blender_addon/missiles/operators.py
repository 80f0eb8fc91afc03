"""Add Spiral, Reset Curve and Bake Flight."""

from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty
from bpy.types import Object

from ...core.errors import EncounterError
from ...core.missiles.paths.spiral import MAX_TURNS
from ...core.missiles.paths.volley import MAX_MISSILES
from ...core.work import Work, part
from ..context import Context
from ..reading.presence import subjects
from ..scene import notices
from ..scene.objects import named, new_empty, new_object, require_editable, select_only
from ..scene.records import record_of
from ..scene.roles import give_role, role_of, roster, selected_characters, subject
from ..scene.settings import settings
from ..scene.spirals import is_edited
from ..scene.units import Clock
from ..ui.operators import EncounterOperator, JobOperator
from ..ui.panels import fields
from ..ui.props import object_name
from ..ui.translation import layout_of
from .curve import forget_edits
from .fitting import FITTED, fit_to_launcher, rounded
from .flight.bake import FLIGHT, Flown, fly_volley, inputs_digest, spirals_followed
from .flight.cameras import follow_bakes
from .flight.flyers import require_own_flyers
from .flight.writing import write_volleys
from .live import refresh, resting, shot_of
from .panel import describe_strikes
from .reading import frames_at, notes_of, seeks_a_way, stops_at_walls
from .timing import FLIGHT_SECONDS

STAGGER_SECONDS = 1 / 12
NEW_ENDS = {"Launcher": (-8.0, 0.0, 1.5), "Target": (8.0, 0.0, 1.5)}  # metres from the 3D cursor
# As shares of the distance between the ends, so that a first spiral looks the same at any scale.
SIZES = {"radius": 0.04, "speed": 0.65, "clearance": 0.02, "miss_distance": 0.04}
SIZES |= {"burst_distance": 1.0}


class ENCOUNTER_OT_add_spiral(EncounterOperator):
    """Add a spiral missile curve from the selected launcher to the active target"""

    bl_idname = "encounter.add_spiral"
    bl_label = "Add Spiral"

    launcher: object_name("Launcher", "The object that missiles leave from")
    target: object_name("Target", "The object that missiles hit")

    count: IntProperty(
        name="Count", description="How many missiles fly", default=1,
        min=1, max=MAX_MISSILES, soft_max=100, options={"SKIP_SAVE"},
    )  # fmt: skip
    radius: FloatProperty(
        name="Radius", description="How far the path swings out. By default it suits the shot",
        min=0.0, subtype="DISTANCE", options={"SKIP_SAVE"},
    )  # fmt: skip
    turns: FloatProperty(
        name="Turns", description="How often the path winds about its axis", default=4.0,
        min=-MAX_TURNS, max=MAX_TURNS, step=10, options={"SKIP_SAVE"},
    )  # fmt: skip

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.use_property_split, layout.use_property_decorate = True, False
        fields(layout, self, "count", "radius", "turns")

    def run(self, context: Context) -> None:
        ends = self._ends(context)
        made = {
            name: new_empty(context, name, offset, "SPHERE", 0.3)
            for (name, offset), end in zip(NEW_ENDS.items(), ends, strict=True)
            if end is None
        }
        curve: Any = bpy.data.curves.new("Spiral", "CURVE")
        curve.dimensions = "3D"
        obj = new_object(context, "Spiral", curve)
        obj.location = (0, 0, 0)
        try:
            _set_up(context, obj, ends[0] or made["Launcher"], ends[1] or made["Target"])
        except EncounterError:
            bpy.data.batch_remove([obj, curve, *made.values()])
            raise
        stored = settings(obj).spiral
        if not self.properties.is_property_set("radius"):
            self.radius = stored.radius
        stored.radius, stored.turns = self.radius, self.turns
        if self.count > 1:  # otherwise a preset may still choose it
            stored.count = self.count
        select_only(context, obj)

    def _ends(self, context: Context) -> list[Object | None]:
        given = [
            named(context.scene, name) if name else None for name in (self.launcher, self.target)
        ]
        chosen = [
            obj
            for obj in selected_characters(context)
            if obj not in given and not role_of(obj, "spiral")
        ]
        if None in given and len(chosen) > given.count(None):
            raise EncounterError(
                "Too many objects are selected: select the launcher, and then the target"
            )
        waiting = iter(chosen)
        return [end or next(waiting, None) for end in given]


def _set_up(context: Context, obj: Object, launcher: Object, target: Object) -> None:
    stored, clock = settings(obj).spiral, Clock.of(context.scene)
    stored.launcher, stored.target, stored.launch_frame = launcher, target, clock.first
    flight = min(round(FLIGHT_SECONDS * clock.fps), clock.last - clock.first)
    stored.hit_frame = clock.first + max(flight, 1)
    stored.stagger = max(round(STAGGER_SECONDS * clock.fps), 1)
    give_role(context.scene, [obj], "spiral")
    refresh(context, obj)
    shot_of(context.scene, obj)
    reach = stored.reach
    for name, share in SIZES.items():
        setattr(stored, name, rounded(share * reach))
    # Giving the role has stored every length, which would pass for the user's choice.
    for name in FITTED:
        stored.property_unset(name)
    fit_to_launcher(stored, context)


class ENCOUNTER_OT_reset_spiral(EncounterOperator):
    """Drop the hand edits, and let the curve follow its settings again"""

    bl_idname = "encounter.reset_spiral"
    bl_label = "Reset"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if subject(context, "spiral") else "Select a spiral"

    def run(self, context: Context) -> None:
        for obj in filter(None, [subject(context, "spiral")]):
            require_editable(obj)
            written = settings(obj).spiral.written
            forget_edits(obj)
            refresh(context, obj)
            try:
                shot_of(context.scene, obj)
            except EncounterError:
                settings(obj).spiral.written = written
                raise
            settings(obj).spiral.is_pinned = False


class ENCOUNTER_OT_bake_flight(JobOperator):
    """Key the selected spirals' missiles, with their trails and impact empties"""

    bl_idname = "encounter.bake_flight"
    bl_label = "Bake Flight"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        found = subject(context, "spiral") or roster(context.scene, "spiral")
        return None if found else "Add a spiral first"

    def work(self, context: Context) -> Work[str]:
        spirals = subjects(context, "spiral")
        if not spirals:
            raise EncounterError("There is no spiral in this scene: add one first")
        return bake_flights(context, spirals)


def bake_flights(context: Context, spirals: list[Object]) -> Work[str]:
    require_own_flyers(spirals, context.scene)
    volleys: list[Flown] = []
    for obj in spirals:
        refresh(context, obj)
    with resting(roster(context.scene, "spiral")):
        for index, obj in enumerate(spirals):
            start, end = index / len(spirals), (index + 1) / len(spirals)
            volleys.append((yield from part(fly_volley(context, obj), start, end)))
    # One volley may fly from or at another's missiles, which are about to change.
    read = {obj: inputs_digest(context, obj) for obj in spirals if len(spirals) > 1}
    write_volleys(context, volleys)
    for warning in follow_bakes(context, spirals):
        notices.tell(warning)
    for obj, digest in read.items():
        # Its own flyer changes the digest too, and that needs no second bake.
        if inputs_digest(context, obj) != digest and spirals_followed(context, obj) & set(read):
            record_of(obj, FLIGHT.name).fingerprint = digest
            notices.tell(f"'{obj.name}' follows missiles that have just changed: bake it again")

    clock = Clock.of(context.scene)
    flights = [flight for flown in volleys for flight in flown.flights]
    last_hit = frames_at(clock, [flight.times[-1] for flight in flights]).max()
    if last_hit > clock.last:
        notices.tell(f"The last missile hits on frame {last_hit:.0f}, after the scene has ended")
    stopped = 0
    for flown in volleys:
        stored = settings(flown.spiral).spiral
        notes = notes_of(stored)
        stopped += len(flown.strikes) * stops_at_walls(stored)
        if seeks_a_way(stored) and flown.strikes:
            notices.tell(describe_strikes(flown.strikes, stored.stop_at_walls, avoiding=True))
        for number, flight in zip(flown.numbers, flown.flights, strict=True):
            asked = notes[number].end_frame if number in notes else 0
            if asked and asked > (ended := frames_at(clock, flight.times[-1])):
                notices.tell(
                    f"Missile {number + 1} ends on frame {ended:.0f}, before it is shot down:"
                    " lower its End Frame"
                )
        if (
            is_edited(flown.spiral)
            and stored.pattern == "TARGET"
            and not (stored.misses or notes_of(stored) or any(flown.hit))
        ):
            notices.tell(
                f"'{flown.spiral.name}' hits nothing: move the curve's last point onto its target"
            )
    baked = f"Baked {len(flights)} missile{'s' * (len(flights) > 1)}"
    return f"{baked}; walls stopped {stopped}" if stopped else baked
