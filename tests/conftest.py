import os
import sys
from pathlib import Path

import pytest
from checkout import leave, use_checkout
from hypothesis import HealthCheck, settings

use_checkout()

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

EXIT_STATUS = pytest.StashKey[int]()


@pytest.fixture(scope="session")
def levels():
    """The folder of real levels."""
    if not os.environ.get("ENCOUNTER_LEVELS"):
        pytest.skip("ENCOUNTER_LEVELS is not set")
    return Path(os.environ["ENCOUNTER_LEVELS"]).resolve()


def pytest_sessionfinish(session, exitstatus):
    session.config.stash[EXIT_STATUS] = int(exitstatus)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    if "bpy" in sys.modules:
        leave(config.stash.get(EXIT_STATUS, 1))
