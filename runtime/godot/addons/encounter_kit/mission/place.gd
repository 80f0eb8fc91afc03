class_name EncounterKitPlace
extends Marker3D
## A box for the player to touch. It goes where its object goes in Blender.

## Of the box, which stands on this node.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector3.ZERO
## How far Blender moves it from where it starts. Clear it to move the node yourself.
@export var animation: Animation
## The guard that has it.
@export_storage var carrier: EncounterKitActor

var _shift := Vector3.ZERO

@onready var _start := position


func follow(time: float, repeats: bool) -> void:
	var shift: Vector3 = EncounterKitKeys.value(animation, 0, time, repeats) if animation else _shift
	if is_instance_valid(carrier):
		global_position = carrier.carry(_start + shift)
	elif shift != _shift:
		position += shift - _shift
	_shift = shift


## In the world.
func box() -> AABB:
	return AABB(global_position - size * Vector3(0.5, 0.0, 0.5), size)
