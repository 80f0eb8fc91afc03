class_name EncounterKitKeys
## Samples an Animation at the encounter's own time, which an AnimationPlayer would drift from.


## An animation that ends as it began `repeats` if asked to. Any other holds its last value.
static func value(animation: Animation, track: int, time: float, repeats: bool) -> Variant:
	var wraps := repeats and time > animation.length and animation.has_meta(&"is_cycle")
	return animation.value_track_interpolate(track, fmod(time, animation.length) if wraps else time)


## Sets each property of `node` that `animation` has a track for.
static func apply(animation: Animation, node: Node, time: float, repeats: bool) -> void:
	for track in animation.get_track_count():
		node.set(animation.track_get_path(track).get_subname(0), value(animation, track, time, repeats))
