class_name EncounterKitSectorFans
extends Node3D
## Draws each guard's sector on the floor, cut off where a wall hides the standing player, and in
## the colour of its state.

const RAY_ANGLE := deg_to_rad(2.5)
## So many rays are cast in a step. With more guards in view, each fan is cut less often.
const RAYS_A_STEP := 32
const MOST_RAYS := 64
## Metres above and below a guard's floor within which other floors are painted too.
const ABOVE := 1.1
const BELOW := 2.0
const SHADER := preload("sector_fan.gdshader")

@export var encounter: EncounterKitEncounter
## Fans further than this from the player are hidden.
@export_range(0, 200, 1, "or_greater", "suffix:m") var draw_distance := 40.0

var _fans: Dictionary[int, MeshInstance3D] = {}  # by the actor's instance id
var _next := 0
var _budget := 0
var _mesh := BoxMesh.new()


func _ready() -> void:
	process_physics_priority = EncounterKitEncounter.PRIORITY + 1
	_mesh.size = Vector3(2, 2, 2)


func _physics_process(_delta: float) -> void:
	if not (encounter and encounter.simulation):
		return
	var actors := encounter.simulation.actors
	var camera := get_viewport().get_camera_3d()
	var view: Array = camera.get_frustum() if camera else []
	_budget = mini(_budget, 0) + RAYS_A_STEP
	for _turn in actors.size():
		if _budget <= 0:
			break
		_next = (_next + 1) % actors.size()
		var actor := actors[_next]
		if is_instance_valid(actor) and actor.sector and actor.reacts and _shows(actor, view):
			_budget -= _cut(actor)
		elif is_instance_valid(actor) and not actor.sector and actor.get_instance_id() in _fans:
			_fans[actor.get_instance_id()].hide()


static func _shows(actor: EncounterKitActor, view: Array) -> bool:
	for plane: Plane in view:
		if plane.distance_to(actor.origin) > actor.sector.radius:
			return false
	return true


## Returns the number of rays that it took.
func _cut(actor: EncounterKitActor) -> int:
	var sector := actor.sector
	var fan := _fan_of(actor)
	var eye := actor.eye()
	var is_near := eye.distance_to(encounter.target.feet) < draw_distance + sector.radius
	fan.visible = is_visible_in_tree() and is_near and sector.radius > 0.0 and not actor.is_switched_off()
	if not fan.visible:
		return 0
	var world := encounter.world
	var below := world.first_solid(eye, eye + Vector3.DOWN * sector.radius)
	var floor_height: float = below.position.y if below else actor.origin.y - actor.origin_height
	var angle := deg_to_rad(sector.angle)
	var count := clampi(ceili(angle / RAY_ANGLE) + 1, 2, MOST_RAYS)
	var turn := EncounterKitActor.heading_of(sector.basis.z)
	var rise := floor_height + world.body.sight_height - eye.y
	var reach := sqrt(maxf(sector.radius * sector.radius - rise * rise, 1e-4))
	var shares := PackedFloat32Array()
	shares.resize(MOST_RAYS)
	shares.fill(1.0)
	for ray in count if sector.use_occlusion else 0:
		var bearing := actor.heading + turn + angle * (ray / (count - 1.0) - 0.5)
		var way := Vector3(sin(bearing) * reach, rise, cos(bearing) * reach)
		var hit := world.first_opaque(eye, eye + way)
		if hit:
			shares[ray] = eye.distance_to(hit.position) / sector.radius
	var middle := floor_height + (ABOVE - BELOW) / 2.0 - actor.origin.y
	var axes := Basis(Vector3.UP, turn).scaled(Vector3(reach, (ABOVE + BELOW) / 2.0, reach))
	fan.transform = Transform3D(axes, Vector3(sector.position.x, middle, sector.position.z))
	var material: ShaderMaterial = fan.material_override
	material.set_shader_parameter(&"shares", shares)
	material.set_shader_parameter(&"count", count)
	material.set_shader_parameter(&"angle", angle)
	material.set_shader_parameter(&"inner", sector.inner_radius / sector.radius)
	material.set_shader_parameter(&"color", EncounterKitHud.COLORS[actor.mind.state])
	return count


## It is a child of the actor, so it follows on every step, however seldom it is cut.
func _fan_of(actor: EncounterKitActor) -> MeshInstance3D:
	var id := actor.get_instance_id()
	if id not in _fans:
		var fan := MeshInstance3D.new()
		var material := ShaderMaterial.new()
		material.shader = SHADER
		fan.mesh = _mesh
		fan.material_override = material
		fan.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
		actor.add_child(fan, false, Node.INTERNAL_MODE_BACK)
		_fans[id] = fan
	return _fans[id]
