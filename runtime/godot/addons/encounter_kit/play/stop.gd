class_name EncounterKitStop
extends Marker3D
## A place that the player must reach. Stops are met in the order of the scene tree, and the last
## is the goal.

## Metres past the player's body. A solid stop cannot be stood on.
const ARMS_LENGTH := 0.25

## Of the box to touch, which stands on this node.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector3.ZERO


func is_reached(feet: Vector3, body: EncounterKitBody) -> bool:
	var offset := feet - global_position
	var outside := Vector2(absf(offset.x) - size.x / 2.0, absf(offset.z) - size.z / 2.0).maxf(0.0)
	var is_level := -body.height / 2.0 <= offset.y and offset.y <= size.y + body.step()
	return is_level and outside.length() <= body.radius + ARMS_LENGTH
