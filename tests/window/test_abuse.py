"""Random keys and clicks while a modal operator runs, and Esc at the end."""

import random

import bpy
import numpy as np
from support.blockouts import room
from support.playing import add_at
from support.scenes import cube, data_counts, plane, select
from support.tools import viewport_tools
from support.users_data import is_piece, snapshot

from encounter_kit.blender_addon.live.scheduler import running_jobs

# With Blender's own for Edit Mode, Delete, Move, Hide, Add and playback.
KEYS = (*"WASDCVRXGHZ", "SPACE", "TAB", "DEL", "BACK_SPACE", "WHEELUPMOUSE", "LEFTMOUSE")
EVENTS = 10


def state(ui):
    """Without the pieces that a click of a blockout tool is meant to add."""
    objects = [obj for obj in bpy.data.objects if not is_piece(obj)]
    poses = {obj.name: np.array(obj.matrix_world).tolist() for obj in objects}
    shown = [obj.visible_get() for obj in objects]
    playing = ui.window.screen.is_animation_playing
    return snapshot(), poses, shown, bpy.context.mode, playing


def pieces():
    return [obj.name for obj in bpy.data.objects if is_piece(obj)]


def build_room(ui):
    plane(size=(16, 12))
    cube("Wall", (0, 0, 1), (0.4, 4, 2))
    room("Annex", 3, -5, 4, 4, use_ceiling=False)
    add_at(ui, "player", (-3, -3, 0))
    select(add_at(ui, "guard", (2, 3, 0)))
    bpy.context.scene.encounter.cell_size = 1
    bpy.ops.encounter.map_layout()
    yield from ui.look(distance=20)
    ui.mark_undo()


def start(ui, tool):
    yield from ui.move(ui.pixel((0, -4, 0)))
    with ui.in_viewport():
        operator = getattr(bpy.ops.encounter, tool.bl_idname.removeprefix("encounter."))
        assert operator("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from ui.wait_until(lambda: all(job.is_steered for job in running_jobs))


def is_running(ui):
    return any(each.bl_idname.startswith("ENCOUNTER") for each in ui.window.modal_operators)


def hammer(ui, seed):
    """Until a click ends the tool, after which the keys would be Blender's."""
    chance, region = random.Random(seed), ui.region
    for _ in range(EVENTS):
        if chance.random() < 0.3:
            x, y = chance.random() * region.width, chance.random() * region.height
            yield from ui.move((region.x + x, region.y + y))
        held = chance.choice([{}, {}, {}, {"ctrl": True}, {"shift": True}])
        yield from ui.event(chance.choice(KEYS), chance.choice(["PRESS", "RELEASE"]), **held)
        if not is_running(ui):
            return


def test_whatever_is_pressed_in_any_tool_esc_leaves_the_file_as_it_was(ui):
    yield from build_room(ui)
    before = state(ui)

    for tool in viewport_tools():
        drawn, counts = pieces(), data_counts()
        yield from start(ui, tool)
        yield from hammer(ui, tool.bl_idname)
        yield from ui.press("ESC")
        yield from ui.wait_until(lambda: not running_jobs and not is_running(ui))
        assert state(ui) == before, tool.bl_label
        assert data_counts() == counts or pieces() != drawn, tool.bl_label
