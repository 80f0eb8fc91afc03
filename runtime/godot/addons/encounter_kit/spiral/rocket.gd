class_name EncounterKitRocket
## The built-in projectile: its nose is +Z, and its origin is in the middle.

## Behind the origin, as a share of its length.
const NOZZLE := 0.42
const HULL := Color(0.9, 0.9, 0.88)
const PAINT := Color(0.88, 0.25, 0.19)
const FINS := 4

static var _mesh: ArrayMesh


static func model(length: float) -> Node3D:
	if not _mesh:
		_mesh = ArrayMesh.new()
		_add([_tube(0.5, 0.4, 0.004, 0.055), _tube(0.4, 0.24, 0.055, 0.082)] + _fins(), PAINT)
		_add([_tube(0.24, -0.34, 0.082, 0.082), _tube(-0.34, -NOZZLE, 0.082, 0.06)], HULL)
	var rocket := MeshInstance3D.new()
	rocket.mesh = _mesh
	rocket.scale = Vector3.ONE * length
	return rocket


# Each part is a mesh and its place.
static func _add(parts: Array, color: Color) -> void:
	var joined := SurfaceTool.new()
	for part: Array in parts:
		joined.append_from(part[0], 0, part[1])
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	material.roughness = 0.4
	joined.set_material(material)
	joined.commit(_mesh)


static func _tube(front: float, back: float, front_radius: float, back_radius: float) -> Array:
	var tube := CylinderMesh.new()
	tube.top_radius = front_radius
	tube.bottom_radius = back_radius
	tube.height = front - back
	tube.radial_segments = 12
	tube.rings = 0
	return [tube, Transform3D(Basis(Vector3.RIGHT, PI / 2.0), Vector3.BACK * (front + back) / 2.0)]


static func _fins() -> Array:
	var fin := PrismMesh.new()
	fin.left_to_right = 0.0
	fin.size = Vector3(0.15, 0.3, 0.012)
	var place := Transform3D(Basis(Vector3.RIGHT, PI / 2.0), Vector3(0.145, 0.0, -0.26))
	var fins := []
	for index in FINS:
		fins.append([fin, place.rotated(Vector3.BACK, TAU * (index + 0.5) / FINS)])
	return fins
