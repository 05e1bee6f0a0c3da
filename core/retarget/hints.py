"""What the name of a bone suggests. Names mislead, so each hint only tips the balance between shapes."""

import re

from ..model.bone_names import words_of

_PATTERNS = {
    "arm": "arm|shoulder|clavicle|collar|elbow|wrist|hand|humerus",
    "leg": "leg|thigh|knee|shin|calf|foot|ankle|femur",
    "no limb": r"wing|\bear|tail|skirt|hair|cape|coat|antenna|horn",
    "upper arm": r"upper ?arm|up ?arm|humerus|^(?!.*(fore|low|twist)).*arm",
    "lower arm": "fore ?arm|lower ?arm|low ?arm|elbow",
    "end of arm": r"(hand|wrist)$",
    "upper leg": r"thigh|upper ?leg|up ?leg|femur|\bhip$",
    "lower leg": "shin|calf|knee|lower ?leg|low ?leg|tibia",
    "end of leg": "foot|ankle",
    "holder": r"\b(tool|item|weapon|prop|slot|handslot)\b",
    "head": r"\bhead$",
}
_SIDE_WORDS = {"l": 1, "left": 1, "r": -1, "right": -1}


def suggests(name: str, hint: str) -> bool:
    """Return whether a name has a word for one of the hints in `_PATTERNS`."""
    text = " ".join(word for word in words_of(name) if word not in _SIDE_WORDS)
    return re.search(_PATTERNS[hint], text) is not None


def side_of(name: str) -> int:
    """Return 1 for the name of a bone on the left, -1 for one on the right, and 0 if it does not say."""
    for word in words_of(name):
        if word in _SIDE_WORDS:
            return _SIDE_WORDS[word]
        if word.startswith(("left", "right")):
            return 1 if word.startswith("left") else -1
    return 0
