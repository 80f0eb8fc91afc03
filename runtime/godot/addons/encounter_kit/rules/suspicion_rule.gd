class_name EncounterKitSuspicionRule
## A guard's meter, from 0 to 1, and what it hears.

const SLACK := 1e-6
## From here a guard is suspicious. A sound lifts the meter this far.
const SUSPICIOUS_FROM := 0.5
## Of the range. A nearer player is noticed no sooner.
const NEAREST_SHARE := 0.1
## Of the range of a sound, behind a blocker.
const MUFFLED := 0.5


## The meter after `delta` seconds. A time of 0 fills or drains it at once.
static func next(
	suspicion: float, sees: bool, distance: float, sight_range: float, has_heard: bool,
	notice_time: float, forget_time: float, delta: float
) -> float:
	var meter := 1.0 if sees else 0.0
	if sees and notice_time > 0.0:
		var share := distance / sight_range if sight_range > 0.0 else 0.0
		meter = suspicion + delta / (notice_time * maxf(share, NEAREST_SHARE))
	elif not sees and forget_time > 0.0:
		meter = suspicion - delta / forget_time
	if has_heard:
		meter = maxf(meter, SUSPICIOUS_FROM)
	if meter >= 1.0 - SLACK:
		return 1.0
	return 0.0 if meter <= SLACK else meter


## Whether steps on a surface with this `noise` are heard from `distance`.
static func hears(distance: float, hearing_radius: float, noise: float, is_muffled: bool) -> bool:
	var earshot := hearing_radius * noise * (MUFFLED if is_muffled else 1.0)
	return earshot > 0.0 and distance <= earshot * (1.0 + SLACK)
