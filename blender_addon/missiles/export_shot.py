"""Export Shot: a volley for other programs, as FBX, Alembic or USD."""

import math
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from bpy.props import EnumProperty
from bpy.types import Object, Scene

from ...core.errors import EncounterError
from ...core.export.motions import Motion
from ...core.numerics.rotations import rotation_of
from ...core.work import Work
from ..animation import fcurves
from ..animation.channels import baked_curves
from ..baking.bakes import has_bake
from ..baking.freshness import is_out_of_date
from ..baking.outputs import outputs_of
from ..context import Context
from ..reading.keyed import keyed_motion
from ..reading.motion import Track, world_matrix
from ..reading.presence import subjects
from ..scene.objects import alive, lineage
from ..scene.records import partner_of
from ..scene.roles import roster
from ..scene.units import Clock
from ..ui.saving import SaveOperator, file_filter
from .exporters import write_shot
from .flight.bake import FLIGHT
from .flight.cameras import cameras_of
from .flight.sampling import record_on
from .look.export_ribbons import ribbons_for_smoke
from .look.puffs import CLOCK
from .reading import baked_missiles

FORMATS = [
    ("FBX", "FBX", "Rigs and keys, for game engines and most 3D programs"),
    ("ALEMBIC", "Alembic", "Meshes as they are on each frame, for compositing and effects"),
    ("USD", "USD", "Rigs, keys and preview materials"),
]
SUFFIXES = {"FBX": ".fbx", "ALEMBIC": ".abc", "USD": ".usdc"}
TYPED = {".fbx": "FBX", ".abc": "ALEMBIC", ".usd": "USD", ".usda": "USD", ".usdc": "USD"}
PUFFS = ("smoke", "blast")  # outputs that only Blender can play


class ENCOUNTER_OT_export_shot(SaveOperator):
    """Write the selected spirals' volleys as FBX, Alembic or USD, with ribbons in place of smoke"""

    bl_idname = "encounter.export_shot"
    bl_label = "Export Shot"

    filter_glob: file_filter(";*".join(TYPED))
    file_format: EnumProperty(
        name="Format", description="The kind of file, unless its name says", items=FORMATS
    )

    @property
    def suffix(self) -> str:
        typed = Path(self.filepath).suffix.lower()
        return typed if typed in TYPED else SUFFIXES[self.file_format]

    def check(self, context: Context) -> bool:
        """In the file browser, choosing a format changes the name's ending."""
        typed, stem = self.filepath, self.filepath.rpartition(".")[0]
        if TYPED[self.suffix] != self.file_format:
            self.filepath = stem + SUFFIXES[self.file_format]
        return super().check(context) or self.filepath != typed

    @classmethod
    def refusal(cls, context: Context) -> str | None:
        baked = any(has_bake(obj, FLIGHT) for obj in roster(context.scene, "spiral"))
        return None if baked else "Bake a flight first"

    def work(self, context: Context) -> Work[str]:
        path, scene = self.destination(), context.scene
        spirals = [obj for obj in subjects(context, "spiral") if has_bake(obj, FLIGHT)]
        if not spirals:
            raise EncounterError("No selected spiral is baked: click Bake Flight first")
        motions: dict[Object, Motion] = {}
        for obj in spirals:
            if is_out_of_date(context, obj, FLIGHT):
                self.warn(f"The bake of '{obj.name}' is out of date, and is written as it plays")
            for missile in baked_missiles(obj).values():
                if alive(missile, scene) and fcurves.keyed_span(missile):
                    motions[missile] = yield from _motion_of(context, missile)
        if not motions:
            raise EncounterError("The missiles have been deleted: click Bake Flight first")

        with ExitStack() as stack:
            objects = [part for obj in spirals for part in _objects_of(obj, scene)]
            for obj in spirals:
                objects += stack.enter_context(ribbons_for_smoke(context, obj, motions))
            first, last = _frame_range(objects, Clock.of(scene))
            draft = Path(stack.enter_context(tempfile.TemporaryDirectory()), f"shot{self.suffix}")
            write_shot(context, TYPED[self.suffix], draft, set(objects), first, last)
            with (
                self.saving(context) as files,
                files.open(path) as file,
                draft.open("rb") as source,
            ):
                shutil.copyfileobj(source, file)
        return f"Exported frames {first} to {last} to {path.name}"


def _motion_of(context: Context, missile: Object) -> Work[Motion]:
    if motion := keyed_motion(missile, context.scene):
        return motion
    clock, track = Clock.of(context.scene), Track(world_matrix, missile)
    first, last = np.array(fcurves.keyed_span(missile)) / clock.stretch
    frames = np.union1d([first, last], np.arange(math.ceil(first), last))
    rows = yield from record_on(context, frames, [track])
    matrices, times = track.array()[rows], clock.seconds(frames)
    whole = times[:1], np.ones((1, 3))
    return Motion(missile.name_full, times, matrices[:, :3, 3], rotation_of(matrices), whole)


def _objects_of(spiral: Object, scene: Scene) -> list[Object]:
    """What its bake made or flew, whatever hangs on that, and its chase cameras."""
    made = outputs_of(spiral, FLIGHT.name).items()
    own = [block for key, block in made if isinstance(block, Object) and key not in PUFFS]
    roots = {*own, *filter(None, [partner_of(spiral, FLIGHT.name)]), *cameras_of(spiral, scene)}
    return [obj for obj in scene.objects if not roots.isdisjoint(lineage(obj))]


def _frame_range(objects: list[Object], clock: Clock) -> tuple[int, int]:
    """From before anything appears until all has ended. A scene cannot start before frame 0."""
    # Not the clocks of the smoke, nor the user's own animation, which may go on for ever.
    curves = [
        curve for obj in objects for curve in baked_curves(obj) if curve.data_path != f'["{CLOCK}"]'
    ]
    spans = [curve.range()[:] for curve in curves]
    spans += filter(None, (fcurves.keyed_span(obj) for obj in objects if obj.type == "CAMERA"))
    frames = np.array(spans or [(clock.first, clock.last)]) / clock.stretch
    first = max(math.floor(frames.min()), 0)
    return first, max(math.ceil(frames.max()), first + 1)
