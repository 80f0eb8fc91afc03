class_name EncounterKitBot
extends Node
## Add it under an encounter, and it walks the player along Blender's route, using each switch and
## door on the way. It reports where that body sticks or is noticed.

signal finished

## It is stuck once it has been so many metres behind the route for so many seconds.
const BEHIND := 0.75
const PATIENCE := 1.0

## Each has a `kind`, a `time`, the `place` of the feet, and the name of an `actor` or "". The kind
## is "stuck", "unfinished", or that of an event.
var findings: Array[Dictionary] = []
var is_finished := false

var _take_offs_done := 0
var _late_for := 0.0

@onready var _encounter := get_parent() as EncounterKitEncounter


func _ready() -> void:
	process_physics_priority = EncounterKitEncounter.PRIORITY - 1
	add_to_group(EncounterKitSnapshot.GROUP)
	_encounter.happened.connect(_note_event)
	_encounter.won.connect(func(_time: float) -> void: _finish(""))
	_encounter.failed.connect(func(_actor: Node3D, _time: float) -> void: _finish(""))
	var route := _encounter.route
	if not (route and _encounter.player is CharacterBody3D):
		push_error("The bot needs a CharacterBody3D as the player, and a Goal chosen in Blender")
		_finish.call_deferred("unfinished")
	elif not _encounter.world:
		_encounter.started.connect(_take_over)


func _physics_process(delta: float) -> void:
	if is_finished or not (_encounter.world and _encounter.route):
		return
	var time := _encounter.time + delta
	var wanted := _encounter.to_global(_encounter.route.at(time))
	if _encounter.route.is_using(time):
		_encounter.use()
	if _encounter.legs:
		_steer(_encounter.legs, wanted, time, delta)
	else:
		_slide(_encounter.player as CharacterBody3D, wanted, delta)
	_late_for = _late_for + delta if _encounter.feet().distance_to(wanted) > BEHIND else 0.0
	if _late_for > PATIENCE:
		_finish("stuck")
	elif time > _encounter.route.times[-1] + PATIENCE:
		_finish("unfinished")


func has_passed() -> bool:
	return _encounter.has_won() and findings.is_empty()


func report() -> String:
	var lines := PackedStringArray()
	for one in findings:
		var place: Vector3 = one.place.snappedf(0.01)
		var who := " (%s)" % one.actor if one.actor else ""
		lines.append("%.2f s: %s%s at %s" % [one.time, one.kind, who, place])
	if findings and _encounter.route and not _encounter.route.is_unseen:
		lines.append("No route is unseen in Blender either")
	lines.append("Won in %.2f s" % _encounter.time if _encounter.has_won() else "Not won")
	return "\n".join(lines)


func _take_over() -> void:
	var player := _encounter.player
	if _encounter.route.is_using(0.0):
		_encounter.use()
	player.global_position += _encounter.to_global(_encounter.route.points[0]) - _encounter.feet()
	if _encounter.legs:
		_encounter.legs.bot = self
	else:
		player.set_physics_process(false)


func _steer(legs: EncounterKitLegs, wanted: Vector3, time: float, delta: float) -> void:
	var route := _encounter.route
	var velocity := EncounterKitBody.on_ground(legs.feet(), wanted) / delta
	var jumps := false
	legs.bot = self
	if _take_offs_done < route.take_offs.size() and legs.is_on_floor():
		var next: Dictionary = route.take_offs[_take_offs_done]
		if time >= next.time + delta / 2.0:
			_take_offs_done += 1
			velocity = _encounter.global_basis * next.velocity
			jumps = next.jumps
	var direction := (velocity / maxf(legs.speed(), 1e-6)).limit_length(1.0)
	legs.stride(direction, delta, route.is_crouched(time), jumps)


## A body without Legs has only Godot's own way to move.
func _slide(character: CharacterBody3D, wanted: Vector3, delta: float) -> void:
	var way := EncounterKitBody.on_ground(character.global_position, wanted) / delta
	var fall := minf(character.velocity.y, 0.0) - _encounter.body.gravity * delta
	character.velocity = way.limit_length(_encounter.body.walk_speed) + Vector3.UP * fall
	character.move_and_slide()


func _note_event(kind: String, actor: Node3D, _time: float) -> void:
	if not is_finished and kind in ["suspicious", "spotted", "hit", "caught"]:
		_note(kind, str(actor.name) if actor else "")


func _note(kind: String, actor: String) -> void:
	if not findings.any(func(one: Dictionary) -> bool: return one.kind == kind and one.actor == actor):
		var place := _encounter.feet() if is_instance_valid(_encounter.player) else Vector3.ZERO
		findings.append({"kind": kind, "time": _encounter.time, "place": place, "actor": actor})


func _finish(problem: String) -> void:
	if is_finished:
		return
	if problem:
		_note(problem, "")
	is_finished = true
	if _encounter.legs:
		_encounter.legs.bot = null
	finished.emit()
