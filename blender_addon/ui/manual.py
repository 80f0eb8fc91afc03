"""Opens the manual that ships inside the extension."""

from pathlib import Path
from typing import Any

import bpy

from ...core.errors import EncounterError
from ..context import Context
from . import props
from .operators import EncounterOperator

MANUAL = Path(__file__).resolve().parents[2] / "manual"


class WM_OT_encounter_manual(EncounterOperator):
    """Open this panel's page of the manual in the browser. It needs no network"""

    bl_idname = "wm.encounter_manual"
    bl_label = "Manual"
    bl_options = {"INTERNAL"}
    writes_data = False

    page: props.internal(bpy.props.StringProperty, "Its file's name, and after a # its section")

    def run(self, context: Context) -> None:
        name, mark, section = self.page.partition("#")
        if not (path := MANUAL / f"{name}.html").is_file():
            raise EncounterError("This copy has no manual: build the zip with scripts/build.py")
        bpy.ops.wm.url_open(url=path.as_uri() + mark + section)


def manual_button(layout: Any, page: str) -> None:
    layout.operator(
        WM_OT_encounter_manual.bl_idname, text="", icon="QUESTION", emboss=False
    ).page = page
