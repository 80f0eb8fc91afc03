# Interface 2
class_name EncounterKitPlayer
extends CharacterBody3D
## The built-in player. Its origin is between its feet, and its size and speed are the Body's.
## It walks the way that the current camera looks.

const TURN_RATE := 4.0 * PI

## From 0 (standing) to 1.
var crouch: float:
	get:
		return legs.crouch
var walker: EncounterKitWalker:
	get:
		return legs.walker
var legs: EncounterKitLegs

@onready var _model := get_node_or_null(^"Model") as Node3D
@onready var _model_scale := _model.scale if _model else Vector3.ONE


func _ready() -> void:
	legs = EncounterKitLegs.new()
	legs.name = &"Legs"
	add_child(legs)


func step(body: EncounterKitBody, delta: float) -> void:
	var direction := _direction()
	var crouches := Input.is_action_pressed(&"encounter_crouch")
	legs.walk(direction, delta, crouches, Input.is_action_pressed(&"encounter_jump"))
	if is_instance_valid(legs.bot):
		direction = Vector3(velocity.x, 0.0, velocity.z).snappedf(0.01)
	if direction != Vector3.ZERO:
		var heading := EncounterKitActor.heading_of(direction)
		global_rotation.y = rotate_toward(global_rotation.y, heading, TURN_RATE * delta)
	if _model:
		_model.scale.y = _model_scale.y * body.crouch_factor(crouch)


func _direction() -> Vector3:
	var input := Input.get_vector(
		&"encounter_left", &"encounter_right", &"encounter_forward", &"encounter_back"
	)
	var camera := get_viewport().get_camera_3d()
	var right := camera.global_basis.x if camera else Vector3.RIGHT
	right = Vector3(right.x, 0.0, right.z).normalized()
	return right * input.x + right.cross(Vector3.UP) * input.y
