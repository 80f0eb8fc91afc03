class_name EncounterKitRoute
extends Resource
## The route that Blender found from the player's start, by the stops, to the goal.

@export_storage var times := PackedFloat32Array()
## Of the feet, in the encounter's own space. It goes straight from each to the next.
@export_storage var points := PackedVector3Array()
@export_storage var crouches := PackedFloat32Array()
## Pairs of times, between which it is near a locked door and leaves that shut.
@export_storage var hands_off := PackedFloat32Array()
## Each has the `time` and `velocity` of a jump, drop or link, and whether the player `jumps`.
@export_storage var take_offs: Array = []
## False if Blender found no route that no guard notices.
@export_storage var is_unseen := true


func at(time: float) -> Vector3:
	var next := times.bsearch(time)
	if next == 0 or next == times.size():
		return points[mini(next, times.size() - 1)]
	return points[next - 1].lerp(points[next], inverse_lerp(times[next - 1], times[next], time))


func is_using(time: float) -> bool:
	return hands_off.bsearch(time, false) % 2 == 0


func is_crouched(time: float) -> bool:
	return crouches[mini(times.bsearch(time), times.size() - 1)] > 0.0
