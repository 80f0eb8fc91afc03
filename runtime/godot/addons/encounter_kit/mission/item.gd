class_name EncounterKitItem
extends EncounterKitPlace
## A key, which is taken by touching it, or a switch, which must be used.

@export var is_switch := false
## How long a switch stays on. 0 is for ever.
@export_range(0, 60, 0.1, "or_greater", "suffix:s") var duration := 0.0
## Hidden once a key is taken. If empty, it is the one from Blender.
@export var model: Node3D

## To read: a key that has been taken, or a switch that is on.
var is_held := false:
	set(value):
		if value != is_held and not is_switch and is_instance_valid(model):
			model.visible = not value
		is_held = value
var rule := EncounterKitMissionRule.Place.new()
