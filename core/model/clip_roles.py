"""What a clip's name says about it: a state that lasts, such as walking, or something that happens once.

Both the Loop setting Auto and the wiring of an entity ask this module, so a clip that plays for as long as a state
lasts also loops.
"""

import re
from enum import Enum


class Role(Enum):
    """A state that lasts. The value has the words that name it. A later state beats an earlier one in the game."""

    IDLE = ("idle",)
    WALK = ("walk", "move")
    RUN = ("run", "sprint")
    SNEAK = ("sneak",)
    SWIM = ("swim",)
    FLY = ("fly",)
    SIT = ("sit",)
    SLEEP = ("sleep",)


_ROLE_OF_WORD = {word: role for role in Role for word in role.value}
_OTHER_FORMS = {
    "idling": "idle",
    "walking": "walk",
    "walkcycle": "walk",
    "moving": "move",
    "running": "run",
    "runcycle": "run",
    "sprinting": "sprint",
    "sneaking": "sneak",
    "swimming": "swim",
    "flying": "fly",
    "sitting": "sit",
    "sleeping": "sleep",
}
_TRANSITIONS = {"to", "start", "begin", "enter", "stop", "end", "exit", "standup", "getup", "wake", "land", "takeoff"}
"""A name with one of these words leads into or out of a state, as "walk_to_run" does."""
_ONE_SHOTS = {
    *("attack", "bite", "chop", "combo", "kick", "punch", "slam", "slash", "slice", "stab", "strike", "swing", "swipe"),
    *("cast", "spellcast", "fire", "reload", "shoot", "throw", "block", "parry", "dodge", "roll", "dash", "jump"),
    *("damage", "death", "die", "flinch", "hit", "hurt", "spawn", "despawn"),
    *("open", "close", "equip", "unequip", "interact", "pick", "pickup", "use", "cheer", "roar", "taunt"),
}
_REPEATING = {"idle", "loop", "cycle"}
"""These words beat those of `_ONE_SHOTS`: "jump_idle" plays for as long as the jump lasts."""
_VIEWS = {"person", "firstperson", "thirdperson", "fp", "tp"}
_HOLDING = {"first", "third", "1st", "3rd", "view", "hold", "held", "wield", "pose", "main", "off", "hand"}


def own_name(name: str) -> str:
    """Return a clip's name without the "animation.model." that an imported one starts with."""
    return name.split(".", 2)[-1] if name.startswith("animation.") else name


def words_of(name: str) -> list[str]:
    """Return the lower-case words of a name such as "walk_fast" or "WalkFast"."""
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _plain_words(name: str) -> list[str]:
    """Return the words of the clip's own name, with "walk" for "walk2" and for "walking"."""
    stems = [word.rstrip("0123456789") for word in words_of(own_name(name))]
    return [_OTHER_FORMS.get(stem, stem) for stem in stems if stem]


def role_of(name: str) -> Role | None:
    """Return the state that a clip's name mentions, if any. A word in its plain form counts before any other."""
    for word in (*words_of(own_name(name)), *_plain_words(name)):
        if word in _ROLE_OF_WORD:
            return _ROLE_OF_WORD[word]
    return None


def names_role_plainly(name: str) -> bool:
    """Return whether the name has a word such as "walk" itself, and not only "walking" or "walk2"."""
    return any(word in _ROLE_OF_WORD for word in words_of(own_name(name)))


def is_one_shot(name: str) -> bool:
    """Return whether the name says that the clip happens once, as "attack", "run_attack" and "sit_down" do."""
    words = set(_plain_words(name))
    if words & _TRANSITIONS:
        return True
    if words & _REPEATING:
        return False
    # One can fly or swim up and down for any length of time, but not sit or lie down.
    changes_posture = words & {"up", "down"} and words & {"sit", "sleep", "lie", "lay", "stand", "get"}
    return bool(changes_posture or words & _ONE_SHOTS)


def is_lasting(name: str) -> bool:
    """Return whether the name is that of a state, or of the pose in which an item is held in one view."""
    if role_of(name):
        return not is_one_shot(name)
    words = set(_plain_words(name))
    return bool(words & _VIEWS) and words <= _VIEWS | _HOLDING
