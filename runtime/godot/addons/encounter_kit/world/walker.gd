# Interface 2
class_name EncounterKitWalker
extends RefCounted
## Moves a body: it keeps to the floor, takes stairs, slides along walls, jumps, drops and takes
## links. In the air it keeps the sideways speed that it left with.
##
## Walls meet a capsule that is lifted by the step height, and a ray finds the floor under it.

const TOUCH := EncounterKitWorld.TOUCH
## In radii: the longest move that is tested at once, and how far it stands past a floor's rim.
const STRIDE := 1.0 / 3.0
const MOST_STRIDES := 50
const PUSH_ROUNDS := 4
## Walls whose normals have a smaller dot product than this face each other.
const FACING := -0.9
## Metres. A floor that is suddenly lower than this may be the bottom of a gap between boards.
const DIP := 0.1
## The turns by which it tries to slide along a ledge.
const SLIDES: Array[float] = [PI / 6, -PI / 6, PI / 3, -PI / 3]
## It walks across a gap as wide as its radius, in which it looks for a floor at so many places.
const GAP_LOOKS := 6

var feet := Vector3.ZERO
var is_airborne := false
## Whether it walks off a ledge that it can drop from.
var is_daring := true
## How often it has fallen too far, and was put back.
var falls := 0

var _world: EncounterKitWorld
var _body: EncounterKitBody
var _capsule := CapsuleShape3D.new()
var _height := 0.0
var _middle := Vector3.ZERO  # of the capsule, from the feet
var _is_grounded := false
var _velocity := Vector3.ZERO
var _way := Vector3.RIGHT  # that it last walked
var _ledge := Vector3.ZERO
# The way that a moving wall presses it against another. It then stays, or slides out between them.
var _pressure := Vector3.ZERO
var _platform: Node3D
var _platform_pose := Transform3D.IDENTITY
var _travel := PackedVector3Array()  # the corners of a link
var _travelled := 0.0
var _travel_time := 0.0


func _init(world: EncounterKitWorld, start: Vector3) -> void:
	_world = world
	_body = world.body
	feet = start


## In the air or on a link, so that it cannot be steered.
func is_busy() -> bool:
	return is_airborne or not _travel.is_empty()


func place(point: Vector3) -> void:
	feet = point
	is_airborne = false
	_is_grounded = false
	_pressure = Vector3.ZERO
	_platform = null
	_travel = PackedVector3Array()


## On the floor that a ray has `hit`.
func stand(point: Vector3, hit: Dictionary) -> void:
	feet = point
	is_airborne = false
	_is_grounded = true
	_platform = hit.collider as AnimatableBody3D if _pressure == Vector3.ZERO else null
	if _platform:
		_platform_pose = _platform.global_transform


func jump(sideways: Vector3) -> void:
	if _is_grounded and _body.jump_height > 0.0:
		_leave(sideways + Vector3.UP * sqrt(2.0 * _body.gravity * _body.jump_height))


## Through whatever is in the way. It climbs or descends at the lower end, as on a ladder.
func travel(exit: Vector3, duration: float) -> void:
	place(feet)
	var low := feet if feet.y <= exit.y else exit
	_travel = [feet, Vector3(low.x, maxf(feet.y, exit.y), low.z), exit]
	_travelled = 0.0
	_travel_time = duration


## One step of `delta` seconds, by as much of the level `motion` as there is room for.
func move(motion: Vector3, height: float, delta: float) -> void:
	if _travel:
		_follow_link(delta)
		return
	_resize(height)
	if _platform:
		_ride()
	if is_airborne:
		_fly(delta)
		return
	var distance := motion.length()
	if distance > 0.0:
		_way = motion / distance
	var count := _strides(distance)
	for _stride_index in mini(count, MOST_STRIDES):
		if not _stride(motion / count):
			_meet_ledge(motion / count, motion / delta)
			return


## How deep it would be in walls and ceilings if it were `height` tall.
func overlap(height: float) -> float:
	_resize(height)
	return _depth(feet)


## Where a body of this `height` stands that is put at `point`, or Vector3.INF if it cannot.
func fitted(point: Vector3, height: float) -> Vector3:
	_resize(height)
	place(point)
	var goal := _pushed(point)
	if not goal.is_finite() or _deepest_push(goal) != Vector3.ZERO:
		return Vector3.INF
	var hit := _footing(goal, _body.step(), _body.step())
	return Vector3(goal.x, hit.position.y, goal.z) if hit else Vector3.INF


func _strides(distance: float) -> int:
	return maxi(ceili(distance / (STRIDE * _body.radius)), 1)


## False if a ledge holds it back. Before it has found a floor, it keeps its height.
func _stride(motion: Vector3) -> bool:
	var goal := _pushed(feet + motion)
	if not goal.is_finite():
		return true
	var reach := _body.step() + TOUCH
	var hit := _footing(goal, reach, reach)
	if hit.is_empty():
		if _is_grounded and motion == Vector3.ZERO:  # its floor has gone
			_leave(Vector3.ZERO)
		elif not _is_grounded:
			feet = goal
		return not _is_grounded
	goal.y = hit.position.y
	# Higher up, its head may meet what it passed under.
	if goal.y <= feet.y + TOUCH or not _bumps_head(goal):
		stand(goal, hit)
	return true


func _meet_ledge(stride: Vector3, velocity: Vector3) -> void:
	if is_daring and _body.drops():
		for radii in 3:
			var ahead := feet + stride + stride.normalized() * _body.radius * radii
			if not _world.floor_at(ahead, -_body.step(), _body.max_drop + TOUCH).is_empty():
				feet += stride
				_leave(velocity)
				return
	for turn in SLIDES:
		if _stride(stride.rotated(Vector3.UP, turn) * cos(turn)):
			return
	_stride(Vector3.ZERO)


func _leave(velocity: Vector3) -> void:
	_velocity = velocity
	_ledge = feet - Vector3(velocity.x, 0.0, velocity.z).limit_length(STRIDE * _body.radius)
	_platform = null
	_is_grounded = false
	is_airborne = true


func _ride() -> void:
	if is_instance_valid(_platform):
		var pose := _platform.global_transform
		if pose != _platform_pose:
			feet = pose * (_platform_pose.affine_inverse() * feet)
			_platform_pose = pose


func _fly(delta: float) -> void:
	var count := mini(_strides(_velocity.length() * delta), MOST_STRIDES)
	var seconds := delta / count
	for _stride_index in count:
		var rise := (_velocity.y - _body.gravity * seconds / 2.0) * seconds
		_velocity.y -= _body.gravity * seconds
		if rise > 0.0:
			if _bumps_head(feet + Vector3.UP * rise):
				_velocity.y = 0.0
			else:
				feet.y += rise
		var goal := _pushed(feet + Vector3(_velocity.x, 0.0, _velocity.z) * seconds)
		# In the air it steps up on to nothing: a floor above its feet is in their way.
		if goal.is_finite() and _world.floor_at(goal, _body.step() + _body.radius, -TOUCH).is_empty():
			feet = goal
		if rise <= 0.0:
			var hit := _footing(feet, TOUCH, -rise)
			if not hit.is_empty():
				stand(Vector3(feet.x, hit.position.y, feet.z), hit)
				return
			feet.y += rise
		if feet.y < _ledge.y - maxf(_body.max_drop, _body.step()) - TOUCH:
			falls += 1
			place(_ledge)
			return


func _follow_link(delta: float) -> void:
	_travelled += delta
	if _travelled >= _travel_time - 1e-6:
		place(_travel[2])
		return
	var first := _travel[0].distance_to(_travel[1])
	var gone := (first + _travel[1].distance_to(_travel[2])) * _travelled / _travel_time
	feet = _travel[0].move_toward(_travel[1], gone).move_toward(_travel[2], maxf(gone - first, 0.0))


## The floor under its axis, or on both sides of a gap, or at a rim. Empty if there is none.
func _footing(point: Vector3, above: float, below: float) -> Dictionary:
	var under := _world.floor_at(point, above, below)
	if not under.is_empty():
		if under.position.y >= point.y - DIP:
			return under
		below = point.y - under.position.y - DIP
	var spacing := _body.radius / GAP_LOOKS
	var rim := {}
	for side: Vector3 in [_way, -_way, _way.cross(Vector3.UP), _way.cross(Vector3.DOWN)]:
		for look in range(1, (GAP_LOOKS >> 1) + 1):
			var near := _world.floor_at(point + side * spacing * look, above, below)
			if near.is_empty():
				continue
			for far in range(GAP_LOOKS + 1 - look, 0, -1):
				if not _world.floor_at(point - side * spacing * far, above, below).is_empty():
					return near
			rim = near if look <= STRIDE * GAP_LOOKS else rim
			break
	return rim if under.is_empty() else under


## `goal` moved sideways out of the walls, or Vector3.INF if they leave it no room.
func _pushed(goal: Vector3) -> Vector3:
	if _pressure != Vector3.ZERO:
		var depth := _depth(feet)
		if depth > TOUCH:
			var along := feet + (goal - feet).slide(_pressure)
			return along if _depth(along) <= depth + TOUCH else Vector3.INF
		_pressure = Vector3.ZERO
	var before := Vector3.ZERO
	for _round in PUSH_ROUNDS:
		var push := _deepest_push(goal)
		if push == Vector3.ZERO:
			return goal
		if not push.is_finite():
			return push
		goal += push
		if push.normalized().dot(before) < FACING and _is_pressed():
			_pressure = before
			return goal
		before = push.normalized()
	# One that began in a wall, as when a door closes on it, may still move out.
	return goal if _deepest_push(goal).length() < _deepest_push(feet).length() else Vector3.INF


## Whether a wall has moved into it, as against its walking into a gap that is too narrow.
func _is_pressed() -> bool:
	return not _world.movers.is_empty() and _deepest_push(feet).length() > TOUCH


func _deepest_push(point: Vector3) -> Vector3:
	var points := _contacts(point)
	if points.is_empty():
		return Vector3.ZERO
	var radius := _capsule.radius
	var push := Vector3.ZERO
	var deepest := TOUCH / 2.0
	for index in range(0, points.size(), 2):
		var out := points[index + 1] - points[index]
		if out.length() <= deepest / 4.0:
			continue
		var gap := out.normalized() * maxf(radius - out.length(), TOUCH)  # to the capsule's axis
		var sideways := Vector2(gap.x, gap.z).length()
		var width := sqrt(radius * radius - gap.y * gap.y)
		if gap.y > TOUCH:
			# The legs narrow, or the second stair ahead would stop it on a steep flight.
			var legs := (_low_centre() - gap.y) / (2.0 * tan(deg_to_rad(_body.max_slope)) + 1e-9)
			width = minf(width, clampf(legs, radius / 2.0, radius))
		if sideways < TOUCH:
			if out.length() > TOUCH:
				return Vector3.INF
		elif width - sideways > deepest:
			deepest = width - sideways
			push = Vector3(gap.x, 0.0, gap.z) * (deepest / sideways)
	return push


func _depth(point: Vector3) -> float:
	var deepest := 0.0
	var points := _contacts(point)
	for index in range(0, points.size(), 2):
		deepest = maxf(deepest, points[index].distance_to(points[index + 1]))
	return deepest


func _bumps_head(point: Vector3) -> bool:
	var points := _contacts(point)
	for index in range(0, points.size(), 2):
		if points[index + 1].y - points[index].y < -TOUCH:
			return true
	return false


func _contacts(point: Vector3) -> Array[Vector3]:
	var points := _world.contacts(_capsule, point + _middle)
	if points.size() <= 2:
		return points
	var square: Array[int] = []
	for index in range(points.size() - 2, -1, -2):
		var rise := absf(points[index].direction_to(points[index + 1]).y)
		if rise < TOUCH or rise > 1.0 - TOUCH:
			square.append(index)
	# Where a round end meets an edge, Jolt also reports a face as if it went on past that.
	for index: int in square if 2 * square.size() < points.size() else []:
		var out := points[index].direction_to(points[index + 1]) * _body.radius * STRIDE
		if _world.first_solid(points[index + 1] + out, points[index + 1] - out / 8.0).is_empty():
			points.remove_at(index)
			points.remove_at(index)
	return points


func _high_centre() -> float:
	return maxf(_height - _body.radius, _height / 2.0)


func _low_centre() -> float:
	return minf(_body.step() + _body.radius, _high_centre())


func _resize(height: float) -> void:
	if height != _capsule.get_meta(&"height", 0.0):  # a load brings back all but the capsule
		_capsule.set_meta(&"height", height)
		_height = height
		_middle.y = (_low_centre() + _high_centre()) / 2.0
		_capsule.radius = _body.radius
		_capsule.height = _high_centre() - _low_centre() + 2.0 * _body.radius
