class_name EncounterKitDoor
extends Node3D
## It stands on this node, and is passed along its Z. While it is shut, the bodies under it stop
## sight, sound, shots and the player. Guards walk through it.

## Seconds from shut to open.
const OPENING_TIME := 0.2
const NOTHING_OPENS_IT := "//"

## Its width, height and thickness.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector3(1.0, 2.1, 0.1)
## The key or switch that opens it. If empty, it opens for anyone.
@export var needs: EncounterKitItem:
	set(value):
		needs = value
		_need = ""
## Nothing opens it for the player, as when its key was deleted in Blender.
@export var is_barred := false
## How its model moves to open. At zero, that vanishes.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var slide := Vector3.ZERO
## If empty, it is the one from Blender.
@export var model: Node3D

## To read: whether it is open to the player. A guard opens it only in appearance.
var is_open := false:
	set(value):
		if value != is_open:
			for body: Variant in _layers:
				if is_instance_valid(body):
					body.collision_layer = 0 if value else _layers[body]
		is_open = value
## How far it is seen to be open, from 0 to 1.
var openness := 0.0:
	set(value):
		if value != openness and is_instance_valid(model):
			model.global_position += global_basis * slide * (value - openness)
			model.visible = slide != Vector3.ZERO or value == 0.0
		openness = value
var rule := EncounterKitDoorRule.new()

var _need := ""  # which outlives a key that is freed
var _layers: Dictionary[PhysicsBody3D, int] = {}


func _ready() -> void:
	for child in get_children():
		if child is PhysicsBody3D:
			_layers[child as PhysicsBody3D] = child.collision_layer


func bodies() -> Array[RID]:
	var found: Array[RID] = []
	for body: Variant in _layers:
		if is_instance_valid(body):
			found.append(body.get_rid())
	return found


## The box round it in the world.
func bounds() -> AABB:
	return global_transform * AABB(size * Vector3(-0.5, 0.0, -0.5), size)


## Brings `rule` up to date with its settings.
func refresh() -> EncounterKitDoorRule:
	if is_instance_valid(needs):
		_need = needs.rule.id
	rule.foot = global_position
	rule.facing = global_basis.z.normalized()
	rule.size = size
	rule.needs = NOTHING_OPENS_IT if is_barred else _need
	rule.is_locked = rule.needs != ""
	return rule
