class_name EncounterKitWalls
extends RefCounted
## The level as a missile meets it: what stops it, and how it keeps clear.

const STATIONS := 12
## How far a detour may move the middle of the way, in shares of its length.
const DETOURS: Array[float] = [0.08, 0.16, 0.3, 0.5, 0.8]
## A spiral that the level squeezes opens again over this share of the way.
const REOPENING := 0.15
const SQUEEZES := 5

var _spiral: EncounterKitSpiral
var _ray := PhysicsRayQueryParameters3D.new()


func _init(spiral: EncounterKitSpiral, ignored: Array[RID]) -> void:
	_spiral = spiral
	_ray.collision_mask = spiral.collision_mask
	_ray.exclude = ignored


## As `PhysicsDirectSpaceState3D.intersect_ray`.
func between(from: Vector3, to: Vector3) -> Dictionary:
	_ray.from = from
	_ray.to = to
	return _spiral.get_world_3d().direct_space_state.intersect_ray(_ray)


## Gives the path the smallest arch, upwards or to a side, that clears the level. There may be none.
func find_detour(path: EncounterKitMissilePath) -> void:
	var chord := path.end() - path.start
	var right := EncounterKitSpiralRule.right_of(chord.normalized())
	var up := right.cross(chord.normalized())
	if _is_clear(path, [Vector3.ZERO]):
		return
	for share in DETOURS:
		for way: Vector3 in [up, right, -right]:
			path.detour = way * share * chord.length()
			if _is_clear(path, [Vector3.ZERO, -way, up if way != up else right]):
				return
	path.detour = Vector3.ZERO


## Draws the path in towards its axis wherever it would come too near to the level.
func squeeze(path: EncounterKitMissilePath) -> void:
	var last := path.points.size() - 1
	var axis := PackedVector3Array()
	var shares := PackedFloat64Array()
	for index in last + 1:
		axis.append(path.axis(float(index) / last))
		var away := path.points[index] - axis[index]
		var reach := away + away.normalized() * _spiral.clearance
		var wall := between(axis[index], axis[index] + reach) if away else {}
		var room := axis[index].distance_to(wall.position) - _spiral.clearance if wall else INF
		shares.append(clampf(room / away.length(), 0.0, 1.0) if wall else 1.0)
	var wide := path.points.duplicate()
	for attempt in SQUEEZES:
		_ease(shares)
		var is_clear := true
		for index in range(1, last):
			var share := (shares[index - 1] + shares[index] + shares[index + 1]) / 3.0
			path.points[index] = axis[index].lerp(wide[index], share)
			# Rays from the axis run past a wall that stands across the way.
			if shares[index] > 0.0 and between(path.points[index - 1], path.points[index]):
				shares[index] = maxf(shares[index] - 1.0 / (SQUEEZES - 1), 0.0)
				is_clear = false
		if is_clear:
			break
	path.measure()


## How far to push a missile on its way `from` `to`, so that it skims a surface and does not enter.
## A surface that stands between it and its `goal` cannot be skimmed.
func skim(from: Vector3, to: Vector3, goal: Vector3) -> Vector3:
	var probe := to + (to - from).normalized() * minf(_spiral.clearance, to.distance_to(goal) / 2.0)
	var wall := between(from, probe) if from != probe else {}
	if wall.is_empty() or wall.normal.dot(goal - wall.position) <= 0.0:
		return Vector3.ZERO
	return wall.normal * wall.normal.dot(wall.position - probe)


static func _ease(shares: PackedFloat64Array) -> void:
	var slope := 1.0 / (REOPENING * shares.size())
	for index in range(1, shares.size()):
		shares[index] = minf(shares[index], shares[index - 1] + slope)
	for index in range(shares.size() - 2, -1, -1):
		shares[index] = minf(shares[index], shares[index + 1] + slope)


# Along the axis, and along lines at the clearance to each of `sides` of it.
func _is_clear(path: EncounterKitMissilePath, sides: Array[Vector3]) -> bool:
	for side in sides:
		var before := path.axis(0.01)
		for station in range(1, STATIONS + 1):
			var progress := minf(float(station) / STATIONS, 0.99)
			var place := path.axis(progress) + side * _spiral.clearance * sin(PI * progress)
			if between(before, place):
				return false
			before = place
	return true
