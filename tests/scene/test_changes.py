"""Whatever changes over time and is carried by no bone is reported, once, with its clip, frame and size."""

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.scene.compare import shapes
from support import scenes
from support.exports import Export
from support.scenes import PX, box, key, limb, name_action, to_bone, turn
from support.shapes import changed, with_modifier


@pytest.fixture
def mob():
    armature = limb()
    turn(armature, "arm", {1: (0, 0, 0), 11: (50, 0, 0), 21: (0, 0, 0)})
    name_action(armature, "wave")
    return armature


def cube(name="hand"):
    return bpy.data.objects[f"{name}_cube"]


def only_warning(armature, to="bedrock", **options):
    scenes.go_to(4)
    before = scenes.state()
    export = Export(armature, to, **options)
    assert scenes.state() == before
    (warning,) = (each for each in export.report.warnings if each.code not in ("colours-not-baked", "several-textures"))
    return warning


def node_modifier(obj):
    """Returns a tree that passes the geometry through, and a function that puts a node in between."""
    tree = bpy.data.node_groups.new("nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    source, sink = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")
    tree.links.new(source.outputs[0], sink.inputs[0])
    obj.modifiers.new("Nodes", "NODES").node_group = tree

    def insert(kind):
        node = tree.nodes.new(kind)
        tree.links.new(sink.inputs[0].links[0].from_socket, node.inputs[0])
        tree.links.new(node.outputs[0], sink.inputs[0])
        return node

    return tree, insert


def of_frame(tree, operation, operand):
    math = tree.nodes.new("ShaderNodeMath")
    math.operation, math.inputs[1].default_value = operation, operand
    tree.links.new(tree.nodes.new("GeometryNodeInputSceneTime").outputs["Frame"], math.inputs[0])
    return math.outputs[0]


def drift(obj):
    """Moves the mesh by 0.1 px a frame along each axis."""
    tree, insert = node_modifier(obj)
    tree.links.new(of_frame(tree, "MULTIPLY", 0.1 * PX), insert("GeometryNodeSetPosition").inputs["Offset"])


def shader_of(obj):
    tree = scenes.textured(obj, 64, 64).data.materials[0].node_tree
    return tree, next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")


@pytest.mark.parametrize("to", ["bedrock", "geckolib", "epicfight"])
def test_scene_time_in_geometry_nodes_is_measured_in_the_worst_clip(mob, to):
    drift(cube())
    mob.animation_data.action = None
    turn(mob, "body", {1: (0, 0, 0), 11: (0, 0, 30)})
    name_action(mob, "a_shorter_one")
    warning = only_warning(mob, to)
    assert (warning.code, warning.object, warning.clip, warning.frame) == ("part-changes", "hand_cube", "wave", 21)
    assert warning.magnitude == pytest.approx(20 * 0.1 * 3**0.5, abs=1e-3)
    assert "3.46 px" in warning.message and '"Nodes"' in warning.message


def wave(armature):
    with_modifier(cube(), "WAVE")


def build(armature):
    with_modifier(cube(), "BUILD", frame_duration=10)


def keyed_lattice_points(armature):
    lattice = to_bone(scenes.link("cage", bpy.data.lattices.new("cage")), armature, "hand")
    lattice.scale = (4, 4, 4)
    lattice.shape_key_add()
    bulge = lattice.shape_key_add()
    for point in bulge.data:
        point.co.z += 0.1
    key(bulge, "value", {6: 0.0, 7: 1.0, 8: 0.0})
    with_modifier(cube(), "LATTICE", object=lattice)


def keyed_vertex(armature):
    key(cube().data.vertices[0], "co", {1: tuple(cube().data.vertices[0].co), 9: (1, 1, 1)})


def limit_in_world_space(armature):
    changed(cube().constraints.new("LIMIT_ROTATION"), use_limit_x=True, use_limit_y=True, use_limit_z=True)


def nodes_that_read_another_bone(armature):
    tree, insert = node_modifier(cube())
    info = changed(tree.nodes.new("GeometryNodeObjectInfo"), transform_space="RELATIVE")
    info.inputs[0].default_value = cube("body")
    tree.links.new(info.outputs["Location"], insert("GeometryNodeTransform").inputs["Translation"])


def faces_that_vanish(armature):
    tree, insert = node_modifier(cube())
    tree.links.new(of_frame(tree, "GREATER_THAN", 15), insert("GeometryNodeDeleteGeometry").inputs["Selection"])


def sliding_uvs(armature):
    tree, insert = node_modifier(cube())
    store = changed(insert("GeometryNodeStoreNamedAttribute"), data_type="FLOAT2", domain="CORNER")
    store.inputs["Name"].default_value = "UVMap"
    old = changed(tree.nodes.new("GeometryNodeInputNamedAttribute"), data_type="FLOAT_VECTOR")
    old.inputs["Name"].default_value = "UVMap"
    add = tree.nodes.new("ShaderNodeVectorMath")
    tree.links.new(old.outputs[0], add.inputs[0])
    tree.links.new(of_frame(tree, "MULTIPLY", 1 / 64), add.inputs[1])
    tree.links.new(add.outputs[0], store.inputs["Value"])


def material_by_time(armature):
    tree, insert = node_modifier(cube())
    node = insert("GeometryNodeSetMaterial")
    node.inputs["Material"].default_value = bpy.data.materials.new("red")
    tree.links.new(of_frame(tree, "GREATER_THAN", 15), node.inputs["Selection"])


def cloth(armature):
    with_modifier(cube(), "CLOTH")


def simulation_zone(armature):
    tree, _ = node_modifier(cube())
    source, sink = tree.nodes["Group Input"], tree.nodes["Group Output"]
    start, end = tree.nodes.new("GeometryNodeSimulationInput"), tree.nodes.new("GeometryNodeSimulationOutput")
    start.pair_with_output(end)
    move = tree.nodes.new("GeometryNodeSetPosition")
    move.inputs["Offset"].default_value = (0, 0, 0.01)
    for earlier, later in ((source, start), (start, move), (move, end), (end, sink)):
        tree.links.new(earlier.outputs["Geometry"], later.inputs["Geometry"])


def instanced(armature):
    """Replaces the hand's cube with an instance of one, and returns the source."""
    bpy.data.objects.remove(cube())
    source, collection = box("source"), bpy.data.collections.new("kit")
    bpy.context.scene.collection.objects.unlink(source)
    collection.objects.link(source)
    changed(
        to_bone(scenes.link("hand_cube"), armature, "hand"), instance_type="COLLECTION"
    ).instance_collection = collection
    return source


def keyed_instance(armature):
    key(instanced(armature), "location", {1: (0, 0, 0), 9: (0, 0, 1)})


def blinking_instance(armature):
    source = instanced(armature)
    for frame, hidden in ((1, False), (13, True), (14, False)):
        changed(source, hide_render=hidden).keyframe_insert("hide_render", frame=frame)


@pytest.mark.parametrize(
    ("cause", "words"),
    [
        (wave, '"WAVE"'),
        (build, "is 6 in place of 0"),
        (keyed_lattice_points, "At frame 7 "),
        (keyed_vertex, "keys or drivers"),
        (limit_in_world_space, '"Limit Rotation"'),
        (nodes_that_read_another_bone, "At frame 11 "),
        (faces_that_vanish, "is 0 in place of 6"),
        (sliding_uvs, "31.2% of the texture"),
        (material_by_time, "other materials"),
        (cloth, '"CLOTH"'),
        (simulation_zone, "3.20 px"),
        (keyed_instance, '"source"'),
        (blinking_instance, "At frame 13 "),
    ],
)
def test_each_cause_is_reported_once(mob, cause, words):
    cause(mob)
    warning = only_warning(mob)
    assert (warning.code, warning.object, warning.clip) == ("part-changes", "hand_cube", "wave")
    assert words in warning.message


@pytest.mark.parametrize("cause", [cloth, simulation_zone])
def test_a_simulation_that_viewports_hide_is_found_and_leaves_the_next_export_alone(mob, cause):
    cause(mob)
    cube().hide_viewport = True
    first, second = Export(mob), Export(mob)
    assert first.finding("part-changes") == second.finding("part-changes")
    assert first.files == second.files and cube().hide_viewport


def test_a_script_that_moves_a_part_is_found(mob):
    def move(scene, *_):
        cube().delta_location.x = (scene.frame_current == 9) * 0.5

    bpy.app.handlers.frame_change_pre.append(move)
    try:
        warning = only_warning(mob)
    finally:
        bpy.app.handlers.frame_change_pre.remove(move)
    assert (warning.object, warning.frame, round(warning.magnitude, 3)) == ("hand_cube", 9, 8)


def test_a_locator_that_leaves_its_bone_is_reported_only_where_it_is_written(mob):
    locator = to_bone(changed(scenes.link("lead"), location=(0.8, -0.3, 0.7)), mob, "hand")
    changed(locator.constraints.new("LIMIT_LOCATION"), use_min_z=True, use_max_z=True, min_z=0.7, max_z=0.7)
    assert only_warning(mob).object == "lead"
    assert not Export(mob, "epicfight").warnings


def test_a_model_without_clips_is_compared_over_the_scenes_frames():
    armature = limb()
    drift(cube())
    warning = only_warning(armature)
    assert (warning.code, warning.clip, warning.frame) == ("part-changes", None, 250)


def test_a_skin_that_the_armature_object_leaves_behind(mob):
    skinned = scenes.skin(box("skinned"), mob, {"arm": 0.5, "hand": 0.5})
    key(mob, "location", {1: (0, 0, 0), 21: (0, 0, 1)})
    assert not Export(mob, "epicfight").warnings
    skinned.parent = None
    assert only_warning(mob, "epicfight").object == "skinned"


def test_what_another_code_explains_gets_no_second_finding(mob):
    key(cube(), "location", {1: (0, 0, 0), 9: (1, 0, 0)})
    with_modifier(changed(box("child"), parent=cube()), "WAVE")
    cube("arm").shape_key_add()
    bulge = cube("arm").shape_key_add()
    bulge.data[0].co.z += 1
    bulge.driver_add("value").driver.expression = "frame / 20"
    scenes.skin(box("skinned"), mob, {"body": 0.5, "hand": 0.5}).modifiers[0].use_deform_preserve_volume = True
    warnings = [(each.code, each.object) for each in Export(mob, "epicfight").report.warnings]
    assert sorted(warnings) == [
        ("object-animated", "hand_cube"),
        ("shape-keys", "arm_cube"),
        ("skin-differs", "skinned"),
    ]


@pytest.mark.parametrize("setting", ["", "ignore_transform", "world_origin"])
def test_modifiers_instances_and_skins_that_stay_as_they_are_get_no_warning(mob, setting):
    instanced(mob)
    node_modifier(cube("arm"))[1]("GeometryNodeTransform").inputs["Translation"].default_value = (0, 0, 1)
    with_modifier(cube("body"), "MIRROR", mirror_object=to_bone(scenes.link("mirror"), mob, "body"))
    skinned = box("skinned")
    node_modifier(skinned)
    scenes.skin(skinned, mob, {"body": 0.2, "hand": 0.5})
    changed(mob, location=(3, 1, 0), rotation_euler=(0.3, 0, 1), scale=(2, 2, 2))
    key(mob, "location", {1: (3, 1, 0), 21: (3, 1, 1)})
    key(mob.pose.bones["body"], "scale", {1: (1, 1, 1), 21: (0, 0, 0)})
    if setting:
        setattr(mob.data.blockrig, setting, True)
    assert not Export(mob, "epicfight").warnings


def test_parts_that_cannot_change_are_never_evaluated(mob, monkeypatch):
    with_modifier(cube(), "MIRROR")
    shader_of(cube("arm"))
    scenes.skin(box("skinned"), mob, {"hand": 1})
    monkeypatch.setattr(shapes.DrawingReader, "read", lambda *_: pytest.fail("A part was evaluated."))
    assert api.check(mob, "epicfight").ok


def keyed_alpha(armature, tree, shader):
    key(shader.inputs["Alpha"], "default_value", {12: 1.0, 13: 0.25, 14: 1.0})


def alpha_driven_by_a_bone(armature, tree, shader):
    driver = shader.inputs["Alpha"].driver_add("default_value").driver
    driver.expression = "1 - var"
    changed(driver.variables.new().targets[0], id=armature, data_path='pose.bones["arm"].rotation_euler[0]')


def image_sequence(armature, tree, shader):
    node = tree.nodes["Image Texture"]
    node.image.source = "SEQUENCE"
    node.image_user.frame_duration = 4


def ramp_in_a_group(armature, tree, shader):
    group = bpy.data.node_groups.new("glow", "ShaderNodeTree")
    group.interface.new_socket("Color", in_out="OUTPUT", socket_type="NodeSocketColor")
    ramp = group.nodes.new("ShaderNodeValToRGB")
    group.links.new(ramp.outputs[0], group.nodes.new("NodeGroupOutput").inputs[0])
    key(ramp.color_ramp.elements[0], "position", {1: 0.0, 21: 0.5})
    tree.links.new(changed(tree.nodes.new("ShaderNodeGroup"), node_tree=group).outputs[0], shader.inputs["Alpha"])


def frame_as_an_attribute(armature, tree, shader):
    node = changed(tree.nodes.new("ShaderNodeAttribute"), attribute_type="VIEW_LAYER", attribute_name="frame_current")
    tree.links.new(node.outputs[0], shader.inputs["Alpha"])


@pytest.mark.parametrize(
    ("cause", "frame", "change"),
    [
        (keyed_alpha, 13, 0.75),
        (alpha_driven_by_a_bone, 11, np.radians(50)),
        (image_sequence, 4, 3),
        (ramp_in_a_group, 21, 0.5),
        (frame_as_an_attribute, 21, 20),
    ],
)
def test_a_material_that_changes_is_reported_once(mob, cause, frame, change):
    cause(mob, *shader_of(cube()))
    for other in ("arm", "body"):
        cube(other).data.materials.append(cube().data.materials[0])
    (warning,) = (each for each in api.check(mob, "bedrock").warnings if each.code == "material-changes")
    assert (warning.clip, warning.frame, warning.args["material"]) == ("wave", frame, "skin")
    assert warning.magnitude == pytest.approx(change, abs=1e-4)


def test_keys_on_the_material_of_an_instance_after_the_clip_and_the_scene_have_ended(mob):
    _, shader = shader_of(instanced(mob))
    key(shader.inputs["Alpha"], "default_value", {300: 1.0, 310: 0.0})
    warning = only_warning(mob)
    assert (warning.code, warning.object, warning.clip, warning.frame) == ("material-changes", "hand_cube", None, 310)


def test_an_image_sequence_in_a_pack_gets_one_warning(mob):
    tree, shader = shader_of(cube())
    image_sequence(mob, tree, shader)
    found = [each.code for each in api.check(mob, "bedrock", pack="entity").warnings]
    assert found.count("material-changes") + found.count("cannot-bake") == 1


def test_keys_that_change_nothing_that_is_seen_get_no_warning(mob):
    tree, shader = shader_of(cube())
    key(shader.inputs["Alpha"], "default_value", {1: 1.0, 9: 1.0})
    key(tree.nodes.new("ShaderNodeValue").outputs[0], "default_value", {1: 0.0, 9: 1.0})
    scenes.textured(cube(), 64, 64, "unused")
    key(cube().data.materials[1].node_tree.nodes[shader.name].inputs["Alpha"], "default_value", {1: 1.0, 9: 0.0})
    assert "material-changes" not in Export(mob).codes


def test_an_empty_that_instances_no_mesh_is_told_so(mob):
    bpy.data.objects.remove(instanced(mob))
    warning = only_warning(mob)
    assert (warning.code, warning.object) == ("object-left-out", "hand_cube")
    assert "instances no rendered mesh" in warning.message
