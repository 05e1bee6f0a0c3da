"""Scenarios, the user's inputs, stacks of packs, render controllers and attachables."""

import shutil

import pytest

from blockrig.core.report.findings import BlockrigError
from support.entities import BONES, Run, make_pack, manifest, turning, write


def showing(tmp_path, molang, **fields):
    return make_pack(tmp_path / "pack", {"a": turning(molang)}, animate=["a"], **fields)


def behavior(folder, **fields):
    write(folder / "manifest.json", manifest("data"))
    description = {"identifier": "zoo:mob", "properties": fields.pop("properties", {})}
    write(folder / "entities/mob.json", {"minecraft:entity": {"description": description, **fields}})
    # A behaviour pack has clips too, which must not take the place of the resource pack's.
    write(folder / "animations/mob.json", {"animations": {"animation.mob.a": {"timeline": {"0.0": "/say hi"}}}})
    return folder


@pytest.mark.parametrize(
    ("scenario", "molang", "frames", "values"),
    [
        ("stand", "q.is_on_ground + q.is_alive + q.health + q.model_scale + q.is_moving", [0], [22.0625]),
        ("stand", "q.time_stamp + q.frame_alpha", [0, 3, 64], [0, 1, 21.3333]),
        ("walk", "q.modified_distance_moved", [0, 60, 120], [0, 8, 16]),
        ("run", "q.modified_move_speed + q.is_sprinting", [0], [2]),
        ("attack", "v.attack_time", [29, 39, 48, 49, 159], [0, 0.5, 1, 0, 0.5]),
        ("hurt", "q.hurt_time + q.health / 100", [0, 30, 45, 60], [0.2, 10.18, 5.18, 0.18]),
        ("die", "q.is_alive + q.death_ticks", [29, 30, 90], [1, 0, 20]),
        ("swim", "q.is_in_water + q.is_swimming + q.is_on_ground", [0], [2]),
        ("fly", "q.is_on_ground + q.is_moving", [0], [1]),
        ("baby", "q.is_baby + q.model_scale * 32", [0], [2]),
    ],
)
def test_each_scenario(tmp_path, scenario, molang, frames, values):
    assert Run(showing(tmp_path, molang), scenario=scenario).angles(*frames) == values


def test_a_tour_has_what_the_entity_reacts_to_and_stands_between(tmp_path):
    result = Run(showing(tmp_path, "q.is_baby + 2 * q.is_in_water + 4 * !q.is_alive"), scenario="tour")
    angles = result.angles(*range(len(result.frames)))
    assert [now for before, now in zip([None, *angles], angles, strict=False) if now != before] == [0, 2, 0, 1, 0, 4]


def test_the_users_inputs_override_the_scenario_and_the_rest_are_listed(tmp_path):
    pack = showing(tmp_path, "q.modified_distance_moved + 100 * q.is_sitting + q.is_angry + v.swim_amount + q.variant")
    inputs = {"Query.Is_Sitting": "q.life_time > 1", "q.modified_move_speed": 0.1, "q.variant": 0}
    result = Run(pack, scenario="walk", inputs=inputs)
    assert result.angles(60, 120) == [2, 104] and result.warnings == []
    assert result.message("unset-inputs").endswith('so they were 0: "query.is_angry", "variable.swim_amount".')


@pytest.mark.parametrize(
    ("options", "culprit"),
    [
        ({"inputs": {"is_sitting": "1"}}, '"is_sitting" is no input'),
        ({"inputs": {"q.is_sitting": "1 +"}}, "character 4"),
        ({"scenario": "dance"}, '"dance"'),
        ({"seconds": 1e9}, "600 seconds"),
        ({"seconds": -1}, "-1"),
        ({"seconds": float("nan")}, "nan"),
        ({"entity": "zoo:yak"}, "zoo:yak"),
    ],
)
def test_a_wrong_request_names_its_culprit_and_writes_nothing(tmp_path, options, culprit):
    with pytest.raises(BlockrigError, match=culprit):
        Run(showing(tmp_path, "1"), **options)
    assert not (tmp_path / "trace.json").exists()


def test_a_trace_replaces_only_a_trace_and_is_the_same_each_time(tmp_path):
    pack = showing(tmp_path, "math.random(0, 90) + math.die_roll_integer(2, 100, 100)")
    first = Run(pack)
    angles = first.angles(*range(200))
    assert len(set(angles)) > 190 and 200 <= min(angles) < 205 and 285 < max(angles) <= 290
    assert Run(pack).report.unchanged == [first.out]
    shutil.copy(pack / "manifest.json", first.out)
    with pytest.raises(BlockrigError, match="not a trace"):
        Run(pack)


@pytest.mark.parametrize("place", ["beside", "named", "addon"])
def test_properties_health_and_scale_come_from_the_behaviour_pack(tmp_path, place):
    molang = "(q.property('zoo:coat') == 'warm') + 10 * q.property('zoo:size') + q.has_property('zoo:x') + q.health"
    packs = [showing(tmp_path / "all", molang, scale="3")]
    properties = {"zoo:coat": {"values": ["cold", "warm"], "default": "warm"}, "zoo:size": {"default": 4}}
    folder = behavior(
        tmp_path / "all" / ("pack_behavior" if place == "beside" else "server"),
        properties=properties,
        components={"minecraft:scale": {"value": 2}, "minecraft:health": {"value": 100}},
        component_groups={"young": {"minecraft:is_baby": {}, "minecraft:scale": {"value": 0.5}}},
    )
    if place == "named":
        packs.append(folder)
    if place == "addon":
        packs = [tmp_path / shutil.make_archive(tmp_path / "zoo", "zip", tmp_path / "all")]
    result = Run(*packs)
    assert result.angles(0) == [141] and result.frames[0]["scale"] == [6, 6, 6]
    assert Run(*packs, scenario="baby").frames[0]["scale"] == [1.5, 1.5, 1.5]
    assert Run(*packs, inputs={"q.property('zoo:coat')": "'cold'"}).angles(0) == [140]


@pytest.mark.parametrize(
    ("lower", "upper", "engine", "winner"),
    [
        (None, None, (1, 21, 0), 2),
        ("1.8.0", None, (1, 21, 0), 1),
        ("1.17.10", "1.17.10", (1, 21, 0), 2),
        ("1.17.10", "1.8.0", (1, 21, 0), 1),
        ("1.17.10", "1.8.0", (1, 16, 0), 2),
        ("1.8.0", "1.30.0", (1, 21, 0), 1),
    ],
)
def test_the_definition_for_the_newest_game_that_the_top_manifest_allows_wins(tmp_path, lower, upper, engine, winner):
    packs = []
    for number, version in ((1, lower), (2, upper)):
        description = {"identifier": "zoo:mob"} | ({"min_engine_version": version} if version else {})
        packs.append(make_pack(tmp_path / f"p{number}", name=f"mob{number}", description=description, scale=number))
    write(packs[1] / "manifest.json", manifest(engine=engine))
    assert Run(*packs).frames[0]["scale"][0] == winner


def test_structs_are_copied_and_temporaries_last_for_one_expression(tmp_path):
    scripts = ["v.a.x = 2; v.b = v.a; v.a.x = 30; t.n = 400;"]
    assert Run(showing(tmp_path, "v.b.x + v.a.x + t.n + (v.none ?? 0.5)", pre_animation=scripts)).angles(0) == [32.5]


@pytest.mark.parametrize(
    ("variant", "texture"), [(0, "default"), (1.9, "red"), (2, "blue"), (4, "red"), (-3, "default")]
)
def test_an_index_is_truncated_raised_to_zero_and_wraps_in_spliced_arrays(tmp_path, variant, texture):
    arrays = {
        "textures": {"Array.all": ["Texture.default", "array.MORE"], "Array.more": ["Texture.red", "texture.blue"]}
    }
    render = {"r": {"arrays": arrays, "geometry": "Geometry.default", "textures": ["Array.all[q.variant]"]}}
    (layer,) = Run(make_pack(tmp_path / "pack", render=render), inputs={"q.variant": variant}).frames[0]["layers"]
    assert layer["textures"] == [f"textures/{texture}"]


def test_layers_with_their_conditions_hidden_parts_materials_colours_and_moving_uvs(tmp_path):
    base = {
        "geometry": "Geometry.default",
        "textures": ["Texture.default", "q.life_time > 1 ? Texture.red : Texture.blue"],
        "materials": [{"*": "Material.default"}, {"*Leg": "Material.glass"}],
        "part_visibility": [{"*": False}, {"*leg": True}, {"left*": "q.life_time > 1"}, {"HEAD": "1"}],
        "is_hurt_color": {"g": 1},
    }
    wool = {
        "geometry": "Geometry.wool",
        "color": {"r": 0.5, "g": "this / 4"},
        "uv_anim": {"offset": [0, "q.life_time / 4"], "scale": [1, 0.25]},
    }
    names = ["controller.render.mob.base", {"controller.render.mob.wool": "q.life_time >= 2"}]
    geometries = {"default": BONES, "wool": BONES[:1]}
    pack = make_pack(
        tmp_path / "pack",
        None,
        None,
        {"base": base, "wool": wool},
        geometries=geometries,
        description={"render_controllers": names},
    )
    frames = Run(pack, scenario="hurt").frames
    assert frames[0]["layers"] == [
        {
            "geometry": "geometry.mob.default",
            "textures": ["textures/default", "textures/blue"],
            "hidden": ["body", "leftleg", "saddle"],
            "materials": ["entity_alphatest", "entity_alphablend"],
        }
    ]
    assert frames[30]["layers"][0]["overlay"] == [1, 1, 0, 0.25]
    first, second = frames[120]["layers"]
    assert (first["textures"][1], first["hidden"]) == ("textures/red", ["body", "saddle"])
    assert (second["tint"], second["uv_offset"], second["uv_scale"]) == ([0.5, 0.25, 1, 1], [0, 0.5], [1, 0.25])


def test_an_attachable_reads_its_context_and_its_holders_public_variables(tmp_path):
    scripts = ["v.open = 20 + (q.get_equipped_item_name == 'wand'); v.secret = 300;"]
    make_pack(tmp_path / "pack", name="minecraft:player", pre_animation=scripts, variables={"variable.open": "public"})
    molang = (
        "c.owning_entity->v.open + (c.owning_entity->v.secret ?? 0.5) + 1000 * (c.item_slot == 'main_hand')"
        " + 5000 * c.is_first_person + 100 * c.owning_entity->q.is_on_ground"
    )
    pack = showing(tmp_path, molang, name="zoo:wand", root="minecraft:attachable")
    assert Run(pack, entity="zoo:wand").angles(0) == [1121.5]
    assert Run(pack, entity="zoo:wand", inputs={"c.is_first_person": 1}).angles(0) == [6121.5]


def test_an_entity_with_the_code_of_one_of_the_games_may_get_any_variable(tmp_path):
    pack = showing(tmp_path, "v.shulker.peekamount")
    assert Run(pack).warnings == ["unset-variable"]
    description = {"identifier": "zoo:mob", "runtime_identifier": "minecraft:shulker"}
    write(tmp_path / "pack_behavior/entities/mob.json", {"minecraft:entity": {"description": description}})
    assert Run(pack).warnings == []


@pytest.mark.parametrize(
    ("default", "value"), [("4", 4), (True, 1), ("math.random(2, 4)", 3), ("4 +", None), (None, None)]
)
def test_a_default_may_be_molang_and_one_that_cannot_be_read_is_a_warning(tmp_path, default, value):
    behavior(tmp_path / "pack_behavior", properties={"zoo:n": {"default": default}})
    result = Run(showing(tmp_path, "q.property('zoo:n')"))
    assert (result.angles(0), result.warnings) == ([value or 0], [] if value else ["odd-file"])


def test_without_a_player_a_stand_in_holds_an_attachable(tmp_path):
    molang = "10 * c.owning_entity->v.attack_time + 100 * c.owning_entity->q.is_on_ground + c.owning_entity->v.charge"
    result = Run(showing(tmp_path, molang, root="minecraft:attachable"), scenario="attack")
    assert result.angles(29, 39, 48) == [100, 105, 110]
    assert 'has not made them public, so they were 0: "variable.charge".' in result.message("unset-inputs")


@pytest.fixture
def coated(tmp_path):
    """Each input adds a digit of its own to the head's angle."""
    properties = {"zoo:coat": {"values": ["green", "Red", "on"], "default": "green"}, "zoo:hat": {"default": False}}
    behavior(tmp_path / "pack_behavior", properties=properties)
    molang = (
        "(q.property('zoo:coat') == 'Red') + 2 * (q.property('zoo:coat') == 'on') + 10 * q.is_sitting"
        " + 100 * q.property('zoo:hat') + 1000 * q.is_item_equipped"
    )
    return showing(tmp_path, molang)


@pytest.mark.parametrize(
    ("inputs", "angle"),
    [
        ({"q.property('zoo:coat')": "Red"}, 1),
        ({"q.property(zoo:coat)": " Red"}, 1),
        ({'q.property("zoo:coat")': '"Red"'}, 1),
        ({"q.property('zoo:coat')": "on"}, 2),
        ({"q.is_sitting": "yes"}, 10),
        ({"q.is_sitting": "No"}, 0),
        ({"q.property('zoo:hat')": "on"}, 100),
        ({"q.get_equipped_item_name": "bow"}, 1000),
        ({"v.mine": 1, "q.is_sitting": "v.mine"}, 10),
        ({"q.is_baby": 1, "q.is_on_fire": 1}, 0),
    ],
)
def test_an_input_with_only_one_meaning_is_taken_as_meant(coated, inputs, angle):
    result = Run(coated, inputs=inputs, seconds=0)
    assert result.angles(0) == [angle] and result.warnings == []


@pytest.mark.parametrize(
    ("name", "meant"), [("q.is_siting", "query.is_sitting"), ("q.property('zoo:caot')", "query.property('zoo:coat')")]
)
def test_an_input_that_nothing_reads_is_a_warning(coated, name, meant):
    result = Run(coated, inputs={name: 1}, seconds=0)
    assert result.warnings == ["unused-input"] and f'The nearest name is "{meant}"' in result.message("unused-input")


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("q.property('zoo:coat')", "'gren'", 'The nearest name is "green"'),
        ("q.property('zoo:coat')", "q.life_time > 1 ? 'Red' : 'gren'", 'The nearest name is "green"'),
        ("q.property('zoo:coat')", 1, 'its only values are "green", "Red", "on"'),
        ("q.property('zoo:hat')", "'tall'", "a number and not text"),
        ("q.is_sitting", "q.lifetime > 1", 'The nearest name is "query.life_time"'),
        ("q.is_sitting", "q.property('zoo:hta')", "query.property('zoo:hat')"),
        ("q.is_sitting", "v.nothing", 'nothing gives "variable.nothing" a value'),
        ("q.is_sitting", "life_time > 1", '"life_time" is not a query'),
        ("q.is_sitting", "maybe", '"maybe" is not a query'),
    ],
)
def test_a_value_that_cannot_be_meant_is_an_error(coated, name, value, words):
    with pytest.raises(BlockrigError) as caught:
        Run(coated, inputs={name: value})
    (error,) = caught.value.report.errors
    assert error.code == "bad-simulation" and words in error.message


@pytest.mark.parametrize(
    ("resources", "behaviors", "dependent", "is_paired"),
    [
        ("resource_packs/mob", "behavior_packs/mob", None, True),
        ("development_resource_packs/Mob RP", "development_behavior_packs/Mob BP", None, True),
        ("Mob Resources", "Mob Behaviors", None, True),
        ("harpy_rp", "harpy_bp", None, True),
        ("looks", "rules", "behaviors", True),
        ("resource_packs/looks", "development_behavior_packs/rules", "resources", True),
        ("looks", "rules", None, False),
        ("resource_packs/mob", "behavior_packs/other", None, False),
    ],
)
def test_a_behaviour_pack_is_found_by_its_name_or_by_a_dependency(tmp_path, resources, behaviors, dependent, is_paired):
    pack = make_pack(tmp_path / resources, {"a": turning("q.property('zoo:size')")}, animate=["a"])
    behavior(tmp_path / behaviors, properties={"zoo:size": {"default": 4}})
    for folder, kind, own, other in (
        (resources, "resources", "resources", "behaviors"),
        (behaviors, "data", "behaviors", "resources"),
    ):
        dependencies = [{"module_name": "@minecraft/server"}]
        if dependent == own:
            dependencies.append({"uuid": other})
        write(
            tmp_path / folder / "manifest.json",
            manifest(kind) | {"header": {"uuid": own}, "dependencies": dependencies},
        )
    result = Run(pack, seconds=0)
    assert result.angles(0) == [4 if is_paired else 0]
    assert ("zoo:size" in result.message("unset-inputs")) != is_paired


def test_the_only_entity_of_the_top_pack_need_not_be_named(tmp_path):
    for name in ("cow", "pig"):
        lower = make_pack(tmp_path / "lower", name=name, scale=2)
    upper = make_pack(tmp_path / "upper", scale=3)
    assert Run(lower, upper, behavior(tmp_path / "server")).frames[0]["scale"] == [3, 3, 3]
    with pytest.raises(BlockrigError) as caught:
        Run(upper, lower)
    assert caught.value.report.choices == ["zoo:cow", "zoo:pig"]
    assert caught.value.report.errors[0].remedy == "Choose one with --entity."
