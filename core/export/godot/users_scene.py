"""The scene that the first send writes, and that is the user's from then on."""

from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Vec3
from .actors import Record, headings_of, placed, vector
from .literals import Code, numbers, transform
from .project import LEVEL, Project
from .tscn import Node, Resources, free_name, scene_text

CAMERA_PITCH, CAMERA_DISTANCE = np.radians(48), 15.0
SKY_BACKGROUND, COLOR_AMBIENT, FILMIC, LIGHT_ONLY = 2, 2, 2, 1
FILL = np.array([0.2, 0.9, 0.38])


@dataclass(frozen=True, eq=False)
class Sun:
    towards: Vec3  # from the level to the sun, on Godot's axes
    color: tuple[float, ...]  # sRGB


USUAL_SUN = Sun(np.array([-0.5, 0.75, 0.43]), (1.0, 0.96, 0.9))


def users_scene(project: Project, player: Record, sun: Sun, *, first_person: bool) -> bytes:
    """Its light, camera and HUD are here and not in the level, where they could not be deleted."""
    resources = Resources()
    root = Node(free_name(project.name, {}), resources.file("PackedScene", project.path_of(LEVEL)))
    root.add(
        "Sun",
        "DirectionalLight3D",
        transform=_shining_from(sun.towards),
        light_color=_color(*sun.color),
        light_energy=0.55,
        shadow_enabled=True,
        directional_shadow_max_distance=60.0,
        script=resources.script("display/sun"),
    )
    # It casts no shadow, so under a roof it still tells floors from walls.
    root.add(
        "Fill",
        "DirectionalLight3D",
        transform=_shining_from(FILL),
        light_energy=0.45,
        light_specular=0.0,
        sky_mode=LIGHT_ONLY,
    )
    root.add("Sky", "WorldEnvironment", environment=_environment(resources))
    behind = headings_of(-vector(player["facing"])) if first_person else np.zeros(())
    view = placed(vector(player["position"]), behind, CAMERA_PITCH)
    view[:3, 3] += view[:3, 2] * CAMERA_DISTANCE
    root.add(
        "Camera",
        "Camera3D",
        transform=transform(view),
        fov=45.0,
        script=resources.script("player/camera"),
        encounter=root,
        first_person=first_person,
    )
    root.add("SectorFans", "Node3D", script=resources.script("display/sector_fans"), encounter=root)
    root.add("Markers", "Node3D", script=resources.script("display/markers"), encounter=root)
    overlay = root.add("Overlay", "CanvasLayer")
    overlay.add("Hud", "Control", script=resources.script("display/hud"), encounter=root)
    return scene_text(root, resources)


def _shining_from(way: Vec3) -> Code:
    x, y, z = way
    return transform(placed(way, np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))))


def _environment(resources: Resources) -> Code:
    horizon = _color(0.42, 0.5, 0.62)
    colors = {
        "sky_top_color": _color(0.16, 0.24, 0.42),
        "sky_horizon_color": horizon,
        "ground_horizon_color": horizon,
        "ground_bottom_color": _color(0.09, 0.11, 0.16),
    }
    sky = resources.add("Sky", {"sky_material": resources.add("ProceduralSkyMaterial", colors)})
    return resources.add(
        "Environment",
        {
            "background_mode": SKY_BACKGROUND,
            "sky": sky,
            "ambient_light_source": COLOR_AMBIENT,
            "ambient_light_color": _color(0.72, 0.8, 1.0),
            "ambient_light_energy": 0.25,
            "tonemap_mode": FILMIC,
            "tonemap_white": 3.0,
        },
    )


def _color(*rgb: float) -> Code:
    return numbers("Color", [*rgb, 1.0])
