"""Runs inside a windowed Blender: installs the built zip, and steps the planned window tests."""

import faulthandler
import json
import os
import runpy
import sys
import traceback
import unittest
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "scripts")]
sys.dont_write_bytecode = True
SECONDS_A_TEST = int(os.environ["ENCOUNTER_TIME_LIMIT"])


def run_all(plan):
    from support.window import Ui

    for nodeid, path, name in plan:
        print(f"@@begin {nodeid}", flush=True)
        faulthandler.dump_traceback_later(SECONDS_A_TEST, exit=True)
        try:
            ui = Ui()
            yield from ui.start()
            yield from runpy.run_path(path)[name](ui)
            yield from ui.settle()
        except unittest.SkipTest as reason:
            print(f"@@skip {reason}")
        except Exception:
            traceback.print_exc()
        sys.stderr.flush()
        print("@@end", flush=True)


def main():
    from checkout import leave
    from installed import MODULE, install_into

    plan = Path(sys.argv[-1])
    faulthandler.dump_traceback_later(SECONDS_A_TEST, exit=True)
    try:
        install_into(plan.parent)
        # The tests know the installed extension by the package's own name.
        for name in [name for name in sys.modules if name.startswith(MODULE)]:
            sys.modules[name.replace(MODULE, "encounter_kit")] = sys.modules[name]
    except Exception:
        traceback.print_exc()
        leave(1)
    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.view.smooth_view = 0
    # Smoothing doubles the cost of a redraw where there is no graphics card.
    bpy.context.preferences.system.viewport_aa = "OFF"
    bpy.context.preferences.system.use_overlay_smooth_wire = False
    steps = run_all(json.loads(plan.read_text()))

    def step():
        try:
            return next(steps) or 0.01
        except StopIteration:
            leave()
        except BrokenPipeError:  # pytest has stopped early
            os._exit(1)

    bpy.app.timers.register(step, first_interval=0.5, persistent=True)


main()
