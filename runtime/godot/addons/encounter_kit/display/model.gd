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
				_add_clips(child, root.get_node_or_null(^"AnimationPlayer"), key + "_")
				parts[key] = _packed(child)
		root.free()
		if Engine.is_editor_hint():  # where the scene may be imported anew at any time
			return parts.get(id)
		whole.set_meta(&"encounter_parts", parts)
	return whole.get_meta(&"encounter_parts").get(id)


## The file has all rigs' clips in one player. Each rig gets its own.
static func _add_clips(rig: Node, all: AnimationPlayer, prefix: String) -> void:
	var library := AnimationLibrary.new()
	for title in all.get_animation_list() if all else PackedStringArray():
		if title.begins_with(prefix):
			var clip: Animation = all.get_animation(title).duplicate()
			clip.loop_mode = Animation.LOOP_LINEAR
			for track in range(clip.get_track_count() - 1, -1, -1):
				if clip.track_get_path(track).get_name(0) != rig.name:
					clip.remove_track(track)
			library.add_animation(title.trim_prefix(prefix), clip)
	if library.get_animation_list():
		var player := AnimationPlayer.new()
		player.name = &"AnimationPlayer"
		player.root_node = ^"../.."
		player.deterministic = true  # so that a bone which a clip leaves out goes back to its rest
		player.add_animation_library(&"", library)
		rig.add_child(player)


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
