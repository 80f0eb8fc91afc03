# Interface 2
class_name EncounterKitMissile
extends Node3D
## One missile in the air. Its nose is +Z. Free it to shoot it down.

const EARTH := 9.81
## As a tangent: about 60°.
const STEEPEST_BANK := 1.7
## In 1/s, how fast it rolls to where it wants its top.
const RIGHTING := 10.0
## Of its mean speed. One that slows to rest at the target must still get past.
const SLOWEST_MISS := 0.25
const GLIMPSE := 1e-3

## In its volley, from 0.
var number := 0
var misses := false
var velocity := Vector3.ZERO

var _spiral: EncounterKitSpiral
var _effects: EncounterKitEffects
var _walls: EncounterKitWalls
var _path: EncounterKitMissilePath
var _trail: EncounterKitTrail
var _target: EncounterKitMissileEnd
var _offset := Vector3.ZERO
var _launch_time := 0.0
var _age := 0.0
## How far it has been steered off its path, after a target that changed its velocity.
var _steered := Vector3.ZERO
var _nose := Vector3.BACK
var _top := Vector3.UP


## `offset` leads from the target to where it should end. A burst has no target.
func aim_at(target: EncounterKitMissileEnd, offset: Vector3) -> void:
	_target = target
	_offset = offset


func launch(
	spiral: EncounterKitSpiral, effects: EncounterKitEffects, walls: EncounterKitWalls,
	path: EncounterKitMissilePath, time: float
) -> void:
	_spiral = spiral
	_effects = effects
	_walls = walls
	_path = path
	_launch_time = time
	position = path.start
	_face(path.points[1] - path.points[0], Vector3.ZERO, INF)
	add_child(effects.model())
	effects.add_child(self)
	_trail = effects.trail(self, path.length(), path.seconds)


## `time` is in seconds since the volley was fired.
func fly_to(time: float) -> void:
	var age := maxf(time - _launch_time, 0.0)
	if _age < _path.seconds and not _follow_path(minf(age, _path.seconds), age):
		return
	if age >= _path.seconds - EncounterKitLaunch.SAME_TIME:
		if misses:
			_coast(minf(age, _path.seconds + _spiral.miss_time))
		elif _target:
			_strike(-_nose, _target.node())
		else:
			queue_free()


# Whether it is still in the air. `now` is its age on this step, which `age` may fall short of.
func _follow_path(age: float, now: float) -> bool:
	var delta := age - _age
	if delta <= 0.0:
		return true
	var steering := Vector3.ZERO
	if _target:
		var wanted := _target.ahead(_path.seconds - now) + _offset - _path.end()
		steering = (wanted - _steered) / (_path.seconds - _age)
		_steered += steering * delta
	var share := age / _path.seconds
	var place := _path.at(share)
	if _target and _spiral.avoid_level and share < 1.0:
		_steered += _walls.skim(position, place + _steered, _target.pose.origin + _offset)
	var before := maxf(share - GLIMPSE, 0.0)
	var after := minf(share + GLIMPSE, 1.0)
	var old_velocity := velocity
	velocity = (_path.at(after) - _path.at(before)) / ((after - before) * _path.seconds) + steering
	var pull := (velocity - old_velocity) / delta if _age > 0.0 else Vector3.ZERO
	_age = age
	_face(velocity, pull, delta)
	var is_stopped := _spiral.stop_at_walls or (_spiral.avoid_level and not _target)
	return _move(place + _steered, is_stopped, delta)


func _coast(age: float) -> void:
	var delta := maxf(age - _age, 0.0)
	if _age <= _path.seconds:
		velocity = _nose * maxf(velocity.length(), SLOWEST_MISS * _path.length() / _path.seconds)
	var fall := Vector3.DOWN * _spiral.gravity * delta
	var place := position + (velocity + fall / 2.0) * delta
	velocity += fall
	_age = age
	_face(velocity, Vector3.ZERO, delta)
	if _move(place, true, delta) and age >= _path.seconds + _spiral.miss_time:
		queue_free()


func _move(to: Vector3, is_stopped_by_walls: bool, delta: float) -> bool:
	var wall := _walls.between(position, to) if is_stopped_by_walls and to != position else {}
	position = wall.position if wall else to
	if _trail:
		_trail.extend(position, _nose, delta)
	if wall:
		_strike(wall.normal, wall.collider as Node3D)
	return wall.is_empty()


func _strike(normal: Vector3, struck: Node3D) -> void:
	queue_free()
	_effects.impact(position, normal)
	_effects.lodge(self, struck)
	_spiral.hit.emit(position, normal, struck)


func _face(way: Vector3, pull: Vector3, delta: float) -> void:
	if not way.is_zero_approx():
		_nose = way.normalized()
	var wanted := Vector3.UP
	if _spiral.roll == "BANK":
		var lean := (pull.slide(_nose) * Vector3(1, 0, 1)) / EARTH
		wanted += lean.limit_length(STEEPEST_BANK)
	_top = _top.slide(_nose)
	if _top.length() < 1e-3:
		_top = EncounterKitSpiralRule.right_of(_nose).cross(_nose)
	_top = _top.normalized()
	if _spiral.roll == "SPIN":
		_top = _top.rotated(_nose, TAU * _spiral.spin * delta) if is_finite(delta) else _top
	else:
		# Near the vertical, "up" says less and less about the roll.
		wanted = wanted.slide(_nose)
		var share := (1.0 - exp(-RIGHTING * delta)) * minf(wanted.length(), 1.0)
		_top = _top.rotated(_nose, _top.signed_angle_to(wanted, _nose) * share)
	basis = Basis(_top.cross(_nose), _top, _nose)
