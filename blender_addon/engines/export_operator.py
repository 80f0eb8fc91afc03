"""File > Export > Encounter."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty
from bpy.types import Event

from ...core.errors import EncounterError
from ...core.export.godot.imports import first_imports
from ...core.export.json.document import Records, document_chunks
from ...core.export.table import table_chunks
from ...core.work import Work, part
from ..context import Context
from ..scene.engine import engine_of
from ..scene.settings import settings
from ..scene.units import Clock
from ..ui.operators import Status
from ..ui.saving import SaveOperator, file_filter
from ..ui.translation import layout_of
from . import model
from .contents import Contents
from .ids import remember_ids
from .recording import record_cast
from .rules import Rules, read_rules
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
    keep_ids: BoolProperty(
        name="Keep IDs",
        description="Store each object's ID in the .blend, so that renaming it does not change it",
    )
    filter_glob: file_filter(SUFFIX)

    def invoke(self, context: Context, event: Event) -> Status:
        if not self.properties.is_property_set("engine"):
            self.engine = settings(context.scene).engine
        return super().invoke(context, event)

    def draw(self, context: Context) -> None:
        layout = layout_of(self)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "engine")
        column = layout.column(heading="Also")
        column.prop(self, "use_csv")
        column.prop(self, "use_glb")
        layout.prop(self, "keep_ids")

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

        table, glb = path.with_suffix(".csv"), path.with_suffix(".glb")
        side_files = [table] * self.use_csv + [glb] * self.use_glb
        with self.saving(context, *side_files) as files:
            with files.open(path) as file:  # first, so that a bad path is refused at once
                playing = record_cast(context, contents, model.self_moving(modelled))
                recording = yield from part(playing, 0.0, 0.4)
                rules = yield from part(read_rules(context, engine), 0.4, 0.7)
                self._warn_of(rules)
                sections = Sections(context, Records(engine), contents, recording, self.warn)
                arrays = {**sections.arrays(), "rules": rules.record}
                for chunk in document_chunks(sections.header(), arrays):
                    file.write(chunk)
                    yield 0.7
            if self.use_csv:
                with files.open(table) as file:
                    file.writelines(table_chunks(recording.times, recording.curves))
            if self.use_glb:
                with files.open(glb) as file:
                    yield 0.8
                    file.writelines(
                        model.model_chunks(context, contents, modelled, recording, rules.ids)
                    )
            for beside, data in first_imports(side_files, Clock.of(scene).fps).items():
                files.hand_over(beside, data)
        if self.keep_ids:
            remember_ids(rules.ids, {*rules.objects, *modelled})
        return f"Wrote {', '.join(each.name for each in (path, *side_files))} for {engine.label}"

    def _warn_of(self, rules: Rules) -> None:
        for warning in rules.stale:
            self.warn(warning)
        if rules.problem:
            self.warn(f"The file has no rules. {rules.problem}")


def _menu_entry(menu: Any, context: object = None) -> None:
    layout_of(menu).operator(ENCOUNTER_OT_export.bl_idname, text="Encounter (.json)")


def add_to_menu() -> None:
    bpy.types.TOPBAR_MT_file_export.append(_menu_entry)


def remove_from_menu() -> None:
    bpy.types.TOPBAR_MT_file_export.remove(_menu_entry)
