class_name EncounterKitMission
extends RefCounted
## Plays an encounter's stops, keys, switches and doors by the mission's rule.

## Metres. Doors are looked up by the squares of the ground that they can be reached from.
const SQUARE := 2.0

var rule := EncounterKitMissionRule.new()
var distraction := EncounterKitDistraction.new()
var items: Array[EncounterKitItem] = []
var doors: Array[EncounterKitDoor] = []

var _encounter: EncounterKitEncounter
var _nodes: Dictionary[String, Node3D] = {}  # by their ids in the rule, which are their paths
var _squares: Dictionary[Vector2i, Square] = {}
var _was_sounding := false


class Square:
	var doors: Array[EncounterKitDoor] = []


func _init(encounter: EncounterKitEncounter) -> void:
	_encounter = encounter
	rule.is_blocked = encounter.world.is_out_of_reach
	rule.done.connect(_tell)


## Once the encounter has listed its nodes. `drawn` hold the models from Blender.
func survey(drawn: Array) -> void:
	var models := {}
	for holder: Node in drawn.filter(is_instance_valid) if items or doors else []:
		for node in holder.find_children("*", "Node3D", true, false):
			models[EncounterKitModel.id_of(node)] = node
	models.erase("")
	_nodes.clear()
	for node: Node3D in [] + items + doors:
		node.rule.id = _enlist(node)
		if not is_instance_valid(node.model):
			node.model = models.get(EncounterKitModel.id_of(node))
	rule.items.assign(items.map(func(item: EncounterKitItem) -> Object: return item.rule))
	rule.stops.clear()
	for stop in _encounter.stops:
		var place := EncounterKitMissionRule.Place.new()
		place.id = _enlist(stop)
		var id := EncounterKitModel.id_of(stop)
		for door: EncounterKitDoor in doors if id else []:  # which may be the same Blender object
			place.door_id = door.rule.id if EncounterKitModel.id_of(door) == id else place.door_id
		rule.stops.append(place)
	_file_doors()


## Before the guards sense. `throw` is level, and zero unless the player throws.
func step(time: float, is_using: bool, throw: Vector3) -> void:
	var target := _encounter.target
	_refresh(target.feet)
	rule.visit(target.feet, time, is_using)
	_show_state()
	if throw != Vector3.ZERO and distraction.is_over(time):
		distraction.throw(_encounter.world, target.sight_point, throw.normalized(), time)
	var sounds := distraction.sounds_at(time)
	_encounter.world.lure = distraction.place if sounds else Vector3.INF
	if sounds and not _was_sounding:
		_encounter.distraction_landed.emit(distraction.place, time)
	_was_sounding = sounds


## After the guards have moved.
func slide_doors(actors: Array[EncounterKitActor], delta: float) -> void:
	var passed: Array[EncounterKitDoor] = []
	for actor in actors if doors else []:
		for door: EncounterKitDoor in _doors_near(actor.origin) if actor.walks() else []:
			var reach := rule.radius + (EncounterKitDoorRule.REACH if actor.velocity else 0.0)
			if door.rule.gap(actor.origin) <= reach:
				passed.append(door)
	for door in doors:
		var share := float(door.is_open or door in passed)
		if share != door.openness:
			door.openness = move_toward(door.openness, share, delta / door.OPENING_TIME)


## Takes each of the guards' events.
func suffer(kind: String, actor: Node3D, _time: float) -> void:
	var guard := actor as EncounterKitActor
	if not (guard and (guard.target_id or guard.target_node)):
		rule.suffer(kind, str(_encounter.get_path_to(guard)) if guard else "")


## The stops that would count if they were touched now.
func wanted() -> Array[EncounterKitStop]:
	var found: Array[EncounterKitStop] = []
	for place in rule.wanted():
		if is_instance_valid(_nodes[place.id]):
			found.append(_nodes[place.id])
	return found


func is_met(stop: EncounterKitStop) -> bool:
	return str(_encounter.get_path_to(stop)) in rule.met


## The switch or the locked door that waits to be used, or null.
func at_hand() -> Node3D:
	return _nodes[rule.at_hand] if is_instance_valid(_nodes.get(rule.at_hand)) else null


## For which a switch stays on yet: INF for a key that is held, and 0 for what is not.
func seconds_left(item: EncounterKitItem) -> float:
	return maxf(rule.held.get(item.rule.id, 0.0) - _encounter.time, 0.0)


## After a load.
func restored() -> void:
	_show_state()


func _enlist(node: Node3D) -> String:
	var id := str(_encounter.get_path_to(node))
	_nodes[id] = node
	return id


func _file_doors() -> void:
	_squares.clear()
	for door in doors:
		door.refresh()
		var box := door.bounds().grow(_encounter.body.radius + EncounterKitDoorRule.REACH)
		var low := _square_of(box.position)
		var high := _square_of(box.end)
		for i in range(low.x, high.x + 1):
			for j in range(low.y, high.y + 1):
				_squares.get_or_add(Vector2i(i, j), Square.new()).doors.append(door)


func _doors_near(point: Vector3) -> Array:
	var square: Square = _squares.get(_square_of(point))
	return square.doors if square else []


## A script may change any setting, and move a stop or an item.
func _refresh(feet: Vector3) -> void:
	var body := _encounter.body
	rule.radius = body.radius
	rule.height = body.height
	rule.crouch_height = body.crouch_height
	rule.step = body.step()
	rule.any_order = _encounter.any_order
	rule.lose_on = _encounter.lose_on
	for place in rule.stops:
		place.box = _box_of(_nodes[place.id])
	for item in items:
		item.rule.box = _box_of(item)
		item.rule.is_switch = item.is_switch
		item.rule.duration = item.duration if item.is_switch else 0.0
	rule.doors.clear()
	for door: EncounterKitDoor in _doors_near(feet):
		rule.doors.append(door.refresh())


func _show_state() -> void:
	_encounter.stops_met = rule.met.size()
	for item in items:
		item.is_held = item.rule.id in rule.held
	for door in doors:
		door.is_open = door.rule.id in rule.opened


func _tell(kind: String, id: String) -> void:
	var node := _encounter.get_node_or_null(id) as Node3D if id else null
	var time := _encounter.time
	_show_state()
	match kind:
		"taken":
			_encounter.key_taken.emit(node, time)
		"on", "off":
			_encounter.switched.emit(node, kind == "on", time)
		"opened":
			_encounter.door_opened.emit(node, time)
		"reached", "won":
			_encounter.stop_met.emit(node, time)
		"failed":
			_encounter.failed.emit(node, time)
	if kind == "won":
		_encounter.won.emit(time)


func _box_of(place: EncounterKitPlace) -> AABB:
	place.follow(_encounter.time, _encounter.repeat_animation)
	return place.box()


static func _square_of(point: Vector3) -> Vector2i:
	return Vector2i(floori(point.x / SQUARE), floori(point.z / SQUARE))
