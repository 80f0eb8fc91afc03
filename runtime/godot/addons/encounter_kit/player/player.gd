class_name EncounterKitPlayer
extends CharacterBody3D
## The built-in player. Its origin is between its feet, and its size and speed are the Body's.
## It walks the way that the current camera looks.

## Seconds from standing to crouched.
const CROUCH_TIME := 0.15
const TURN_RATE := 4.0 * PI
## Metres below its start in which it looks for a floor.
const DEEPEST := 1000.0

## From 0 (standing) to 1.
var crouch := 0.0
var walker: EncounterKitWalker

var _world: EncounterKitWorld
var _was_jumping := false

@onready var _collision: CollisionShape3D = $Shape
@onready var _model := get_node_or_null(^"Model") as Node3D
@onready var _model_scale := _model.scale if _model else Vector3.ONE


func start(world: EncounterKitWorld) -> void:
	_world = world
	var body := world.body
	var hit := world.floor_at(global_position, body.step(), DEEPEST)
	if hit.is_empty():  # it may be sunk into the floor
		hit = world.floor_at(global_position, body.height, 0.0)
	if not hit.is_empty():
		global_position.y = hit.position.y
	walker = EncounterKitWalker.new(world, global_position)
	_show_crouch()


func step(delta: float) -> void:
	var body := _world.body
	var before := global_position
	if not before.is_equal_approx(walker.feet):  # a script has moved it
		walker.place(before)
	_bend(Input.is_action_pressed(&"encounter_crouch"), delta)
	var direction := _direction()
	var walk := Vector3.ZERO
	if direction != Vector3.ZERO:
		var speed := lerpf(body.walk_speed, body.crouch_speed, crouch)
		walk = direction * speed / (1.0 + _world.drag_under(before))
		global_rotation.y = rotate_toward(
			global_rotation.y, atan2(direction.x, direction.z), TURN_RATE * delta
		)
	var is_jumping := Input.is_action_pressed(&"encounter_jump")
	if is_jumping and not walker.is_busy():
		var link := _world.link_at(before)
		if not link:
			walker.jump(walk)
		elif not _was_jumping:  # or it would go there and back for as long as the key is down
			walker.travel(link.exit_from(before, body), link.duration)
	_was_jumping = is_jumping
	walker.move(walk * delta, _height_at(crouch), delta)
	global_position = walker.feet
	velocity = (walker.feet - before) / delta


func _direction() -> Vector3:
	var input := Input.get_vector(
		&"encounter_left", &"encounter_right", &"encounter_forward", &"encounter_back"
	)
	var camera := get_viewport().get_camera_3d()
	var right := camera.global_basis.x if camera else Vector3.RIGHT
	right = Vector3(right.x, 0.0, right.z).normalized()
	return right * input.x + right.cross(Vector3.UP) * input.y


func _bend(is_crouching: bool, delta: float) -> void:
	var wanted := move_toward(crouch, float(is_crouching), delta / CROUCH_TIME)
	if wanted < crouch:
		var now := walker.overlap(_height_at(crouch))
		if walker.overlap(_height_at(wanted)) > now + EncounterKitWorld.TOUCH:
			return
	if wanted != crouch:
		crouch = wanted
		_show_crouch()


func _show_crouch() -> void:
	var capsule: CapsuleShape3D = _collision.shape
	capsule.radius = _world.body.radius
	capsule.height = _height_at(crouch)
	_collision.position.y = capsule.height / 2.0
	if _model:
		_model.scale.y = _model_scale.y * _world.body.crouch_factor(crouch)


func _height_at(bend: float) -> float:
	return _world.body.height * _world.body.crouch_factor(bend)
