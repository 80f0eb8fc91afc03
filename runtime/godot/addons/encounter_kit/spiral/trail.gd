# Interface 2
class_name EncounterKitTrail
extends MeshInstance3D
## What one missile leaves behind: a ribbon, or a short flame and puffs of smoke.

const SHADER := preload("ribbon.gdshader")
## In widths of the trail.
const PUFF_SPACING := 0.6
const FLAME_LENGTH := 9.0
const MOST_PUFFS := 300

var _effects: EncounterKitEffects
var _missile: Node3D
var _is_smoke: bool
var _color: Color
var _width: float
var _smoke_life: float
var _ribbon_life: float
var _burn: float
var _nozzle: float
var _spacing: float
var _to_next_puff := 0.0
var _last: Vector3
# Two of each for every point of the ribbon. A normal holds the direction, and a UV side and birth.
var _vertices := PackedVector3Array()
var _normals := PackedVector3Array()
var _uvs := PackedVector2Array()
var _material := ShaderMaterial.new()


## The flight that is left is so many `metres` and `seconds` long.
func _init(
	spiral: EncounterKitSpiral, effects: EncounterKitEffects, missile: Node3D,
	metres: float, seconds: float
) -> void:
	var look := EncounterKitLook.named(spiral.look)
	_effects = effects
	_missile = missile
	_is_smoke = spiral.trail_style == "SMOKE"
	_color = spiral.trail_color
	_width = spiral.trail_width
	_smoke_life = spiral.trail_life
	_nozzle = 0.0 if spiral.projectile else spiral.size * look.nozzle
	_spacing = maxf(_width * PUFF_SPACING, metres / MOST_PUFFS)
	_last = missile.position
	var flame := minf(FLAME_LENGTH * _width / maxf(metres, _width), 1.0)
	_ribbon_life = seconds * (flame if _is_smoke else spiral.trail_length)
	_burn = _ribbon_life * 0.6 if look.burns else 0.0
	mesh = ArrayMesh.new()
	material_override = _material
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	extra_cull_margin = _width
	_material.shader = SHADER
	_material.render_priority = 1
	_material.set_shader_parameter("life", _ribbon_life)
	_material.set_shader_parameter("width", _width)
	_material.set_shader_parameter("tint", _color)
	_material.set_shader_parameter("hot_share", (1.0 if _is_smoke else 0.3) if look.burns else 1e-4)


## The missile has flown on to `place` in `delta` seconds.
func extend(place: Vector3, nose: Vector3, delta: float) -> void:
	var nozzle := place - nose * _nozzle
	if _is_smoke:
		_leave_smoke(nozzle, delta)
	_last = nozzle
	for side: float in [-1.0, 1.0]:
		_vertices.append(nozzle)
		_normals.append(nose)
		_uvs.append(Vector2(side, _effects.now))
	while _uvs.size() > 4 and _uvs[2].y < _effects.now - _ribbon_life:
		_vertices = _vertices.slice(2)
		_normals = _normals.slice(2)
		_uvs = _uvs.slice(2)
	if _vertices.size() >= 4:
		var arrays := []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = _vertices
		arrays[Mesh.ARRAY_NORMAL] = _normals
		arrays[Mesh.ARRAY_TEX_UV] = _uvs
		mesh.clear_surfaces()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLE_STRIP, arrays)


## Whether any of it still shows, or may yet.
func fade() -> bool:
	_material.set_shader_parameter("now", _effects.now)
	return is_instance_valid(_missile) or (_uvs and _uvs[-1].y + _ribbon_life > _effects.now)


func _leave_smoke(nozzle: Vector3, delta: float) -> void:
	var distance := _last.distance_to(nozzle)
	# A missile that is dragged far by its target does not spend every puff on one step.
	var spacing := maxf(_spacing, distance / MOST_PUFFS)
	var girth := maxf(_width, _spacing / PUFF_SPACING * 0.7)
	while _to_next_puff < distance:
		var share := _to_next_puff / distance
		_effects.puffs.add(
			_last.lerp(nozzle, share), _effects.scatter() * _width * 0.7,
			girth * 0.55, girth * _effects.between(1.0, 1.9), _effects.now - delta * (1.0 - share),
			_smoke_life * _effects.between(0.65, 1.0), _burn, _color
		)
		_to_next_puff += spacing
	_to_next_puff -= distance
