class_name EncounterKitMissileEnd
extends RefCounted
## A launcher or a target, followed from step to step. One that is freed stays where it was.

## Blender's axes of an object, as glTF turns them. A bone's stay as they are.
const OBJECT_AXES := Basis(Vector3.RIGHT, Vector3.FORWARD, Vector3.UP)
## A miss passes at up to this many times the least distance.
const WIDEST_MISS := 1.5

var pose := Transform3D.IDENTITY
var velocity := Vector3.ZERO

var _node: Node3D
var _skeleton: Skeleton3D
var _bone := -1
var _measured := Vector3.INF


static func all_of(given: Variant, bone: String) -> Array[EncounterKitMissileEnd]:
	var ends: Array[EncounterKitMissileEnd] = []
	for one: Variant in given if typeof(given) == TYPE_ARRAY else [given]:
		var end := new()
		if typeof(one) == TYPE_VECTOR3 and one.is_finite():
			end.pose.origin = one
		elif is_instance_valid(one) and one is Node3D and one.is_inside_tree():
			end._follow(one, bone)
		else:
			continue
		ends.append(end)
	return ends


## The columns are a model's right, nose and top, in its own space, by Blender's name for its nose.
static func model_axes(axis: String, is_bone := false) -> Basis:
	var nose := Vector3.ZERO
	nose["XYZ".find(axis[-1])] = -1.0 if "NEGATIVE" in axis else 1.0
	var top := Vector3(0, 1, 0) if nose.z else Vector3(0, 0, 1)
	return (Basis.IDENTITY if is_bone else OBJECT_AXES) * Basis(nose.cross(top), nose, top)


func node() -> Node3D:
	return _node if is_instance_valid(_node) and _node.is_inside_tree() else null


func update(delta: float) -> void:
	var before := pose.origin
	if node():
		pose = _node.global_transform
		if is_instance_valid(_skeleton):
			pose = _skeleton.global_transform * _skeleton.get_bone_global_pose(_bone)
	if delta > 0.0:
		var measured := (pose.origin - before) / delta
		# The slower of two steps, so that a teleport does not pass for a speed.
		velocity = measured if measured.length() <= _measured.length() else _measured
		_measured = measured


## Where it is in so many seconds, if it keeps its velocity.
func ahead(seconds: float) -> Vector3:
	return pose.origin + velocity * seconds


## Its right, front and top in the world.
func axes(front: String) -> Basis:
	var own := model_axes(front, _bone >= 0)
	return pose.basis.orthonormalized() * own if pose.basis.determinant() else own


## From its origin to where a missile on this heading meets the box round its meshes.
func surface_offset(heading: Vector3, spread: float, luck: Vector3) -> Vector3:
	var box := _bounds()
	var inside := box.get_center() + (luck - Vector3.ONE / 2.0) * box.size * spread
	var entry: Variant = box.intersects_segment(inside - heading * box.size.length(), inside)
	return Vector3.ZERO if entry == null or _bone >= 0 else entry


## From its origin to where a missile on this heading passes it by `distance`. Never below it.
func miss_offset(heading: Vector3, distance: float, luck: Vector3) -> Vector3:
	var box := _bounds()
	var way := EncounterKitSpiralRule.right_of(heading).rotated(heading, -PI * luck.x)
	var berth := distance * lerpf(1.0, WIDEST_MISS, luck.y)
	return box.get_center() + way * (way.abs().dot(box.size) / 2.0 + berth)


## Its own bodies, which are no walls to a missile.
func bodies() -> Array[RID]:
	var found: Array[RID] = []
	for part: CollisionObject3D in _parts("CollisionObject3D"):
		found.append(part.get_rid())
	var holder: Node = node()
	while holder:
		if holder is CollisionObject3D:
			found.append(holder.get_rid())
		holder = holder.get_parent()
	return found


func _follow(followed: Node3D, bone: String) -> void:
	_node = followed
	for skeleton: Skeleton3D in _parts("Skeleton3D"):
		if _bone < 0 and bone and skeleton.find_bone(bone) >= 0:
			_skeleton = skeleton
			_bone = _skeleton.find_bone(bone)
	update(0.0)


func _parts(type: String) -> Array[Node]:
	var parts: Array[Node] = []
	if node():
		parts = _node.find_children("*", type, true, false)
		if _node.is_class(type):
			parts.push_front(_node)
	return parts


# About its origin, on the world's axes.
func _bounds() -> AABB:
	var box := AABB()
	for part: MeshInstance3D in _parts("MeshInstance3D"):
		if part.is_visible_in_tree() and not part.is_in_group(EncounterKitEffects.LODGED):
			var one: AABB = part.global_transform.translated(-pose.origin) * part.get_aabb()
			box = box.merge(one) if box.has_surface() else one
	return box
