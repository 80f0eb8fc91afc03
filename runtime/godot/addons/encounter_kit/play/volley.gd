# Interface 2
class_name EncounterKitVolley
extends Node
## Fires the spiral above it when Blender does. Turn it off to fire that only from your scripts.

@export var enabled := true
@export_range(0, 60, 0.01, "or_greater", "suffix:s") var launch_time := 0.0
## Plays a directed shot as it was baked. Off, the spiral's settings shape the paths.
@export var use_bake := true
@export_storage var flights: Array = []
@export_storage var launcher_ids: Array = []
@export_storage var target_ids: Array = []

var _has_fired := false


func play(encounter: EncounterKitEncounter) -> void:
	if enabled and not _has_fired and encounter.time >= launch_time:
		_has_fired = true
		var spiral := get_parent() as EncounterKitSpiral
		if use_bake and flights:
			spiral.replay(flights, encounter.time - launch_time, encounter.node_with)
			return
		var launchers := launcher_ids.map(encounter.node_with).filter(is_instance_valid)
		var targets := target_ids.map(encounter.node_with).filter(is_instance_valid)
		if launchers and (targets or spiral.pattern != "TARGET"):
			spiral.fire(launchers, targets)
		else:
			push_warning("'%s' holds its fire: its launcher or its target is missing" % spiral.name)
