"""State graphs: made from the roles, built by hand, imported, and stored with the model."""

import bpy
import pytest

from blockrig import api
from blockrig.operators.bedrock import state_overlay
from blockrig.ui.bedrock import states as states_ui
from support import files, live, scenes
from support.drawing import Layout
from support.exports import read_json, refusal
from support.mobs import Run, add_clip, biped
from support.packs import Pack, edit

ops = bpy.ops.blockrig


def tree_of(armature, name):
    return armature.data.blockrig.state_graphs[name].tree


def add_state(tree, name, clip=None):
    node = tree.nodes.new("BlockrigStateNode")
    node.label = name
    if clip:
        node.played[0].action = bpy.data.actions[clip]
    else:
        node.played.clear()
    return node


def link(source, target, *terms):
    """Drags from the free output. Each term is the settings of one condition."""
    socket = source.outputs[-1]
    source.id_data.links.new(socket, target.inputs[0])
    for settings in terms:
        term = socket.terms.add()
        for name, value in settings.items():
            setattr(term, name, value)
    return socket


@pytest.fixture
def mob():
    armature = biped("idle", "walk", "run", "attack", "death")
    armature.data.blockrig.pack = "entity"
    scenes.select(armature)
    return armature


def test_one_click_gives_graphs_that_export_as_the_roles_did(mob, tmp_path):
    for name, role in (
        ("attack2", "AUTO"),
        ("hurt", "AUTO"),
        ("wave", "OCCASIONAL"),
        ("nod", "LAYER"),
        ("idle_b", "AUTO"),
    ):
        add_clip(mob, name, role=role)
    add_clip(mob, "sit", condition="query.is_leashed")
    api.export(mob, out=tmp_path)
    assert ops.graphs_from_roles() == {"FINISHED"}
    assert mob.data.blockrig.state_graphs.keys() == ["move", "act", "layers"] and not ops.graphs_from_roles.poll()
    walk = tree_of(mob, "move").nodes["walk"]
    assert walk.played[0].action.name == "walk"
    assert [[term.kind for term in socket.terms] for socket in walk.outputs if socket.is_linked][-1] == [
        "LASTED",
        "MOVING",
    ]
    report = api.export(mob, out=tmp_path)
    assert not report.warnings and report.written == []


def test_a_lone_idle_becomes_a_graph_too(tmp_path):
    mob = biped("idle")
    ops.graphs_from_roles()
    api.export(mob, out=tmp_path, pack="entity")
    assert Run(tmp_path).at(1)["states"] == {"controller.animation.mob.move": "idle"} and Run(tmp_path).clips_at(1) == {
        "idle"
    }


def test_edits_of_the_graphs_reach_the_game_and_outlast_a_renamed_action(mob, tmp_path):
    ops.graphs_from_roles()
    move = tree_of(mob, "move")
    add_clip(mob, "cower")
    scared = add_state(move, "Very Scared", "cower")
    scared.played[0].weight = "0.5"
    scared.scripts.add().molang = "v.fright = 1;"
    effect = scared.effects.add()
    effect.effect, effect.effect_id = "yelp", "mob.wolf.hurt"
    link(
        move.nodes["idle"], scared, {"kind": "MOLANG", "molang": "q.health < 19"}, {"kind": "BABY", "is_negated": True}
    )
    link(scared, move.nodes["death"], {"kind": "ALIVE", "is_negated": True})
    move.nodes.remove(move.nodes["run"])
    bpy.data.actions["cower"].name = "crouch"
    pack = Pack(tmp_path, mob)
    assert pack.warnings == {"odd-graph"} and pack.finding("no-condition").clip == "run"
    frames = Run(tmp_path, "hurt").frames
    assert frames[60]["states"]["controller.animation.mob.move"] == "very_scared"
    assert frames[60]["clips"]["animation.mob.crouch"] == 0.5 and frames[30]["effects"][0]["effect"] == "yelp"
    assert pack.description["sound_effects"] == {"yelp": "mob.wolf.hurt"}
    assert Run(tmp_path, "hurt", is_baby=1).clips_at(1) == {"idle"} and Run(tmp_path, "run").clips_at(1) == {"walk"}


def test_a_graph_of_ones_own_plays_beside_the_roles_and_answers_each_swing_once(mob, tmp_path):
    ops.add_graph()
    tree = tree_of(mob, "states")
    strike = add_state(tree, "strike", "attack")
    strike.played[0].takes_over = True
    link(tree.nodes["default"], strike, {"kind": "SWING"})
    link(strike, tree.nodes["default"], {"kind": "FINISHED"})
    pack = Pack(tmp_path, mob)
    run = Run(tmp_path, "attack")
    assert not pack.warnings and "act_states" not in pack.description["animations"]
    assert run.starts("attack") == [(0.5, "attack"), (2.5, "attack")] and abs(run.angles("arm")[61]) == pytest.approx(
        120
    )


def test_a_state_can_play_another_graph_but_not_its_own(mob, tmp_path):
    for _ in range(2):
        ops.add_graph()
    outer, inner = (use.tree for use in mob.data.blockrig.state_graphs)
    inner.nodes["default"].played.add().action = add_clip(mob, "wave", loop="LOOP")
    mob.data.blockrig.state_graphs[1].runs_by_itself = False
    assert Pack(tmp_path, mob).warnings == {"odd-graph"}
    played = outer.nodes["default"].played.add()
    played.graph, played.weight = inner, "q.is_baby"
    assert not Pack(tmp_path, mob).warnings
    assert Run(tmp_path, "baby").clips_at(1) == {"idle", "wave"} and Run(tmp_path).clips_at(1) == {"idle"}
    inner.nodes["default"].played.add().graph = outer
    assert {each.code for each in refusal(mob)} == {"bad-graph"}


@pytest.mark.parametrize(
    ("molang", "shown", "code"),
    [
        ("q.health <", "ends", "bad-molang"),
        ("q.is_siting", "no query.is_siting", "unknown-name"),
        ("sitting", "not a query", "bad-molang"),
    ],
)
def test_wrong_molang_shows_below_its_field_and_is_named_by_the_export(mob, molang, shown, code):
    ops.graphs_from_roles()
    nodes = tree_of(mob, "move").nodes
    link(nodes["idle"], nodes["run"], {"kind": "MOLANG", "molang": molang})
    states_ui.draw_state(layout := Layout(), bpy.context, nodes["idle"])
    assert shown in " ".join(filter(None, layout.drawn))
    assert any(
        each.code == code and '"idle"' in each.message and '"move"' in each.message for each in api.check(mob).findings
    )


def test_two_states_of_one_name_are_refused(mob):
    ops.graphs_from_roles()
    tree_of(mob, "move").nodes["run"].label = "Walk"
    assert [each.code for each in refusal(mob)] == ["bad-graph"]


def test_the_sidebars_buttons_change_the_state(mob):
    ops.graphs_from_roles()
    nodes = tree_of(mob, "move").nodes
    idle = nodes["idle"]
    with bpy.context.temp_override(node=idle):
        for owner in ("played", "graphs", "scripts", "effects", "terms"):
            ops.add_state_item(owner=owner)
        ops.raise_state_item(owner="outputs", index=2)
        ops.remove_state_item(owner="outputs", index=0)
        ops.set_first_state()
    states_ui.draw_state(Layout(), bpy.context, idle)
    assert [socket.links[0].to_node.name for socket in idle.outputs if socket.is_linked] == ["walk", "run"]
    assert (len(idle.played), len(idle.scripts), len(idle.effects)) == (3, 1, 1)
    assert [node.name for node in nodes if node.is_initial] == ["idle"] and api.check(mob).ok


def test_the_simulation_marks_the_state_that_it_is_in(mob):
    ops.graphs_from_roles()
    move, act = tree_of(mob, "move"), tree_of(mob, "act")
    assert state_overlay.running_state(move) is None
    live.play(mob, "attack")
    live.after(1)
    assert [state_overlay.running_state(tree).name for tree in (move, act)] == ["idle", "attack"]
    ops.stop_simulation()
    assert state_overlay.running_state(move) is None


@pytest.mark.parametrize("link_it", [False, True])
def test_the_graphs_come_along_when_the_model_is_appended(mob, tmp_path, link_it):
    ops.graphs_from_roles()
    tree_of(mob, "move").nodes["walk"].fade = 0.75
    api.export(mob, out=tmp_path / "a")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "mob.blend"))
    scenes.reset()
    with bpy.data.libraries.load(str(tmp_path / "mob.blend"), link=link_it) as (offered, taken):
        taken.objects = offered.objects
    for obj in taken.objects:
        bpy.context.scene.collection.objects.link(obj)
    bpy.context.scene.render.fps = 20
    api.export("mob", out=tmp_path / "b")
    name = "animation_controllers/mob.animation_controllers.json"
    assert (tmp_path / "b" / name).read_bytes() == (tmp_path / "a" / name).read_bytes()
    assert b"0.75" in (tmp_path / "b" / name).read_bytes()


MOOD = "controller.animation.yak.mood"
CONTROLLERS = {
    MOOD: {
        "states": {
            "default": {
                "animations": ["Rest", {"nested": 0.5}],
                "transitions": [{"Angry": "q.is_baby&&!q.is_sitting"}, {"default": "q.is_on_fire"}],
                "blend_transition": {"0.0": 1, "0.3": 0},
                "variables": {"pace": {"input": "q.ground_speed"}},
            },
            "angry": {
                "animations": [{"stamp": "q.is_baby * 2"}],
                "on_entry": ["v.a = 1;", "/say hi"],
                "particle_effects": [{"effect": "steam", "bind_to_actor": False}],
                "transitions": [{"default": "!query.is_baby"}],
            },
        }
    },
    "controller.animation.yak.nested": {"initial_state": "only", "states": {"only": {}}},
}
CONTROLLER_FILE = "animation_controllers/all.json"


def yak(folder, name="yak"):
    description = {
        "identifier": f"zoo:{name}",
        "geometry": {"default": "geometry.mob"},
        "animations": {
            "rest": "animation.mob.rest",
            "stamp": "animation.mob.stamp",
            "mood": MOOD,
            "nested": "controller.animation.yak.nested",
        },
        "particle_effects": {"steam": "minecraft:heart_particle"},
        "scripts": {"animate": ["mood"]},
        "render_controllers": ["controller.render.default"],
        "textures": {"default": "textures/entity/pig/pig"},
        "materials": {"default": "entity"},
    }
    files.write(
        folder / f"entity/{name}.json",
        {"format_version": "1.10.0", "minecraft:client_entity": {"description": description}},
    )


@pytest.fixture
def home(tmp_path):
    folder = tmp_path / "home"
    yak(folder)
    files.write(
        folder / "models/entity/mob.json", files.geometry({"name": "body", "pivot": [0, 0, 0], "cubes": [files.cube()]})
    )
    clips = {
        name: {"loop": True, "bones": {"body": {"rotation": [angle, 0, 0]}}}
        for name, angle in (("rest", 5), ("stamp", 20))
    }
    files.write(folder / "animations/mob.json", files.animations(**clips))
    files.write(folder / CONTROLLER_FILE, {"format_version": "1.10.0", "animation_controllers": CONTROLLERS})
    return folder


def imported(home):
    api.import_files([home], entity="zoo:yak")
    (armature,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    armature.data.blockrig.pack = "entity"
    return armature


def written(armature, folder):
    report = api.export(armature, out=folder)
    assert not api.export(armature, out=folder).written
    return [path.relative_to(folder).as_posix() for path in report.written if path.name != ".blockrig"]


def test_imported_controllers_arrive_as_graphs_and_only_an_edit_changes_their_file(home):
    armature = imported(home)
    nodes = tree_of(armature, "mood").nodes
    assert nodes["angry"].played[0].action.name == "animation.mob.stamp"
    assert [term.kind for term in nodes["default"].outputs[0].terms] == ["BABY", "SITTING"]
    assert written(armature, home) == []

    edit(home / CONTROLLER_FILE, lambda each: each["animation_controllers"][MOOD]["states"]["default"].update(own=1))
    nodes["angry"].fade = 0.5
    assert written(armature, home) == [CONTROLLER_FILE]
    states = CONTROLLERS[MOOD]["states"]
    expected = {"default": states["default"] | {"own": 1}, "angry": states["angry"] | {"blend_transition": 0.5}}
    assert read_json(home / CONTROLLER_FILE)["animation_controllers"] == CONTROLLERS | {MOOD: {"states": expected}}
    nodes["angry"].fade = 0
    assert written(armature, home) == [CONTROLLER_FILE]
    assert read_json(home / CONTROLLER_FILE)["animation_controllers"][MOOD]["states"]["angry"] == states["angry"]


def test_an_edit_of_a_shared_controller_changes_only_this_entity(home):
    yak(home, "ox")
    armature = imported(home)
    tree_of(armature, "mood").nodes["angry"].played[0].weight = "3"
    assert CONTROLLER_FILE not in written(armature, home)
    for entity, weight in (("zoo:yak", 3), ("zoo:ox", 2)):
        assert Run(home, "baby", entity=entity).at(1)["clips"] == {"animation.mob.stamp": weight}


@pytest.mark.parametrize("name", ["", "bison"])
def test_an_edited_graph_goes_into_a_new_pack_with_a_new_clip(home, tmp_path, name):
    armature = imported(home)
    armature.data.blockrig.name, armature.data.blockrig.game_id = name, f"zoo:{name or 'yak'}"
    written(armature, tmp_path / "new")
    armature.pose.bones["body"].rotation_mode = "XYZ"
    tree_of(armature, "mood").nodes["angry"].played[0].action = add_clip(armature, "attack", {"body": {0: 9}})
    written(armature, tmp_path / "new")
    assert Run(tmp_path / "new", "baby").clips_at(1) == {"attack"} and Run(tmp_path / "new", "attack").clips_at(
        0.7
    ) == {"rest"}


def test_a_transition_to_a_missing_state_is_kept_and_a_malformed_controller_stays_as_it_is(home):
    def spoil(document):
        document["animation_controllers"][MOOD]["states"]["angry"]["transitions"].append({"gone": "0"})
        document["animation_controllers"]["controller.animation.yak.nested"]["initial_state"] = "none"

    edit(home / CONTROLLER_FILE, spoil)
    armature = imported(home)
    assert armature.data.blockrig.state_graphs.keys() == ["mood"] and written(armature, home) == []


def test_a_removed_graph_no_longer_runs(home):
    armature = imported(home)
    armature.data.blockrig.state_graphs.remove(armature.data.blockrig.state_graphs.find("mood"))
    assert written(armature, home) == ["entity/yak.json"] and Run(home).at(1)["states"] == {}
