class_name EncounterKitRecording
extends Node3D
## Plays back an export for Godot, as paths, sectors and curves.
##
## [codeblock]
## var recording := EncounterKitRecording.from_file("res://level.json")
## add_child(recording)
## recording.seek(2.0)
## if recording.sectors["Guard"].contains(player.global_position): alarm()
## [/codeblock]
## Times are seconds from the scene's first frame. Names are Blender's.

const FORMAT_VERSION := 1
## The file's times are rounded to this many seconds.
const TIME_SLACK := 1e-6

## The whole file, for what has no node: surfaces, events, settings.
var data: Dictionary
## By name: each spiral, patrol, missile and bullet.
var paths: Dictionary[String, Path3D] = {}
## By their guard's name.
var sectors: Dictionary[String, Sector] = {}
## By name: each missile, bullet and object that moves.
var motions: Dictionary[String, Motion] = {}
## A PropertyCurve by owner and property: [code]curves["Guard"]["sees_target"][/code].
var curves: Dictionary[String, Dictionary] = {}


## Returns null, with an error in the log, for a file that it cannot use.
static func from_file(path: String) -> EncounterKitRecording:
	var parsed: Variant = JSON.parse_string(FileAccess.get_file_as_string(path))
	if not parsed is Dictionary or parsed.get("format") != "encounter_kit":
		push_error("%s is missing, or is no Encounter Kit export" % path)
	elif parsed.format_version > FORMAT_VERSION:
		push_error("%s has a newer format: update the add-on" % path)
	elif parsed.engine != "GODOT":
		push_error("%s is for %s: export it again for Godot" % [path, parsed.engine])
	else:
		var recording := new()
		recording._build(parsed)
		return recording
	return null


## Puts every sector where it is at [param time].
func seek(time: float) -> void:
	for sector: Sector in sectors.values():
		sector.seek(time)


func _build(file: Dictionary) -> void:
	data = file
	for record: Dictionary in data.spirals + data.patrols:
		_add_path(record.name, record.points)
	for record: Dictionary in data.missiles + data.bullets:
		_add_path(record.name, Read.column(record["keys"], "position"))
	for record: Dictionary in data.missiles + data.bullets + data.motions:
		motions[record.name] = Motion.new(record)
	for record: Dictionary in data.sectors:
		sectors[record.name] = Sector.new(record)
		add_child(sectors[record.name], true)
	for record: Dictionary in data.curves:
		if not curves.has(record.owner):
			curves[record.owner] = {}
		curves[record.owner][record.property] = PropertyCurve.new(record)


func _add_path(title: String, points: Array) -> void:
	if points.size() < 2:
		return
	var path := Path3D.new()
	path.name = (title + " Path").validate_node_name()
	path.curve = Curve3D.new()
	for point: Dictionary in points:
		path.curve.add_point(Read.vector(point))
	paths[title] = path
	add_child(path, true)


## The file's records as Godot's types.
class Read:
	static func column(records: Array, field: String) -> Array:
		return records.map(func(record: Dictionary) -> Variant: return record[field])

	static func vector(record: Dictionary) -> Vector3:
		return Vector3(record.x, record.y, record.z)

	static func pose(record: Dictionary) -> Transform3D:
		var turn: Dictionary = record.rotation
		var basis := Basis(Quaternion(turn.x, turn.y, turn.z, turn.w).normalized())
		return Transform3D(basis, vector(record.position))


## Keys in order of time. Before the first and after the last, that key holds.
class Timeline:
	var times: PackedFloat64Array

	func _init(key_times: Array) -> void:
		times = PackedFloat64Array(key_times)

	func before(time: float) -> int:
		return maxi(times.bsearch(time + TIME_SLACK, false) - 1, 0)

	func after(time: float) -> int:
		return mini(before(time) + 1, times.size() - 1)

	func blend(time: float) -> float:
		var start := times[before(time)]
		var end := times[after(time)]
		return clampf(inverse_lerp(start, end, time), 0.0, 1.0) if end > start else 0.0


class PropertyCurve:
	extends Timeline
	var values: PackedFloat64Array
	var is_stepped: bool

	func _init(record: Dictionary) -> void:
		super(record.times)
		values = PackedFloat64Array(record["values"])
		is_stepped = record.interpolation == "STEP"

	func sample(time: float) -> float:
		return lerpf(values[before(time)], values[after(time)], 0.0 if is_stepped else blend(time))


class Motion:
	extends Timeline
	## A missile or bullet exists between these times. Other objects always do.
	var launch_time: float
	var hit_time: float
	var _keys: Array

	func _init(record: Dictionary) -> void:
		_keys = record["keys"]
		super(Read.column(_keys, "time"))
		launch_time = record.get("launch_time", -INF)
		hit_time = record.get("hit_time", INF)

	func is_present(time: float) -> bool:
		return launch_time - TIME_SLACK <= time and time <= hit_time + TIME_SLACK

	## Its position and rotation, relative to the recording's node.
	func sample(time: float) -> Transform3D:
		var from := Read.pose(_keys[before(time)])
		return from.interpolate_with(Read.pose(_keys[after(time)]), blend(time))


## A guard's sector. The node stands at the eye, and [member facing] is on its own axes.
class Sector:
	extends Node3D
	var is_cone: bool
	var facing: Vector3
	var radius: float
	var inner_radius: float
	## In radians, from the facing to an edge.
	var half_angle: float
	var half_vertical_angle: float
	var _keys: Array
	var _timeline: Timeline

	func _init(record: Dictionary) -> void:
		name = (record.name + " Sector").validate_node_name()
		_keys = record["keys"]
		_timeline = Timeline.new(Read.column(_keys, "time"))
		_blend(record, record, 0.0)

	func seek(time: float) -> void:
		if not _keys.is_empty():
			var from: Dictionary = _keys[_timeline.before(time)]
			_blend(from, _keys[_timeline.after(time)], _timeline.blend(time))

	## Whether a point in global space is in range and in view. Walls are left to your ray cast.
	func contains(point: Vector3) -> bool:
		var offset := to_local(point) if is_inside_tree() else transform.affine_inverse() * point
		return EncounterKitSectorRule.contains(
			Vector3.ZERO, facing, offset,
			radius, inner_radius, 2.0 * half_angle, 2.0 * half_vertical_angle, is_cone
		)

	func _blend(from: Dictionary, to: Dictionary, share: float) -> void:
		is_cone = from.shape == "CONE"
		position = Read.vector(from.eye).lerp(Read.vector(to.eye), share)
		facing = Read.vector(from.facing).lerp(Read.vector(to.facing), share).normalized()
		radius = lerpf(from.radius, to.radius, share)
		inner_radius = lerpf(from.inner_radius, to.inner_radius, share)
		half_angle = deg_to_rad(lerpf(from.half_angle, to.half_angle, share))
		half_vertical_angle = deg_to_rad(lerpf(from.half_vertical_angle, to.half_vertical_angle, share))
