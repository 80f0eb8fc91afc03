# Interface 2
class_name EncounterKitActor
extends Node3D
## A guard, chaser or turret. Its children Sector, Patrol, Chaser and Turret give it its roles.
## It faces along its +Z, as imported models do. Moved in the editor or by a script, it takes its
## patrol along.

signal state_changed(state: EncounterKitMind.State, before: EncounterKitMind.State)

const ORIGIN_TRACK := 0
const HEADING_TRACK := 1

## Off, it stands where it is and notices nothing. So does one whose processing is disabled.
@export var enabled := true
## The actor that it is fixed to. Unless it walks, it goes where that one goes.
@export var carrier: EncounterKitActor
## Off for a guard that senses nothing.
@export var reacts := true
## It is blind and deaf while this switch is on.
@export var off_switch: EncounterKitItem
## Of its origin above its lowest point.
@export_range(-2, 2, 0.01, "or_greater", "or_less", "suffix:m") var origin_height := 0.0
## Its own animation from Blender. The roles move it from there.
@export var animation: Animation
## Where Blender had it, which its animation and its patrol are relative to.
@export_storage var sent_transform := Transform3D.IDENTITY
## The id of the moving floor that carries its round or its post.
@export_storage var deck_id := ""

@export_group("Target", "target_")
## What it watches, chases and shoots at in place of the player, as an upright capsule.
@export var target_node: Node3D
@export_range(0, 2, 0.01, "or_greater", "suffix:m") var target_radius := 0.3
@export_range(0, 4, 0.01, "or_greater", "suffix:m") var target_height := 1.8
## Of the point that it looks at, above the target's feet.
@export_range(0, 4, 0.01, "or_greater", "suffix:m") var target_sight_height := 1.5
## Of the target's origin above its feet.
@export_range(-2, 2, 0.01, "or_greater", "or_less", "suffix:m") var target_origin_height := 0.0
## Finds `target_node` where that is not set.
@export_storage var target_id := ""

## What it is after on this step. Null once its target is freed.
var quarry: EncounterKitTarget
var sector: EncounterKitSector
var patrol: EncounterKitPatrol
var chaser: EncounterKitChaser
var turret: EncounterKitTurret
var mind := EncounterKitMind.new(self)
var is_started := false
var deck: EncounterKitMover

## Over the latest step, in m/s.
var velocity := Vector3.ZERO
var errand := EncounterKitErrand.new()

var origin := Vector3.ZERO
## The turn about the vertical, from +Z.
var heading := 0.0
## Where its own animation has it.
var own_origin := Vector3.ZERO
var own_heading := 0.0

var _own_quarry: EncounterKitTarget
var _placement := Transform3D.IDENTITY
var _placement_turn := 0.0
var _is_first_step := true
var _carried_turn := 0.0
var _shown_origin := Vector3.INF
var _shown_heading := 0.0
var _shown_transform := Transform3D.IDENTITY
var _shown_state := EncounterKitMind.State.CALM
var _roles: Array[Node] = []
var _switches := 0  # a bit for each of the roles that is on, and the last for the actor itself
var _shift := Vector3.ZERO  # by which scripts have moved its post
var _turn := 0.0
var _stand := Vector3.INF  # where it was when what walked it was switched off


func _notification(what: int) -> void:
	if what == NOTIFICATION_ENTER_TREE and not is_started:  # so that a `_ready` finds its roles
		_find_roles()


func start(world: EncounterKitWorld) -> void:
	is_started = true
	_find_roles()
	_shown_transform = transform
	own_origin = global_position
	own_heading = heading_of(global_basis.z)
	origin = own_origin
	heading = own_heading
	_placement_turn = own_heading - heading_of(sent_transform.basis.z)
	_placement = Transform3D(Basis(Vector3.UP, _placement_turn))
	_placement.origin = own_origin - _placement * sent_transform.origin
	for role in _roles:
		if role is EncounterKitPatrol:
			role.start_round(_placement)
		elif role is EncounterKitChaser:
			role.start(world, self)


## Puts its origin at `place`, as setting `global_position` does. A chaser that is off its post
## will walk back there. Any other guard takes its post or its patrol along.
func teleport(place: Vector3) -> void:
	global_position = place
	if is_started:
		_follow_script()


## Makes it suspicious of `place`, unless it is alert. A chaser walks there, and any other guard
## stops and turns to look. Then it takes up its routine again.
func investigate(place: Vector3) -> void:
	errand.begin(place)


## After a load.
func restored() -> void:
	_pick_roles()
	transform = _shown_transform


static func is_role(node: Node) -> bool:
	return (
		node is EncounterKitSector or node is EncounterKitPatrol
		or node is EncounterKitChaser or node is EncounterKitTurret
	)


static func heading_of(facing: Vector3) -> float:
	return atan2(facing.x, facing.z)


func is_on() -> bool:
	return _switches >> _roles.size() == 1


func is_switched_off() -> bool:
	return is_instance_valid(off_switch) and off_switch.is_held


func walks() -> bool:
	return chaser != null or (patrol != null and patrol.has_path())


## False for a guard that only watches and has no meter: nothing ever moves it.
func can_turn() -> bool:
	return patrol or chaser or turret or (sector and reacts and sector.has_meter())


func rides() -> bool:
	return is_instance_valid(carrier) and carrier.is_started and not walks()


func eye() -> Vector3:
	return origin + sector.position.rotated(Vector3.UP, heading) if sector else origin


## Where it has taken a thing that its own animation has at `point` in Blender.
func carry(point: Vector3) -> Vector3:
	return origin + (_placement * point - own_origin).rotated(Vector3.UP, heading - own_heading)


## Sets `quarry`, once everyone has moved.
func find_quarry(player: EncounterKitTarget, world: EncounterKitWorld, delta: float) -> void:
	if not (is_instance_valid(target_node) and is_on()):
		quarry = null if _own_quarry or target_id or not is_on() else player
		return
	if not _own_quarry:
		_own_quarry = EncounterKitTarget.new()
	quarry = _own_quarry
	var other := target_node as EncounterKitActor
	var place := other.origin if other else target_node.global_position
	quarry.update(place + Vector3.DOWN * target_origin_height, 0.0, world, delta)
	quarry.resize(target_radius, target_height, target_sight_height)


## Walks and turns, by what it knew after the step before.
func move(time: float, delta: float, repeats: bool) -> void:
	if transform != _shown_transform:
		_follow_script()
	var switches := _read_switches()
	if switches != _switches:
		_switch(switches)
	if not is_on():
		return
	if animation:
		_animate(time, repeats)
	if sector and sector.animation:
		EncounterKitKeys.apply(sector.animation, sector, time, repeats)
	var is_held_up := chaser.is_away if chaser else mind.is_diverted
	var wanted := own_heading + _turn
	var post := own_origin
	if patrol:
		if not is_held_up or animation:
			patrol.advance(0.0 if is_held_up or _is_first_step else delta, wanted)
		wanted = patrol.heading
		if patrol.has_path():
			post = patrol.feet + Vector3.UP * origin_height
	wanted += _carried_turn
	post += _shift
	if deck:
		var carried := deck.move_at(time)
		post = carried * post
		wanted += heading_of(carried.basis.z)
	if _stand.is_finite():
		post = _stand
		wanted = heading

	var rate := 0.0
	if chaser:
		origin = chaser.move(post, time, delta)
	else:
		origin = post
	if not is_held_up:
		rate = _routine_turn_rate()
	elif chaser:
		rate = radians_a_second(chaser.turn_rate)
		wanted = heading_of(chaser.direction) if chaser.direction else heading
	else:
		rate = radians_a_second(patrol.turn_rate if patrol else turret.turn_rate if turret else 360.0)
		if mind.state != EncounterKitMind.State.RETURNING:
			# A rider is not yet where its carrier takes it, so its last place serves.
			var way := EncounterKitBody.on_ground(_shown_origin if rides() else origin, mind.place)
			wanted = heading_of(way) if way.length() > EncounterKitMind.SLACK else heading
	if turret and mind.is_aiming():
		rate = 0.0
	var has_turned := turn_to(wanted, INF if _is_first_step else rate * delta)
	if has_turned and not chaser and mind.state == EncounterKitMind.State.RETURNING:
		mind.calm_down()
	_is_first_step = false


## Turns by at most `most`, and says whether that was enough, give or take `slack`.
func turn_to(wanted: float, most: float, slack := 0.0) -> bool:
	var turn := EncounterKitPatrolRule.shortest_turn(heading, wanted)
	heading += clampf(turn, -most, most)
	return absf(turn) <= most + slack


## Takes a rider to where its carrier has gone on this step.
func ride() -> void:
	var turn := carrier.heading - carrier.own_heading
	origin = carrier.origin + (own_origin - carrier.own_origin).rotated(Vector3.UP, turn) + _shift
	heading += turn - _carried_turn
	_carried_turn = turn


## Ends a step of `delta` seconds.
func show_pose(delta: float) -> void:
	if transform != _shown_transform:  # by a script that has heard one of this step's events
		_follow_script()
	velocity = (origin - _shown_origin) / delta if _shown_origin.is_finite() else Vector3.ZERO
	if origin != _shown_origin or heading != _shown_heading:
		_show()
	if mind.state != _shown_state:
		var before := _shown_state
		_shown_state = mind.state
		state_changed.emit(mind.state, before)


## A rate of 0 turns at once.
static func radians_a_second(degrees: float) -> float:
	return deg_to_rad(degrees) if degrees > 0.0 else INF


func _show() -> void:
	_shown_origin = origin
	_shown_heading = heading
	global_transform = Transform3D(Basis(Vector3.UP, heading), origin)
	_shown_transform = transform


func _follow_script() -> void:
	var shift := global_position - origin
	var turn := angle_difference(heading, heading_of(global_basis.z))
	origin += shift
	heading += turn
	_turn += turn
	_stand += shift
	var is_away := false
	for role in _roles:
		if is_instance_valid(role) and role is EncounterKitChaser:
			role.put(role.walker.feet + shift)
			is_away = role.is_away
	_shift += Vector3.ZERO if is_away else shift
	_show()


func _find_roles() -> void:
	_roles = get_children().filter(is_role)
	_switches = _read_switches()
	_pick_roles()


func _read_switches() -> int:
	if not (enabled and can_process()):
		return 0
	var switches := 1 << _roles.size()
	for index in _roles.size():
		if is_instance_valid(_roles[index]) and _roles[index].enabled:
			switches |= 1 << index
	return switches


func _switch(switches: int) -> void:
	var had_path := is_instance_valid(patrol) and patrol.has_path()
	var was_away := is_instance_valid(chaser) and chaser.is_away
	if switches & ~_switches:
		_stand = Vector3.INF
	_switches = switches
	_pick_roles()
	if (had_path and not patrol) or (was_away and not chaser):
		_stand = origin
	if not is_on():
		mind.calm_down()
		mind.suspicion = 0.0
		errand.is_open = false
	if chaser and chaser.is_away and chaser.use_return and mind.state == EncounterKitMind.State.CALM:
		mind.state = EncounterKitMind.State.RETURNING


func _pick_roles() -> void:
	sector = null
	patrol = null
	chaser = null
	turret = null
	for index in _roles.size():
		var role: Node = _roles[index] if _switches >> index & 1 else null
		if role is EncounterKitSector:
			sector = role
		elif role is EncounterKitPatrol:
			patrol = role
		elif role is EncounterKitChaser:
			chaser = role
		elif role is EncounterKitTurret:
			turret = role


func _animate(time: float, repeats: bool) -> void:
	var before := own_heading
	var place: Vector3 = EncounterKitKeys.value(animation, ORIGIN_TRACK, time, repeats)
	own_origin = _placement * place
	own_heading = _placement_turn + EncounterKitKeys.value(animation, HEADING_TRACK, time, repeats)
	if not (patrol and patrol.has_path()):
		heading += own_heading - before


func _routine_turn_rate() -> float:
	if patrol:
		return radians_a_second(patrol.turn_rate)
	if chaser:
		return radians_a_second(chaser.turn_rate)
	# A turret with nothing else to do stays facing the way that it last aimed.
	var turns := animation != null and animation.track_get_key_count(HEADING_TRACK) > 1
	return radians_a_second(turret.turn_rate) if turret and turns else 0.0
