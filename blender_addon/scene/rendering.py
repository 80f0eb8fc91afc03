"""A render reads the file from another thread, and skips frames if the frame is set meanwhile."""

import bpy

RENDERING = "Blender is rendering: wait for the render to end, or stop it with Esc"


def is_rendering() -> bool:
    return bpy.app.is_job_running("RENDER")
