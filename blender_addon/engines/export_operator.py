"""File > Export > Encounter."""

from contextlib import suppress
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty
from bpy.types import Event

from ...core.engines.document import Records, document_chunks
from ...core.engines.files import Drafts
from ...core.engines.table import table_chunks
from ...core.errors import EncounterError
from ...core.work import Work, part
from ..baking.bakes import registered_kinds
from ..baking.freshness import is_out_of_date
from ..context import Context
from ..scene.engine import engine_of
from ..scene.records import records_of
from ..scene.settings import settings
from ..ui.operators import Status
from ..ui.saving import SaveOperator, file_filter
from . import model
from .contents import Contents
from .recording import record_cast
from .sections import Sections
from .settings import ENGINES

SUFFIX = ".json"


class ENCOUNTER_OT_export(SaveOperator):
    """Write the encounter as JSON in an engine's axes and units, with a CSV and a .glb if wanted"""

    bl_idname = "encounter.export"
    bl_label = "Export Encounter"
    suffix = SUFFIX

    engine: EnumProperty(
        name="Engine",
        description="Whose axes and units to write; the scene's engine if left out",
        items=ENGINES,
        options={"SKIP_SAVE"},
    )
    use_csv: BoolProperty(
        name="CSV of Curves", description="Also write the keyed properties as a .csv beside it"
    )
    use_glb: BoolProperty(
        name="Animated .glb",
        description="Also write the models and their motion as a .glb beside it",
    )
    filter_glob: file_filter(SUFFIX)

    def invoke(self, context: Context, event: Event) -> Status:
        if not self.properties.is_property_set("engine"):
            self.engine = settings(context.scene).engine
        return super().invoke(context, event)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "engine")
        column = layout.column(heading="Also")
        for name, suffix in (("use_csv", ".csv"), ("use_glb", ".glb")):
            column.prop(self, name)
            # The browser itself only warns about the JSON file.
            with suppress(EncounterError, OSError):
                if (
                    getattr(self, name)
                    and (beside := self.destination().with_suffix(suffix)).exists()
                ):
                    column.label(text=f"Replaces {beside.name}", icon="ERROR")

    def work(self, context: Context) -> Work[str | None]:
        scene, path = context.scene, self.destination()
        engine = engine_of(
            scene, self.engine if self.properties.is_property_set("engine") else None
        )
        contents = Contents.of(context)
        if not contents.objects:
            raise EncounterError("There is nothing to export: select objects, or give them roles")
        if self.use_glb:
            model.require_exporter(context)
        modelled = model.model_objects(scene, contents) if self.use_glb else []
        self._warn_of_stale_bakes(context, contents)

        with Drafts() as drafts:
            with drafts.open(path) as file:  # first, so that a bad path is refused at once
                playing = record_cast(context, contents, model.self_moving(modelled))
                recording = yield from part(playing, 0.0, 0.6)
                sections = Sections(context, Records(engine), contents, recording, self.warn)
                for chunk in document_chunks(sections.header(), sections.arrays()):
                    file.write(chunk)
                    yield 0.7
            written = [path]
            if self.use_csv:
                written.append(path.with_suffix(".csv"))
                with drafts.open(written[-1]) as file:
                    file.writelines(table_chunks(recording.times, recording.curves))
            if self.use_glb:
                written.append(path.with_suffix(".glb"))
                with drafts.open(written[-1]) as file:
                    yield 0.8
                    file.writelines(model.model_chunks(context, contents, modelled, recording))
        return f"Wrote {', '.join(each.name for each in written)} for {engine.label}"

    def _warn_of_stale_bakes(self, context: Context, contents: Contents) -> None:
        for owner in (context.scene, *contents.objects):
            for name in [record.name for record in records_of(owner)]:
                kind = registered_kinds.get(name)
                if kind is None or kind.scene_wide != (owner == context.scene):
                    continue
                try:
                    stale = is_out_of_date(context, owner, kind)
                except EncounterError:
                    stale = True
                if stale:
                    self.warn(f"The {kind.label} bake of '{owner.name}' is out of date: bake again")


def _menu_entry(menu: Any, context: object = None) -> None:
    menu.layout.operator(ENCOUNTER_OT_export.bl_idname, text="Encounter (.json)")


def add_to_menu() -> None:
    bpy.types.TOPBAR_MT_file_export.append(_menu_entry)


def remove_from_menu() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_menu_entry)
