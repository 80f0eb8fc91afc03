"""Processor time, as every benchmark takes it."""

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def timed(job: Callable[[], Result], runs: int = 1) -> tuple[float, Result]:
    """The seconds of the quickest run, and the last one's result."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return min(times), result


def seconds(job: Callable[[], object]) -> float:
    return timed(job)[0]
