## Has the bot play each scene, and exits with 1 unless it wins them all unnoticed:
##
## godot --headless --fixed-fps 60 --script addons/encounter_kit/bot/run.gd -- yard.tscn
extends SceneTree


func _initialize() -> void:
	var paths := OS.get_cmdline_user_args()
	var has_passed := not paths.is_empty()
	if paths.is_empty():
		printerr("Name the scenes to play after --")
	for path in paths:
		has_passed = await _play(path) and has_passed
	quit(0 if has_passed else 1)


func _play(path: String) -> bool:
	await process_frame
	var packed := load(path) as PackedScene if ResourceLoader.exists(path) else null
	var scene := packed.instantiate() if packed else Node.new()
	root.add_child(scene)
	var nodes: Array = [scene] + scene.find_children("*", "", true, false)
	var found := nodes.filter(func(node: Node) -> bool: return node is EncounterKitEncounter)
	var has_passed := false
	if found:
		var bot := EncounterKitBot.new()
		found[0].add_child(bot)
		await bot.finished
		print("%s\n%s" % [path, bot.report().indent("  ")])
		has_passed = bot.has_passed()
	else:
		printerr("%s is no scene with an encounter in it" % path)
	scene.queue_free()
	await scene.tree_exited
	return has_passed
