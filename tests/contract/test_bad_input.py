"""Whatever a reader is given, the answer is a result or a finding that names the file: never a crash or a hang."""

import io
import json
import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path

import bpy
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blockrig import api
from blockrig.core.files import json_read
from blockrig.scene import examples
from support import scenes
from support.loading import ROOT
from support.motions import swinging
from support.processes import run

WRONG = st.sampled_from(
    [None, True, -1, 0, 0.5, 1e8, 10**30, "", "x", "../x", "1e999", "q.a(", [], [[]], [1], [0, 0, "a"], {}, {"a": {}}]
)
SAMPLES = {
    "bedrock": "bedrock",
    "item": "bedrock",
    "epicfight": "epicfight",
    "tiedup": "tiedup",
    "moveset": "epicfight",
}


@cache
def pack_of(example):
    examples.build(example)
    with tempfile.TemporaryDirectory() as folder:
        options = {"pack": "entity"} if example == "bedrock" else {}
        files = api.export(None, SAMPLES[example], out=Path(folder, "pack"), **options).files
        return {path.relative_to(folder): path.read_bytes() for path in files}


def mutated(value, data):
    """One place, at any depth, replaced or removed."""
    if not (isinstance(value, dict | list) and value) or not data.draw(st.integers(0, 7)):
        return data.draw(WRONG)
    key = data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(min(len(value), 4))))
    copy = value.copy()
    if data.draw(st.integers(0, 9)):
        copy[key] = mutated(value[key], data)
    else:
        del copy[key]
    return copy


@pytest.mark.parametrize("example", SAMPLES)
@given(st.data())
@settings(max_examples=settings().max_examples // 3)
def test_a_pack_with_one_wrong_value_is_checked_drawn_and_imported_or_refused(example, data):
    files = dict(pack_of(example))
    name = data.draw(st.sampled_from(sorted(each for each in files if each.suffix == ".json")))
    files[name] = json.dumps(mutated(json.loads(files[name]), data)).encode()
    with tempfile.TemporaryDirectory() as folder:
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        pack = Path(folder, "pack")
        errors = api.check_files(pack).errors
        for read in (
            lambda: api.preview(pack, out=Path(folder, "picture.png")),
            lambda: api.import_files(pack),
            lambda: SAMPLES[example] == "bedrock" or api.import_files(folder / name),
        ):
            scenes.reset()
            try:
                read()
            except api.BlockrigError as error:
                errors += error.report.errors
                assert not bpy.data.objects
    assert all(each.message and each.remedy and (each.file or each.object or each.clip) for each in errors), errors


@given(st.data())
def test_a_file_that_is_cut_short_or_garbled_is_named_with_the_place(data):
    whole = next(content for path, content in pack_of("item").items() if path.name.endswith(".geo.json")).rstrip()
    cut = whole[: data.draw(st.integers(2, len(whole) - 1))] + data.draw(st.sampled_from([b"", b"\xff", b"\x01"]))
    with pytest.raises(api.BlockrigError, match=r"cut\.json.*(line \d+, column \d+|byte \d+)"):
        json_read.parse(cut, Path("cut.json"))


def geometry(bones, **description):
    description = {"identifier": "geometry.a"} | description
    return {"format_version": "1.12.0", "minecraft:geometry": [{"description": description, "bones": bones}]}


def with_clip(**fields):
    return geometry([{"name": "a", "cubes": [{"size": [1, 1, 1]}]}]) | {"animations": {"animation.a": fields}}


def with_molang(text):
    return with_clip(bones={"a": {"rotation": [text, 0, 0]}})


def joints(count):
    made = [{"name": f"j{index}", "transform": [int(at % 5 == 0) for at in range(16)]} for index in range(count)]
    return {"armature": {"joints": [each["name"] for each in made], "hierarchy": made}}


def claiming(size, count):
    """An archive whose members say that they unpack to this size."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for index in range(count):
            archive.writestr(f"models/{index}.json", "{}")
            archive.filelist[-1].file_size = size
    return buffer.getvalue()


BEYOND = {
    "256 MB": lambda: 2**28 + 1,
    "2 GB": lambda: claiming(2**27, 17),
    "nests": lambda: b'{"a":' + b"[" * 200_000,
    "400 levels": lambda: b'{"a":' * 401 + b"{}" + b"}" * 401,
    "10000 bones": lambda: geometry([{"name": f"b{index}"} for index in range(10_001)]),
    "100000 cubes": lambda: geometry([{"name": "a", "cubes": [{}] * 100_001}]),
    "16384": lambda: geometry([], texture_width=16_385),
    "under a billion": lambda: geometry([{"name": "a", "pivot": [1e9, 0, 0]}]),
    "circle": lambda: {"geometry.a:geometry.a": {"bones": []}},
    "50000 frames": lambda: with_clip(animation_length=1e8),
    "100000 characters": lambda: with_molang("1+" * 50_000 + "1"),
    "64": lambda: with_molang("(" * 5000 + "1" + ")" * 5000),
    "steps": lambda: with_molang("loop(1024, {loop(1024, {loop(1024, {t.a = 1;});});}); return 1;"),
    "1000 joints": lambda: joints(1001),
}
CAPPED = """
import json, resource, sys
from pathlib import Path
from support import loading
api = loading.load_package().api
import bpy
bpy.ops.wm.read_homefile(use_empty=True)
in_use = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (in_use + 200 * 2**20,) * 2)
answers = {}
for path in Path(sys.argv[1]).iterdir():
    try:
        api.import_files(path)
    except api.BlockrigError as error:
        answers[path.stem] = [[each.file, each.message] for each in error.report.errors] + bpy.data.objects.keys()
try:
    bytearray(2**28)
except MemoryError:
    Path(sys.argv[1], "answers").write_text(json.dumps(answers))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_each_limit_is_refused_in_one_message_within_200_mb(tmp_path):
    for name, make in BEYOND.items():
        with (tmp_path / f"{name}.json").open("wb") as file:
            if isinstance(content := make(), int):
                file.truncate(content)
            else:
                file.write(content if isinstance(content, bytes) else json.dumps(content).encode())
    done = run(sys.executable, "-c", CAPPED, tmp_path, cwd=ROOT / "tests")
    assert (tmp_path / "answers").exists(), done.stderr
    answers = json.loads((tmp_path / "answers").read_text())
    for name in BEYOND:
        assert [(file, name in message.replace(",", "")) for file, message in answers[name]] == [
            (str(tmp_path / f"{name}.json"), True)
        ], answers[name]


@pytest.mark.parametrize("to", ["bedrock", "geckolib", "epicfight", "tiedup"])
@pytest.mark.parametrize("text", ["../../out", "/out", "a:../../../out", "..", "a\\..\\..\\out", "a'#Z,b)", 'a"\n'])
def test_no_name_leads_out_of_the_pack_or_out_of_a_constructor(tmp_path, to, text):
    armature = swinging()
    model, clip = armature.data.blockrig, armature.animation_data.action.blockrig
    binding, mask, motion = clip.bindings.add(), model.joint_masks.add(), model.living_motions.add()
    binding.item, mask.name, motion.name, mask.joints.add().name = "item", "mask", "motion", "Head"
    armature.data.bones["arm"].name = "Head"
    item = model.tiedup_items.add()
    item.name, item.model, item.regions = "item", "a:models/gltf/a.glb", "ARMS"
    places = [(model, name) for name in ("name", "namespace", "identifier", "game_id")]
    places += [
        (clip, "name"),
        (clip, "identifier"),
        (binding, "item"),
        (mask, "name"),
        (motion, "name"),
        (item, "name"),
    ]
    pack, accepted = tmp_path / "a/b/c/pack", 0
    for owner, name in places:
        before = getattr(owner, name)
        setattr(owner, name, text)
        prepared = api.prepare_export(
            armature, to, out=pack, pack={"bedrock": "entity", "geckolib": "none"}.get(to, "both")
        )
        setattr(owner, name, before)
        accepted += prepared.report.ok
        for path, content in prepared.contents.items() if prepared.report.ok else ():
            assert pack in path.resolve().parents and "\\" not in str(path.relative_to(pack).as_posix()), (name, path)
            if b"invocation_command" in content:
                command = json.loads(content)["constructor"]["invocation_command"]
                assert (command.count(")"), command.count("#Z"), ".." in command) == (1, 1, False), command
    assert accepted, prepared.report.errors
