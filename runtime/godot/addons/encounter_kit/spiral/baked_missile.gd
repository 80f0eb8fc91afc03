class_name EncounterKitBakedMissile
extends EncounterKitMissile
## Follows its keys from Blender. If the player or a guard is one of its ends, its path bends by as
## much as that is away from where the bake had it.
##
## A flight has a `number`; `times`, `points` and `turns`; the seconds for which it is `unlit`; the
## `struck_id`; and whether it `is_flyer`, which the scenery shows. It may have the `normal` of a
## blast, a `launcher_id` with a `launcher_place`, and a `target_id` with a `target_place`.

var _flight: Dictionary
var _node_with: Callable
var _distances: PackedFloat64Array
var _launch_shift := Vector3.ZERO
var _target_shift := Vector3.ZERO
var _space: Transform3D
var _is_lit := false


func begin(
	spiral: EncounterKitSpiral, effects: EncounterKitEffects, flight: Dictionary, node_with: Callable
) -> void:
	_spiral = spiral
	_effects = effects
	_flight = flight
	_space = spiral.get_parent_node_3d().global_transform
	_node_with = node_with
	_distances = EncounterKitMissilePath.running_lengths(flight.points)
	_launch_shift = _shift_of("launcher", Vector3.ZERO)
	number = flight.number
	misses = not flight.struck_id
	_pose(flight.times[0])
	if not flight.is_flyer:
		add_child(effects.model())
	effects.add_child(self)


func fly_to(time: float) -> void:
	var times: PackedFloat32Array = _flight.times
	var age := time - times[0]
	if not _is_lit and age >= _flight.unlit:
		_is_lit = true
		_trail = _effects.trail(self, _distances[-1], maxf(times[-1] - time, GLIMPSE))
	var before := position
	_pose(time)
	if age > _age:
		velocity = (position - before) / (age - _age)
		_move(position, false, age - _age)
		_age = age
	if time < times[-1] - EncounterKitLaunch.SAME_TIME:
		return
	var normal: Vector3 = _space.basis * _flight.get("normal", -_nose)
	if _flight.struck_id:
		_strike(normal if _spiral.impact != "NONE" else -_nose, _node_with.call(_flight.struck_id))
		return
	queue_free()
	if "normal" in _flight:
		_effects.impact(position, normal)


func _pose(time: float) -> void:
	var times: PackedFloat32Array = _flight.times
	var after := mini(times.bsearch(time), times.size() - 1)
	var before := maxi(after - 1, 0)
	var share := clampf(inverse_lerp(times[before], times[after], time), 0.0, 1.0) if after else 0.0
	var place: Vector3 = _flight.points[before].lerp(_flight.points[after], share)
	var flown := lerpf(_distances[before], _distances[after], share) / maxf(_distances[-1], GLIMPSE)
	_target_shift = _shift_of("target", _target_shift)
	transform = _space * Transform3D(Basis(_turn(before).slerp(_turn(after), share)), place)
	position += _launch_shift.lerp(_target_shift, flown)
	_nose = basis.z


func _turn(key: int) -> Quaternion:
	var parts: Vector4 = _flight.turns[key]
	return Quaternion(parts.x, parts.y, parts.z, parts.w).normalized()


func _shift_of(end: String, otherwise: Vector3) -> Vector3:
	var node: Node3D = _node_with.call(_flight.get(end + "_id", ""))
	return node.global_position - _space * _flight[end + "_place"] if node else otherwise
