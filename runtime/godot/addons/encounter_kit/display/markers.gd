class_name EncounterKitMarkers
extends Node3D
## Draws bullets as streaks, and rings at the stops that are left and at the ends of links.

## The seconds of its flight that a bullet's streak covers.
const STREAK_TIME := 0.05
const RING_WIDTH := 0.06

@export var encounter: EncounterKitEncounter
@export var bullet_color := Color(1.0, 0.75, 0.25)
@export_range(0, 0.5, 0.01, "suffix:m") var bullet_width := 0.08
@export var stop_color := Color(1.0, 0.82, 0.3)
@export var link_color := Color(0.35, 0.8, 1.0)

var _streaks := MultiMesh.new()
var _rings := MultiMesh.new()


func _ready() -> void:
	var ring := TorusMesh.new()
	ring.inner_radius = 1.0 - 2.0 * RING_WIDTH
	ring.outer_radius = 1.0
	_add(_streaks, SphereMesh.new())
	_add(_rings, ring)


func _process(_delta: float) -> void:
	if encounter and encounter.simulation:
		_draw_streaks()
		_draw_rings()


func _add(many: MultiMesh, mesh: PrimitiveMesh) -> void:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	mesh.material = material
	many.transform_format = MultiMesh.TRANSFORM_3D
	many.use_colors = true
	many.mesh = mesh
	var shown := MultiMeshInstance3D.new()
	shown.multimesh = many
	shown.top_level = true
	shown.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	add_child(shown)


func _draw_streaks() -> void:
	var bullets := encounter.simulation.bullets.flying
	_make_room(_streaks, bullets.size())
	for index in bullets.size():
		var bullet := bullets[index]
		var flown := bullet.start.distance_to(bullet.position)
		var length := clampf(bullet.velocity.length() * STREAK_TIME, bullet_width, flown + bullet_width)
		var way := bullet.velocity.normalized()
		var size := Basis.from_scale(Vector3(bullet_width, length, bullet_width))
		var axes := Basis(Quaternion(Vector3.UP, way)) * size
		_streaks.set_instance_transform(index, Transform3D(axes, bullet.position - way * length / 2.0))
		_streaks.set_instance_color(index, bullet_color)


func _draw_rings() -> void:
	var left := encounter.stops.slice(encounter.stops_met)
	var links := encounter.world.links
	_make_room(_rings, left.size() + 2 * links.size())
	var index := 0
	for stop: EncounterKitStop in left:
		var pulse := 1.0 + 0.08 * sin(5.0 * encounter.time) if index == 0 else 1.0
		var color := stop_color if index == 0 else stop_color.darkened(0.5)
		var radius := maxf(stop.size.x, stop.size.z) / 2.0 + encounter.body.radius
		_set_ring(index, stop.global_position, radius * pulse, color)
		index += 1
	var reach := EncounterKitLink.REACH * encounter.body.radius
	for link in links:
		_set_ring(index, link.get_global_start_position(), reach, link_color)
		var color := link_color if link.bidirectional else link_color.darkened(0.5)
		_set_ring(index + 1, link.get_global_end_position(), reach, color)
		index += 2


func _set_ring(index: int, centre: Vector3, radius: float, color: Color) -> void:
	var axes := Basis.from_scale(Vector3.ONE * radius)
	_rings.set_instance_transform(index, Transform3D(axes, centre + Vector3.UP * RING_WIDTH))
	_rings.set_instance_color(index, color)


static func _make_room(many: MultiMesh, count: int) -> void:
	if count > many.instance_count:
		many.instance_count = 2 * count
	many.visible_instance_count = count
