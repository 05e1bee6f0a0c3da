"""An image is shipped as Blender shows it however it is stored, and a pack never loses the only copy of some paint."""

import json

import bpy
import numpy as np
import pytest

from blockrig import api
from blockrig.scene.paint import safekeeping
from support import scenes
from support.painting import dressed, filled, image_material, new_image, paint, read_picture, write_png

PACKS = [("bedrock", "entity"), ("bedrock", "block"), ("geckolib", "entity"), ("epicfight", "resources")]
PAINT = np.dstack([np.random.default_rng(1).integers(1, 256, (64, 64, 3)) / 255, np.ones((64, 64))])


class Project:
    def __init__(self, folder, image, to="bedrock", pack="entity"):
        self.folder, self.options = folder, {"to": to, "pack": pack, "out": folder / "pack"}
        self.armature = scenes.rig()
        scenes.to_bone(dressed(scenes.box(), image_material(image)), self.armature)

    def export(self):
        report = api.export(**self.options)
        return [each.code for each in report.warnings if each.code not in ("equipment-hidden", "needs-behavior-pack")]

    def reopen(self):
        """Unsaved paint is lost, as in a Blender without the add-on."""
        bpy.app.handlers.save_pre.remove(safekeeping.pack_unsaved_paint)
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "mob.blend"))
        bpy.app.handlers.save_pre.append(safekeeping.pack_unsaved_paint)
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "mob.blend"))
        return bpy.data.images[0]

    @property
    def file(self):
        (path,) = self.folder.glob("pack/**/textures/*/mob.png")
        return path

    def shows(self, pixels):
        shipped = read_picture(self.file)
        return shipped.shape == pixels.shape and np.abs(shipped - pixels).max() < 1.5 / 255


def missing_image(path):
    image = bpy.data.images.load(str(write_png(path, PAINT)))
    path.unlink()
    return image


@pytest.mark.parametrize("size", [(0, 0), (64, 64), (64, 0)])
@pytest.mark.parametrize(("to", "pack"), PACKS)
def test_a_missing_image_is_a_warning_until_it_is_found(tmp_path, to, pack, size):
    project = Project(tmp_path, missing_image(tmp_path / "skin.png"), to, pack)
    project.armature.data.blockrig.texture_size = size
    assert project.export() == project.export() == ["missing-texture"]
    write_png(tmp_path / "skin.png", PAINT)
    assert project.export() == []
    assert project.shows(PAINT)

    (tmp_path / "skin.png").unlink()
    assert project.export() == ["missing-texture"]
    project.reopen()
    assert project.export() == ["missing-texture"]
    assert project.shows(PAINT)
    write_png(tmp_path / "skin.png", PAINT[::-1])
    assert project.export() == []
    assert project.shows(PAINT[::-1])


def edit_record(project, is_kept):
    path = project.folder / "pack/.blockrig"
    record = json.loads(path.read_text())
    record["mob"] = {name: note for name, note in record["mob"].items() if is_kept(name)}
    path.write_text(json.dumps(record))


def test_a_template_that_the_record_lacks_is_replaced_too(tmp_path):
    project = Project(tmp_path, missing_image(tmp_path / "skin.png"))
    project.export()
    edit_record(project, lambda name: ".png" not in name)
    write_png(tmp_path / "skin.png", PAINT)
    assert project.export() == []
    assert project.shows(PAINT)


def test_a_template_that_was_painted_on_stays(tmp_path):
    project = Project(tmp_path, missing_image(tmp_path / "skin.png"))
    project.export()
    write_png(project.file, PAINT[::-1])
    write_png(tmp_path / "skin.png", PAINT)
    assert project.export() == ["hand-edit-wins"]
    assert project.shows(PAINT[::-1])


def unsaved(kind, folder):
    if kind == "file":
        return paint(bpy.data.images.load(str(write_png(folder / "skin.png", PAINT[::-1]))), PAINT)
    if kind == "packed":
        return paint(new_image(PAINT[::-1]), PAINT)
    image = bpy.data.images.new("skin", 64, 64, alpha=True)
    image.generated_type = kind
    return paint(image, PAINT)


@pytest.mark.parametrize(
    ("kind", "to", "pack"),
    [("BLANK", *each) for each in PACKS] + [(kind, *PACKS[0]) for kind in ("COLOR_GRID", "file", "packed")],
)
def test_paint_that_was_never_saved_stays_in_the_pack(tmp_path, kind, to, pack):
    project = Project(tmp_path, unsaved(kind, tmp_path), to, pack)
    assert project.export() == []
    project.reopen()
    assert project.export() == project.export() == ["paint-kept"]
    assert project.shows(PAINT)
    project.file.unlink()
    assert project.export() == []
    assert not project.shows(PAINT)


@pytest.mark.parametrize(("to", "pack"), [PACKS[0], PACKS[3]])
def test_an_atlas_is_kept_when_one_of_its_images_is_lost(tmp_path, to, pack):
    project = Project(tmp_path, unsaved("BLANK", tmp_path), to, pack)
    on_disk = bpy.data.images.load(str(write_png(tmp_path / "trim.png", PAINT[::-1])))
    scenes.to_bone(dressed(scenes.box("trim", at=(9, 2, 12)), image_material(on_disk)), project.armature)
    assert project.export() == []
    atlas = project.file.read_bytes()
    project.reopen()
    assert project.export() == ["paint-kept"]
    assert project.file.read_bytes() == atlas
    (tmp_path / "trim.png").unlink()
    project.reopen()
    assert "missing-texture" in project.export()
    # Without the image's size, Epic Fight's faces lie elsewhere on the atlas, so the old one would not fit them.
    assert project.file.with_suffix(".png" if to == "bedrock" else ".png.bak").read_bytes() == atlas


def test_a_blank_image_replaces_no_paint_even_without_a_note(tmp_path):
    project = Project(tmp_path, unsaved("BLANK", tmp_path))
    project.export()
    edit_record(project, lambda name: "unsaved" not in name)
    project.reopen()
    assert project.export() == ["paint-kept"]
    assert project.shows(PAINT)


def test_painting_goes_on_freely_and_starting_afresh_keeps_a_backup(tmp_path):
    image = unsaved("BLANK", tmp_path)
    project = Project(tmp_path, image)
    project.export()
    paint(image, PAINT[::-1])
    assert project.export() == []
    assert project.shows(PAINT[::-1])
    assert not list(tmp_path.glob("pack/**/*.bak*"))

    stroke = filled((0, 0, 0, 1))
    stroke[9, 8] = 1
    paint(project.reopen(), stroke)
    old = project.file.read_bytes()
    project.export()
    assert project.shows(stroke)
    assert [path.read_bytes() for path in tmp_path.glob("pack/**/*.bak*")] == [old]


def test_saving_the_image_ends_the_worry(tmp_path):
    image = unsaved("BLANK", tmp_path)
    project = Project(tmp_path, image)
    project.export()
    paint(image, PAINT[::-1]).pack()
    project.reopen()
    assert project.export() == []
    assert project.shows(PAINT[::-1])


STORED = (0.3, 0.2, 0.1, 0.4)
AS_LINEAR = (0.584, 0.485, 0.349, 0.4)


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("bits", [8, 16])
@pytest.mark.parametrize(
    ("space", "alpha_mode", "shown"),
    [
        ("sRGB", "STRAIGHT", STORED),
        ("sRGB", "CHANNEL_PACKED", STORED),
        ("sRGB", "NONE", (0.3, 0.2, 0.1, 1)),
        ("sRGB", "PREMUL", (0.75, 0.5, 0.25, 0.4)),
        ("Non-Color", "STRAIGHT", AS_LINEAR),
        ("Linear Rec.709", "STRAIGHT", AS_LINEAR),
    ],
)
def test_an_image_is_shipped_in_the_colours_that_blender_shows(tmp_path, space, alpha_mode, shown, bits, packed):
    image = bpy.data.images.load(str(write_png(tmp_path / "skin.png", filled(STORED), bits)))
    image.colorspace_settings.name, image.alpha_mode = space, alpha_mode
    if packed:
        image.pack()
    project = Project(tmp_path, image)
    assert project.export() == []
    assert read_picture(project.file)[9, 8] == pytest.approx(shown, abs=2 / 255)


def test_a_path_with_backslashes_is_followed(tmp_path):
    source = write_png(tmp_path / "textures/a.png", PAINT)
    project = Project(tmp_path, bpy.data.images.load(str(source)))
    project.reopen().filepath = "//textures\\a.png"
    assert project.export() == []
    assert project.file.read_bytes() == source.read_bytes()
