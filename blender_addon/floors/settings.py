"""`scene.encounter.surfaces` and `obj.encounter.floor`."""

from bpy.types import Collection, Material, PropertyGroup

from ..ui import props


class SurfaceSettings(PropertyGroup):
    name: props.text("Name", "Names the baked properties", structure=True)
    color: props.color("Color", "Its colour in overlays and plans", (0.3, 0.6, 0.9))
    drag: props.number("Drag", "Speed lost on it, in 1/s", 0.0, min=0.0, structure=True)
    priority: props.integer("Priority", "Of coplanar floors, the higher counts", 0, structure=True)
    material: props.pointer("Material", "Faces with this material have this surface", Material)
    collection: props.pointer("Collection", "Objects in it have this surface", Collection)


class FloorSettings(props.RoleSettings):
    surface: props.text("Surface", "The surface that this floor has", structure=True)


class FloorFields:
    surfaces: props.items("Surfaces", "The kinds of floor in this scene", SurfaceSettings)
