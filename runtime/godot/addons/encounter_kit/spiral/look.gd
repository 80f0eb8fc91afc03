class_name EncounterKitLook
extends RefCounted
## One of Blender's built-in looks. Its projectile is one unit long, with its nose along +Z.

const SIDES := 12
const FIN_PART := 1
## In place of a colour: the trail's.
const TINT := Color.TRANSPARENT
const SOOT := Color(0.3, 0.28, 0.27)

static var _known: Dictionary[String, EncounterKitLook] = {}

## How far behind the projectile's origin its trail begins.
var nozzle := 0.0
var blast_color := SOOT
## Its trail starts as fire.
var burns := false
## Its blast starts as fire.
var explodes := false
var lodges := false

# From nose to tail: how far back a ring is, its radius, and the part of the band behind it.
var _profile: Array[Vector3] = []
var _fin: Array[Vector2] = []
var _fins := 0
var _colors: Array[Color] = []  # of the parts
var _first_glowing := 0
var _meshes: Dictionary[Color, ArrayMesh] = {}


static func named(title: String) -> EncounterKitLook:
	if title not in _known:
		_known[title] = new(title)
	return _known[title]


func _init(title: String) -> void:
	match title:
		"MAGIC":
			_profile = [
				Vector3(-0.2, 0.002, 0), Vector3(-0.185, 0.076, 0), Vector3(-0.14, 0.14, 0),
				Vector3(-0.076, 0.185, 0), Vector3(0.0, 0.2, 0), Vector3(0.1, 0.175, 1),
				Vector3(0.3, 0.09, 1), Vector3(0.8, 0.002, 1),
			]
			_colors = [Color.WHITE, TINT]
			blast_color = TINT
		"ARROW":
			_profile = [
				Vector3(-0.12, 0.001, 2), Vector3(-0.02, 0.032, 2), Vector3(-0.03, 0.011, 0),
				Vector3(0.87, 0.011, 0), Vector3(0.88, 0.001, 0),
			]
			_fin = [Vector2(0.62, 0.01), Vector2(0.72, 0.055), Vector2(0.86, 0.06), Vector2(0.83, 0.01)]
			_fins = 3
			_colors = [Color(0.74, 0.56, 0.35), Color(0.91, 0.27, 0.19), Color(0.7, 0.71, 0.74)]
			_first_glowing = 3
			nozzle = 0.88
			blast_color = Color(0.81, 0.74, 0.63)
			lodges = true
		"TRACER":
			_profile = [
				Vector3(-0.2, 0.002, 0), Vector3(-0.16, 0.03, 0), Vector3(-0.05, 0.042, 0),
				Vector3(0.25, 0.035, 1), Vector3(0.8, 0.002, 1),
			]
			_colors = [Color(1.0, 0.95, 0.85), TINT]
			nozzle = 0.1
			explodes = true
		_:
			_profile = [
				Vector3(-0.5, 0.004, 1), Vector3(-0.44, 0.04, 1), Vector3(-0.35, 0.07, 1),
				Vector3(-0.24, 0.082, 0), Vector3(0.34, 0.082, 1), Vector3(0.42, 0.06, 2),
				Vector3(0.5, 0.004, 2),
			]
			_fin = [Vector2(0.12, 0.075), Vector2(0.32, 0.21), Vector2(0.43, 0.21), Vector2(0.36, 0.07)]
			_fins = 4
			_colors = [Color(0.9, 0.9, 0.88), Color(0.88, 0.25, 0.19), Color(1.0, 0.77, 0.38)]
			_first_glowing = 2
			nozzle = 0.42
			burns = true
			explodes = true


func model(length: float, tint: Color) -> Node3D:
	if tint not in _meshes:
		_meshes[tint] = ArrayMesh.new()
		for part in _colors.size():
			_add_part(_meshes[tint], part, _colors[part] if _colors[part].a else tint)
	var shown := MeshInstance3D.new()
	shown.mesh = _meshes[tint]
	shown.scale = Vector3.ONE * length
	return shown


func _add_part(mesh: ArrayMesh, part: int, color: Color) -> void:
	var faces := SurfaceTool.new()
	faces.begin(Mesh.PRIMITIVE_TRIANGLES)
	for ring in _profile.size() - 1:
		var front := Vector2(_profile[ring].x, _profile[ring].y)
		var back := Vector2(_profile[ring + 1].x, _profile[ring + 1].y)
		for side in SIDES if _profile[ring].z == part else 0:
			var turn := float(side) / SIDES
			var next := float(side + 1) / SIDES
			faces.add_triangle_fan([_at(front, turn), _at(front, next), _at(back, next), _at(back, turn)])
	for fin in _fins if part == FIN_PART else 0:
		faces.add_triangle_fan(_fin.map(_at.bind((fin + 0.5) / _fins)))
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	material.roughness = 0.4
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	if part >= _first_glowing:
		material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	faces.generate_normals()
	faces.set_material(material)
	faces.commit(mesh)


static func _at(ring: Vector2, turn: float) -> Vector3:
	return Vector3(ring.y * cos(TAU * turn), ring.y * sin(TAU * turn), -ring.x)
