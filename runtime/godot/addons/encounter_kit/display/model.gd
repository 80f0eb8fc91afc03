@tool
class_name EncounterKitModel
extends Node3D
## Shows a model at its parent's feet. To use your own, drag its scene into `scene`: it should
## stand on its origin and face +Z.

const ID := "encounter_id"

@export var scene: PackedScene:
	set(value):
		scene = value
		if is_node_ready():
			_show()
## Where the scene has a node with this id, only that is shown, at `part_transform`.
@export_storage var part := ""
@export_storage var part_transform := Transform3D.IDENTITY

## The instance of `scene`, such as for playing its animations.
var instance: Node


func _ready() -> void:
	_show()


## The id of the Blender object that `node` stands for, or "".
static func id_of(node: Node) -> String:
	var extras: Variant = node.get_meta(&"extras", {})
	return str(extras.get(ID, "")) if extras is Dictionary else ""


## The node of `whole` that has this id, with all under it, or null. In a game, the scene is
## opened once for all its parts.
static func part_of(whole: PackedScene, id: String) -> PackedScene:
	if not whole.has_meta(&"encounter_parts") or Engine.is_editor_hint():
		var parts := {}
		var root := whole.instantiate()
		for child in root.get_children():
			var key := id_of(child)
			if key and (key == id or not Engine.is_editor_hint()):
				parts[key] = _packed(child)
		root.free()
		if Engine.is_editor_hint():  # where the scene may be imported anew at any time
			return parts.get(id)
		whole.set_meta(&"encounter_parts", parts)
	return whole.get_meta(&"encounter_parts").get(id)


static func _packed(root: Node) -> PackedScene:
	root.remove_meta(&"extras")  # its id is the actor's
	if root is Node3D:
		root.position = Vector3.ZERO
		root.quaternion = Quaternion.IDENTITY
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var packed := PackedScene.new()
	packed.pack(root)
	return packed


func _show() -> void:
	if instance:
		instance.queue_free()
		instance = null
	if not scene:
		return
	var own := part_of(scene, part) if part else null
	instance = (own if own else scene).instantiate()
	if own:
		(instance as Node3D).transform = part_transform
	add_child(instance, false, INTERNAL_MODE_BACK)  # so that a duplicate makes its own
