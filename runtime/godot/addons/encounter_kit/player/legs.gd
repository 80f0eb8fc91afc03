class_name EncounterKitLegs
extends Node
## Add it to a CharacterBody3D, and call `walk` in place of `move_and_slide`. The body then takes
## steps, crouches, jumps, drops and takes links as the player does in Blender.
##
## It gives the body's first CollisionShape3D the size of the encounter's Body, and keeps the
## bottom of that shape where it was.

## Seconds from standing to crouched.
const CROUCH_TIME := 0.15
## Metres below its start in which it looks for a floor.
const DEEPEST := 1000.0

## From 0 (standing) to 1.
var crouch := 0.0
var walker: EncounterKitWalker
## While a bot is set, `walk` does nothing.
var bot: Node

var _world: EncounterKitWorld
var _collision: CollisionShape3D
var _sole := 0.0  # of the feet above the body's origin
var _was_jumping := false
var _character: CharacterBody3D


func _enter_tree() -> void:
	_character = get_parent()


## The encounter calls it.
func start(world: EncounterKitWorld) -> void:
	_world = world
	for child in _character.get_children():
		if child is CollisionShape3D and child.shape and not _collision:
			_collision = child
			_sole = (child.transform * child.shape.get_debug_mesh().get_aabb()).position.y
			_sole = snappedf(_sole, 1e-4)
			child.shape = CapsuleShape3D.new()
			child.basis = Basis.IDENTITY
	var place := feet()
	var hit := world.floor_at(place, world.body.step(), DEEPEST)
	if hit.is_empty():  # it may be sunk into the floor
		hit = world.floor_at(place, world.body.height, 0.0)
	walker = EncounterKitWalker.new(world, hit.position if hit else place)
	if hit.get("collider") is AnimatableBody3D:  # which carries it from the first step
		walker.stand(hit.position, hit)
	put(walker.feet)
	restored()


## Once in each `_physics_process`. A `direction` of length 1 is the Body's speed, and a longer one
## is a sprint. At the end of a link, `jumps` takes that.
func walk(direction: Vector3, delta: float, crouches := false, jumps := false) -> void:
	if not is_instance_valid(bot):
		stride(direction, delta, crouches, jumps)


## As `walk`, whoever steers.
func stride(direction: Vector3, delta: float, crouches: bool, jumps: bool) -> void:
	if not walker:
		return
	if not feet().is_equal_approx(walker.feet):  # a script has moved it
		walker.place(feet())
	var before := walker.feet
	_bend(crouches, delta)
	var velocity := Vector3(direction.x, 0.0, direction.z)
	if velocity != Vector3.ZERO:
		velocity *= speed()
	if jumps and not walker.is_busy():
		var link := _world.link_at(before)
		if not link:
			walker.jump(velocity)
		elif not _was_jumping:  # or it would go there and back for as long as the key is down
			walker.travel(link.exit_from(before, _world.body), link.duration)
	_was_jumping = jumps
	walker.move(velocity * delta, height(), delta)
	put(walker.feet)
	_character.velocity = (walker.feet - before) / delta


func feet() -> Vector3:
	return _character.global_position + Vector3.UP * _sole


func put(place: Vector3) -> void:
	_character.global_position = place - Vector3.UP * _sole


func is_on_floor() -> bool:
	return walker == null or not walker.is_busy()


## In m/s, for its stance and the floor that it is on.
func speed() -> float:
	var body := _world.body
	return lerpf(body.walk_speed, body.crouch_speed, crouch) / (1.0 + _world.drag_under(feet()))


func height() -> float:
	return _height_at(crouch)


## Fits the shape to the stance, as after a load.
func restored() -> void:
	if _collision:
		var capsule: CapsuleShape3D = _collision.shape
		capsule.radius = _world.body.radius
		capsule.height = height()
		_collision.position = Vector3.UP * (_sole + capsule.height / 2.0)


func _bend(is_crouching: bool, delta: float) -> void:
	var wanted := move_toward(crouch, float(is_crouching), delta / CROUCH_TIME)
	if wanted < crouch:
		var now := walker.overlap(height())
		if walker.overlap(_height_at(wanted)) > now + EncounterKitWorld.TOUCH:
			return
	if wanted != crouch:
		crouch = wanted
		restored()


func _height_at(bend: float) -> float:
	return _world.body.height * _world.body.crouch_factor(bend)
