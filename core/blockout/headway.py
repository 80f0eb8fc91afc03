"""Whether the walls let a body up a flight."""

from collections.abc import Sequence

from .flights import Flight
from .frames import SAME_PLACE
from .openings import Opening
from .rooms import Room

WALLED = "A wall crosses it: move the flight, or cut a doorway that is tall enough"


def flight_problem(flight: Flight, around: Sequence[object]) -> str | None:
    """`around` are the pieces near it."""
    return flight.problem() or (WALLED if _is_walled(flight, around) else None)


def _is_walled(flight: Flight, around: Sequence[object]) -> bool:
    frame, body = flight.frame, flight.body
    openings = [one for one in around if isinstance(one, Opening) and not one.gap.is_glazed]
    for room in (one for one in around if isinstance(one, Room) and one.has_walls):
        for wall in room.walls:
            start, end = frame.inward(wall.start), frame.inward(wall.end)
            if start.imag * end.imag >= 0:
                continue
            along = (start + (end - start) * start.imag / (start.imag - end.imag)).real
            feet = frame.z + flight.rise * along / flight.run
            knee, head = feet + body.step, feet + body.height
            is_on_flight = SAME_PLACE < along < flight.run - SAME_PLACE
            if is_on_flight and room.floor < head and room.soffit > knee:
                place, low, high = (
                    frame.outward(along),
                    max(knee, room.floor),
                    min(head, room.soffit),
                )
                if not any(_lets_through(one, place, low, high) for one in openings):
                    return True
    return False


def _lets_through(opening: Opening, place: complex, low: float, high: float) -> bool:
    seen, (west, south, east, north) = opening.frame.inward(place), opening.rect
    sill, head = (opening.frame.z + height for height in opening.span)
    is_within = west < seen.real < east and south < seen.imag < north
    return is_within and sill < low + SAME_PLACE and head > high - SAME_PLACE
