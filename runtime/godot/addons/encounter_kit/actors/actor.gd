class_name EncounterKitActor
extends Node3D
## A guard, chaser or turret. Its children Sector, Patrol, Chaser and Turret give it its roles.
## It faces along its +Z, as imported models do. Moved in the editor, it takes its patrol along.

const ORIGIN_TRACK := 0
const HEADING_TRACK := 1

## The actor that it is fixed to. Unless it walks, it goes where that one goes.
@export var carrier: EncounterKitActor
## Off for a guard that senses nothing.
@export var reacts := true
## Of its origin above its lowest point.
@export_range(-2, 2, 0.01, "or_greater", "or_less", "suffix:m") var origin_height := 0.0
## Its own animation from Blender. The roles move it from there.
@export var animation: Animation
## Where Blender had it, which its animation and its patrol are relative to.
@export_storage var sent_transform := Transform3D.IDENTITY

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
var mind: EncounterKitMind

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


func start(world: EncounterKitWorld) -> void:
	for child in get_children():
		if not child.get(&"enabled"):
			continue
		if child is EncounterKitSector:
			sector = child
		elif child is EncounterKitPatrol:
			patrol = child
		elif child is EncounterKitChaser:
			chaser = child
		elif child is EncounterKitTurret:
			turret = child
	own_origin = global_position
	own_heading = heading_of(global_basis.z)
	origin = own_origin
	heading = own_heading
	_placement_turn = own_heading - heading_of(sent_transform.basis.z)
	_placement = Transform3D(Basis(Vector3.UP, _placement_turn))
	_placement.origin = own_origin - _placement * sent_transform.origin
	mind = EncounterKitMind.new(self)
	if patrol:
		patrol.start_round(_placement)
	if chaser:
		chaser.start(world, self)


static func heading_of(facing: Vector3) -> float:
	return atan2(facing.x, facing.z)


func walks() -> bool:
	return chaser != null or (patrol != null and patrol.has_path())


## False for a guard that only watches and has no meter: nothing ever moves it.
func can_turn() -> bool:
	return patrol or chaser or turret or (sector and reacts and sector.has_meter())


func rides() -> bool:
	return is_instance_valid(carrier) and carrier.mind != null and not walks()


func eye() -> Vector3:
	return origin + sector.position.rotated(Vector3.UP, heading) if sector else origin


## Sets `quarry`, once everyone has moved.
func find_quarry(player: EncounterKitTarget, world: EncounterKitWorld, delta: float) -> void:
	if not is_instance_valid(target_node):
		quarry = null if _own_quarry or target_id else player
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
	if animation:
		_animate(time, repeats)
	if sector and sector.animation:
		EncounterKitKeys.apply(sector.animation, sector, time, repeats)
	var is_held_up := chaser.is_away if chaser else mind.is_diverted
	var wanted := own_heading
	var post := own_origin
	if patrol:
		if not is_held_up or animation:
			patrol.advance(0.0 if is_held_up or _is_first_step else delta, own_heading)
		wanted = patrol.heading
		if patrol.has_path():
			post = patrol.feet + Vector3.UP * origin_height
	wanted += _carried_turn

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
	origin = carrier.origin + (own_origin - carrier.own_origin).rotated(Vector3.UP, turn)
	heading += turn - _carried_turn
	_carried_turn = turn


func show_pose() -> void:
	if origin != _shown_origin or heading != _shown_heading:
		_shown_origin = origin
		_shown_heading = heading
		global_transform = Transform3D(Basis(Vector3.UP, heading), origin)


## A rate of 0 turns at once.
static func radians_a_second(degrees: float) -> float:
	return deg_to_rad(degrees) if degrees > 0.0 else INF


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
