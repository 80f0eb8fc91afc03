class_name EncounterKitDoorRule
extends RefCounted
## A door as the rules know it: an upright box, and what it needs.

## Metres past the body, within which that is at the door.
const REACH := 0.4
## Metres by which a point may miss its height.
const OVER_AND_UNDER := 0.25

var id := ""
## The middle of its lower edge.
var foot := Vector3.ZERO
## The level way through it.
var facing := Vector3.BACK
## Its width, height and thickness.
var size := Vector3.ZERO
var is_locked := false
## The id of the key or switch that opens it if it is locked.
var needs := ""


## How far `point` is from it as seen from above, or INF on another storey.
func gap(point: Vector3) -> float:
	var offset := point - foot
	if offset.y < -OVER_AND_UNDER or offset.y > size.y + OVER_AND_UNDER:
		return INF
	var own := Vector2(offset.dot(facing.cross(Vector3.UP)), offset.dot(facing))
	return (own.abs() - Vector2(size.x, size.z) / 2.0).maxf(0.0).length()
