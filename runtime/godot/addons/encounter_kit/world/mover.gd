# Interface 2
class_name EncounterKitMover
extends EncounterKitBlocker
## The collision of a wall or platform that was animated in Blender, on an AnimatableBody3D.

const PLACE_TRACK := 0
const SHAPE_TRACK := 1
const ABSENT := -1

## Clear it to move the body yourself.
@export var animation: Animation
## One for each form that it takes, since Godot's physics cannot stretch a shape.
@export_storage var shapes: Array[Shape3D] = []
## The id of the Blender object whose model is hidden while the blocker is absent.
@export_storage var model_id := ""

var model: Node3D

var _repeats := true

@onready var _start := transform
@onready var _collision: CollisionShape3D = $Shape
@onready var _placement := transform
@onready var _shape_index := ABSENT - 1  # so that the first step sets it


func _ready() -> void:
	if animation:
		var first: Transform3D = animation.track_get_key_value(PLACE_TRACK, 0)
		_placement = transform * first.affine_inverse()


## What takes a point that is on it at the start to where that is at `time`.
func move_at(time: float) -> Transform3D:
	var space := get_parent_node_3d().global_transform
	return space * (_pose_at(time) if animation else transform) * (space * _start).affine_inverse()


## Physics moves a body between two ticks, so it is sent to where the next one needs it.
func play(time: float, delta: float, repeats: bool) -> void:
	if not animation:
		return
	_repeats = repeats
	var index: int = EncounterKitKeys.value(animation, SHAPE_TRACK, time, repeats)
	if index != _shape_index:
		_shape_index = index
		_collision.disabled = index == ABSENT
		if index != ABSENT:
			_collision.shape = shapes[index]
		if model:
			model.visible = index != ABSENT
	var pose := _pose_at(time + delta)
	if pose != transform:
		transform = pose
		force_update_transform()


func _pose_at(time: float) -> Transform3D:
	var pose: Transform3D = EncounterKitKeys.value(animation, PLACE_TRACK, time, _repeats)
	return _placement * pose
