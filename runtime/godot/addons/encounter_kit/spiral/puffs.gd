class_name EncounterKitPuffs
extends MultiMeshInstance3D
## Smoke and fire. Each puff is written once, and the shader works out the rest from its age.

const SHADER := preload("puff.gdshader")
## Past this many at once, the oldest go early.
const CAPACITY := 16384
const EVERYWHERE := AABB(Vector3.ONE * -1e5, Vector3.ONE * 2e5)

var _added := 0
var _shown_until := 0.0
var _material := ShaderMaterial.new()


func _init() -> void:
	_material.shader = SHADER
	material_override = _material
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF


## It is `thrown` so far from `place` as it swells, and glows for `burn` seconds.
func add(
	place: Vector3, thrown: Vector3, first_radius: float, last_radius: float,
	birth: float, life: float, burn: float, color: Color
) -> void:
	if not multimesh:
		multimesh = _empty_multimesh()
	# The transform carries the numbers: some renderers keep custom data in 16 bits.
	var sizes := Vector3(first_radius, last_radius, burn)
	var times := Vector3(birth, life, fmod(_added * 0.618034, 1.0))
	multimesh.set_instance_transform(_added % CAPACITY, Transform3D(thrown, sizes, times, place))
	multimesh.set_instance_color(_added % CAPACITY, color)
	_added += 1
	multimesh.visible_instance_count = mini(_added, CAPACITY)
	_shown_until = maxf(_shown_until, birth + life)


## Whether any puff is left.
func show_at(time: float) -> bool:
	if _added > 0 and time > _shown_until:
		_added = 0
		_shown_until = 0.0
		multimesh.visible_instance_count = 0
	_material.set_shader_parameter("now", time)
	return _added > 0


static func _empty_multimesh() -> MultiMesh:
	var made := MultiMesh.new()
	made.mesh = QuadMesh.new()
	made.transform_format = MultiMesh.TRANSFORM_3D
	made.use_colors = true
	made.custom_aabb = EVERYWHERE
	made.instance_count = CAPACITY
	return made
