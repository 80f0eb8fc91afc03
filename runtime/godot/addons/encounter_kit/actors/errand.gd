class_name EncounterKitErrand
extends RefCounted
## Keeps a guard suspicious of a place until it has looked there, or has a clue of its own.

## Seconds for which a guard that is no chaser looks.
const LOOK_TIME := 2.0

var is_open := false

var _place := Vector3.ZERO
var _is_new := false
var _seconds_left := 0.0
var _has_arrived := false


func begin(place: Vector3) -> void:
	_place = place
	is_open = true
	_is_new = true
	_has_arrived = false
	_seconds_left = EncounterKitMind.LONGEST_SEARCH


## Between the guard's sensing and its deciding.
func run(actor: EncounterKitActor, body: EncounterKitBody, delta: float) -> void:
	var mind := actor.mind
	_seconds_left -= delta
	is_open = _seconds_left > 0.0 and mind.state != EncounterKitMind.State.ALERT
	is_open = is_open and (_is_new or mind.place == _place)
	if not is_open:
		return
	_is_new = false
	mind.place = _place
	mind.suspicion = maxf(mind.suspicion, EncounterKitMind.SUSPICIOUS_FROM)
	mind.is_diverted = true
	var chaser := actor.chaser
	if _has_arrived:
		return
	if not chaser or chaser.speed == 0.0 or _is_there(chaser, body):
		_has_arrived = true
		_seconds_left = chaser.memory if chaser else LOOK_TIME
	elif actor.velocity.length() > chaser.speed / 2.0:  # it gives up only where it is held up
		_seconds_left += delta


func _is_there(chaser: EncounterKitChaser, body: EncounterKitBody) -> bool:
	var feet := chaser.walker.feet
	var gap := EncounterKitBody.on_ground(feet, _place).length()
	var is_near := gap <= chaser.stop_distance + EncounterKitMind.AT_THE_PLACE
	return is_near and absf(_place.y - feet.y) <= body.height
