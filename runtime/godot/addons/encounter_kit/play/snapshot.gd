class_name EncounterKitSnapshot
extends RefCounted
## The variables of an encounter's nodes as plain values, and back.
##
## To have a node of yours saved, put it in `GROUP`. All its script's variables are then kept, but
## for those that hold objects. If it has a method `restored`, that is called after a load.

const GROUP := &"encounter_saved"
const FORMAT := 1
const BY_PATH: Array[StringName] = [&"Node3D", &"EncounterKitItem"]

var _encounter: EncounterKitEncounter
var _visited: Dictionary[Object, bool] = {}


func _init(encounter: EncounterKitEncounter) -> void:
	_encounter = encounter


func take() -> Dictionary:
	var player := _encounter.player
	var state := {
		"format": FORMAT, "time": _encounter.time, "mission": _values_of(_encounter.mission),
		"player": player.global_transform, "target": _values_of(_encounter.target),
		"nodes": {}, "bullets": [],
	}
	if player is CharacterBody3D:
		state.velocity = player.velocity
	if _encounter.legs:
		state.legs = _values_of(_encounter.legs)
	for node in _encounter.find_children("*", "", true, false):
		if _is_saved(node):
			state.nodes[str(_encounter.get_path_to(node))] = _values_of(node)
	for bullet in _encounter.simulation.bullets.flying:
		if is_instance_valid(bullet.actor):
			var shooter := str(_encounter.get_path_to(bullet.actor))
			state.bullets.append(_values_of(bullet).merged({"shooter": shooter}))
	return state


func restore(state: Dictionary) -> void:
	var player := _encounter.player
	var restored: Array[Node] = []
	_encounter.time = state.time
	_set_values(_encounter.mission, state.mission)
	player.global_transform = state.player
	if player is CharacterBody3D:
		player.velocity = state.get("velocity", Vector3.ZERO)
	if _encounter.legs:
		_set_values(_encounter.legs, state.get("legs", {}))
		restored.append(_encounter.legs)
	for actor in _encounter.simulation.actors:  # so that there is a quarry to restore
		actor.find_quarry(_encounter.target, _encounter.world, actor.get_physics_process_delta_time())
	_set_values(_encounter.target, state.target)
	for path: String in state.nodes:
		var node := _encounter.get_node_or_null(path)
		if node:
			_set_values(node, state.nodes[path])
			restored.append(node)
		else:
			push_warning("'%s' was saved, but is not in the scene: add it before you load" % path)
	_restore_bullets(state.bullets)
	for node in restored:
		if node.has_method(&"restored"):
			node.call(&"restored")


func _restore_bullets(saved: Array) -> void:
	var flying := _encounter.simulation.bullets.flying
	flying.clear()
	for values: Dictionary in saved:
		var bullet := EncounterKitBullets.Bullet.new()
		_set_values(bullet, values)
		bullet.actor = _encounter.get_node_or_null(values.shooter) as EncounterKitActor
		bullet.target = bullet.actor.quarry if bullet.actor and bullet.actor.quarry else _encounter.target
		flying.append(bullet)


static func _is_saved(node: Node) -> bool:
	if node.is_queued_for_deletion():
		return false
	var is_ours := node is EncounterKitActor or node is EncounterKitVolley or node is EncounterKitDoor
	return is_ours or EncounterKitActor.is_role(node) or node.is_in_group(GROUP)


func _values_of(object: Object) -> Dictionary:
	var values := {}
	_visited[object] = true
	for property in object.get_property_list():
		var usage: int = property.usage
		var is_sent := usage & PROPERTY_USAGE_STORAGE and not usage & PROPERTY_USAGE_EDITOR
		if not usage & PROPERTY_USAGE_SCRIPT_VARIABLE or is_sent:
			continue
		var value: Variant = object.get(property.name)
		if property.class_name in BY_PATH:  # such as the platform that it rides
			var is_there: bool = is_instance_valid(value) and value.is_inside_tree()
			values[property.name] = _encounter.get_path_to(value) if is_there else NodePath()
		elif property.type == TYPE_OBJECT:
			if is_instance_valid(value) and _is_part(value) and value not in _visited:
				values[property.name] = _values_of(value)
		elif _is_plain(value):
			values[property.name] = _copy(value)
	return values


func _set_values(object: Object, values: Dictionary) -> void:
	for property in object.get_property_list():
		if property.name not in values or not property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
			continue
		var value: Variant = values[property.name]
		var now: Variant = object.get(property.name)
		if property.class_name in BY_PATH:
			object.set(property.name, _encounter.get_node_or_null(value) if value else null)
		elif property.type == TYPE_OBJECT:
			if is_instance_valid(now):
				_set_values(now, value)
		elif property.type == TYPE_ARRAY or property.type == TYPE_DICTIONARY:
			now.assign(_copy(value))  # which keeps its type
		else:
			object.set(property.name, _copy(value))


static func _is_part(object: Object) -> bool:
	return (
		object is EncounterKitMind or object is EncounterKitWalker or object is EncounterKitDetour
		or object is EncounterKitErrand or object is EncounterKitTarget or object is EncounterKitRide
		or object is EncounterKitMissionRule or object is EncounterKitDistraction
	)


static func _is_plain(value: Variant) -> bool:
	if value is Dictionary:
		var holds_objects: bool = TYPE_OBJECT in [value.get_typed_key_builtin(), value.get_typed_value_builtin()]
		return not holds_objects and _is_plain(value.keys()) and _is_plain(value.values())
	if value is Array:
		return value.get_typed_builtin() != TYPE_OBJECT and value.all(_is_plain)
	return typeof(value) not in [TYPE_OBJECT, TYPE_CALLABLE, TYPE_SIGNAL, TYPE_RID]


static func _copy(value: Variant) -> Variant:
	return bytes_to_var(var_to_bytes(value)) if typeof(value) >= TYPE_DICTIONARY else value
