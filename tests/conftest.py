import atexit
import os
import sys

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


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main():
    status = yield
    if sys.modules["bpy"].app.version < (5, 0):
        # Blender 4 crashes at exit if anything still holds bpy, as pytest's and Hypothesis's caches do.
        # That Blockrig itself exits cleanly is tested in processes of its own.
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(status)
    return status
