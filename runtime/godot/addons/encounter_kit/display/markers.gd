class_name EncounterKitMarkers
extends Node3D
## Draws bullets as streaks, a thrown distraction, and rings at the stops that are left, at keys and
## switches, and at the ends of links.

## The seconds of its flight that a bullet's streak covers.
const STREAK_TIME := 0.05
const RING_WIDTH := 0.06
## Metres: the width of a distraction, and the radius to which its ring spreads.
const STONE := 0.16
const RIPPLE := 1.2

@export var encounter: EncounterKitEncounter
@export var bullet_color := Color(1.0, 0.75, 0.25)
@export_range(0, 0.5, 0.01, "suffix:m") var bullet_width := 0.08
@export var stop_color := Color(1.0, 0.82, 0.3)
@export var link_color := Color(0.35, 0.8, 1.0)
@export var item_color := Color(0.65, 0.4, 1.0)
@export var distraction_color := Color(1.0, 0.45, 0.1)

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
	var thrown := encounter.mission.distraction
	var is_thrown := not thrown.is_over(encounter.time)
	_make_room(_streaks, bullets.size() + int(is_thrown))
	if is_thrown:
		var place := thrown.point_at(encounter.time, encounter.body.gravity)
		_streaks.set_instance_transform(bullets.size(), Transform3D(Basis.from_scale(Vector3.ONE * STONE), place))
		_streaks.set_instance_color(bullets.size(), distraction_color)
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
	var mission := encounter.mission
	var wanted := mission.wanted()
	var rings: Array[Array] = []  # a centre, a radius and a colour
	for stop: Variant in encounter.stops if wanted else []:
		if is_instance_valid(stop) and not mission.is_met(stop):
			var pulse := 1.0 + 0.08 * sin(5.0 * encounter.time) if stop in wanted else 1.0
			var color := stop_color if stop in wanted else stop_color.darkened(0.5)
			rings.append([stop.global_position, _radius_round(stop.size) * pulse, color])
	for item: Variant in mission.items:
		if is_instance_valid(item) and not item.is_held:
			rings.append([item.global_position, _radius_round(item.size), item_color])
	var reach := EncounterKitLink.REACH * encounter.body.radius
	for link in encounter.world.links:
		rings.append([link.get_global_start_position(), reach, link_color])
		var color := link_color if link.bidirectional else link_color.darkened(0.5)
		rings.append([link.get_global_end_position(), reach, color])
	var thrown := mission.distraction
	if thrown.sounds_at(encounter.time):
		rings.append([thrown.place, STONE + RIPPLE * (encounter.time - thrown.lands_at), distraction_color])
	_make_room(_rings, rings.size())
	for index in rings.size():
		_set_ring(index, rings[index][0], rings[index][1], rings[index][2])


func _radius_round(size: Vector3) -> float:
	return maxf(size.x, size.z) / 2.0 + encounter.body.radius


func _set_ring(index: int, centre: Vector3, radius: float, color: Color) -> void:
	var axes := Basis.from_scale(Vector3.ONE * radius)
	_rings.set_instance_transform(index, Transform3D(axes, centre + Vector3.UP * RING_WIDTH))
	_rings.set_instance_color(index, color)


static func _make_room(many: MultiMesh, count: int) -> void:
	if count > many.instance_count:
		many.instance_count = 2 * count
	many.visible_instance_count = count
