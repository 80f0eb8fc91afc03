"""Before format 3, a chase camera did not note the flight that it was keyed for."""

from typing import Any

import bpy
from bpy.types import Object

from ..animation.fcurves import location_digest
from ..baking.outputs import outputs_of
from ..scene.objects import is_editable


def note_chased_flights(spirals: list[Object]) -> None:
    """Or it would take its missile for retimed, and be keyed anew as the file opens."""
    camera: Any
    for camera in bpy.data.objects if spirals else ():
        spiral = camera.get("chase_spiral") if camera.type == "CAMERA" else None
        if spiral in spirals and is_editable(camera) and "chase_flight" not in camera:
            stem = f"missile {camera.get('chase_missile')} "
            for key, missile in outputs_of(spiral, "FLIGHT").items():
                if key.startswith(stem):
                    camera["chase_flight"] = location_digest(missile)
