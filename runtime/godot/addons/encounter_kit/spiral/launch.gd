class_name EncounterKitLaunch
extends RefCounted
## One call of a spiral's `fire`: when each missile leaves, and the path that it gets.

const SHORTEST_FLIGHT := 0.01
const SOLVER_ROUNDS := 3
const GOLDEN_ANGLE := PI * (3.0 - sqrt(5.0))
const SAME_TIME := 1e-6

var _spiral: EncounterKitSpiral
var _effects: EncounterKitEffects
var _launchers: Array[EncounterKitMissileEnd]
var _targets: Array[EncounterKitMissileEnd]
var _walls: EncounterKitWalls
var _draws: Array[EncounterKitDraws]
var _count: int
var _clock := 0.0
var _fired_on := Engine.get_physics_frames() if Engine.is_in_physics_frame() else -1
var _next_salvo := 0
var _waiting: Array[Slot] = []
var _flying: Array[EncounterKitMissile] = []


func _init(
	spiral: EncounterKitSpiral, effects: EncounterKitEffects,
	launchers: Array[EncounterKitMissileEnd], targets: Array[EncounterKitMissileEnd]
) -> void:
	_spiral = spiral
	_effects = effects
	_launchers = launchers
	_targets = targets
	_count = spiral.count
	_draws = EncounterKitDraws.of_volley(spiral)
	var ignored: Array[RID] = []
	for end: EncounterKitMissileEnd in launchers + targets:
		ignored.append_array(end.bodies())
	_walls = EncounterKitWalls.new(spiral, ignored)
	if spiral.pattern != "TARGET":
		_targets = []


func is_over() -> bool:
	return not _has_salvos() and _waiting.is_empty() and _flying.is_empty()


func cancel() -> void:
	_next_salvo = _draws.size()
	_waiting.clear()
	for missile in _flying:
		if is_instance_valid(missile):
			missile.queue_free()
	_flying.clear()


func advance(delta: float) -> void:
	# Missiles wait for the step after `fire`, which shows how the ends move. They then catch up.
	var is_new := Engine.get_physics_frames() == _fired_on
	for end: EncounterKitMissileEnd in _launchers + _targets:
		end.update(0.0 if is_new else delta)
	if is_new:
		return
	_clock += delta
	while _has_salvos() and _next_salvo * _spiral.salvo_interval <= _clock + SAME_TIME:
		_schedule(_next_salvo)
		_next_salvo += 1
	while _waiting and _waiting[0].launch <= _clock + SAME_TIME:
		_send(_waiting.pop_front())
	for missile: Variant in _flying.duplicate():
		if _is_in_the_air(missile):
			missile.fly_to(_clock)
	_flying.assign(_flying.filter(_is_in_the_air))


func _has_salvos() -> bool:
	return _next_salvo * _count < _draws.size()


# The game may free a missile, to shoot it down.
func _is_in_the_air(missile: Variant) -> bool:
	return is_instance_valid(missile) and not missile.is_queued_for_deletion()


func _schedule(salvo: int) -> void:
	var begun := salvo * _spiral.salvo_interval
	var flight := _spiral.flight_time
	if _spiral.timing == "SPEED":
		flight = _time_at_speed(_draws[salvo * _count], begun)
	for place in _count:
		var slot := Slot.new()
		var wait := _spiral.stagger * place
		slot.draws = _draws[salvo * _count + place]
		slot.launch = begun + wait + slot.draws.launch_delay * flight
		slot.hit = begun + wait + flight * (1.0 + slot.draws.hit_delay)
		if _spiral.arrival == "TOGETHER":
			slot.launch = begun + wait + slot.draws.launch_delay * maxf(flight - wait, 0.0)
			slot.hit = begun + flight
		if slot.draws.number not in _spiral.detached:
			_waiting.append(slot)
	_waiting.sort_custom(func(a: Slot, b: Slot) -> bool: return a.launch < b.launch)


func _send(slot: Slot) -> void:
	var seconds := slot.hit - slot.launch
	var target := _target_of(slot.draws)
	if _spiral.timing == "SPEED" and _spiral.arrival != "TOGETHER" and target:
		seconds = _time_at_speed(slot.draws, slot.launch)
	var path := _path(slot.draws, slot.launch, maxf(seconds, SHORTEST_FLIGHT))
	var offset := Vector3.ZERO
	if target and slot.draws.misses:
		offset = target.miss_offset(path.arrival_heading(), _spiral.miss_distance, slot.draws.luck)
	elif target and _spiral.hit_surface:
		offset = target.surface_offset(path.arrival_heading(), _spiral.hit_spread, slot.draws.luck)
	path.aim += offset
	var avoids := _spiral.avoid_level and target != null
	if avoids:
		_walls.find_detour(path)
	path.build()
	if avoids:
		_walls.squeeze(path)
	var missile := EncounterKitMissile.new()
	missile.number = slot.draws.number
	missile.misses = slot.draws.misses
	missile.aim_at(target, offset)
	_flying.append(missile)
	missile.launch(_spiral, _effects, _walls, path, slot.launch)
	_spiral.launched.emit(missile)


func _target_of(draws: EncounterKitDraws) -> EncounterKitMissileEnd:
	return _targets[draws.number % _targets.size()] if _targets else null


func _path(draws: EncounterKitDraws, launch: float, seconds: float) -> EncounterKitMissilePath:
	var path := EncounterKitMissilePath.new(_spiral, draws)
	var launcher := _launchers[draws.number % _launchers.size()]
	var axes := launcher.axes(_spiral.launcher_axis)
	var target := _target_of(draws)
	path.start = launcher.ahead(launch - _clock) + Vector3.UP * _spiral.launch_height
	path.seconds = seconds
	path.facing = axes.y if _spiral.use_facing else Vector3.ZERO
	if target:
		path.aim = target.ahead(launch - _clock)
		path.aim_velocity = target.velocity
	else:
		var fall := Vector3.DOWN * _spiral.gravity * seconds * seconds / 2.0
		path.aim = path.start + axes * _burst(draws.number % _count) * _spiral.burst_distance + fall
	return path


# As parts to the launcher's right, front and top.
func _burst(place: int) -> Vector3:
	var bearing := TAU * place / _count
	var height := 0.0
	if _spiral.pattern == "FAN":
		bearing = deg_to_rad(_spiral.burst_angle) * (place - (_count - 1) / 2.0) / maxi(_count - 1, 1)
	elif _spiral.pattern == "SPHERE":
		bearing = GOLDEN_ANGLE * place
		height = 1.0 - (2.0 * place + 1.0) / _count
	var width := sqrt(1.0 - height * height)
	return Vector3(width * sin(bearing), width * cos(bearing), height)


# Solves a straight chase, adds what the real path is longer by, and repeats.
func _time_at_speed(draws: EncounterKitDraws, launch: float) -> float:
	var speed := maxf(_spiral.speed, 1e-3)
	if _targets.is_empty():
		return _spiral.burst_distance / speed
	var path := _path(draws, launch, 0.0)
	var extra := 0.0
	for attempt in SOLVER_ROUNDS + 1:
		if attempt > 0:
			path.build()
			extra = path.length() - path.start.distance_to(path.end())
		path.seconds = EncounterKitLeadRule.time(path.aim - path.start, path.aim_velocity, speed, -extra)
		if not is_finite(path.seconds):
			# The target outruns it, so it must speed up on the way.
			return (path.start.distance_to(path.aim) + extra) / speed
	return path.seconds


class Slot:
	var draws: EncounterKitDraws
	var launch: float
	var hit: float
