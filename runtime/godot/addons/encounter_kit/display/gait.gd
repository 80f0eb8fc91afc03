class_name EncounterKitGait
extends Node
## Plays the idle, walk and run of its parent's Model, as fast as the parent moves. A model of your
## own needs an AnimationPlayer with clips of those names.

const FADE_TIME := 0.3
## Of the walk's own speed. It stands under this.
const STANDS := 0.1

## The speed that the walk is made for.
@export_range(0.01, 10, 0.01, "or_greater", "suffix:m/s") var walk_speed := 1.4
@export_range(0.01, 10, 0.01, "or_greater", "suffix:m/s") var run_speed := 4.0

## "idle", "walk" or "run".
var clip := ""

var _instance: Node
var _player: AnimationPlayer
var _names := {}  # by their lower case


func _process(_delta: float) -> void:
	var model := get_node_or_null(^"../Model") as EncounterKitModel
	if model and model.instance != _instance:
		_find_clips(model.instance)
	if not is_instance_valid(_player):
		return
	var parent := get_parent()
	var is_carried: bool = parent is EncounterKitActor and parent.rides()
	var velocity: Vector3 = Vector3.ZERO if is_carried else parent.get(&"velocity")
	var speed := Vector2(velocity.x, velocity.z).length()
	clip = "idle" if speed < STANDS * walk_speed else "walk"
	if "run" in _names and speed > (walk_speed + run_speed) / 2.0:
		clip = "run"
	_player.speed_scale = speed / (run_speed if clip == "run" else walk_speed)
	if clip in _names:
		_player.speed_scale = 1.0 if clip == "idle" else _player.speed_scale
		if _player.current_animation != _names[clip]:
			_player.play(_names[clip], FADE_TIME)


func _find_clips(instance: Node) -> void:
	_instance = instance
	_names.clear()
	var found := instance.find_children("*", "AnimationPlayer", true, false) if instance else []
	_player = found[0] if found else null
	for title in _player.get_animation_list() if _player else PackedStringArray():
		_names[title.get_file().to_lower()] = title
