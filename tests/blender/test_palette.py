import bpy
import numpy as np
import pytest
from support.color_vision import VISIONS, least_difference

from encounter_kit.blender_addon.floors.tagging import SURFACE_COLORS
from encounter_kit.blender_addon.probes.overlay import probe_drawing
from encounter_kit.blender_addon.scene.preferences import ADD_ON
from encounter_kit.blender_addon.stealth.reach import SHADES
from encounter_kit.blender_addon.viewport.drawing import ALERT, CALM
from encounter_kit.blender_addon.viewport.overlays import drawings
from encounter_kit.blender_addon.viewport.palette import PALETTE
from encounter_kit.core.plans.colormap import COLORMAP

SHOWN_TOGETHER = {
    "overlays": [color for color, _, _ in PALETTE.values()],
    "surfaces": SURFACE_COLORS,
    "exposure": COLORMAP,
    "reach": [color for _, color in SHADES],
}


@pytest.fixture
def preferences():
    add_ons = bpy.context.preferences.addons
    add_on = add_ons.new()
    add_on.module = ADD_ON
    yield add_on.preferences
    add_ons.remove(add_on)


def test_the_simulation_confuses_a_red_and_a_green():
    pair = (0.8, 0.35, 0.2), (0.4, 0.55, 0.2)

    assert least_difference("deuteranopia", pair) < 5 < 15 < least_difference("normal", pair)


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("name", SHOWN_TOGETHER)
def test_default_colours_are_told_apart_with_any_colour_vision(name, vision):
    # Thin lines need more than areas do.
    needed = 12 if name == "overlays" and vision != "tritanopia" else 9

    assert least_difference(vision, SHOWN_TOGETHER[name]) >= needed


def colors_shown():
    (drawing,) = drawings(bpy.context)
    return [
        {tuple(np.round(color[:3], 3)) for color in colors}
        for colors in (
            [lines.color for lines in drawing.lines],
            [color for fill in drawing.fills for color in fill.colors.reshape(-1, 4)],
            [label.color for label in drawing.labels],
        )
    ]


def test_a_chosen_colour_replaces_its_default_at_once_and_computes_nothing(preferences):
    bpy.ops.encounter.add_probe()
    before, computations = colors_shown(), probe_drawing.computations
    assert all({ALERT[:3], CALM[:3]} <= colors for colors in before)

    for chosen in ((1.0, 0.0, 1.0), (0.0, 0.0, 0.5)):
        preferences.color_alert = chosen
        assert colors_shown() == [colors - {ALERT[:3]} | {chosen} for colors in before]
    assert drawings(bpy.context) == drawings(bpy.context)  # so the GPU's batches are kept
    assert probe_drawing.computations == computations

    bpy.ops.encounter.probe_to_mesh()
    assert bpy.data.materials["Probe A"].diffuse_color[:3] == pytest.approx((0, 0, 0.214), abs=1e-3)
    preferences.property_unset("color_alert")
    assert colors_shown() == before
