class_name EncounterKitSectorRule
## Whether a point is in a guard's range and view. Walls are left to a ray cast.

## Limits are inclusive, to within this share of a radius or these radians.
const SLACK := 1e-6


## Angles are full openings, in radians. A `vertical_angle` of PI is no limit.
static func contains(
	eye: Vector3, facing: Vector3, point: Vector3,
	radius: float, inner_radius: float, angle: float, vertical_angle: float, is_cone: bool
) -> bool:
	var offset := point - eye
	var distance := offset.length()
	if distance > radius * (1.0 + SLACK) or distance < inner_radius * (1.0 - SLACK):
		return false
	if distance == 0.0:
		return true
	var half := angle / 2.0 + SLACK
	if is_cone:
		return facing.angle_to(offset) <= half
	var ground := Vector2(offset.x, offset.z)
	var heading := Vector2(facing.x, facing.z)
	var rise := atan2(offset.y, ground.length()) - atan2(facing.y, heading.length())
	if vertical_angle < PI - SLACK and absf(rise) > vertical_angle / 2.0 + SLACK:
		return false
	if heading == Vector2.ZERO:
		heading = Vector2.RIGHT
	# A point straight above or below the eye is at every bearing.
	return ground.length() <= SLACK * distance or absf(heading.angle_to(ground)) <= half
