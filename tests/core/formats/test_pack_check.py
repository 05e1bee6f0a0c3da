"""The check of whole packs, and the check of what an export changes, which must agree with it."""

import json
from collections import Counter

import numpy as np
import pytest

from blockrig.core.files import json_read, key_tables
from blockrig.core.files.file_set import Destination, FileSet
from blockrig.core.formats.check import check_path
from blockrig.core.formats.export_check import introduced_findings
from blockrig.core.render.png import encode_png
from blockrig.core.report.findings import Report
from blockrig.core.report.nearest import nearest
from blockrig.core.targets import TARGETS

PNG = encode_png(np.ones((2, 2, 4)))
VERSION = {"format_version": "1.10.0"}


def manifest(number, kind="resources", needs=()):
    def uuid(part):
        return f"00000000-0000-0000-0000-{number:06}{part:06}"

    return {
        "format_version": 2,
        "header": {"name": "A", "version": [1, 0, 0], "uuid": uuid(1)},
        "modules": [{"type": kind, "uuid": uuid(2)}],
        "dependencies": [{"uuid": manifest(other)["header"]["uuid"]} for other in needs],
    }


def geometry(name="geometry.yak", bones=("body", "tail")):
    entry = {"description": {"identifier": name}, "bones": [{"name": bone} for bone in bones]}
    return {"format_version": "1.12.0", "minecraft:geometry": [entry]}


def clips(name="animation.yak.wag", rotation=(0, 9, 0), **fields):
    return VERSION | {"animations": {name: {"bones": {"tail": {"rotation": list(rotation)}}} | fields}}


def entity(**fields):
    description = {
        "identifier": "zoo:yak",
        "materials": {"default": "entity_alphatest"},
        "geometry": {"default": "geometry.yak"},
        "textures": {"default": "textures/entity/yak"},
        "animations": {"wag": "animation.yak.wag"},
        "scripts": {"animate": ["wag"]},
        "render_controllers": ["controller.render.default"],
    }
    return VERSION | {"minecraft:client_entity": {"description": description | fields}}


def controllers(kind, name, **fields):
    return VERSION | {kind: {name: fields}}


PACK = {
    "manifest.json": manifest(1),
    "models/entity/yak.json": geometry(),
    "animations/yak.json": clips(),
    "entity/yak.json": entity(),
    "textures/entity/yak.png": PNG,
}


def write(folder, contents):
    for name, content in contents.items():
        if content is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return folder


def found(path):
    return [(str(each.severity), each.code, each.args.get("nearest")) for each in check_path(path).findings]


def unknown(suggestion):
    return [("warning", "unknown-name", suggestion)]


def dangling(suggestion, severity="error"):
    return [(severity, "dangling-reference", suggestion)]


TWICE = [("warning", "defined-twice", None)]
DRAWN = controllers("render_controllers", "controller.render.yak", geometry="Geometry.default")
STATES = controllers("animation_controllers", "controller.animation.yak", states={"default": {}})
MATERIAL = {"materials": {"version": "1.0.0", "yak_wool:entity": {}}}
PARTICLE = {"particle_effect": {"description": {"identifier": "zoo:steam"}}}
CASES = [
    ({}, []),
    ({"entity/yak.json": entity(scripts={"animate": [{"wag": "Q.Is_Sittng"}]})}, unknown("query.is_sitting")),
    ({"entity/yak.json": entity(scripts={"pre_animation": ["v.q.a = q.is_name_any('q.b');"]})}, []),
    ({"animations/yak.json": clips(rotation=("q.life_tiem", 0, 0))}, unknown("query.life_time")),
    ({"animations/yak.json": clips(rotation=("q.controller_speed", 0, 0))}, unknown(None)),
    (
        {"animations/yak.json": clips(timeline={"0.0": ["bite", "v.a = 1;"]})},
        [("warning", "unsupported-setting", None)],
    ),
    ({"entity/yak.json": entity(materials={"default": "entity_alphatset"})}, unknown("entity_alphatest")),
    ({"entity/yak.json": entity(materials={"default": "yak_wool"}), "materials/a.material": MATERIAL}, []),
    (
        {"entity/yak.json": entity(materials={"default": "yak_wol"}), "materials/a.material": MATERIAL},
        unknown("yak_wool"),
    ),
    ({"entity/yak.json": entity(sound_effects={"a": "mob.cat.meaw"})}, unknown("mob.cat.meow")),
    ({"entity/yak.json": entity(sound_effects={"a": "yak.low"}), "sounds/sound_definitions.json": {"yak.low": {}}}, []),
    ({"entity/yak.json": entity(particle_effects={"a": "minecraft:heart"})}, unknown("minecraft:heart_particle")),
    ({"entity/yak.json": entity(particle_effects={"a": "zoo:steam"}), "particles/a/b.json": PARTICLE}, []),
    ({"entity/yak.json": entity(geometry={"default": "geometry.yka"})}, dangling("geometry.yak")),
    ({"entity/yak.json": entity(textures={"default": "textures/yak"})}, dangling("textures/entity/yak")),
    ({"entity/yak.json": entity(textures={"default": "textures/blocks/dirt"})}, []),
    ({"entity/yak.json": entity(scripts={"animate": ["wagg"]})}, dangling("wag")),
    ({"animations/yak.json": clips("animation.yak.wags")}, dangling("animation.yak.wags")),
    ({"animations/yak.json": None}, dangling(None)),
    ({"textures/entity/yak.png": None}, dangling(None)),
    (
        {"animations/yak.json": clips(bones={"tail": {"scale": {"0.0": {"vector": [1, 2, 3]}}}})},
        [("error", "invalid-file", None)],
    ),
    ({"models/entity/yak.json": geometry("geometry.yaks")}, dangling("geometry.yaks")),
    ({"models/entity/yak.json": geometry(bones=["tails"])}, [("warning", "unused-track", "tails")]),
    # The entity works without a name that nothing plays or draws.
    (
        {"entity/yak.json": entity(animations={"wag": "animation.yak.wag", "a": "animation.zz"})},
        dangling(None, "warning"),
    ),
    ({"entity/yak.json": entity(geometry={"default": "geometry.yak", "a": "geometry.zz"})}, dangling(None, "warning")),
    # Only older releases of the game have this controller.
    ({"entity/yak.json": entity(animation_controllers=[{"a": "controller.animation.polarbear.move"}])}, []),
    ({"models/b.json": geometry("geometry.YAK")}, TWICE),
    ({"models/b.json": {"format_version": "1.8.0", "geometry.Yak": {"bones": [{"name": "tail"}]}}}, TWICE),
    ({"animations/a/b.json": clips()}, TWICE),
    ({"entity/b.json": entity()}, TWICE),
    ({"entity/b.json": entity(min_engine_version="1.8.0")}, []),
    ({"render_controllers/a.json": DRAWN, "render_controllers/b.json": DRAWN}, TWICE),
    ({"animation_controllers/a.json": STATES, "animation_controllers/b.json": STATES}, TWICE),
    ({"subpacks/low/models/yak.json": geometry()}, []),
    ({"subpacks/low/entity/yak.json": entity(geometry={"default": "geometry.yka"})}, dangling("geometry.yak")),
    ({"entity/yak.json": entity(textures={"default": "textures/b"}), "subpacks/low/textures/b.png": PNG}, []),
    ({"textures/entity/Yak.tga": b"picture"}, [("warning", "hidden-texture", None)]),
    ({"textures/entity/yak.png": PNG[:-20]}, [("error", "invalid-file", None)]),
]


@pytest.mark.parametrize(("changes", "expected"), CASES)
def test_what_the_check_finds_in_a_pack(tmp_path, changes, expected):
    assert found(write(tmp_path, PACK | changes)) == expected


def introduced(folder, changes, to="bedrock"):
    files = FileSet(Report(), Destination(folder))
    for name, content in changes.items():
        path = folder.parent / name.removeprefix("../") if name.startswith("../") else folder / name
        if content is None:
            if path.exists():
                files.remove(path)
        elif isinstance(content, bytes):
            files.contents[path] = content
        else:
            files.existing(path)
            files.put(path, content)
    return introduced_findings(files, Destination(folder), TARGETS[to], Report())


def summary(findings):
    return [(str(each.severity), each.code, each.args.get("nearest")) for each in findings]


@pytest.mark.parametrize(("changes", "expected"), CASES)
def test_the_same_is_found_before_it_is_written_and_old_faults_do_not_count(tmp_path, changes, expected):
    broken = entity(identifier="zoo:old", materials={"default": "wrong"}, scripts={"animate": ["gone"]})
    broken["minecraft:client_entity"]["description"] |= {"animations": {}, "textures": {"default": "textures/no"}}
    broken["minecraft:client_entity"]["description"]["geometry"] = {"default": "geometry.no"}
    write(tmp_path / "old", PACK | {"entity/old.json": broken, "models/broken.json": b"{ geometry.yak"})
    assert summary(introduced(tmp_path / "old", changes)) == expected
    assert summary(introduced(tmp_path / "new", PACK | changes)) == expected
    assert not (tmp_path / "new").exists()


def test_a_fault_that_only_moves_within_its_file_is_not_new_but_a_second_one_is(tmp_path):
    write(tmp_path, PACK | {"entity/yak.json": entity(scripts={"animate": ["gone"]})})
    assert introduced(tmp_path, {"entity/yak.json": entity(scripts={"animate": ["wag", "gone"]})}) == []
    (finding,) = introduced(tmp_path, {"entity/yak.json": entity(scripts={"animate": ["lost", "gone"]})})
    assert finding.args["name"] == "lost"


def test_a_file_in_utf_16_or_with_escapes_is_searched_too(tmp_path):
    escaped = json.dumps(geometry()).replace("geometry.yak", "geometry.\\u0079ak").encode()
    write(tmp_path, {"models/a.json": json.dumps(geometry()).encode("utf-16"), "models/b.json": escaped})
    assert summary(introduced(tmp_path, {"models/c.json": geometry()})) == TWICE


def test_only_the_files_that_have_to_do_with_an_export_are_parsed(tmp_path, monkeypatch):
    write(tmp_path, PACK | {f"models/{n}.json": geometry(f"geometry.cow{n}") for n in range(9)})
    parsed, parse = Counter(), json_read.parse

    def counting_parse(raw, path, *arguments):
        parsed[path.relative_to(tmp_path).as_posix()] += 1
        return parse(raw, path, *arguments)

    for module in (json_read, key_tables):
        monkeypatch.setattr(module, "parse", counting_parse)
    assert introduced(tmp_path, {"animations/yak.json": clips(rotation=(1, 2, 3))}) == []
    needed = ["manifest.json", "animations/yak.json", "entity/yak.json", "models/entity/yak.json"]
    assert parsed == dict.fromkeys(needed, 1)


def test_the_behaviour_pack_beside_the_destination_is_checked(tmp_path):
    mob = {"format_version": "1.21.0", "minecraft:entity": {"description": {"identifier": "zoo:yak"}}}
    write(tmp_path / "rp_behavior", {"manifest.json": manifest(2, "data"), "entities/mine.json": mob})
    (finding,) = introduced(tmp_path / "rp", PACK | {"../rp_behavior/entities/yak.json": mob})
    assert (finding.code, finding.args["file"]) == ("defined-twice", "entities/mine.json")


def test_a_pack_may_use_what_one_that_it_depends_on_has(tmp_path):
    upper = write(tmp_path / "resource_packs/b", {"manifest.json": manifest(2, needs=[1]), "entity/a.json": entity()})
    assert {each[:2] for each in found(upper)} == {("warning", "may-dangle")}
    write(tmp_path / "behavior_packs/a", {"manifest.json": manifest(1, "data")})
    assert {each[:2] for each in found(upper)} == {("error", "dangling-reference")}
    (tmp_path / "behavior_packs/a/manifest.json").unlink()
    write(tmp_path / "resource_packs/a", PACK)
    assert found(upper) == found(tmp_path) == []
    write(upper, {"manifest.json": manifest(2)})
    assert {each[:2] for each in found(tmp_path)} == {("warning", "may-dangle")}


def test_a_file_that_the_game_never_reads_is_no_error(tmp_path):
    stray = controllers("render_controllers", "controller.render.yak", geometry="array.a{0}")
    assert found(write(tmp_path, PACK | {"textures/old/a.json": stray})) == [("warning", "odd-file", None)]


def test_a_plain_folder_is_no_pack_but_has_each_id_once(tmp_path):
    write(tmp_path, {"models/entity/a.json": geometry(), "animations/a.json": clips()})
    assert found(tmp_path) == []
    assert found(write(tmp_path, {"models/entity/b.json": geometry()})) == TWICE


def test_geckolib_has_its_own_queries_and_tells_models_apart_by_file(tmp_path):
    mod = write(tmp_path / "assets/zoo", {f"geo/{name}.geo.json": geometry("geometry.unknown") for name in "ab"})
    write(mod, {"animations/a.json": clips(rotation=("q.controller_speed", "q.is_sitting", 0))})
    assert [each.args["name"] for each in check_path(tmp_path).findings] == ["query.is_sitting"]
    assert found(mod / "geo/b.geo.json") == []
    assert found(mod) == found(tmp_path)


def epic_clip(identifier="zoo:yak/wag", joint="Tail"):
    api = "yesman.epicfight.api"
    arguments = f"0.1#F,true#Z,{identifier}#java.lang.String,zoo:entity/yak#{api}.model.Armature"
    key = {"loc": [0, 0, 0], "rot": [1, 0, 0, 0], "sca": [1, 1, 1]}
    return {
        "constructor": {"invocation_command": f"({arguments})#{api}.animation.types.StaticAnimation"},
        "format": "ATTRIBUTES",
        "animation": [{"name": joint, "time": [0, 1], "transform": [key, key]}],
    }


def armature(joint="Tail"):
    root = {"name": joint, "transform": np.eye(4).ravel().tolist(), "children": []}
    return {"armature": {"joints": [joint], "hierarchy": [root]}}


CLIP, MESH = "assets/zoo/animmodels/animations/yak/wag.json", "assets/zoo/animmodels/entity/yak.json"
MASK = {"joints": ["Tail"]}
EPIC_PACK = {"pack.mcmeta": {"pack": {"pack_format": 15}}, CLIP: epic_clip(), MESH: armature()}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({CLIP: epic_clip() | {"armature": {"hierarchy": [{}, {}]}}}, []),
        ({MESH: armature("Tails")}, [("warning", "unused-track", "Tails")]),
        ({CLIP.replace("wag", "copy"): epic_clip()}, [("error", "invalid-file", None), *TWICE]),
        ({f"assets/zoo/animmodels/joint_mask/{folder}/tail.json": MASK for folder in "ab"}, TWICE),
        ({CLIP.replace("wag", "data/wags"): {"priority": "HIGH"}}, dangling("zoo:yak/wag")),
        ({CLIP.replace("assets", "data"): epic_clip() | {"a": 1}}, [("error", "copies-differ", None)]),
    ],
)
def test_an_epic_fight_pack_before_and_after_it_is_written(tmp_path, changes, expected):
    assert found(write(tmp_path, EPIC_PACK)) == []
    assert summary(introduced(tmp_path, changes, "epicfight")) == expected
    assert found(write(tmp_path, changes)) == expected


def test_a_clip_needs_its_armature_in_a_pack_but_not_in_a_plain_folder(tmp_path):
    assert introduced(tmp_path, {CLIP: epic_clip()}, "epicfight") == []
    write(tmp_path, EPIC_PACK | {MESH: None, CLIP: None})
    assert [each.code for each in introduced(tmp_path, {CLIP: epic_clip()}, "epicfight")] == ["dangling-reference"]


def test_a_mod_registers_its_clips_from_java(tmp_path):
    bare = epic_clip()
    del bare["constructor"]
    assert found(write(tmp_path, EPIC_PACK | {CLIP: bare})) == [("error", "no-constructor", None)]
    write(tmp_path, {"META-INF/mods.toml": b""})
    assert found(tmp_path) == found(tmp_path / CLIP) == [("info", "no-constructor", None)]


def test_a_shared_prefix_alone_makes_no_name_the_nearest():
    known = ["animation.yak.idle", "animation.yak.walk"]
    assert [nearest(f"animation.yak.{name}", known) for name in ("wlak", "WALK_fast", "sleep")] == [known[1]] * 2 + [
        None
    ]
