import atexit
import os
import sys
import uuid

import pytest
from hypothesis import HealthCheck, settings

from support import loading, schemas

WITHOUT_BLENDER = loading.ROOT / "tests/core"

loading.import_package()

settings.register_profile(
    "seeded",
    derandomize="FRESH_EXAMPLES" not in os.environ,
    max_examples=int(os.environ.get("FRESH_EXAMPLES", 30)),
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_pycollect_makemodule(module_path):
    if not module_path.is_relative_to(WITHOUT_BLENDER):
        loading.load_package()


@pytest.fixture(scope="session", autouse=True)
def add_on(tmp_path_factory):
    # Fixtures that last longer than a test export too.
    os.environ["BLOCKRIG_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    if "bpy" not in sys.modules:
        yield
        return
    blockrig = loading.load_package()
    blockrig.register()
    yield
    blockrig.unregister()


@pytest.fixture(autouse=True)
def empty_scene(request):
    if not request.path.is_relative_to(WITHOUT_BLENDER):
        from support import scenes

        scenes.reset()


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache of its own, and leaves the user's alone."""
    folder = tmp_path_factory.getbasetemp() / "caches" / uuid.uuid4().hex
    monkeypatch.setenv("BLOCKRIG_CACHE", str(folder))
    return folder


@pytest.fixture(autouse=True)
def schema_check():
    """Without the schemas, a test that exports a Bedrock file counts both as passed and as a skipped check."""
    schemas.skipped_checks.clear()
    yield
    if schemas.skipped_checks:
        pytest.skip(schemas.ABSENT)


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main():
    status = yield
    if "bpy" in sys.modules and sys.modules["bpy"].app.version < (5, 0):
        # Blender 4 crashes at exit if anything still holds bpy, as pytest's and Hypothesis's caches do.
        # That Blockrig itself exits cleanly is tested in processes of its own.
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(status)
    return status
