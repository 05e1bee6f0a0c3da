import os

import pytest
from hypothesis import HealthCheck, settings

from support import loading

blockrig = loading.load_package()

settings.register_profile(
    "seeded",
    derandomize="FRESH_EXAMPLES" not in os.environ,
    max_examples=int(os.environ.get("FRESH_EXAMPLES", 30)),
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def add_on():
    blockrig.register()
    yield
    blockrig.unregister()


@pytest.fixture(autouse=True)
def empty_scene():
    from support import scenes

    scenes.reset()
