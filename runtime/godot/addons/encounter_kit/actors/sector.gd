class_name EncounterKitSector
extends Node3D
## An actor's sight and hearing. The node is its eye, and it looks along its +Z.

enum Shape { FAN, CONE }

@export var enabled := true
## A fan measures its angle about the vertical, and a cone about the way that it looks.
@export var shape := Shape.FAN
@export_range(0, 50, 0.01, "or_greater", "suffix:m") var radius := 10.0
## It is blind to what is nearer than this.
@export_range(0, 50, 0.01, "or_greater", "suffix:m") var inner_radius := 0.0
## The full opening.
@export_range(0, 360, 0.1, "degrees") var angle := 120.0
## A fan's full opening up and down.
@export_range(0, 180, 0.1, "degrees") var vertical_angle := 180.0
## Whether walls block its sight.
@export var use_occlusion := true
## What Blender animated of the above and of the eye. Clear it to set them yourself.
@export var animation: Animation

@export_group("Senses")
## How long it takes to spot the player at the edge of its range. At 0 it spots at once.
@export_range(0, 10, 0.01, "or_greater", "suffix:s") var notice_time := 0.0
## How long a full meter takes to drain.
@export_range(0, 30, 0.01, "or_greater", "suffix:s") var forget_time := 4.0
## How far off it hears a player who walks upright. A wall halves it.
@export_range(0, 50, 0.01, "or_greater", "suffix:m") var hearing_radius := 0.0
## Guards this near are alerted when it spots the player.
@export_range(0, 50, 0.01, "or_greater", "suffix:m") var alarm_radius := 0.0


func has_meter() -> bool:
	return notice_time > 0.0 or hearing_radius > 0.0


## Whether `point` is within `reach` and in view of an actor that faces `heading`, walls aside.
func contains(eye: Vector3, heading: float, point: Vector3, reach: float) -> bool:
	return EncounterKitSectorRule.contains(
		eye, basis.z.rotated(Vector3.UP, heading), point, reach, inner_radius,
		deg_to_rad(angle), deg_to_rad(vertical_angle), shape == Shape.CONE
	)
