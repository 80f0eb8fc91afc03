"""Remove Note, Detach Missile and Add Chase Camera."""

import bpy
from bpy.props import FloatProperty, IntProperty
from bpy.types import Object

from ....core.errors import EncounterError
from ....core.work import Work, finish
from ...baking.freshness import Freshness
from ...baking.outputs import outputs_of
from ...context import Context
from ...scene.objects import active, lineage, require_editable, select_only
from ...scene.records import partner_of
from ...scene.roles import subject
from ...scene.settings import settings
from ...ui.operators import EncounterOperator, JobOperator
from ..live import refresh
from ..reading import baked_missiles, notes_of
from .bake import FLIGHT, fly_volley
from .cameras import add_chase_camera, cameras_of
from .detaching import detached_spiral
from .followers import pass_followers
from .notes import show_vias, write_note
from .writing import write_volleys


def chosen_number(context: Context) -> int | None:
    """The missile that is active, itself or through its impact, its trail or a part."""
    spiral = subject(context, "spiral")
    obj = spiral and active(context)
    if spiral and partner_of(spiral, FLIGHT.name) in list(lineage(obj)):
        return 0
    while obj is not None and not isinstance(obj.get("missile"), int):
        obj = obj.parent
    # A duplicate has the number too, but it is the user's own.
    if spiral is None or obj is None or obj not in outputs_of(spiral, FLIGHT.name).values():
        return None
    return int(obj["missile"])


def _spiral_and_missile(context: Context) -> tuple[Object, int]:
    """The chosen missile, or else the active spiral's first."""
    spiral = subject(context, "spiral")
    assert spiral is not None
    missiles, number = baked_missiles(spiral), chosen_number(context)
    number = min(missiles, default=0) if number is None else number
    if number not in missiles:
        raise EncounterError(f"'{spiral.name}' has no such missile any more: bake it again")
    return spiral, number


class ENCOUNTER_OT_remove_note(EncounterOperator):
    """Let this missile fly as the rest of its volley does"""

    bl_idname = "encounter.remove_note"
    bl_label = "Remove Note"

    missile: IntProperty(
        name="Missile", description="The missile's number, from 0", min=0, options={"SKIP_SAVE"}
    )

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if subject(context, "spiral") else "Select a spiral"

    def run(self, context: Context) -> None:
        for spiral in filter(None, [subject(context, "spiral")]):
            require_editable(spiral)
            stored = settings(spiral).spiral
            if self.missile not in notes_of(stored, all_kept=True):
                raise EncounterError(f"Missile {self.missile + 1} of '{spiral.name}' has no note")
            write_note(stored, self.missile, via=None, delay=0.0, end_frame=0)
            show_vias(stored, baked_missiles(spiral))


class ENCOUNTER_OT_detach_missile(JobOperator):
    """Give the selected missile a spiral of its own, whose curve is its path to edit"""

    bl_idname = "encounter.detach_missile"
    bl_label = "Detach Missile"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return "Select a baked missile" if chosen_number(context) is None else None

    def work(self, context: Context) -> Work[str]:
        source, number = _spiral_and_missile(context)
        if number == 0 and (flyer := settings(source).spiral.flyer):
            raise EncounterError(f"'{flyer.name}' is a flyer: give it a spiral of its own instead")
        # Not `is_out_of_date`: baking the flight again does nothing for its target's stale keys.
        if Freshness(context).has_changed((FLIGHT, source)):
            raise EncounterError(f"The bake of '{source.name}' is out of date: bake it first")
        flown = yield from fly_volley(context, source)
        if len(flown.numbers) == 1:
            raise EncounterError(f"'{source.name}' flies only this missile: edit its own curve")
        solo = detached_spiral(context, flown, flown.numbers.index(number))
        try:
            refresh(context, solo)
            alone, rest = finish(fly_volley(context, solo)), finish(fly_volley(context, source))
            write_volleys(context, [alone])
        except EncounterError:
            bpy.data.batch_remove([solo, solo.data])
            raise
        _hand_over(source, solo, number)
        write_volleys(context, [rest])
        for camera in cameras_of(source, context.scene):
            if camera.get("chase_missile") == number:
                camera["chase_spiral"], camera["chase_missile"] = solo, 0
        select_only(context, solo)
        return f"Missile {number + 1} now flies '{solo.name}': edit its curve, and bake it again"


def _hand_over(source: Object, solo: Object, number: int) -> None:
    """What the user hung on the missile or its impact goes with it."""
    heirs = {baked_missiles(source)[number]: baked_missiles(solo)[0]}
    if impact := outputs_of(source, FLIGHT.name).get(f"impact {number}"):
        heirs[impact] = outputs_of(solo, FLIGHT.name)["impact 0"]
    pass_followers(source, heirs)


class ENCOUNTER_OT_add_chase_camera(EncounterOperator):
    """Add a camera that follows the selected missile, from before its launch to after its end"""

    bl_idname = "encounter.add_chase_camera"
    bl_label = "Add Chase Camera"

    distance: FloatProperty(
        name="Distance", description="How far behind the missile it flies. 0 suits the flight",
        min=0.0, max=1e9, subtype="DISTANCE", options={"SKIP_SAVE"},
    )  # fmt: skip

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        spiral = subject(context, "spiral")
        return None if spiral and settings(spiral).spiral.output else "Select a baked missile"

    def run(self, context: Context) -> str:
        spiral, number = _spiral_and_missile(context)
        missile = baked_missiles(spiral)[number]
        camera = add_chase_camera(context, spiral, number, self.distance)
        self.distance = camera["chase_distance"]
        context.scene.camera = context.scene.camera or camera
        select_only(context, camera)
        return f"The camera follows '{missile.name}'. Press Ctrl+Numpad 0 to look through it"
