class_name EncounterKitMissionRule
extends RefCounted
## How far a player has got with a mission. Once that is over, keys, switches and doors still work.

## `kind` is "taken", "on", "off", "opened", "reached", "won" or "failed".
signal done(kind: String, id: String)

## Each takes in the ones before it.
enum LoseOn { NEVER, CAUGHT, HIT, SPOTTED }

const LOSING: Array[String] = ["", "caught", "hit", "spotted"]
## Metres past the body, from which it touches a stop, and a key or a switch.
const ARMS_LENGTH := 0.25
const HANDS_REACH := 0.5
## Metres by which a thing may be inside its wall or table.
const SUNK := 0.05
## Metres over the feet, of the point by which a body is at a door.
const DOOR_HEIGHT := 0.5

var radius := 0.3
var height := 1.8
var crouch_height := 1.0
var step := 0.35
## The last is the goal.
var stops: Array[Place] = []
var items: Array[Place] = []
## Those that are far from the player may be left out.
var doors: Array[EncounterKitDoorRule] = []
var any_order := false
var lose_on := LoseOn.NEVER
## Takes two points and the box that is reached for, and says whether a wall is between the points.
var is_blocked: Callable

## Each key, and each switch that is on, with the time until which it is held.
var held: Dictionary[String, float] = {}
var opened := PackedStringArray()
var met := PackedStringArray()
## "won", "failed" or "".
var ending := ""
## The switch or the locked door that waits to be used, or "".
var at_hand := ""


## A stop, a key or a switch.
class Place:
	var id := ""
	var box := AABB()
	## Of the door that a stop is. That must be open.
	var door_id := ""
	var is_switch := false
	## For which a switch stays on. 0 is for ever.
	var duration := 0.0


## The stops that would count if they were touched now.
func wanted() -> Array[Place]:
	var found: Array[Place] = []
	for stop in stops:
		var is_due := found.is_empty() or (any_order and stop != stops[-1])
		if is_due and not ending and stop.id not in met:
			found.append(stop)
	return found


## On each step. Switches and locked doors answer only to a player who `is_using` them.
func visit(feet: Vector3, time: float, is_using: bool) -> void:
	at_hand = ""
	for id: String in held.keys():
		if held[id] < time:
			held.erase(id)
			done.emit("off", id)
	for item in items:
		if held.get(item.id) != INF and _touches(item.box, feet, HANDS_REACH, height + HANDS_REACH):
			_take(item, time, is_using)
	if doors or opened:
		_open_doors(feet + Vector3.UP * DOOR_HEIGHT, is_using)
	while _meet_a_stop(feet):
		pass


## Being "spotted", "hit" or "caught" by a guard may lose it.
func suffer(kind: String, guard_id: String) -> void:
	if kind in LOSING.slice(1, lose_on + 1) and wanted():
		ending = "failed"
		done.emit(ending, guard_id)


func _take(item: Place, time: float, is_using: bool) -> void:
	if item.is_switch and not is_using:
		at_hand = item.id
		return
	var is_new := item.id not in held
	held[item.id] = time + item.duration if item.duration > 0.0 else INF
	if is_new:
		done.emit("on" if item.is_switch else "taken", item.id)


func _open_doors(point: Vector3, is_using: bool) -> void:
	var before := opened
	opened = PackedStringArray()
	for door in doors:
		var gap := door.gap(point)
		if gap > radius + EncounterKitDoorRule.REACH:
			continue
		var was_open := door.id in before
		var opens := not door.is_locked or (door.needs in held and (is_using or was_open))
		if opens or (was_open and gap < radius):  # it does not shut on a body
			opened.append(door.id)
			if door.is_locked and not was_open:
				done.emit("opened", door.id)
		elif not at_hand:
			at_hand = door.id


func _meet_a_stop(feet: Vector3) -> bool:
	for stop in wanted():
		if stop.door_id in opened and _is_beside(stop.box, feet, ARMS_LENGTH) if stop.door_id else (
			_touches(stop.box, feet, ARMS_LENGTH, height / 2.0)
		):
			met.append(stop.id)
			ending = "won" if stop == stops[-1] else ""
			done.emit(ending if ending else "reached", stop.id)
			return true
	return false


func _is_beside(box: AABB, feet: Vector3, reach: float) -> bool:
	var offset := (feet - feet.clamp(box.position, box.end)).abs()
	return maxf(offset.x, offset.z) <= radius + reach


func _touches(box: AABB, feet: Vector3, reach: float, under: float) -> bool:
	var offset := feet - feet.clamp(box.position, box.end)
	if Vector2(offset.x, offset.z).length() > radius + reach or offset.y < -under or offset.y > step:
		return false
	# A low body reaches under a table, and a tall one over its edge.
	var chest := feet + Vector3.UP * minf(crouch_height, height) * 0.9
	var head := feet + Vector3.UP * height * 0.9
	var end := chest.clamp(box.position, box.end + Vector3.UP * SUNK).move_toward(chest, SUNK)
	var top := Vector3(end.x, clampf(head.y, box.position.y, box.end.y) + SUNK, end.z)
	return not (
		is_blocked.call(chest, end, box)
		and (is_blocked.call(chest, head, box) or is_blocked.call(head, top, box))
	)
