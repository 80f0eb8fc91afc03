"""Long work as a generator, so that a caller can show progress and stop it without threads."""

from collections.abc import Generator
from contextlib import closing
from typing import TypeAlias, TypeVar

Result = TypeVar("Result")

# Yields the share done, 0 to 1, about every 50 ms or sooner, and returns its result.
Work: TypeAlias = Generator[float, None, Result]

# Formulas yield this between batches, and leave it to `part` to say how far they have got.
PAUSE = 0.0
CREEP = 1 / 400  # of what is left of a part: how far each pause takes it


def finish(work: Work[Result]) -> Result:
    """Runs `work` to its end, and gives its result."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            result: Result = stop.value
            return result


def part(work: Work[Result], start: float, end: float) -> Work[Result]:
    """`work` as the stretch from `start` to `end` of a longer job. It never goes back."""
    done = 0.0
    with closing(work):
        while True:
            try:
                share = next(work)
            except StopIteration as stop:
                result: Result = stop.value
                return result
            done = max(share, done + CREEP * (1 - done) * (share == PAUSE))
            yield start + done * (end - start)
