"""The part of demo.py that runs on the bpy wheel: demo_run.py PROFILE OUT [LEVEL]"""

import csv
import sys
import traceback
from pathlib import Path
from typing import Any

from checkout import leave
from installed import install_into

PICTURE_SIZE, PICTURE_SAMPLES = (960, 540), 12


def run(out: Path, level: Path | None) -> None:
    import bpy
    from demo_level import stage_on

    bpy.ops.wm.read_homefile(use_empty=True)
    if level is None:
        bpy.ops.encounter.add_demo()
        ball = bpy.data.objects["Ball"]
    else:
        ball = stage_on(level)
    scene = bpy.context.scene
    out.mkdir(parents=True, exist_ok=True)
    areas = areas_by_frame(scene, ball)
    with (out / "areas.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(areas)
    bpy.ops.wm.save_as_mainfile(filepath=str(out / "demo.blend"), compress=True)

    # Overlays are not rendered, so the picture gets them as meshes.
    bpy.ops.object.select_all(action="DESELECT")
    bpy.context.view_layer.objects.active = None
    bpy.ops.encounter.sector_to_mesh(form="STILL")
    bpy.ops.encounter.probe_to_mesh()
    scene.render.engine = "CYCLES"  # needs neither a screen nor a graphics card
    scene.cycles.samples, scene.cycles.max_bounces = PICTURE_SAMPLES, 4
    scene.cycles.denoising_prefilter = "FAST"
    scene.render.resolution_x, scene.render.resolution_y = PICTURE_SIZE
    scene.render.resolution_percentage = 100
    picture = scene.render.image_settings
    if hasattr(picture, "media_type"):
        picture.media_type = "IMAGE"
    picture.file_format, scene.render.filepath = "PNG", str(out / "demo.png")
    bpy.ops.render.render(write_still=True)
    print(f"Areas under '{ball.name}', in m2:")
    for row in (areas[0], *areas[1:121:12]):
        print("".join(f"{cell:>16}" for cell in row))
    print(f"Wrote demo.blend, demo.png and areas.csv to {out}")


def areas_by_frame(scene: Any, ball: Any) -> list[list[str]]:
    names = [name for name in ball.keys() if name.startswith("area_")] + ["drag"]  # noqa: SIM118
    shown, rows = scene.frame_current, [["frame", *names]]
    for frame in range(scene.frame_start, scene.frame_end + 1):
        scene.frame_set(frame)
        rows.append([str(frame), *(f"{ball[name]:.6f}" for name in names)])
    scene.frame_set(shown)
    return rows


def main() -> None:
    profile, out, *level = map(Path, sys.argv[1:])
    try:
        install_into(profile)
        run(out, level[0] if level else None)
    except RuntimeError as error:
        print(error, file=sys.stderr)
        leave(1)
    except Exception:
        traceback.print_exc()
        leave(1)
    leave()


if __name__ == "__main__":
    main()
