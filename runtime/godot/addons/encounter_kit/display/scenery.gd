class_name EncounterKitScenery
extends Node
## Plays the level's animation from Blender by the encounter's clock, so that a lift's model stays
## on its collision.

## The imported model of the level.
@export var model: Node3D
## When the level's moving parts begin to repeat in Blender and their period, and the ids of those.
@export_storage var cycle := Vector2.ZERO
@export_storage var cycling: Array = []

var _rounds: AnimationPlayer
var _once: AnimationPlayer
var _cycles: AnimationPlayer


func _ready() -> void:
	var found := model.find_children("*", "AnimationPlayer", false, false) if model else []
	if found.is_empty():
		return
	_once = found[0]
	var clip := _once.get_animation(_once.get_animation_list()[0])
	var open_ended := _open_ended(clip)
	_cycles = _once.duplicate()
	_once.add_sibling(_cycles)
	if cycling:
		_rounds = _once.duplicate()
		_once.add_sibling(_rounds)
	for player: AnimationPlayer in [_once, _cycles, _rounds] if _rounds else [_once, _cycles]:
		var own: Animation = clip.duplicate()
		for track in own.get_track_count():
			var object := _object_of(own, track)
			var usual := _once if object in open_ended else _cycles
			own.track_set_enabled(track, player == (_rounds if EncounterKitModel.id_of(object) in cycling else usual))
		var library := AnimationLibrary.new()
		library.add_animation(&"clip", own)
		player.add_animation_library(&"played", library)
		player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
		player.assigned_animation = &"played/clip"


func play(encounter: EncounterKitEncounter) -> void:
	if not is_instance_valid(_once):
		return
	var length := _once.current_animation_length
	var held := minf(encounter.time, length)
	if held == 0.0 or held != _once.current_animation_position:
		_once.seek(held, true)
	var repeats := encounter.repeat_animation and encounter.time > length
	_cycles.seek(fmod(encounter.time, length) if repeats else held, true)
	if _rounds:
		_rounds.seek(EncounterKitKeys.folded(encounter.time, cycle) if encounter.repeat_animation else held, true)


## The objects that end the clip otherwise than they began it.
func _open_ended(clip: Animation) -> Dictionary:
	var objects := {}
	for track in clip.get_track_count():
		var first: Variant = clip.track_get_key_value(track, 0)
		var last: Variant = clip.track_get_key_value(track, clip.track_get_key_count(track) - 1)
		var is_turned_round: bool = first is Quaternion and first.is_equal_approx(-last)
		if (first is Vector3 or first is Quaternion) and not (first.is_equal_approx(last) or is_turned_round):
			objects[_object_of(clip, track)] = true
	return objects


## A track may move one of an object's forms or instances.
func _object_of(clip: Animation, track: int) -> Node:
	var node := model.get_node(NodePath(clip.track_get_path(track).get_concatenated_names()))
	while node != model and not EncounterKitModel.id_of(node):
		node = node.get_parent()
	return node
