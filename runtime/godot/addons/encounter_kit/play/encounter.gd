# Interface 2
class_name EncounterKitEncounter
extends Node3D
## The root of a scene that was sent from Blender. It steps all that is under it on each physics
## tick, and reports what happens.

## `kind` is "suspicious", "spotted", "alerted", "lost", "fired", "hit" or "caught". `actor` is the
## guard, and `time` is in seconds from the start.
signal happened(kind: String, actor: Node3D, time: float)
signal stop_met(stop: EncounterKitStop, time: float)
## The last stop is met.
signal won(time: float)
## By an event of `lose_on`. The game goes on: yours decides what follows.
signal failed(actor: Node3D, time: float)
signal key_taken(key: EncounterKitItem, time: float)
signal switched(switch: EncounterKitItem, is_on: bool, time: float)
## The player has opened a locked door.
signal door_opened(door: EncounterKitDoor, time: float)
signal distraction_landed(place: Vector3, time: float)
## Just before the first step, or before the first load.
signal started

## It steps after ordinary nodes, so that a player of yours has moved by then.
const PRIORITY := 100
const NOT_AN_ACTOR := "'%s' has a guard's role, and does nothing: its script must extend EncounterKitActor"

## A CharacterBody3D with EncounterKitLegs, or any Node3D whose origin is between its feet and
## which crouches by a property `crouch`, from 0 to 1. The built-in player goes if this is another.
@export var player: Node3D:
	set(value):
		player = value
		if is_node_ready():
			_clear_the_start()
@export var body: EncounterKitBody
## Whether the stops before the goal may be met in any order.
@export var any_order := false
## What loses the mission. Each takes in the ones before it.
@export var lose_on := EncounterKitMissionRule.LoseOn.NEVER
## The physics layers that count as the level.
@export_flags_3d_physics var level_mask := 1
## What has a cycle in Blender, or ends the frame range as it began, plays again and again.
@export var repeat_animation := true
## The box round the level. Bullets end their turret's bounds outside it.
@export var extent := AABB()
## What the bot walks.
@export_storage var route: EncounterKitRoute
## The id of each Blender object, by its name.
@export_storage var ids := {}
## The add-on's files. Godot leaves a script that is used only by its class name out of a game
## that is exported with selected scenes.
@export_storage var dependencies: Array = []

## Of the latest step, in seconds. The first is at 0.
var time := 0.0
var world: EncounterKitWorld
var target := EncounterKitTarget.new()
var simulation: EncounterKitSimulation
var mission: EncounterKitMission
var stops: Array[EncounterKitStop] = []
var stops_met := 0
## The player's, if it has them.
var legs: EncounterKitLegs

var _nodes := {}  # by id
var _movers: Array[EncounterKitMover] = []
var _timed: Array[Node] = []
var _changes := EncounterKitChanges.new(self)
var _known_player: Node3D
var _has_stepped := false
var _ignored: Array[RID] = []
var _glass: Array[RID] = []
var _is_stepping := false
var _is_using := false
var _throw := Vector3.ZERO


func _ready() -> void:
	process_physics_priority = PRIORITY
	_clear_the_start()


func _physics_process(delta: float) -> void:
	if not is_instance_valid(player):
		return
	_catch_up()
	if world.navigation and world.navigation.is_due():
		var still := EncounterKitWorld.new(get_world_3d().direct_space_state, body, level_mask)
		still.ignore(_changes.moving_bodies(), [])
		world.navigation.survey(still)
	_is_stepping = true
	if _has_stepped:
		time += delta
		if player is EncounterKitPlayer:
			(player as EncounterKitPlayer).step(body, delta)
	_has_stepped = true
	var crouch: Variant = legs.crouch if legs else player.get(&"crouch")
	target.update(feet(), float(crouch) if crouch else 0.0, world, delta)
	simulation.repeats = repeat_animation
	simulation.move(time, delta)
	_play_mission()
	simulation.react(time, delta)
	mission.slide_doors(simulation.actors, delta)
	_play(delta)
	_is_stepping = false


## Of the player.
func feet() -> Vector3:
	return legs.feet() if is_instance_valid(legs) else player.global_position


## On the next step the player uses a switch or a locked door, as by the action `encounter_use`.
func use() -> void:
	_is_using = true


## The player throws a distraction this way, unless the last has yet to fall silent.
func throw(direction: Vector3) -> void:
	_throw = Vector3(direction.x, 0.0, direction.z)


## Guards within `radius` of `place`, or half that behind a wall, investigate it. Returns those.
func make_noise(place: Vector3, radius: float) -> Array[EncounterKitActor]:
	var hearers: Array[EncounterKitActor] = []
	_catch_up()
	var source := place + Vector3.UP * body.step()  # or the floor itself would muffle it
	for actor in simulation.actors:
		if actor.is_on() and actor.reacts and not actor.is_switched_off():
			var is_muffled := world.is_muffled(actor.eye(), source)
			if EncounterKitSuspicionRule.hears(actor.eye().distance_to(place), radius, 1.0, is_muffled):
				actor.investigate(place)
				hearers.append(actor)
	return hearers


## Plain values, for `FileAccess.store_var` or `var_to_str`.
func save_state() -> Dictionary:
	_catch_up()
	var own := {"has_stepped": _has_stepped, "freed": _changes.freed.duplicate()}
	return EncounterKitSnapshot.new(self).take().merged(own)


## Goes on from what `save_state` gave, here or in a new instance of the scene. Returns false, and
## changes nothing, if `state` is something else. Called from a signal, it waits for the step's end.
func load_state(state: Dictionary) -> bool:
	var is_whole := typeof(state.get("player")) == TYPE_TRANSFORM3D
	if not (is_whole and state.get("format") == EncounterKitSnapshot.FORMAT):
		push_error("That is not what save_state gave. To keep it as JSON, use JSON.from_native")
		return false
	if _is_stepping or not is_node_ready():
		load_state.call_deferred(state)
		return true
	_catch_up()
	for path: String in state.freed:
		if has_node(path) and path not in state.nodes:
			var node := get_node(path)
			node.get_parent().remove_child(node)
			node.queue_free()
	_catch_up()
	_changes.freed = state.freed.duplicate()
	_changes.settle()
	_has_stepped = state.has_stepped
	EncounterKitSnapshot.new(self).restore(state)
	mission.restored()
	_play(get_physics_process_delta_time())
	for mover in _movers:  # or physics would take a step to sweep each to its place
		var rid := mover.get_rid()
		PhysicsServer3D.body_set_mode(rid, PhysicsServer3D.BODY_MODE_STATIC)
		PhysicsServer3D.body_set_state(rid, PhysicsServer3D.BODY_STATE_TRANSFORM, mover.global_transform)
		PhysicsServer3D.body_set_mode(rid, PhysicsServer3D.BODY_MODE_KINEMATIC)
	return true


## The node of the object that has this name in Blender, or null. Godot's names may differ.
func node_of(blender_name: String) -> Node3D:
	return node_with(ids.get(blender_name, ""))


## The node of the object that has this id in the export, or null.
func node_with(id: String) -> Node3D:
	if _nodes.is_empty():
		for node in find_children("*", "Node3D", true, false):
			_nodes.get_or_add(EncounterKitModel.id_of(node), node)
		_nodes[""] = null
	return _nodes[id] if is_instance_valid(_nodes.get(id)) else null


func has_won() -> bool:
	return mission != null and mission.rule.ending == "won"


func has_failed() -> bool:
	return mission != null and mission.rule.ending == "failed"


func _catch_up() -> void:
	var is_first := world == null
	_changes.settle()
	if is_first:
		world = EncounterKitWorld.new(get_world_3d().direct_space_state, body, level_mask)
		world.without_doors = EncounterKitWorld.new(get_world_3d().direct_space_state, body, level_mask)
		mission = EncounterKitMission.new(self)
		simulation = EncounterKitSimulation.new(world, target, global_transform * extent)
		simulation.happened.connect(happened.emit)
		simulation.happened.connect(mission.suffer)
	if _changes.is_stale or player != _known_player:
		_survey()
	if is_first:
		_changes.worn.connect(_ignore)
		if world.navigation:
			_changes.note_edits(world.navigation)
		started.emit()


func _play_mission() -> void:
	var is_using := _is_using or Input.is_action_pressed(&"encounter_use")
	is_using = is_using or Input.is_action_just_pressed(&"encounter_use")  # a tap between two steps
	var camera := get_viewport().get_camera_3d()
	if camera and player is EncounterKitPlayer and Input.is_action_just_pressed(&"encounter_throw"):
		throw(Vector3.UP.cross(camera.global_basis.x))
	var thrown := _throw
	_is_using = false
	_throw = Vector3.ZERO
	mission.step(time, is_using, thrown)


func _play(delta: float) -> void:
	for mover in _movers:
		if is_instance_valid(mover):
			mover.play(time, delta, repeat_animation)
	for node in _timed:
		node.call(&"play", self)


## The built-in player would throw a body that starts in its place.
func _clear_the_start() -> void:
	for child in get_children():
		if child is EncounterKitPlayer and child != player and player:
			child.collision_layer = 0


func _ignore(worn: PhysicsBody3D) -> void:
	_ignored.append(worn.get_rid())
	world.ignore(_ignored, _glass)


## Finds what is under it, again whenever some of that is added or removed.
func _survey() -> void:
	var actors: Array[EncounterKitActor] = []
	_ignored = _bodies_in(player)
	_glass = []
	legs = null
	for list: Array in [stops, _movers, _timed, world.links, world.movers, mission.items, mission.doors]:
		list.clear()
	world.decks.clear()
	world.doors.clear()
	for node in find_children("*", "", true, false):
		if node is EncounterKitActor:
			actors.append(node)
			if node.target_id and not is_instance_valid(node.target_node):
				node.target_node = node_with(node.target_id)
			_ignored += _bodies_in(node)
		elif node is EncounterKitStop:
			stops.append(node)
		elif node is EncounterKitItem:
			mission.items.append(node)
		elif node is EncounterKitDoor:
			mission.doors.append(node)
			world.doors += node.bodies()
		elif node is EncounterKitLink:
			world.links.append(node)
		elif node is EncounterKitNavigation:
			world.navigation = node
		elif node is EncounterKitScenery or node is EncounterKitVolley:
			_timed.append(node)
		elif node is EncounterKitPlayer and node != player:
			_ignored += _bodies_in(node)
			_replace(node)
		elif EncounterKitActor.is_role(node) and not node.get_parent() is EncounterKitActor:
			push_warning(NOT_AN_ACTOR % get_path_to(node.get_parent()))
		if node is EncounterKitMover:
			_movers.append(node)
			node.model = node_with(node.model_id)
			world.decks[node.model_id] = node
		if node is EncounterKitBlocker and node.is_glass:
			_glass.append(node.get_rid())
		if node is AnimatableBody3D:
			world.movers.append(node)
	world.ignore(_ignored, _glass)
	mission.survey([get_node_or_null(^"Scenery")] + actors)
	for actor in actors:
		actor.deck = world.decks.get(actor.deck_id) if actor.deck_id else null
	for child in player.get_children():
		legs = child if child is EncounterKitLegs else legs
	if legs and not legs.walker:
		legs.start(world)
	_known_player = player
	_changes.is_stale = false
	simulation.cast(actors)
	if world.navigation and not world.navigation.is_started():
		_start_navigation(actors)


func _start_navigation(actors: Array[EncounterKitActor]) -> void:
	var around := AABB(feet(), Vector3.ZERO)
	var is_needed := false
	for actor in actors:
		if actor.get_children().any(func(role: Node) -> bool: return role is EncounterKitChaser):
			around = around.expand(actor.origin)
			is_needed = true
	if is_needed:
		world.navigation.start(world, global_transform * extent, around)


func _replace(built_in: EncounterKitPlayer) -> void:
	var id := EncounterKitModel.id_of(built_in)
	if node_with(id):
		_nodes[id] = player
	built_in.queue_free()


static func _bodies_in(root: Node) -> Array[RID]:
	var found: Array[RID] = []
	for node: Node in [root] + root.find_children("*", "PhysicsBody3D", true, false):
		if node is PhysicsBody3D:
			found.append(node.get_rid())
	return found
