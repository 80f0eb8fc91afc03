# Interface 2
class_name EncounterKitDetour
extends RefCounted
## Where a chaser heads when the straight line to its goal is shut.

## Seconds between looks for a way.
const REVIEW_TIME := 0.2
## In cells. Heading this far along the way rounds off the grid's zigzag.
const LOOK_AHEAD := 2.5
## A way serves until its goal has moved by this share of what is left of it.
const STALE_SHARE := 0.3
## A chaser that makes less than this share of its move has met something.
const BUMPED := 0.9
## The same for one that follows a way, and is expected to brush its corners.
const STUCK := 0.2
## The most by which a way over the cells exceeds a straight line.
const GRID_EXCESS := 1.09
## Metres from the start of a drop at which it walks off.
const AT_LEDGE := 0.03
## Seconds for which one that was stuck keeps to the middles of the cells.
const CAREFUL_TIME := 1.0
## Metres in one step, past which it was put somewhere else.
const LEAP := 1.0

## Its way has come to a ledge, and it is walking off.
var is_dropping := false

var _world: EncounterKitWorld
var _points := PackedVector3Array()
var _cramped := PackedByteArray()
var _next := 0
var _exit := Vector3.INF
var _takes_link := false
var _trip := {}
var _velocity := Vector3.ZERO
var _planned_goal := Vector3.ZERO
var _feet := Vector3.ZERO
var _is_shut := false
var _is_stuck := false
var _careful_until := -1.0
var _review := -1
var _phase: float


## Chasers of different `rank` look on different steps, so that no step has all the searches.
func _init(world: EncounterKitWorld, rank: int) -> void:
	_world = world
	_phase = rank % 12 / 12.0


func is_led() -> bool:
	return not _points.is_empty()


func forget() -> void:
	_points = PackedVector3Array()
	_is_shut = false
	_is_stuck = false
	is_dropping = false


## The point to head for.
func aim(feet: Vector3, goal: Vector3, time: float) -> Vector3:
	if feet.distance_to(_feet) > LEAP:
		forget()
	_feet = feet
	var review := floori(time / REVIEW_TIME + _phase)
	if review != _review and (_is_stuck or not is_dropping):
		_review = review
		_careful_until = time + CAREFUL_TIME if _is_stuck else _careful_until
		_look(feet, goal)
	if is_led():
		_advance(feet, time < _careful_until)
	if not is_led():
		return goal
	var is_at_drop := _exit.is_finite() and not _takes_link and _next == _points.size() - 1
	is_dropping = is_dropping or (is_at_drop and _gap(feet, _points[_next]) <= AT_LEDGE)
	if not is_dropping:
		return _points[_next]
	if (feet - _exit).dot(_velocity) >= 0.0:  # a squeeze, which never leaves the floor
		_start_over()
	return feet + _velocity


## The speed at which a body that walks off the ledge lands where its way goes on.
func drop_speed() -> float:
	return _velocity.length()


## The link that it has come to, if any. Its way ends there.
func link_due(feet: Vector3) -> EncounterKitLink:
	return _world.link_at(feet) if _takes_link and not _trip and _arrives(feet) else null


## The same for a lift, as one of EncounterKitFloor's rides.
func ride_due(feet: Vector3) -> Dictionary:
	return _trip if _trip and _arrives(feet) else {}


## Takes note of how much of its move the chaser has `made`.
func report(wanted: Vector3, made: Vector3, is_airborne: bool) -> void:
	if is_airborne:
		_start_over()
	elif wanted.dot(made) < (STUCK if is_led() else BUMPED) * wanted.length_squared():
		_is_shut = true
		_is_stuck = is_led()


func _arrives(feet: Vector3) -> bool:
	if not (is_led() and _next == _points.size() - 1):
		return false
	if _gap(feet, _points[_next]) > AT_LEDGE and not _is_stuck:
		return false
	_start_over()
	return true


func _start_over() -> void:
	forget()
	_is_shut = true
	_review = -1


func _advance(feet: Vector3, is_careful: bool) -> void:
	var spacing := _world.navigation.spacing()
	var step := _world.body.step()
	var count := _points.size()
	var last := count - int(_exit.is_finite())  # it must get to the very start of a link
	while _next < last and feet.distance_to(_points[_next]) < LOOK_AHEAD * spacing:
		# No corner is cut in a narrow place, or up or down, over the side of a staircase.
		var is_tight := is_careful or _cramped[_next] == 1
		if _next + 1 < count:
			is_tight = is_tight or _cramped[_next + 1] == 1 or absf(_points[_next + 1].y - feet.y) > step
		if is_tight and _gap(feet, _points[_next]) > spacing / (4.0 if is_careful else 2.0):
			return
		_next += 1
	if _next == count:
		forget()


func _look(feet: Vector3, goal: Vector3) -> void:
	var is_stale := false
	if is_led():
		var left := (_points.size() - _next) * _world.navigation.spacing()
		is_stale = goal.distance_to(_planned_goal) > STALE_SHARE * left
	elif not _is_shut:
		var step := _world.body.step_height
		var knees := Vector3.UP * step * 1.01
		_is_shut = absf(goal.y - feet.y) > step
		_is_shut = _is_shut or not _world.first_solid(feet + knees, goal + knees).is_empty()
	if not (_is_shut or is_stale):
		return
	var was_shut := _is_shut
	forget()
	var way := _world.path(feet, goal)
	if way.points and (was_shut or way.exit.is_finite() or _is_bent(way.points)):
		_points = way.points
		_cramped = way.cramped
		_exit = way.exit
		_takes_link = way.link != null or not way.trip.is_empty()
		_trip = way.trip.duplicate()  # a load writes into it
		_velocity = way.velocity
		_next = 0
		_planned_goal = goal


static func _is_bent(points: PackedVector3Array) -> bool:
	var length := 0.0
	for index in range(1, points.size()):
		length += points[index - 1].distance_to(points[index])
	return length > GRID_EXCESS * points[0].distance_to(points[-1])


static func _gap(feet: Vector3, point: Vector3) -> float:
	return Vector2(point.x - feet.x, point.z - feet.z).length()
