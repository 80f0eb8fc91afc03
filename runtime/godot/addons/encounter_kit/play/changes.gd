class_name EncounterKitChanges
extends RefCounted
## Hears of the nodes that a game adds and frees, and tells those who must know.

## A body that blocks nothing has been added, such as a guard's hit box.
signal worn(body: PhysicsBody3D)

## Whether the encounter must list its nodes again.
var is_stale := true
## The paths of its own nodes that have gone, for a save.
var freed := PackedStringArray()

var _encounter: EncounterKitEncounter
# A scene that leaves the tree and comes back has lost and gained nothing.
var _freed_count := 0
var _is_entering := true


func _init(encounter: EncounterKitEncounter) -> void:
	_encounter = encounter
	encounter.tree_entered.connect(_listen)
	encounter.tree_exiting.connect(_stop_listening)


## Takes what has happened so far as the game's doing.
func settle() -> void:
	_freed_count = freed.size()
	_is_entering = false


## Tells navigation of all that is not as Blender sent it.
func note_edits(navigation: EncounterKitNavigation) -> void:
	var sent := _encounter.get_node_or_null(^"Collision")
	for node: Node3D in _encounter.find_children("*", "Node3D", true, false).filter(_stands_still):
		if node.get_parent() != sent or not node is EncounterKitBlocker:
			navigation.look_again(node)
		elif node.transform != Transform3D.IDENTITY or _has_disabled_shape(node):
			navigation.note_gone(node, sent.global_transform)
			navigation.look_again(node)


func moving_bodies() -> Array[RID]:
	var found: Array[RID] = []
	for node in _encounter.get_tree().root.find_children("*", "PhysicsBody3D", true, false):
		if not _stands_still(node):
			found.append(node.get_rid())
	return found


func _listen() -> void:
	_encounter.get_tree().node_added.connect(_note_added)
	_encounter.get_tree().node_removed.connect(_note_removed)


func _stop_listening() -> void:
	_encounter.get_tree().node_added.disconnect(_note_added)
	_encounter.get_tree().node_removed.disconnect(_note_removed)
	freed.resize(_freed_count)
	_is_entering = true


func _note_added(node: Node) -> void:
	is_stale = is_stale or _is_listed(node)
	if _is_entering:
		return
	if node is PhysicsBody3D and _is_worn(node):
		worn.emit(node)
	elif _stands_still(node) and _navigation():
		_navigation().look_again(node)


func _note_removed(node: Node) -> void:
	if _is_listed(node):
		is_stale = true
		if _encounter.is_ancestor_of(node) and not node is EncounterKitLegs:
			freed.append(_encounter.get_path_to(node))
	if _stands_still(node) and _navigation():
		_navigation().note_gone(node, node.global_transform)


func _navigation() -> EncounterKitNavigation:
	return _encounter.get_node_or_null(^"Navigation") as EncounterKitNavigation


## Whether it is a part of the player or of a guard.
func _is_worn(node: Node) -> bool:
	while node and node != _encounter.player and not node is EncounterKitActor:
		node = node.get_parent()
	return node != null


func _stands_still(node: Node) -> bool:
	var is_static := node is StaticBody3D and not node is AnimatableBody3D
	is_static = is_static and not node.get_parent() is EncounterKitDoor  # which guards walk through
	return (is_static or (node is CSGShape3D and node.use_collision)) and not _is_worn(node)


static func _has_disabled_shape(body: CollisionObject3D) -> bool:
	return Array(body.get_shape_owners()).any(body.is_shape_owner_disabled)


static func _is_listed(node: Node) -> bool:
	return (
		node is EncounterKitActor or node is EncounterKitStop or node is EncounterKitLink
		or node is EncounterKitBlocker or node is EncounterKitVolley or node is EncounterKitLegs
		or node is EncounterKitItem or node is EncounterKitDoor
	)
