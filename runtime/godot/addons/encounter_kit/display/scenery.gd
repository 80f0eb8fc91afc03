# Interface 2
class_name EncounterKitScenery
extends Node
## Plays the level's animation from Blender by the encounter's clock, so that a lift's model stays
## on its collision.

const CLIP := &"clip"

## The imported model of the level.
@export var model: Node3D
## By the id of each object that repeats: when that begins, and its period. A level from version
## 0.2 has none, and repeats whatever ends as it began.
@export_storage var cycles: Variant

var _players: Dictionary[Vector2, AnimationPlayer] = {}  # by cycle, which is zero for what holds


func _ready() -> void:
	var found := model.find_children("*", "AnimationPlayer", false, false) if model else []
	if found.is_empty():
		return
	var imported: AnimationPlayer = found[0]
	var whole := imported.get_animation(imported.get_animation_list()[0])
	if cycles == null:
		cycles = _closed_loops(whole)
	for track in whole.get_track_count():
		var cycle: Vector2 = cycles.get(EncounterKitModel.id_of(_object_of(whole, track)), Vector2.ZERO)
		if cycle not in _players:
			_players[cycle] = _player_beside(imported, whole.length)
		whole.copy_track(track, _players[cycle].get_animation(CLIP))


func play(encounter: EncounterKitEncounter) -> void:
	for cycle: Vector2 in _players if is_instance_valid(model) else {}:
		var player := _players[cycle]
		var time := encounter.time
		if cycle.y > 0.0 and encounter.repeat_animation:
			time = EncounterKitKeys.folded(time, cycle)
		time = minf(time, player.current_animation_length)
		if time == 0.0 or time != player.current_animation_position:
			player.seek(time, true)


static func _player_beside(imported: AnimationPlayer, length: float) -> AnimationPlayer:
	var clip := Animation.new()
	var library := AnimationLibrary.new()
	var player := AnimationPlayer.new()
	clip.length = length
	library.add_animation(CLIP, clip)
	player.add_animation_library(&"", library)
	player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
	imported.add_sibling(player)
	player.assigned_animation = CLIP
	return player


func _closed_loops(clip: Animation) -> Dictionary:
	var loops := {}
	for track in clip.get_track_count():
		var id := EncounterKitModel.id_of(_object_of(clip, track))
		var first: Variant = clip.track_get_key_value(track, 0)
		var last: Variant = clip.track_get_key_value(track, clip.track_get_key_count(track) - 1)
		var is_turned_round: bool = first is Quaternion and first.is_equal_approx(-last)
		if (first is Vector3 or first is Quaternion) and not (first.is_equal_approx(last) or is_turned_round):
			loops[id] = Vector2.ZERO
		else:
			loops.get_or_add(id, Vector2(0.0, clip.length))
	return loops


## A track may move one of an object's forms or instances.
func _object_of(clip: Animation, track: int) -> Node:
	var node := model.get_node(NodePath(clip.track_get_path(track).get_concatenated_names()))
	while node != model and not EncounterKitModel.id_of(node):
		node = node.get_parent()
	return node
