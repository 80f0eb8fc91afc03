"""Sets Solid shading up for a blockout."""

from typing import Any


def show_grids(space: Any) -> None:
    """Only where it has Blender's own colouring: any other is the user's choice."""
    if space is not None and space.type == "VIEW_3D" and space.shading.color_type == "MATERIAL":
        space.shading.color_type = "TEXTURE"
        # Without these, a wall and the floor behind it have no edge.
        space.shading.show_cavity, space.shading.cavity_type = True, "BOTH"
        if space.shading.light == "STUDIO" and space.shading.studio_light == "Default":
            space.shading.studio_light = "paint.sl"  # the usual one leaves walls dark from above
        space.overlay.show_relationship_lines = False  # from each opening to its room
