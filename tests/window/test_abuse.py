"""Random keys and clicks while a modal operator runs, and Esc at the end."""

import random

import bpy
import numpy as np
from support.playing import add_at
from support.scenes import cube, data_counts, plane, select
from support.users_data import snapshot

from encounter_kit.blender_addon.live.scheduler import running_jobs

# With Blender's own for Edit Mode, Delete, Move, Hide, Add and playback.
KEYS = (*"WASDCVRXGHZ", "SPACE", "TAB", "DEL", "BACK_SPACE", "WHEELUPMOUSE", "LEFTMOUSE")
EVENTS = 25


def state(ui):
    poses = {obj.name: np.array(obj.matrix_world).tolist() for obj in bpy.data.objects}
    shown = [obj.visible_get() for obj in bpy.data.objects]
    playing = ui.window.screen.is_animation_playing
    return snapshot(), data_counts(), poses, shown, bpy.context.mode, playing


def build_room(ui):
    plane(size=(16, 12))
    cube("Wall", (0, 0, 1), (0.4, 4, 2))
    add_at(ui, "player", (-3, -3, 0))
    select(add_at(ui, "guard", (2, 3, 0)))
    yield from ui.look(distance=20)
    ui.mark_undo()


def start(ui, operator):
    with ui.in_viewport():
        assert getattr(bpy.ops.encounter, operator)("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    yield from ui.wait_until(lambda: running_jobs[0].is_steered)


def hammer(ui, seed):
    chance, region = random.Random(seed), ui.region
    for _ in range(EVENTS):
        if chance.random() < 0.3:
            x, y = chance.random() * region.width, chance.random() * region.height
            yield from ui.move((region.x + x, region.y + y))
        held = chance.choice([{}, {}, {}, {"ctrl": True}, {"shift": True}])
        yield from ui.event(chance.choice(KEYS), chance.choice(["PRESS", "RELEASE"]), **held)


def test_whatever_is_pressed_esc_leaves_the_file_as_it_was(ui):
    yield from build_room(ui)
    before = state(ui)

    for seed, operator in enumerate(("playtest", "draw_patrol")):
        yield from start(ui, operator)
        yield from hammer(ui, seed)
        yield from ui.press("ESC")
        yield from ui.wait_until(lambda: not running_jobs)
        assert state(ui) == before, operator
