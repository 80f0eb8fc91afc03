class_name EncounterKitLeadRule
## When a straight shot meets a target that keeps its velocity.


## Seconds to the earliest meeting, or INF. `offset` leads from the shooter to the target.
## The shot has already covered `head_start`, as from the muzzle of a barrel.
static func time(offset: Vector3, velocity: Vector3, speed: float, head_start := 0.0) -> float:
	# |offset + velocity t| = head_start + speed t, squared, is a t² + 2 b t + c = 0.
	var a := _dot(velocity, velocity) - speed * speed
	var b := _dot(offset, velocity) - speed * head_start
	var c := _dot(offset, offset) - head_start * head_start
	if c <= 0.0 and head_start >= 0.0:
		return 0.0
	if b * b < a * c:
		return INF
	# This form of the roots stays exact when the two speeds are equal.
	var q := -(b + sqrt(b * b - a * c) * (-1.0 if b < 0.0 else 1.0))
	var earliest := INF
	for root: float in [q / a, c / q]:
		if root >= 0.0 and head_start + speed * root >= 0.0:
			earliest = minf(earliest, root)
	return earliest


## From the shooter to where it should aim. A target that outruns the shot is aimed at directly.
static func aim(offset: Vector3, velocity: Vector3, speed: float, head_start := 0.0) -> Vector3:
	var seconds := time(offset, velocity, speed, head_start)
	return offset + velocity * seconds if is_finite(seconds) else offset


# Vector3.dot rounds to 32 bits, which the differences above would magnify.
static func _dot(a: Vector3, b: Vector3) -> float:
	return a.x * b.x + a.y * b.y + a.z * b.z
