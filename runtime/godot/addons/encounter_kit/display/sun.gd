extends DirectionalLight3D
## Keeps the level as bright in the Compatibility renderer as in the others. That one adds a light
## with shadows to the finished picture, where it counts several times over.

const COMPATIBILITY_SHARE := 0.25


func _ready() -> void:
	if shadow_enabled and RenderingServer.get_current_rendering_method() == "gl_compatibility":
		light_energy *= COMPATIBILITY_SHARE
