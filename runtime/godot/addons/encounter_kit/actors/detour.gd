class_name EncounterKitDetour
extends RefCounted
## Where a chaser heads when the straight line to its goal is shut.

## Seconds between looks for a way.
const REVIEW_TIME := 0.2
## A way serves until its goal has moved by this share of the distance to it.
const STALE_SHARE := 0.3
## A chaser that makes less than this share of its move has met something.
const BUMPED := 0.9
## The same for one that follows a way, and is expected to brush its corners.
const STUCK := 0.2
## Metres from a point of the way at which it makes for the next.
const REACHED := 0.1

## Its way has come to a ledge, and it is walking off.
var is_dropping := false

var _world: EncounterKitWorld
var _way: EncounterKitNavigation.Way
var _next := 0
var _planned_goal := Vector3.ZERO
var _is_shut := false
var _is_brushing := false
var _review := -1
var _phase: float


## Chasers of different `rank` look on different steps, so that no step has all the searches.
func _init(world: EncounterKitWorld, rank: int) -> void:
	_world = world
	_phase = rank % 12 / 12.0


func is_led() -> bool:
	return _way != null


func forget() -> void:
	_way = null
	_is_shut = false
	is_dropping = false


## The point to head for.
func aim(feet: Vector3, goal: Vector3, time: float) -> Vector3:
	var review := floori(time / REVIEW_TIME + _phase)
	if review != _review:
		_review = review
		_look(feet, goal)
	if not _way:
		return goal
	# The mesh's corners are nearer to a wall than the body gets.
	var reach := _world.body.radius if _is_brushing else REACHED
	while _next < _way.points.size() and _is_near(feet, _way.points[_next], reach):
		_next += 1
		reach = REACHED
	if _next < _way.points.size():
		return _way.points[_next]
	if not _way.exit.is_finite() or (is_dropping and _is_near(feet, _way.exit, REACHED)):
		forget()
		return goal
	is_dropping = _way.link == null
	return _way.exit if is_dropping else _way.link.entry_near(feet)


## The speed at which a body that walks off the ledge lands at the end of its way.
func drop_speed(feet: Vector3) -> float:
	var body := _world.body
	var seconds := sqrt(2.0 * maxf(feet.y - _way.exit.y, body.step()) / body.gravity)
	return 2.0 * body.radius / seconds


## The link that it has come to, if any. Its way ends there.
func link_due(feet: Vector3) -> EncounterKitLink:
	if not (_way and _way.link and _next >= _way.points.size()):
		return null
	var link := _way.link
	if not link.exit_from(feet, _world.body).is_finite():
		return null
	_start_over()
	return link


## Takes note of how much of its move the chaser has `made`.
func report(wanted: Vector3, made: Vector3, is_airborne: bool) -> void:
	var progress := wanted.dot(made)
	_is_brushing = progress < BUMPED * wanted.length_squared()
	if is_airborne:
		_start_over()
	elif progress < (STUCK if _way else BUMPED) * wanted.length_squared():
		_is_shut = true
		if is_dropping:  # there is no room for the body after all
			NavigationServer3D.link_set_enabled(_way.rid, false)


func _start_over() -> void:
	forget()
	_is_shut = true
	_review = -1


func _look(feet: Vector3, goal: Vector3) -> void:
	if _way:
		if goal.distance_to(_planned_goal) > STALE_SHARE * feet.distance_to(goal):
			_is_shut = true
	elif not _is_shut:
		var step := _world.body.step_height
		var knees := Vector3.UP * step * 1.01
		_is_shut = absf(goal.y - feet.y) > step
		_is_shut = _is_shut or not _world.first_solid(feet + knees, goal + knees).is_empty()
	if not _is_shut:
		return
	forget()
	var way := _world.path(feet, goal)
	if way.points.size() > 2 or way.exit.is_finite():
		_way = way
		_next = 1
		_planned_goal = goal
		if not way.exit.is_finite():  # the last stretch is straight, and keeps its distance
			way.points.resize(way.points.size() - 1)


static func _is_near(feet: Vector3, point: Vector3, reach: float) -> bool:
	return Vector2(point.x - feet.x, point.z - feet.z).length() < reach
