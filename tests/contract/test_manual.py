"""The manual: its walk-throughs run, its tables are whole, and its links lead somewhere."""

import json
import re
import shlex

import bpy
import pytest

from blockrig import api, cli
from blockrig.core.report import codes
from support import scenes
from support.characters import fleshed
from support.exports import read_json
from support.humanoids import Humanoid
from support.loading import ROOT
from support.motions import MOTIONS
from support.schemas import validate

PAGES = "".join(
    (ROOT / "docs" / name).read_text(encoding="utf-8")
    for name in ("bedrock-packs.md", "epic-fight.md", "retargeting.md", "blockbench.md", "java-models.md", "emotes.md")
)
WALKS = dict(re.findall(r"^#+ Walk-through: (.+?)\n(.*?)(?=^#+ [A-Z])", PAGES, re.MULTILINE | re.DOTALL))


def test_every_walk_through_is_found():
    assert len(WALKS) == 11


@pytest.mark.parametrize("title", WALKS)
def test_a_walk_through_runs_without_a_warning_and_writes_the_files_that_it_names(title, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^blockrig (.+)$", WALKS[title], re.MULTILINE)
    assert len(commands) >= 3
    if "stroll.bvh" in commands[0]:
        Humanoid("cmu").walk_and_jump()
        bpy.ops.export_anim.bvh(filepath=str(tmp_path / "stroll.bvh"), frame_start=0, frame_end=60)
    if "red_fox.bbmodel" in commands[0]:
        # The commands that make the project are listed last.
        commands = commands[2:] + commands[:2]
    for command in commands:
        capsys.readouterr()
        assert cli.main([*shlex.split(command), "--json"]) == 0
        report = json.loads(capsys.readouterr().out)
        assert {finding["severity"] for finding in report["findings"]} <= {"info"}
        for name in report["files"]:
            if name.endswith(".json") and "bedrock" in command:
                validate(read_json(name))
    named = re.findall(r"`([\w/.]+\.(?:json|png|mcaddon|zip))`", WALKS[title])
    assert named and all((tmp_path / name).is_file() for name in named)


def test_the_script_turns_a_gltf_character_into_a_mob_that_walks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fleshed(5)[0].walk_and_jump("Walk", frames=20)
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "hiker.glb"))
    scenes.reset()
    page = (ROOT / "docs/other-models.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.+?)```", page, re.DOTALL)[1], {"bpy": bpy, "api": api})
    (controllers,) = tmp_path.glob("hiker/**/animation_controllers/*.json")
    assert "walk" in controllers.read_text(encoding="utf-8") and (tmp_path / "hiker.mcaddon").is_file()
    assert not api.check_files(tmp_path / "hiker.mcaddon").warnings


def test_the_manual_lists_every_finding_and_every_kind_of_motion():
    findings, accuracy = ((ROOT / "docs" / page).read_text(encoding="utf-8") for page in ("findings.md", "accuracy.md"))
    assert all(f"`{code.name}`" in findings and code.remedy in findings for code in codes.ALL.values()), "make docs"
    assert all(f"| {name} |" in accuracy for name in MOTIONS), "make docs"


@pytest.mark.parametrize("page", ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))])
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", (ROOT / page).read_text(encoding="utf-8")):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.is_file(), target
        headings = re.findall(r"^#+ (.+)$", path.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], target
