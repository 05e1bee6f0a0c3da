"""What a clip is for, and what its name says about that.

Both the Loop setting Auto and the wiring of an entity ask this module, so a clip that plays for as long as a state
lasts also loops.
"""

import re
from collections.abc import Mapping
from enum import StrEnum
from functools import lru_cache


class Role(StrEnum):
    """When a mob plays a clip. The values are those of the clip's Role setting."""

    IDLE = "IDLE"
    WALK = "WALK"
    RUN = "RUN"
    SNEAK = "SNEAK"
    SWIM = "SWIM"
    FLY = "FLY"
    JUMP = "JUMP"
    FALL = "FALL"
    SIT = "SIT"
    SLEEP = "SLEEP"
    ATTACK = "ATTACK"
    HURT = "HURT"
    DEATH = "DEATH"
    LAYER = "LAYER"
    """It plays all the time, on top of the others."""
    OCCASIONAL = "OCCASIONAL"
    """It plays now and then, while the mob is idle."""


STATES = (Role.IDLE, Role.WALK, Role.RUN, Role.SNEAK, Role.SWIM, Role.FLY, Role.SIT, Role.SLEEP)
"""The roles that last for any length of time, and of which only one shows at once."""
LOOPING = (*STATES, Role.LAYER)
GAITS = (Role.WALK, Role.RUN, Role.SNEAK)
"""The roles in which the feet carry the mob over the ground."""

_WORDS = {
    Role.IDLE: ("idle",),
    Role.WALK: ("walk", "move"),
    Role.RUN: ("run", "sprint"),
    Role.SNEAK: ("sneak",),
    Role.SWIM: ("swim",),
    Role.FLY: ("fly",),
    Role.JUMP: ("jump",),
    Role.FALL: ("fall",),
    Role.SIT: ("sit",),
    Role.SLEEP: ("sleep",),
    Role.ATTACK: ("attack", "strike", "melee", "bite", "slash", "stab", "punch", "chop", "slice", "kick"),
    Role.HURT: ("hurt", "hit", "damage", "flinch"),
    Role.DEATH: ("death", "die"),
    Role.LAYER: ("layered", "additive"),
    Role.OCCASIONAL: ("fidget", "occasional"),
}
_ROLE_OF_WORD = {word: role for role, words in _WORDS.items() for word in words}
_STATE_OF_WORD = {word: role for word, role in _ROLE_OF_WORD.items() if role in STATES}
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
    "jumping": "jump",
    "falling": "fall",
    "attacking": "attack",
    "dying": "die",
}
_TRANSITIONS = {"to", "start", "begin", "enter", "stop", "end", "exit", "standup", "getup", "wake", "land", "takeoff"}
"""A name with one of these words leads into or out of a state, as "walk_to_run" does."""
_ONE_SHOTS = {
    *("attack", "bite", "chop", "combo", "kick", "punch", "slam", "slash", "slice", "stab", "strike", "swing", "swipe"),
    *("cast", "spellcast", "fire", "reload", "shoot", "throw", "block", "parry", "dodge", "roll", "dash", "jump"),
    *("fall", "fidget", "occasional", "melee"),
    *("damage", "death", "die", "flinch", "hit", "hurt", "spawn", "despawn"),
    *("open", "close", "equip", "unequip", "interact", "pick", "pickup", "use", "cheer", "roar", "taunt"),
}
_REPEATING = {"idle", "loop", "cycle"}
"""These words beat those of `_ONE_SHOTS`: "jump_idle" plays for as long as the jump lasts."""
_FILLERS = {"action", "anim", "animation", "armature", "clip", "cycle", "loop", "forward", "forwards", "alt"}
"""These words add nothing to a role."""
_DIRECTIONS = {"left", "right", "back", "backward", "backwards", "reverse", "strafe", "sideways", "up", "down", "turn"}
"""With one of these words, a state is not the plain one, as "walk_backwards" is no walk."""
_OTHER_THINGS = {
    *("lie", "lay", "lying", "dead", "pose", "crawl", "crawling", "climb", "climbing", "crouch", "crouching", "ride"),
    *("block", "blocking", "dodge", "aim", "aiming", "ranged", "shoot", "cast", "over"),
}
"""With one of these words, a clip shows something other than the role that it mentions, as "lie_idle" does."""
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


def state_named_in(name: str) -> Role | None:
    """Return the one of `STATES` that a clip's name mentions, if any. A word in its plain form counts first."""
    for word in (*words_of(own_name(name)), *_plain_words(name)):
        if word in _STATE_OF_WORD:
            return _STATE_OF_WORD[word]
    return None


def names_state_plainly(name: str) -> bool:
    """Return whether the name has a word such as "walk" itself, and not only "walking" or "walk2"."""
    return any(word in _STATE_OF_WORD for word in words_of(own_name(name)))


def role_mentioned_in(name: str) -> Role | None:
    """Return the role of a name that mentions only one, whatever its other words are."""
    roles = {_ROLE_OF_WORD[word] for word in _plain_words(name) if word in _ROLE_OF_WORD}
    # "sit_idle" is the idle of a mob that sits.
    if len(roles) == 2 and roles <= {*LOOPING, Role.OCCASIONAL}:
        roles.discard(Role.IDLE)
    return roles.pop() if len(roles) == 1 else None


def guessed_roles(names: Mapping[str, str], model: str, taken: frozenset[Role] = frozenset()) -> dict[str, Role]:
    """Return the role of each clip whose name gives it one. `names` has the clips' names by any key.

    All the plain names of a role get it, such as "Walking_A" and "zombie.walk2". If there is none, and the role is not
    `taken` by a clip that the user chose, it goes to the name with the fewest other words, such as "walk_slow".
    """
    candidates: dict[Role, dict[str, list[str]]] = {}
    for key, name in names.items():
        if guess := _guess(name, model):
            role, other_words = guess
            candidates.setdefault(role, {})[key] = other_words
    roles = {}
    for role, words_by_key in candidates.items():
        plainest = min(words_by_key.values(), key=lambda words: (len(words), words))
        for key, words in words_by_key.items():
            is_extra = role in (Role.LAYER, Role.OCCASIONAL)
            if is_extra or (words == plainest and not (words and role in taken)):
                roles[key] = role
    return roles


@lru_cache(maxsize=1024)
def _guess(name: str, model: str) -> tuple[Role, list[str]] | None:
    """Return the role that a name suggests, with those of its words that make it more than that role."""
    name = _without_owner(own_name(name), model)
    role, words = role_mentioned_in(name), _plain_words(name)
    if role is None or (_TRANSITIONS | _OTHER_THINGS).intersection(words):
        return None
    if role in STATES and (is_one_shot(name) or _DIRECTIONS.intersection(words)):
        return None
    # A single letter tells the variants of a role apart, as a number does. So does the side that a strike comes from.
    ignored = {*_WORDS[role], *_FILLERS, *words_of(model), "left", "right"}
    return role, [word for word in words if word not in ignored and len(word) > 1]


def _without_owner(name: str, model: str) -> str:
    """Return "walk" for "Armature|walk" and for "zombie.walk", and for "fly_walk" if the model is called "fly"."""
    own_words = words_of(model)
    if own_words and words_of(name)[: len(own_words)] == own_words and words_of(name) != own_words:
        rest = " ".join(words_of(name)[len(own_words) :])
        name = rest if role_mentioned_in(rest) and not re.search("[|.]", name) else name
    name = next((part for part in reversed(name.split("|")) if role_mentioned_in(part)), name)
    owner, _, rest = name.partition(".")
    says_something = (_OTHER_THINGS | _ROLE_OF_WORD.keys()).intersection(_plain_words(owner))
    return rest if role_mentioned_in(rest) and (words_of(owner) == own_words or not says_something) else name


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
    words = set(_plain_words(name))
    if state_named_in(name) or words.intersection(_WORDS[Role.LAYER]):
        return not is_one_shot(name)
    return bool(words & _VIEWS) and words <= _VIEWS | _HOLDING
