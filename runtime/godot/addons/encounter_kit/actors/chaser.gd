# Interface 2
class_name EncounterKitChaser
extends Node
## Follows the player, gives up, and goes back to its post. Its distances are on the ground.

## Metres: the gap at which an eased chaser moves at its speed.
const EASING_GAP := 1.0
## Metres that the player must get clear before the same chaser can catch it again.
const ESCAPE := 0.5
const SLACK := 1e-5

@export var enabled := true
@export_range(0, 20, 0.01, "or_greater", "suffix:m/s") var speed := 2.0
## It notices a player this near, whichever way it looks.
@export_range(0, 20, 0.01, "or_greater", "suffix:m") var detect_radius := 2.0
@export_range(0, 5, 0.01, "or_greater", "suffix:m") var stop_distance := 0.1
## Once it is after the player, it keeps track of one this near.
@export_range(0, 20, 0.01, "or_greater", "suffix:m") var lose_radius := 3.0
## How long it makes for the place where it last noticed the player.
@export_range(0, 30, 0.01, "or_greater", "suffix:s") var memory := 2.0
## Slows as it closes in.
@export var use_easing := false
## Goes back to its post once it has given up.
@export var use_return := true
## 0 turns at once.
@export_range(0, 1080, 1, "or_greater", "suffix:°/s") var turn_rate := 720.0
## Of the actor's origin above the floor.
@export_storage var lift := 0.0

## Off its post or its patrol.
var is_away := false
## The way that it is making for, or zero.
var direction := Vector3.ZERO
var walker: EncounterKitWalker

var _world: EncounterKitWorld
var _mind: EncounterKitMind
var _detour: EncounterKitDetour
var _ride := EncounterKitRide.new()
var _is_holding := false
var _state := EncounterKitMind.State.CALM


func start(world: EncounterKitWorld, actor: EncounterKitActor) -> void:
	_world = world
	_mind = actor.mind
	walker = EncounterKitWalker.new(world.without_doors, actor.origin + Vector3.DOWN * lift)
	_detour = EncounterKitDetour.new(world.without_doors, actor.get_index())


## Returns where the actor's origin is now. `post` is where its routine has it.
func move(post: Vector3, time: float, delta: float) -> Vector3:
	if not is_away:
		walker.place(post + Vector3.DOWN * lift)
		return post
	if _mind.state != _state and EncounterKitMind.State.RETURNING in [_state, _mind.state]:
		_detour.forget()
		if _ride.phase == EncounterKitRide.Phase.WAITING:
			_ride.phase = EncounterKitRide.Phase.NONE
	_state = _mind.state
	var goal := walker.feet
	if _state == EncounterKitMind.State.RETURNING:
		goal = post + Vector3.DOWN * lift
	elif _state != EncounterKitMind.State.CALM:
		goal = _mind.place
	_walk(goal, time, delta)
	if _state == EncounterKitMind.State.RETURNING and _is_at(goal, delta):
		is_away = false
		_mind.calm_down()
	return walker.feet + Vector3.UP * lift


## A ring is on the ground, but it does not reach through every storey.
func has_in_ring(target: EncounterKitTarget, is_alert: bool) -> bool:
	var ring := maxf(lose_radius, detect_radius) if is_alert else detect_radius
	var offset := target.feet - walker.feet
	return (
		Vector2(offset.x, offset.z).length() <= ring + SLACK
		and absf(offset.y) <= maxf(ring, _world.body.height)
	)


## Whether it has caught the player on this step.
func catches(target: EncounterKitTarget) -> bool:
	var offset := target.feet - walker.feet
	if maxf(absf(offset.x), absf(offset.z)) > target.radius + stop_distance + ESCAPE:
		_is_holding = false
		return false
	var height := _world.body.height
	var low := target.low_centre()
	var apart := maxf(maxf(offset.y + low - height, -offset.y - target.height + low), 0.0)
	var gap := Vector3(offset.x, apart, offset.z).length() - target.radius - stop_distance
	_is_holding = _is_holding and gap <= ESCAPE
	if gap > SLACK or _is_holding:
		return false
	var chest := walker.feet + Vector3.UP * height / 2.0
	_is_holding = _world.first_solid(chest, target.feet + Vector3.UP * target.height / 2.0).is_empty()
	return _is_holding


## As when a script has moved it.
func put(feet: Vector3) -> void:
	walker.place(feet)
	_ride.phase = EncounterKitRide.Phase.NONE


func _walk(goal: Vector3, time: float, delta: float) -> void:
	var height := _world.body.height
	if walker.is_busy():
		walker.move(Vector3.ZERO, height, delta)
		return
	var feet := walker.feet
	if _ride.phase:
		var to_aim := EncounterKitBody.on_ground(feet, _ride.aim(_world, feet, speed, time))
		direction = to_aim if to_aim.length() > EncounterKitRide.THERE else Vector3.ZERO
		walker.is_daring = false
		walker.move(to_aim.limit_length(speed * delta), height, delta)
		return
	var way := EncounterKitBody.on_ground(feet, _detour.aim(feet, goal, time))
	var gap := way.length()
	var stride := speed * delta
	if use_easing and _state == EncounterKitMind.State.ALERT:
		stride = EncounterKitBody.on_ground(feet, goal).length() * (1.0 - exp(-stride / EASING_GAP))
	var keeps_off := not _detour.is_led() and _state != EncounterKitMind.State.RETURNING
	stride = clampf(gap - (stop_distance if keeps_off else 0.0), 0.0, stride)
	if _detour.is_dropping:  # no faster than lands it where its way goes on
		stride = minf(stride, _detour.drop_speed() * delta)
	direction = way if gap > SLACK else Vector3.ZERO
	var motion := way * (stride / maxf(gap, SLACK))
	walker.is_daring = _detour.is_dropping  # or it would run into a pit that it could go round
	var trip := _detour.ride_due(feet)
	if trip:
		_ride.begin(trip)
	var link := _detour.link_due(feet)
	if link:
		walker.travel(link.exit_from(feet, _world.body), link.duration)
	if link or stride > SLACK or _world.movers:
		walker.move(motion, height, delta)
		_detour.report(motion, walker.feet - feet, walker.is_airborne)


func _is_at(goal: Vector3, delta: float) -> bool:
	return (
		EncounterKitBody.on_ground(walker.feet, goal).length() <= speed * delta / 2.0
		and absf(goal.y - walker.feet.y) <= _world.body.height
		and not (walker.is_busy() or _ride.phase)
	)
