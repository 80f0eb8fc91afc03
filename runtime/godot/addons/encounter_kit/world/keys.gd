# Interface 2
class_name EncounterKitKeys
## Samples an Animation at the encounter's own time, which an AnimationPlayer would drift from.


## If it `repeats`, one that was sent with a cycle does. Any other holds its last key.
static func value(animation: Animation, track: int, time: float, repeats: bool) -> Variant:
	if repeats and animation.has_meta(&"cycle"):
		time = folded(time, animation.get_meta(&"cycle"))
	elif repeats and animation.has_meta(&"is_cycle"):  # as version 0.2 sent it
		time = folded(time, Vector2(0.0, animation.length))
	return animation.value_track_interpolate(track, time)


## The first time at which things are as at `time`. `cycle` is when repeating begins, and its period.
static func folded(time: float, cycle: Vector2) -> float:
	return cycle.x + fmod(time - cycle.x, cycle.y) if time > cycle.x + cycle.y else time


## Sets each property of `node` that `animation` has a track for.
static func apply(animation: Animation, node: Node, time: float, repeats: bool) -> void:
	for track in animation.get_track_count():
		node.set(animation.track_get_path(track).get_subname(0), value(animation, track, time, repeats))
