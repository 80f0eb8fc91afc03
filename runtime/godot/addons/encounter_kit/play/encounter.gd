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

## It steps after ordinary nodes, so that a player of yours has moved by then.
const PRIORITY := 100

## Any Node3D whose origin is between its feet. It crouches by a property `crouch`, from 0 to 1.
## The built-in player is removed if this is another.
@export var player: Node3D
@export var body: EncounterKitBody
## The physics layers that count as the level.
@export_flags_3d_physics var level_mask := 1
## Doors and all else that ends Blender's frame range as it began play again and again.
@export var repeat_animation := true
## The box round the level. Bullets end their turret's bounds outside it.
@export var extent := AABB()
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
var stops: Array[EncounterKitStop] = []
var stops_met := 0

var _nodes := {}  # by id
var _movers: Array[EncounterKitMover] = []
var _timed: Array[Node] = []
var _has_changed := true
var _known_player: Node3D


func _enter_tree() -> void:
	get_tree().node_added.connect(_note_change)
	get_tree().node_removed.connect(_note_change)


func _exit_tree() -> void:
	get_tree().node_added.disconnect(_note_change)
	get_tree().node_removed.disconnect(_note_change)


func _ready() -> void:
	process_physics_priority = PRIORITY


func _physics_process(delta: float) -> void:
	if not is_instance_valid(player):
		return
	var is_first := world == null
	if is_first:
		_start()
	else:
		time += delta
	if _has_changed or player != _known_player:
		_survey()
	if not is_first and player is EncounterKitPlayer:
		(player as EncounterKitPlayer).step(delta)
	var crouch: Variant = player.get(&"crouch")
	target.update(player.global_position, float(crouch) if crouch else 0.0, world, delta)
	simulation.repeats = repeat_animation
	simulation.step(time, delta)
	_meet_stops()
	for mover in _movers:
		mover.play(time, delta, repeat_animation)
	for node in _timed:
		node.call(&"play", self)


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
	return stops_met > 0 and stops_met >= stops.size()


func _start() -> void:
	world = EncounterKitWorld.new(get_world_3d().direct_space_state, body, level_mask)
	simulation = EncounterKitSimulation.new(world, target, global_transform * extent)
	simulation.happened.connect(happened.emit)


func _note_change(node: Node) -> void:
	if node is EncounterKitActor or node is EncounterKitStop or node is EncounterKitLink:
		_has_changed = true
	elif node is EncounterKitBlocker or node is EncounterKitVolley:
		_has_changed = true


## Finds what is under it, again whenever some of that is added or removed.
func _survey() -> void:
	var actors: Array[EncounterKitActor] = []
	var ignored := _bodies_in(player)
	var glass: Array[RID] = []
	for list: Array in [stops, _movers, _timed, world.links]:
		list.clear()
	for node in find_children("*", "", true, false):
		if node is EncounterKitActor:
			actors.append(node)
			if node.target_id and not is_instance_valid(node.target_node):
				node.target_node = node_with(node.target_id)
			ignored += _bodies_in(node)
		elif node is EncounterKitStop:
			stops.append(node)
		elif node is EncounterKitLink:
			world.links.append(node)
		elif node is EncounterKitNavigation:
			world.navigation = node
		elif node is EncounterKitScenery or node is EncounterKitVolley:
			_timed.append(node)
		elif node is EncounterKitPlayer and node != player:
			ignored += _bodies_in(node)
			_replace(node)
		if node is EncounterKitMover:
			_movers.append(node)
			node.model = node_with(node.model_id)
		if node is EncounterKitBlocker and node.is_glass:
			glass.append(node.get_rid())
		world.has_movers = world.has_movers or node is AnimatableBody3D
	world.ignore(ignored, glass)
	if player != _known_player and player is EncounterKitPlayer:
		(player as EncounterKitPlayer).start(world)
	_known_player = player
	_has_changed = false
	simulation.cast(actors)
	if world.navigation and not world.navigation.is_baked:
		if actors.any(func(actor: EncounterKitActor) -> bool: return actor.chaser != null):
			world.navigation.bake(self, world, level_mask)


func _replace(built_in: EncounterKitPlayer) -> void:
	var id := EncounterKitModel.id_of(built_in)
	if node_with(id):
		_nodes[id] = player
	built_in.queue_free()


func _meet_stops() -> void:
	while stops_met < stops.size() and stops[stops_met].is_reached(target.feet, body):
		stops_met += 1
		stop_met.emit(stops[stops_met - 1], time)
		if has_won():
			won.emit(time)


static func _bodies_in(root: Node) -> Array[RID]:
	var found: Array[RID] = []
	for node: Node in [root] + root.find_children("*", "PhysicsBody3D", true, false):
		if node is PhysicsBody3D:
			found.append(node.get_rid())
	return found
