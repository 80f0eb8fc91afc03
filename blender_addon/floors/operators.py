"""Add Footprint, and the three bakes."""

from bpy.types import Object

from ...core.ball.trajectory import Ending
from ...core.errors import EncounterError
from ...core.work import Work
from ..context import Context
from ..reading.presence import subjects
from ..scene.objects import new_empty, require_editable, select_only
from ..scene.roles import give_role, role_of, roster, selected_characters
from ..scene.settings import peek, settings
from ..scene.units import Clock, metres_per_unit
from ..ui.operators import EncounterOperator, JobOperator
from . import bakes
from .balls import fitting_radii
from .tagging import NO_SURFACE

NEW_BALL_RADIUS = 0.5
NO_BALL = "There is no ball yet: select one and click Add Footprint"


class ENCOUNTER_OT_add_footprint(EncounterOperator):
    """Measure the floors under the selected balls, or under a new one at the 3D cursor"""

    bl_idname = "encounter.add_footprint"
    bl_label = "Add Footprint"

    def run(self, context: Context) -> None:
        # A floor is often still selected from being tagged.
        balls = [obj for obj in selected_characters(context) if not role_of(obj, "floor")]
        if not balls:
            balls = [new_empty(context, "Ball", (0, 0, NEW_BALL_RADIUS), "SPHERE", NEW_BALL_RADIUS)]
            select_only(context, balls[0])
        radii = fitting_radii(balls, context.evaluated_depsgraph_get())
        for ball in give_role(context.scene, balls, "footprint"):
            settings(ball).footprint.radius = radii[ball] / metres_per_unit(context.scene)


class ENCOUNTER_OT_bake_overlap(JobOperator):
    """Key each surface's area and share under the selected balls, and their drag, on every frame"""

    bl_idname = "encounter.bake_overlap"
    bl_label = "Bake Overlap"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        if not roster(context.scene, "footprint"):
            return NO_BALL
        return None if peek(context.scene, "surfaces") else NO_SURFACE

    def work(self, context: Context) -> Work[str | None]:
        balls = _editable_balls(context)
        yield from bakes.bake_overlap(context, balls)
        which = f"'{balls[0].name}'" if len(balls) == 1 else f"{len(balls)} balls"
        return f"Baked the areas under {which}"


class ENCOUNTER_OT_bake_roll(JobOperator):
    """Key the selected balls rolling, and the balls that they hit"""

    bl_idname = "encounter.bake_roll"
    bl_label = "Bake Roll"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if roster(context.scene, "footprint") else NO_BALL

    def work(self, context: Context) -> Work[str | None]:
        trajectories = yield from bakes.bake_roll(context, _editable_balls(context))
        if len(trajectories) > 1:
            return f"Baked the roll of {len(trajectories)} balls"
        ((ball, trajectory),) = trajectories.items()
        if trajectory.ending is Ending.ROLLS_ON:
            return f"'{ball.name}' is still rolling on frame {Clock.of(context.scene).last}"
        if trajectory.ending is Ending.FALLS:
            return f"'{ball.name}' falls off the level"
        return f"'{ball.name}' stops after {trajectory.distance:.2f} m"


class ENCOUNTER_OT_bake_floor_areas(JobOperator):
    """Write each floor's area and overlaps onto it, as seen from above, and list doubled slabs"""

    bl_idname = "encounter.bake_floor_areas"
    bl_label = "Bake Floor Areas"

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        return None if peek(context.scene, "surfaces") else NO_SURFACE

    def work(self, context: Context) -> Work[str | None]:
        areas = yield from bakes.bake_floor_areas(context)
        doubled = sum(pair.doubled > 0 for pair in areas.pairs)
        return f"Floors: {len(areas.surfaces_of)}, overlaps: {len(areas.pairs)}, doubled: {doubled}"


def _editable_balls(context: Context) -> list[Object]:
    balls = subjects(context, "footprint")
    if not balls:
        raise EncounterError(NO_BALL)
    for ball in balls:
        require_editable(ball)
    return balls


CLASSES = (
    ENCOUNTER_OT_add_footprint,
    ENCOUNTER_OT_bake_overlap,
    ENCOUNTER_OT_bake_roll,
    ENCOUNTER_OT_bake_floor_areas,
)
