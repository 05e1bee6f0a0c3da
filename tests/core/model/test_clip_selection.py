"""Which clips an export writes."""

from dataclasses import dataclass

from blockrig.core.model.clip_selection import ClipChoice, select, share_among_variants
from blockrig.core.report import codes


@dataclass
class Candidate:
    name: str
    is_switched_on: bool = True
    why_skipped: object = None


SKIPPED = codes.ACTION_SKIPPED("It belongs to another armature.")
CANDIDATES = [Candidate("walk"), Candidate("draft", False), Candidate("other", True, SKIPPED), Candidate("sit")]


def names(candidates):
    return [candidate.name for candidate in candidates]


def test_without_names_the_own_clips_that_are_switched_on_are_chosen():
    selection = select(CANDIDATES, [Candidate("scene")], None, "mob")
    assert names(selection.chosen) == ["walk", "sit", "scene"]
    assert names(selection.every_clip) == ["walk", "draft", "sit", "scene"]
    assert (selection.not_chosen, selection.findings) == ([], [SKIPPED])


def test_a_name_chooses_even_a_clip_that_is_switched_off_or_skipped():
    selection = select(CANDIDATES, [], ["other", "sit", "draft"], "mob")
    assert names(selection.chosen) == ["draft", "sit", "other"]
    assert names(selection.switched_on) == ["walk", "sit"]
    assert names(selection.not_chosen) == ["walk"]
    assert selection.findings == []


def test_an_empty_list_of_names_chooses_only_the_extra_clips():
    assert names(select(CANDIDATES, [Candidate("scene")], [], "mob").chosen) == ["scene"]


def test_an_unknown_name_is_an_error_that_lists_the_clips():
    (error,) = select(CANDIDATES, [], ["wlak"], "mob").findings
    assert (error.code, error.clip) == ("unknown-action", "wlak")
    assert '"walk", "draft", "sit"' in error.message


def test_each_model_gets_its_own_names_and_the_main_model_gets_the_unknown_ones():
    choice = ClipChoice(["walk", "fly", "both", "typo"])
    main, variant = share_among_variants(choice, [{"walk", "both"}, {"fly", "both"}])
    assert (main.names, variant.names) == (["walk", "both", "typo"], ["fly", "both"])


def test_only_the_main_model_gets_the_nla_clip():
    choice = ClipChoice(scene_clip="scene", nla_clip="strips")
    assert share_among_variants(choice, [{"walk"}, {"fly"}]) == [choice, ClipChoice(scene_clip="scene")]
