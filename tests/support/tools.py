"""The operators that the user steers in a viewport."""

from encounter_kit.blender_addon.blockout.pointing import PointingTool
from encounter_kit.blender_addon.registration import ALL_FEATURES
from encounter_kit.blender_addon.ui.viewport_jobs import ViewportJob


def viewport_tools():
    classes = (cls for feature in ALL_FEATURES for cls in feature.classes)
    return [cls for cls in classes if issubclass(cls, ViewportJob | PointingTool)]
