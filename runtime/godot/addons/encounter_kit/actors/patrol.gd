class_name EncounterKitPatrol
extends Node
## Walks a round. Without a path, or at a speed of 0, it stands and sweeps its gaze.

@export var enabled := true
## Walked in place of the path from Blender: round if it is closed, else back and forth.
@export var path: Path3D
@export_range(0, 10, 0.01, "or_greater", "suffix:m/s") var speed := 1.5
## The share of the round that is already walked at the start.
@export_range(0, 1, 0.01) var start := 0.0
## At each end of the path, and at the points that Blender had it pause at.
@export_range(0, 10, 0.01, "or_greater", "suffix:s") var pause := 0.0
## 0 turns at once.
@export_range(0, 1080, 1, "or_greater", "suffix:°/s") var turn_rate := 360.0
## The full angle that its gaze covers while it stands.
@export_range(0, 360, 0.1, "degrees") var sweep_angle := 0.0
## There and back.
@export_range(0.1, 30, 0.01, "or_greater", "suffix:s") var sweep_period := 4.0
## One round as it is walked in Blender, in the export's form.
@export_storage var legs: Array = []

var feet := Vector3.ZERO
var heading := 0.0

var _clock := 0.0
var _timed_speed := 0.0  # that the timetable is for
var _is_pausing := false
var _placement := Transform3D.IDENTITY
var _timetable: EncounterKitPatrolRule.Timetable


## `placement` is how far its actor was moved in Godot.
func start_round(placement: Transform3D) -> void:
	_placement = Transform3D.IDENTITY if path else placement
	_timed_speed = speed
	restored()


## Makes its timetable, as after a load.
func restored() -> void:
	var walked := _legs_of_path() if path else legs
	_timetable = EncounterKitPatrolRule.timetable(walked, _timed_speed, pause) if walked else null


func has_path() -> bool:
	return _timetable != null


## Sets `heading`, which starts from `own_heading` if it has no path, and `feet` if it has one.
func advance(seconds: float, own_heading: float) -> void:
	if _timetable and speed != _timed_speed:  # a script has changed it, so the clock is geared
		if _timetable.walks:
			seconds *= 1.0 if _is_pausing else speed / _timed_speed
		elif speed > _timed_speed:
			_clock = 0.0
			_timed_speed = speed
			restored()
	_clock += seconds
	var stood := _clock
	var facing := Vector3(sin(own_heading), 0.0, cos(own_heading))
	if _timetable:
		var post := EncounterKitPatrolRule.at(_timetable, _clock, start)
		feet = _placement * post.feet
		facing = _placement.basis * post.facing
		stood = post.stood
		_is_pausing = stood > 0.0
	if sweep_angle > 0.0:
		facing = EncounterKitPatrolRule.swept(facing, stood, deg_to_rad(sweep_angle), sweep_period)
	heading = atan2(facing.x, facing.z)


func _legs_of_path() -> Array:
	if not path.curve or path.curve.get_baked_length() == 0.0:
		return []
	var points := path.global_transform * path.curve.get_baked_points()
	var ends: Array[int] = [points.size() - 1]
	if not path.curve.closed:
		var back := points.slice(0, -1)
		back.reverse()
		points += back
		ends.append(points.size() - 1)
	var found := []
	for index in range(1, points.size()):
		var way := points[index] - points[index - 1]
		found.append({
			"start": _record(points[index - 1]),
			"end": _record(points[index]),
			"facing": _record(Vector3(way.x, 0.0, way.z).normalized()),
			"length": way.length(),
			"pauses": index in ends,
		})
	return found


static func _record(vector: Vector3) -> Dictionary:
	return {"x": vector.x, "y": vector.y, "z": vector.z}
