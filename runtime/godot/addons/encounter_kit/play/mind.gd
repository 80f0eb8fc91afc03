# Interface 2
class_name EncounterKitMind
extends RefCounted
## What one guard knows of the player, and what it has decided to do about it.

enum State { CALM, SUSPICIOUS, ALERT, RETURNING }

const SLACK := 1e-6
const SUSPICIOUS_FROM := EncounterKitSuspicionRule.SUSPICIOUS_FROM
## Seconds for which a chaser walks towards a clue before it gives up.
const LONGEST_SEARCH := 10.0
## Metres beyond its stop distance at which a chaser has come to a clue.
const AT_THE_PLACE := 0.5

var state := State.CALM
## The meter, from 0 to 1.
var suspicion := 0.0
## Where it last saw, heard or was told of the player.
var place := Vector3.ZERO
## It has left its routine to look.
var is_diverted := false
var sees := false
## It sees the player, or has it in its ring.
var notices := false
var spots := false
## Another guard has raised the alarm on this step.
var is_told := false

var _actor: EncounterKitActor
var _hears := false
var _hears_lure := false
var _is_lured := false  # it then acts as if it had a meter
var _has_spotted := false
var _clue_time := 0.0
var _hunt_until := -INF
var _wait_until := -INF


func _init(actor: EncounterKitActor) -> void:
	_actor = actor


func is_aiming() -> bool:
	return sees and state == State.ALERT


func calm_down() -> void:
	state = State.CALM
	is_diverted = false
	_has_spotted = false


## Looks, listens, and moves the meter on by `seconds`.
func sense(target: EncounterKitTarget, world: EncounterKitWorld, seconds: float) -> void:
	var sector := _actor.sector
	sees = false
	_hears = false
	_hears_lure = false
	is_told = false
	var chaser := _actor.chaser if target else null
	var in_ring := chaser != null and chaser.has_in_ring(target, state == State.ALERT)
	_is_lured = _is_lured and state == State.SUSPICIOUS
	if sector and _actor.reacts and target:
		var eye := _actor.eye()
		var distance := eye.distance_to(target.sight_point)
		var reach := sector.radius * (1.0 - target.concealment)
		if not (_actor.off_switch and _actor.is_switched_off()):
			sees = (
				distance <= reach * (1.0 + SLACK)
				and sector.contains(eye, _actor.heading, target.sight_point, reach)
				and (not sector.use_occlusion or world.line_of_sight(eye, target.sight_point))
			)
			if target.noise > 0.0 and sector.hearing_radius > 0.0:
				_hears = _is_heard(world, eye, target.sight_point, sector.hearing_radius * target.noise)
			if world.lure.is_finite() and not (sees or _hears or in_ring or state == State.ALERT):
				var source := world.lure + Vector3.UP * EncounterKitDistraction.NOISE_HEIGHT
				_hears_lure = _is_heard(world, eye, source, EncounterKitDistraction.NOISE_RADIUS)
				_hears = _hears_lure
				_is_lured = _is_lured or _hears_lure
				place = world.lure if _hears_lure else place
		if sees or _hears or suspicion > 0.0:
			var forget_time := sector.forget_time if _is_lured or sector.has_meter() else 0.0
			suspicion = EncounterKitSuspicionRule.next(
				suspicion, sees, distance, reach, _hears, sector.notice_time, forget_time, seconds
			)
	else:
		suspicion = 0.0
	if in_ring or is_aiming():
		suspicion = 1.0
	notices = sees or in_ring
	spots = notices and suspicion == 1.0


## Returns the kind of event that this step's clues lead to, or "".
func decide(target: EncounterKitTarget, time: float) -> String:
	var has_clue := notices or _hears or is_told
	if state == State.CALM and not has_clue and suspicion == 0.0:
		return ""
	if is_told:
		suspicion = 1.0
	if has_clue:
		place = place if _hears_lure else target.feet
		_clue_time = time
	var kind := ""
	if spots or is_told or state == State.ALERT:
		kind = _hunt(has_clue, time)
	elif state != State.SUSPICIOUS and suspicion >= SUSPICIOUS_FROM - SLACK:
		state = State.SUSPICIOUS
		kind = "suspicious"
	var has_meter := _is_lured or (_actor.sector != null and _actor.sector.has_meter())
	if state == State.SUSPICIOUS or state == State.ALERT:
		is_diverted = is_diverted or ((has_meter or is_told) and _actor.can_turn())
		if _actor.chaser:
			_actor.chaser.is_away = true
	if state == State.SUSPICIOUS:
		_search(has_meter, time)
	return kind


static func _is_heard(world: EncounterKitWorld, eye: Vector3, source: Vector3, radius: float) -> bool:
	var distance := eye.distance_to(source)
	return (
		EncounterKitSuspicionRule.hears(distance, radius, 1.0, false)
		and EncounterKitSuspicionRule.hears(distance, radius, 1.0, world.is_muffled(eye, source))
	)


func _hunt(has_clue: bool, time: float) -> String:
	var chaser := _actor.chaser
	var was_alert := state == State.ALERT
	state = State.ALERT
	if has_clue:
		_hunt_until = time + (chaser.memory if chaser else 0.0)
	elif not (time < _hunt_until - SLACK if chaser else suspicion >= SUSPICIOUS_FROM - SLACK):
		state = State.SUSPICIOUS
		_has_spotted = false
		return "lost"
	if spots and not _has_spotted:
		_has_spotted = true
		return "spotted"
	return "" if was_alert else "alerted"


func _search(has_meter: bool, time: float) -> void:
	var chaser := _actor.chaser
	if has_meter and chaser and chaser.speed > 0.0 and time - _clue_time < LONGEST_SEARCH - SLACK:
		var gap := EncounterKitBody.on_ground(chaser.walker.feet, place).length()
		if gap > chaser.stop_distance + AT_THE_PLACE:
			_wait_until = time + chaser.memory
			return
	if suspicion == 0.0 and time >= _wait_until - SLACK:
		if chaser.use_return if chaser else is_diverted:
			state = State.RETURNING
		else:
			calm_down()
