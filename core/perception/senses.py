"""What a guard notices besides what is in its sector, and how its suspicion grows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Senses:
    notice_time: float = 0.0  # s in view, at the edge of its range, until it spots the player
    forget_time: float = 4.0  # s in which a full meter drains
    hearing_radius: float = 0.0  # from its eye, on a floor whose noise is 1
    alarm_radius: float = 0.0  # from origin to origin, through walls

    @property
    def has_meter(self) -> bool:
        return self.notice_time > 0 or self.hearing_radius > 0
