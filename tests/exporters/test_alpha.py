"""Cut-out or blending follows the alpha that is really used, and faces that show no paint are reported."""

import bpy
import numpy as np
import pytest

from blockrig import api
from support import painting, scenes
from support.exports import read_json
from support.painting import dressed, filled, image_material, new_image

ON_NORTH = (9, 8)
"""The row and column of a texel on the north face of `scenes.box()`."""
UNUSED = (60, 60)


def skin(alpha, at=ON_NORTH):
    pixels = filled((0.2, 0.6, 0.4, 1))
    pixels[(*at, 3)] = alpha
    return new_image(pixels)


def one_cube(image, alpha="blended", **box):
    armature = scenes.rig()
    scenes.to_bone(dressed(scenes.box(**box), image_material(image, alpha)), armature)
    return armature


def warnings(report):
    return sorted(finding.code for finding in report.warnings if finding.code != "equipment-hidden")


def export(folder, pack="entity", to="bedrock", **options):
    return api.export(to=to, out=folder / "pack", pack=pack, behavior_pack=to == "bedrock", **options)


def materials(folder):
    (path,) = [*folder.glob("pack/entity/*.json"), *folder.glob("pack/attachables/*.json")]
    (definition,) = (value for value in read_json(path).values() if isinstance(value, dict))
    return definition["description"]["materials"]


def look(folder):
    (path,) = folder.glob("pack/assets/*/animmodels/entity/*.json")
    return read_json(path)["render_properties"]


CASES = [
    (0.4, ON_NORTH, "blended", "entity_alphablend", "blend"),
    (0.4, UNUSED, "blended", "entity_alphatest", "opaque"),
    (0.4, ON_NORTH, "cut", "entity_alphatest", "alpha_test"),
    (0.7, ON_NORTH, "cut", "entity_alphatest", "opaque"),
    (0.0, ON_NORTH, "blended", "entity_alphatest", "alpha_test"),
    (0.7, ON_NORTH, "ignored", "entity_alphatest", "opaque"),
    (0.0, ON_NORTH, "ignored", "entity_nocull", "opaque"),
]


@pytest.mark.parametrize(("alpha", "at", "use", "material", "method"), CASES)
def test_the_material_follows_the_alpha_in_use(tmp_path, alpha, at, use, material, method):
    one_cube(skin(alpha, at), use)
    for kind in ("entity", "item"):
        assert warnings(export(tmp_path / kind, kind)) == []
        assert materials(tmp_path / kind)["default"] == material
    assert warnings(export(tmp_path, "block")) == []
    block = read_json(tmp_path / "pack_behavior/blocks/mob.json")["minecraft:block"]
    assert block["components"]["minecraft:material_instances"]["*"]["render_method"] == method

    holes = ["alpha-differs"] * (material == "entity_nocull")
    assert warnings(export(tmp_path / "epic", "resources", "epicfight")) == holes
    assert look(tmp_path / "epic").get("transparent", False) == (method == "blend")
    assert warnings(export(tmp_path / "gecko", "entity", "geckolib")) == holes + ["alpha-differs"] * (method == "blend")


def test_repainting_changes_the_choice_back(tmp_path):
    image = skin(0.4)
    one_cube(image)
    export(tmp_path)
    export(tmp_path / "epic", "resources", "epicfight")
    painting.paint(image, filled((1, 0, 0, 1))).pack()
    assert warnings(export(tmp_path)) == warnings(export(tmp_path / "epic", "resources", "epicfight")) == []
    assert materials(tmp_path) == {"default": "entity_alphatest"}
    assert "transparent" not in look(tmp_path / "epic")


def test_a_transparent_shader_mixed_in_by_the_alpha_blends(tmp_path):
    nodes = painting.Nodes()
    colour, alpha = nodes.image(skin(0.4))
    mixed = nodes.add("MixShader", {0: alpha, 1: nodes.add("BsdfTransparent")[0], 2: nodes.shader.outputs[0]})
    nodes.feed(nodes.tree.get_output_node("ALL").inputs["Surface"], mixed[0])
    scenes.to_bone(dressed(scenes.box(), nodes.showing(colour)), scenes.rig())
    export(tmp_path)
    assert materials(tmp_path) == {"default": "entity_alphablend"}


@pytest.mark.parametrize(
    ("stated", "alpha", "expected"),
    [("entity_alphatest", 0.4, ["alpha-differs"]), ("entity", 0, ["alpha-differs"]), ("entity_emissive", 0.4, [])],
)
def test_a_stated_material_wins(tmp_path, stated, alpha, expected):
    one_cube(skin(alpha)).data.blockrig.material = stated
    assert warnings(export(tmp_path)) == expected
    assert materials(tmp_path) == {"default": stated}


def test_bones_with_holes_or_a_material_of_their_own_do_not_blend(tmp_path):
    pixels = filled((1, 1, 1, 1))
    pixels[9, 8, 3], pixels[29, 8, 3] = 0.4, 0
    material = image_material(new_image(pixels))
    armature = scenes.rig(dict.fromkeys(("glass", "leaf", "own"), (None, (0, 0, 0), (0, 0, 1))))
    for row, bone in enumerate(("glass", "leaf", "own")):
        scenes.to_bone(dressed(scenes.box(uv=scenes.box_net((4, 6, 8), 0, 20 * row)), material), armature, bone)
    armature.data.bones["own"].blockrig.material = "entity_alphatest"
    assert warnings(export(tmp_path)) == []
    assert materials(tmp_path) == {"default": "entity_alphablend", "entity_alphatest": "entity_alphatest"}
    (controller,) = read_json(next(tmp_path.glob("pack/render_controllers/*")))["render_controllers"].values()
    cut_out = "Material.entity_alphatest"
    assert controller["materials"] == [{"*": "Material.default"}, {"leaf": cut_out}, {"own": cut_out}]


@pytest.mark.parametrize(("texel", "is_shown"), [((50, 10), True), ((10, 50), False)])
def test_a_triangle_shows_only_the_texels_inside_it(tmp_path, texel, is_shown):
    mesh = bpy.data.meshes.new("sail")
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 0, 1)], [], [(0, 1, 2)])
    mesh.uv_layers.new().data.foreach_set("uv", [0, 0, 1, 0, 0, 1])
    scenes.to_bone(dressed(scenes.link("sail", mesh), image_material(skin(0.4, texel))), scenes.rig())
    export(tmp_path, "resources", "epicfight")
    assert look(tmp_path).get("transparent", False) == is_shown


def with_clear_north():
    pixels = filled((1, 1, 1, 1))
    pixels[6:14, 6:10] = 0
    return new_image(pixels)


@pytest.mark.parametrize(("pack", "to"), [("entity", "bedrock"), ("item", "geckolib"), ("resources", "epicfight")])
def test_a_clear_face_and_a_face_without_uv_area_are_warnings(tmp_path, pack, to):
    one_cube(with_clear_north(), uv=scenes.box_net((4, 6, 8)) | {"up": (20, 20, 0, 4)})
    report = export(tmp_path, pack, to)
    assert warnings(report) == ["clear-faces", "no-uv-area"]
    assert all(each.object == "cube" and "ne face" in each.message for each in report.warnings if each.object != "mob")


def test_faces_that_are_blank_on_purpose_are_no_warning(tmp_path):
    flat = {"north": (6, 6, 4, 8), "south": (20, 6, 4, 8)}
    armature = one_cube(with_clear_north(), size=(4, 0, 8), uv=flat)
    material = bpy.data.materials["paint"]
    scenes.to_bone(dressed(scenes.box("hat"), material), armature).blockrig.inflate = 0.5
    scenes.to_bone(dressed(scenes.box("thin", (4, 0.5, 3), uv=scenes.box_net((4, 0, 3), 30, 30)), material), armature)
    assert warnings(export(tmp_path)) == []


def test_an_imported_model_has_a_note_for_its_clear_faces_and_a_warning_for_a_new_cube(tmp_path):
    pixels = filled((1, 1, 1, 1))
    pixels[:14, :10] = 0
    one_cube(new_image(pixels))
    export(tmp_path)
    scenes.reset()
    api.import_files([tmp_path / "pack"])
    report = export(tmp_path / "again")
    assert warnings(report) == []
    assert "blank-faces" in {finding.code for finding in report.findings}
    scenes.select(next(obj for obj in bpy.data.objects if obj.type == "MESH"))
    bpy.ops.blockrig.add_cube()
    assert warnings(export(tmp_path / "again")) == []
    # The image is no whole multiple of this size, so the next cube gets no texels of its own.
    bpy.data.armatures[0].blockrig.texture_size = (96, 96)
    bpy.ops.blockrig.add_cube()
    assert "clear-faces" in warnings(export(tmp_path / "again"))


@pytest.mark.parametrize("unwraps_after", [{5}, {0, 5}, {0, 1, 2, 3, 4, 5}])
def test_six_added_cubes_all_show_after_unwrap(tmp_path, unwraps_after):
    scenes.rig()
    for number in range(6):
        bpy.ops.blockrig.add_cube(size=(2 + number, 3, 9 - number))
        if number in unwraps_after:
            bpy.ops.blockrig.unwrap()
    assert warnings(export(tmp_path)) == []
    picture = painting.read_picture(tmp_path / "pack/textures/entity/mob.png")
    (bone,) = read_json(tmp_path / "pack/models/entity/mob.geo.json")["minecraft:geometry"][0]["bones"]
    uses = np.zeros(picture.shape[:2], dtype=int)
    for cube in bone["cubes"]:
        width, height, depth = cube["size"]
        for u, v, across, down in scenes.box_net((width, depth, height), *map(int, cube["uv"])).values():
            uses[min(v, v + down) : max(v, v + down), u : u + across] += 1
    assert len(bone["cubes"]) == 6
    assert uses.max() == 1
    assert (picture[uses == 1, 3] == 1).all()


def test_unwrap_leaves_an_added_cube_whose_uvs_were_moved():
    scenes.rig()
    bpy.ops.blockrig.add_cube()
    corners = bpy.context.active_object.data.uv_layers[0].data
    for corner in corners:
        corner.uv.x += 0.5
    before = [corner.uv[:] for corner in corners]
    bpy.ops.blockrig.add_cube()
    bpy.ops.blockrig.unwrap()
    assert [corner.uv[:] for corner in corners] == before


@pytest.mark.parametrize(("pack", "to"), [("entity", "bedrock"), ("resources", "epicfight")])
def test_a_preview_shows_the_background_through_blended_paint(tmp_path, pack, to):
    one_cube(new_image(filled((1, 0, 0, 0.4))))
    export(tmp_path, pack, to)
    api.preview(tmp_path / "pack", out=tmp_path / "preview.png")
    picture = painting.read_picture(tmp_path / "preview.png")
    background, on_cube = picture[-1, 0], picture[len(picture) // 2, picture.shape[1] // 4]
    assert on_cube[1:3] == pytest.approx(0.6 * background[1:3], abs=0.01)
    assert on_cube[0] > background[0]
