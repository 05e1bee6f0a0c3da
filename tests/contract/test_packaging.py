"""The extension zip and the pip package, installed as users install them."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from support.loading import ROOT
from support.processes import BLENDER, build_zip, needs_blender, run

USE_INSTALLED = """
import sys
import bpy
bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo="user_default", enable_on_install=True)
from bl_ext.user_default.blockrig.scene import examples
examples.build("bedrock")
assert bpy.ops.blockrig.export_bedrock_animation(filepath="fox.animation.json") == {"FINISHED"}
bpy.ops.preferences.addon_disable(module="bl_ext.user_default.blockrig")
assert "blockrig" not in bpy.types.Action.bl_rna.properties
"""


@pytest.fixture(scope="module")
def extension(tmp_path_factory):
    return build_zip(tmp_path_factory.mktemp("dist"))


def test_the_zip_holds_the_add_on_and_nothing_else(extension):
    top = {name.partition("/")[0] for name in zipfile.ZipFile(extension).namelist()}
    assert {"__init__.py", "blender_manifest.toml", "LICENSE", "core", "ui"} <= top
    assert not {name for name in top if name.startswith(".") or name in ("tests", "tools", "docs")}


def test_the_zip_installs_into_a_clean_profile_and_exports(extension, tmp_path):
    (tmp_path / "profile").mkdir()
    done = run(
        sys.executable, "-c", USE_INSTALLED, extension, cwd=tmp_path, BLENDER_USER_RESOURCES=str(tmp_path / "profile")
    )
    assert done.returncode == 0, done.stderr
    assert "animation.red_fox.walk" in json.loads((tmp_path / "fox.animation.json").read_text())["animations"]


@needs_blender
def test_a_real_blender_validates_installs_and_runs_the_command(extension, tmp_path):
    def blender(*arguments):
        return run(BLENDER, *arguments, cwd=tmp_path, BLENDER_USER_RESOURCES=str(tmp_path / "profile")).returncode

    (tmp_path / "profile").mkdir()
    assert blender("-c", "extension", "validate", extension) == 0
    assert blender("-c", "extension", "install-file", "-r", "user_default", "--enable", extension) == 0
    assert blender("-c", "blockrig", "example", "epicfight", "--out", "a.blend") == 0
    assert blender("-c", "blockrig", "export", "a.blend", "--to", "tiedup", "--out", "pack") == 0
    assert (tmp_path / "pack/assets/mypack/animmodels/animations/wave.json").is_file()
    assert blender("-c", "blockrig", "check", "a.blend", "--action", "typo") == 1
    # The script must also work beside the installed copy.
    assert blender("-b", "a.blend", "--python", ROOT / "batch.py", "--", "check") == 0


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_pip_installs_a_command_that_works_from_another_folder(origin, tmp_path):
    source = shutil.copytree(
        ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "demo", "dist", "__pycache__")
    )
    for step in ("init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm test"):
        subprocess.run(["git", *step.split()], cwd=source, check=True)
    site = tmp_path / "site"

    def pip(command, *arguments):
        options = ("--quiet", "--no-deps", "--no-build-isolation")
        assert run(sys.executable, "-m", "pip", command, *options, *arguments, cwd=tmp_path).returncode == 0

    if origin == "wheel":
        pip("wheel", source)
    pip("install", "--target", site, *(tmp_path.glob("*.whl") if origin == "wheel" else [f"git+{source.as_uri()}"]))
    source.rename(tmp_path / "moved away")
    assert "Requires-Dist: bpy" in next(site.glob("*.dist-info/METADATA")).read_text()

    def installed(*arguments):
        return run(*arguments, cwd=tmp_path, PYTHONPATH=str(site)).returncode

    assert installed(site / "bin/blockrig", "example", "bedrock", "--out", "a.blend") == 0
    assert installed(sys.executable, "-m", "blockrig", "export", "a.blend", "--to", "bedrock", "--out", "pack") == 0
    assert (tmp_path / "pack/models/entity/red_fox.geo.json").is_file()
    assert installed(sys.executable, "-c", "import blockrig; blockrig.register(); blockrig.api.check()") == 0
