"""A pack's texture is what Blender renders for the base colour and the alpha."""

import bpy
import addon_utils
import bmesh
import numpy as np
import pytest

from blockrig import api
from support import scenes
from support.baked import Pack, assert_looks_as_rendered
from support.exports import Export, read_json
from support.painting import Nodes, dressed, image_material, new_image, read_picture, write_png

BLUE, RED = (0, 0, 1, 1), (1, 0, 0, 1)
KINDS = {"bedrock": "entity", "geckolib": "entity", "epicfight": "resources"}


def noise(size=64, seed=0, alpha=False):
    pixels = np.random.default_rng(seed).integers(0, 256, (size, size, 4)) / 255
    pixels[..., 3] = pixels[..., 3].clip(0.2) if alpha else 1
    return pixels


def plain(colour, name="plain", alpha=1.0):
    return Nodes(name).showing(colour, alpha)


def mob(*materials):
    """A cube for each material, all on the same UVs."""
    armature = scenes.rig()
    cubes = []
    for index, material in enumerate(materials):
        cube = scenes.box(f"cube{index}", at=(9 * index, 2, 12), turn=(10 * index, 0, 25 * index))
        cubes.append(dressed(cube, material) if material else cube)
        scenes.to_bone(cube, armature)
    return armature, cubes


def hue_shifted(image, name="shifted"):
    nodes = Nodes(name)
    colour, alpha = nodes.image(image)
    return nodes.showing(nodes.add("HueSaturation", {"Hue": 0.3, "Color": colour})[0], alpha)


def mapped(image, **mapping):
    nodes = Nodes("mapped")
    vector = nodes.add("Mapping", {"Vector": nodes.add("TexCoord")["UV"], **mapping})[0]
    return nodes.showing(*nodes.image(image, vector))


def showing(output_of):
    nodes = Nodes()
    return nodes.showing(output_of(nodes))


def group_of(inputs, output):
    """Returns `Nodes` for the inside of a new group, the outputs of its Group Input, and the input of its Output."""
    nodes = Nodes("unused")
    bpy.data.materials.remove(nodes.material)
    nodes.tree = bpy.data.node_groups.new("group", "ShaderNodeTree")
    for kind in inputs:
        nodes.tree.interface.new_socket("value", in_out="INPUT", socket_type=f"NodeSocket{kind}")
    nodes.tree.interface.new_socket("result", in_out="OUTPUT", socket_type=f"NodeSocket{output}")
    return nodes, nodes.tree.nodes.new("NodeGroupInput").outputs, nodes.tree.nodes.new("NodeGroupOutput").inputs[0]


def geometry_nodes(obj, kind, inputs, into="Geometry", **settings):
    tree = bpy.data.node_groups.new("nodes", "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    node = tree.nodes.new(f"GeometryNode{kind}")
    for name, value in inputs.items():
        node.inputs[name].default_value = value
    if into:
        tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], node.inputs[into])
    tree.links.new(node.outputs["Geometry"], tree.nodes.new("NodeGroupOutput").inputs[0])
    obj.modifiers.new("nodes", "NODES").node_group = tree
    return node


def second_uv_map(cube):
    old = np.array([loop.uv[:] for loop in cube.data.uv_layers[0].data])
    cube.data.uv_layers.new(name="other").data.foreach_set("uv", (old + np.array([0.25, -0.5])).ravel())
    assert cube.data.uv_layers[0].active_render


def one_blue_cube(_):
    return mob(image_material(new_image(noise())), plain(BLUE), plain(RED, alpha=0.4))[0]


def hue_and_alpha(_):
    return mob(hue_shifted(new_image(noise(alpha=True))))[0]


def two_images_mixed_by_a_finer_mask(_):
    nodes = Nodes()
    mask, first, second = (nodes.image(new_image(noise(size, size)))[0] for size in (128, 64, 32))
    return mob(nodes.showing(nodes.add("MixRGB", {0: mask, 1: first, 2: second})[0]))[0]


def mapping_off_the_texels(_):
    return mob(mapped(new_image(noise()), Location=(0.3, 0.11, 0), Scale=(2.3, -1.5, 1)))[0]


def mapping_by_a_quarter_turn(_):
    return mob(mapped(new_image(noise()), Rotation=(0, 0, np.pi / 2)))[0]


def repeating_uvs(_):
    armature, (cube,) = mob(image_material(new_image(noise(16))))
    for loop in cube.data.uv_layers[0].data:
        loop.uv = loop.uv * 8
    return armature


def udim_tiles(folder):
    for number in (1001, 1002):
        write_png(folder / f"skin.{number}.png", noise(seed=number))
    bpy.ops.image.open(filepath=str(folder / "skin.1001.png"), use_udim_detecting=True)
    (image,) = bpy.data.images
    assert len(image.tiles) == 2
    armature, cubes = mob(*[image_material(image)] * 2)
    for loop in cubes[1].data.uv_layers[0].data:
        loop.uv.x += 1
    return armature


def vertex_colours(_):
    armature, cubes = mob(*[showing(lambda nodes: nodes.add("VertexColor", layer_name="paint")[0])] * 2)
    for cube, kind in zip(cubes, ("BYTE_COLOR", "FLOAT_COLOR"), strict=True):
        colours = noise(6, len(kind))[0].repeat(4, axis=0)
        cube.data.color_attributes.new("paint", kind, "CORNER").data.foreach_set("color", colours.ravel())
    cubes[1].scale.x = -1
    return armature


def checker_on_each_object(_):
    return mob(*[showing(lambda nodes: nodes.add("TexChecker", {"Scale": 2, "Color1": RED})[0])] * 3)[0]


def object_info(_):
    def colour(nodes):
        info = nodes.add("ObjectInfo")
        custom = nodes.add("Attribute", attribute_type="OBJECT", attribute_name="age")[2]
        return nodes.add("MixRGB", {0: info["Random"], 1: info["Color"], 2: custom})[0]

    armature, cubes = mob(*[showing(colour)] * 3)
    for index, cube in enumerate(cubes):
        cube.color, cube["age"] = (1, index / 2, 0, 1), index / 4
    return armature


def box_projection(_):
    nodes = Nodes()
    vector = nodes.add("TexCoord")["Object"]
    colour = nodes.add(
        "TexImage", {"Vector": vector}, image=new_image(noise(16)), interpolation="Closest", projection="BOX"
    )
    return mob(*[nodes.showing(colour[0])] * 3)[0]


def two_uv_maps_at_once(_):
    nodes, image = Nodes(), new_image(noise())
    other = nodes.image(image, nodes.add("UVMap", uv_map="other")[0])[0]
    armature, (cube,) = mob(nodes.showing(nodes.add("MixRGB", {1: nodes.image(image)[0], 2: other})[0]))
    second_uv_map(cube)
    return armature


def group_used_twice(_):
    inner, inputs, result = group_of(["Color"], "Color")
    inner.feed(result, inner.add("MixRGB", {1: inputs[0], 2: inner.image(new_image(noise()))[0]})[0])
    materials = []
    for colour in (RED, BLUE):
        nodes = Nodes()
        materials.append(nodes.showing(nodes.add("Group", {0: colour}, node_tree=inner.tree)[0]))
    return mob(*materials)[0]


def two_colours_on_one_side(_):
    armature, (cube,) = mob(plain(RED))
    dressed(cube, plain(BLUE))
    scenes.edit(cube, lambda mesh: bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=1, use_grid_fill=True))
    for polygon in cube.data.polygons:
        polygon.material_index = int(polygon.center.z > 0)
    return armature


def instances_and_geometry_nodes(_):
    armature, (first, second) = mob(plain(RED), plain(RED))
    geometry_nodes(first, "SetMaterial", {"Material": hue_shifted(new_image(noise()))})
    source = dressed(scenes.box("source"), plain(BLUE))
    bpy.context.scene.collection.objects.unlink(source)
    geometry_nodes(second, "ObjectInfo", {"Object": source, "As Instance": True}, into=None)
    return armature


def linked_material_of_the_same_name(folder):
    material = hue_shifted(new_image(noise()), "skin")
    folder.mkdir()
    bpy.data.libraries.write(str(folder / "library.blend"), {material})
    scenes.reset()
    with bpy.data.libraries.load(str(folder / "library.blend"), link=True) as (_, linked):
        linked.materials = ["skin"]
    return mob(plain(BLUE, "skin"), linked.materials[0])[0]


SCENES = [
    *(one_blue_cube, hue_and_alpha, two_images_mixed_by_a_finer_mask, mapping_off_the_texels),
    *(mapping_by_a_quarter_turn, repeating_uvs, udim_tiles, vertex_colours, checker_on_each_object, object_info),
    *(box_projection, two_uv_maps_at_once, group_used_twice, two_colours_on_one_side, instances_and_geometry_nodes),
    linked_material_of_the_same_name,
]


@pytest.mark.parametrize(
    ("build", "to"),
    [(build, "bedrock") for build in SCENES]
    + [
        (build, to)
        for build in (one_blue_cube, mapping_by_a_quarter_turn, vertex_colours)
        for to in ("geckolib", "epicfight")
    ],
)
def test_the_pack_looks_as_blender_renders(build, to, tmp_path):
    armature = build(tmp_path / "sources")
    pack = Pack(armature, tmp_path / "pack", to, KINDS[to])
    assert pack.warnings <= {"alpha-differs"}
    assert api.check(armature, to, pack=KINDS[to]).warnings == pack.report.warnings
    assert_looks_as_rendered(pack)


@pytest.mark.parametrize("to", ["bedrock", "epicfight"])
def test_a_round_mesh_keeps_every_texel_of_its_image(to, tmp_path):
    armature = scenes.rig()
    ball = scenes.primitive("ico_sphere", subdivisions=2, radius=0.3)
    dressed(ball, hue_shifted(new_image(noise(32))), plain(BLUE)).blockrig.poly_mesh = True
    for polygon in ball.data.polygons[:][::3]:
        polygon.material_index = 1
    scenes.to_bone(ball, armature)
    assert_looks_as_rendered(Pack(armature, tmp_path, to, KINDS[to]))


def colours_of(picture):
    return {tuple(colour) for colour in np.rint(255 * picture.reshape(-1, 4)).astype(int).tolist()} - {(0, 0, 0, 0)}


def with_surface(shader_of):
    nodes = Nodes()
    nodes.feed(nodes.tree.get_output_node("ALL").inputs[0], shader_of(nodes))
    return nodes.material


def see_through_in_a_group(nodes):
    inner, inputs, result = group_of(["Shader", "Float"], "Shader")
    factor = inner.add("Math", {0: inputs[1], 1: 0.1})[0]
    inner.feed(result, inner.add("MixShader", {0: factor, 1: inner.add("BsdfTransparent")[0], 2: inputs[0]})[0])
    return nodes.add("Group", {0: nodes.add("BsdfDiffuse", {0: BLUE})[0], 1: 0.3}, node_tree=inner.tree)[0]


def red_and_half_clear_blue(nodes):
    blue = nodes.add("BsdfPrincipled", {"Base Color": BLUE, "Alpha": nodes.add("Math", {0: 0.1, 1: 0.1})[0]})[0]
    return nodes.add("MixShader", {0: 0.5, 1: nodes.add("Emission", {0: RED})[0], 2: blue})[0]


@pytest.mark.parametrize(
    ("shader_of", "colour"),
    [
        (lambda nodes: nodes.add("Emission", {0: RED, 1: 0.5})[0], (188, 0, 0, 255)),
        (lambda nodes: nodes.add("BsdfDiffuse", {0: BLUE})[0], (0, 0, 255, 255)),
        (lambda nodes: nodes.add("Invert", {"Color": BLUE})[0], (255, 255, 0, 255)),
        (see_through_in_a_group, (0, 0, 255, 102)),
        # The alpha is 0.5 + 0.1, of which five sixths are red.
        (red_and_half_clear_blue, (235, 0, 113, 153)),
    ],
)
def test_other_shaders_give_their_colour_and_alpha(shader_of, colour, tmp_path):
    assert colours_of(Pack(mob(with_surface(shader_of))[0], tmp_path).picture) == {colour}


def test_a_face_without_a_material_is_grey_beside_painted_ones(tmp_path):
    armature, _ = mob(plain(BLUE), None)
    assert "no-material" in Export(armature).codes
    pack = Pack(armature, tmp_path)
    assert colours_of(pack.picture) == {(0, 0, 255, 255), (231, 231, 231, 255)}
    # Two cubes of 4 by 6 by 8 pixels have a texel for each pixel.
    assert (pack.picture[..., 3] > 0).sum() == 2 * 2 * (24 + 32 + 48)


def test_a_face_without_a_material_does_not_cost_the_only_image(tmp_path):
    pack = Pack(mob(image_material(new_image(noise())), None)[0], tmp_path)
    assert [(finding.code, finding.object) for finding in pack.report.warnings] == [("colours-not-baked", "cube1")]
    assert pack.picture == pytest.approx(noise())


def test_a_blurred_image_is_baked_sharp(tmp_path):
    material = mapped(new_image(np.array([[RED, BLUE], [BLUE, RED]])), Scale=(8, 8, 1))
    material.node_tree.nodes["Image Texture"].interpolation = "Linear"
    assert colours_of(Pack(mob(material)[0], tmp_path).picture) == {(255, 0, 0, 255), (0, 0, 255, 255)}


def test_plain_colours_keep_the_layout_of_the_template(tmp_path):
    armature, _ = mob(plain(BLUE))
    pack = Pack(armature, tmp_path)
    assert pack.cubes == Export(armature).cubes
    assert_looks_as_rendered(pack)


@pytest.mark.parametrize("to", KINDS)
def test_one_image_is_shipped_untouched_with_the_uv_map_that_it_reads(to, tmp_path):
    source = write_png(tmp_path / "skin.png", noise())
    nodes = Nodes()
    image = nodes.image(bpy.data.images.load(str(source)), nodes.add("UVMap", uv_map="other")[0])
    material = nodes.showing(nodes.add("Invert", {"Color": image[0]}, mute=True)[0], image[1])
    armature, cubes = mob(plain(BLUE), image_material(new_image(noise(8))))
    dressed(cubes[0], material).data.polygons.foreach_set("material_index", [1] * 6)
    geometry_nodes(cubes[1], "SetMaterial", {"Material": material})
    for cube in cubes:
        second_uv_map(cube)
    assert not api.check(armature, to).warnings
    pack = Pack(armature, tmp_path / "pack", to, KINDS[to])
    assert next(pack.folder.rglob("textures/entity/*.png")).read_bytes() == source.read_bytes()
    assert_looks_as_rendered(pack)


@pytest.mark.parametrize("to", KINDS)
@pytest.mark.parametrize(
    ("build", "warnings"),
    [
        (hue_and_alpha, {"colours-not-baked"}),
        (one_blue_cube, {"colours-not-baked"}),
        (mapping_off_the_texels, {"texture-mapping"}),
        (repeating_uvs, {"texture-mapping"}),
        (two_images_mixed_by_a_finer_mask, {"colours-not-baked", "several-textures"}),
    ],
)
def test_a_model_alone_keeps_its_uvs_and_warns(build, warnings, to):
    armature = build(None)
    export = Export(armature, to)
    assert export.warnings == warnings
    for mesh in bpy.data.meshes:
        mesh.materials.clear()
    if to != "epicfight":
        armature.data.blockrig.texture_size = [export.geometry["description"]["texture_width"]] * 2
    assert export.files == Export(armature, to).files


def test_a_mesh_with_another_texture_keeps_its_uvs(tmp_path):
    armature, _ = mob(plain(BLUE), plain(RED))
    alone = Pack(armature, tmp_path / "alone", "epicfight", "none")
    path = next(
        Pack(armature, tmp_path / "pack", "epicfight", "resources").folder.rglob("assets/*/animmodels/entity/*")
    )
    path.write_text(path.read_text().replace("mob:textures/entity/mob.png", "mod:textures/other.png"))
    assert (Pack(armature, tmp_path / "pack", "epicfight", "resources").triangles == alone.triangles).all()
    armature.data.blockrig.look.texture_path = "mod:textures/other.png"
    assert (Pack(armature, tmp_path / "named", "epicfight", "resources").triangles == alone.triangles).all()


def test_a_block_keeps_its_images_apart(tmp_path):
    source = write_png(tmp_path / "wood.png", noise())
    armature, _ = mob(image_material(bpy.data.images.load(str(source)), name="wood"), plain(BLUE, "blue"), None)
    pack = Pack(armature, tmp_path / "pack", pack="block", behavior_pack=True)
    assert (pack.folder / "textures/blocks/mob.png").read_bytes() == source.read_bytes()
    block = read_json(tmp_path / "pack_behavior/blocks/mob.json")["minecraft:block"]
    instances = block["components"]["minecraft:material_instances"]
    for cube, colour in zip(pack.cubes[1:], (BLUE, (231 / 255,) * 3 + (1,)), strict=True):
        for face in cube["uv"].values():
            picture = pack.pictures[instances[face["material_instance"]]["texture"].removeprefix("mob_")]
            column, row = (np.add(face["uv"], np.divide(face["uv_size"], 2)) / 64 * len(picture)).astype(int)
            assert picture[row, column] == pytest.approx(colour)


def imported(folder):
    """An imported entity of two cubes on their own texels, and its first pack."""
    armature, cubes = mob(*[image_material(new_image(noise()))] * 2)
    for loop in cubes[1].data.uv_layers[0].data:
        loop.uv.y -= 0.5
    first = Pack(armature, folder)
    scenes.reset()
    api.import_files([folder])
    (armature,) = (obj for obj in bpy.data.objects if obj.type == "ARMATURE")
    return armature, sorted((obj for obj in bpy.data.objects if obj.type == "MESH"), key=lambda obj: obj.name), first


def test_an_imported_entity_is_baked_without_moving_its_uvs(tmp_path):
    armature, cubes, first = imported(tmp_path / "first")
    cubes[0].data.materials[0] = hue_shifted(bpy.data.images[0])
    pack = Pack(armature, tmp_path / "second")
    assert pack.cubes == first.cubes
    assert not pack.warnings
    assert (pack.picture[32:] == first.picture[32:]).all()
    assert_looks_as_rendered(pack)


def test_an_imported_entity_loses_no_paint_to_faces_on_the_same_texels(tmp_path):
    armature, _, first = imported(tmp_path / "first")
    scenes.to_bone(dressed(scenes.box("hat"), plain(BLUE)), armature)
    pack = Pack(armature, tmp_path / "second")
    assert [(finding.code, finding.object) for finding in pack.report.warnings] == [("cannot-bake", "hat")]
    assert (pack.picture == first.picture).all()


@pytest.mark.parametrize(("kind", "output"), [("Fresnel", 0), ("TexCoord", "Window"), ("NewGeometry", "Pointiness")])
def test_a_look_that_no_texture_can_hold_is_a_warning(kind, output, tmp_path):
    armature, _ = mob(showing(lambda nodes: nodes.add(kind)[output]))
    assert Pack(armature, tmp_path).warnings == {"cannot-bake"}


def test_without_cycles_the_first_image_is_shipped_with_a_warning(tmp_path):
    armature = one_blue_cube(None)
    addon_utils.disable("cycles")
    try:
        pack = Pack(armature, tmp_path)
    finally:
        addon_utils.enable("cycles")
    assert pack.warnings == {"cannot-bake"}
    assert pack.picture == pytest.approx(noise())


def data_blocks():
    kinds = ("scenes", "objects", "meshes", "materials", "images", "node_groups", "actions")
    trees = [*bpy.data.node_groups, *(material.node_tree for material in bpy.data.materials)]
    # In Blender 4.2, copying any material leaves what its nodes refer to with a user too many.
    miscounted = ("images", "node_groups", "actions") if bpy.app.version < (4, 3) else ()
    blocks = [(block.name, kind in miscounted or block.users) for kind in kinds for block in getattr(bpy.data, kind)]
    return blocks, [(len(tree.nodes), len(tree.links)) for tree in trees], bpy.context.scene.render.engine


def test_baking_changes_nothing_and_gives_the_same_bytes_on_any_frame(tmp_path, monkeypatch, capfd):
    armature = group_used_twice(None)
    tint = bpy.data.materials[0].node_tree.nodes["Group"].inputs[0]
    for frame, colour in ((1, RED), (10, BLUE)):
        tint.default_value = colour
        tint.keyframe_insert("default_value", frame=frame)
    before = data_blocks()
    bpy.context.scene.frame_set(1)
    Pack(armature, tmp_path)
    bpy.context.scene.frame_set(7)
    assert not api.export(armature, out=tmp_path, pack="entity").written
    assert data_blocks() == before
    assert "Baking" not in capfd.readouterr().out

    def fail(*_):
        raise MemoryError

    monkeypatch.setattr("blockrig.scene.bake.cycles._run", fail)
    with pytest.raises(MemoryError):
        api.export(armature, out=tmp_path, pack="entity")
    assert data_blocks() == before


def test_many_cubes_on_one_large_image_share_their_texels(tmp_path):
    armature = scenes.rig()
    material = hue_shifted(new_image(noise(256)))
    for index in range(4):
        cube = scenes.box(f"cube{index}", at=(9 * index, 0, 0), uv=dict.fromkeys(scenes.SIDES, (0, 0, 64, 64)))
        scenes.to_bone(dressed(cube, material), armature)
    assert Pack(armature, tmp_path).picture.shape == (256, 256, 4)


def test_paint_that_is_too_fine_is_reduced_with_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr("blockrig.core.atlas.layout.LARGEST_ATLAS", 64)
    pack = Pack(mob(mapped(new_image(noise()), Scale=(50, 50, 1)))[0], tmp_path)
    assert pack.warnings == {"cannot-bake"}
    assert max(read_picture(tmp_path / "textures/entity/mob.png").shape) == 64
