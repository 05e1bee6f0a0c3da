"""The flags of `blockrig preview`, on the examples."""

import pytest

from blockrig import api, cli
from blockrig.scene import examples
from support.packs import pixels
from support.png_frames import frames_of


def preview(folder, *flags):
    assert cli.main(["preview", str(folder / "pack"), "--out", str(folder / "a.png"), *flags]) == 0
    return frames_of((folder / "a.png").read_bytes())


def test_the_fox_walks_in_a_loop_and_sits_when_it_is_told_to(tmp_path):
    examples.build("bedrock")
    api.export(out=tmp_path / "pack", pack="entity")
    frames, seconds = preview(tmp_path, "--scenario", "walk", "--animated")
    assert sum(seconds) == pytest.approx(0.5) and (frames[0, 18:] != frames[5, 18:]).any()
    assert (pixels(tmp_path / "a.png") == frames[0]).all()
    (standing,), _ = preview(tmp_path)
    (sitting,), _ = preview(tmp_path, "--set", "q.is_sitting=1", "--view", "third")
    assert (standing[18:] != sitting[18:]).any(axis=-1).mean() > 0.1


def test_the_mallet_is_seen_in_first_person_at_the_lower_right(tmp_path):
    examples.build("item")
    api.export(out=tmp_path / "pack", pack="item")
    (picture,), _ = preview(tmp_path, "--view", "first")
    rows, columns = (picture[..., 0] > 2 * picture[..., 2]).nonzero()
    assert picture.shape == (530, 910, 4) and rows.mean() > 400 and columns.mean() > 500


@pytest.mark.parametrize(("kind", "to"), [("bedrock", "geckolib"), ("epicfight", "epicfight")])
def test_the_clips_of_a_mod_are_animated_but_have_no_scenario(tmp_path, kind, to):
    examples.build(kind)
    name = api.export(to=to, out=tmp_path / "pack").clips[0].name
    frames, _ = preview(tmp_path, "--clip", name.rpartition("/")[2], "--animated")
    assert (frames[0, 18:] != frames[5, 18:]).any()
    with pytest.raises(api.BlockrigError, match="--scenario needs a Bedrock"):
        api.preview(tmp_path / "pack", out=tmp_path / "b.png", scenario="walk")


def test_the_sheet_of_all_clips_has_a_row_for_each_action_and_none_for_a_mask(tmp_path):
    examples.build("bedrock")
    api.export(out=tmp_path / "pack", pack="entity")
    (two_rows,), _ = preview(tmp_path, "--clip", "walk")
    (every,), _ = preview(tmp_path, "--clip", "all")
    assert len(every) == 8 * len(two_rows) / 2
