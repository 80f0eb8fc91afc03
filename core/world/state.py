"""All that a player has done to the level, as one small value."""

from dataclasses import dataclass


@dataclass(frozen=True)
class State:
    """Keys and switches go by their objects' names."""

    keys: frozenset[str] = frozenset()  # that are held
    switches: frozenset[tuple[str, float]] = frozenset()  # that are on, each until a time
    stops: int = 0  # that have been met

    def has(self, name: str, time: float) -> bool:
        """Whether that key is held, or that switch is on."""
        return name in self.keys or any(one == name and time < end for one, end in self.switches)


UNTOUCHED = State()
