class_name EncounterKitLink
extends NavigationLink3D
## A ladder, vent or teleporter. The player takes it with the jump action, and chasers on their way.

## In radii of the body: how near to an end it must be.
const REACH := 2.0

@export_range(0, 10, 0.01, "or_greater", "suffix:s") var duration := 1.0


## Where it takes a body from `feet`, or Vector3.INF if that is at no end that it can enter.
func exit_from(feet: Vector3, body: EncounterKitBody) -> Vector3:
	var entry := entry_near(feet)
	var is_near := EncounterKitBody.on_ground(feet, entry).length() <= REACH * body.radius
	if not (enabled and is_near and absf(entry.y - feet.y) <= 2.0 * body.step()):
		return Vector3.INF
	var start := get_global_start_position()
	return get_global_end_position() if entry == start else start


func entry_near(feet: Vector3) -> Vector3:
	var start := get_global_start_position()
	var end := get_global_end_position()
	return end if bidirectional and feet.distance_to(end) < feet.distance_to(start) else start
