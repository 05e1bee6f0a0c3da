"""Merges the bones that a geometry states with those that it inherits, and sorts them with the parents first."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from ....files.json_node import Node
from ....report import codes
from ....report.findings import BlockrigError, Report


@dataclass
class MergedBone:
    """The unread JSON of one bone. Each field comes from the last geometry that states it, and the cubes add up."""

    node: Node
    """The place where the bone is first stated."""
    fields: dict[str, Node] = field(default_factory=dict)
    cubes: list[Node] = field(default_factory=list)

    def __getitem__(self, key: str) -> Node:
        return self.fields.get(key, self.node[key])

    @property
    def name(self) -> str:
        """The bone's name, as the last geometry spells it."""
        return self["name"].text()


def merge_bones(geometries: Iterable[Node], report: Report) -> dict[str, MergedBone]:
    """Return the bones by their names in lower case. Each of the `geometries` inherits from the one before it."""
    bones: dict[str, MergedBone] = {}
    for geometry in geometries:
        for name, node in _uniquely_named(geometry["bones"]):
            bone = bones.setdefault(name.lower(), MergedBone(node))
            bone.fields |= {key: value for key, value in node.members() if value}
            if node["reset"].flag():
                bone.cubes = []
            bone.cubes += node["cubes"].items()
            stated_name = node["name"].text()
            if name != stated_name:
                bone.fields["name"] = replace(node["name"], value=name)
                finding = node["name"].finding(
                    'An earlier bone is also named "{name}", so this one is read as "{new_name}". '
                    'Clips for "{name}" will move only the earlier bone.',
                    codes.ODD_FILE,
                    args={"name": stated_name, "new_name": name},
                    remedy="If that is not what you want, give each bone its own name in the file.",
                )
                report.add(finding)
    return bones


def _uniquely_named(bones: Node) -> Iterator[tuple[str, Node]]:
    """Yield each bone of one geometry with a name that no earlier one has: "arm", then "arm_", "arm_2" and so on."""
    taken: set[str] = set()
    repeats: Counter[str] = Counter()
    for node in bones.items():
        stated_name = node["name"].text()
        if not stated_name:
            raise node["name"].invalid("A bone must have a name, but this one is empty.")
        name = stated_name
        while name.lower() in taken:
            repeats[stated_name.lower()] += 1
            count = repeats[stated_name.lower()]
            name = f"{stated_name}_" if count == 1 else f"{stated_name}_{count}"
        taken.add(name.lower())
        yield name, node


def parents_first(bones: dict[str, MergedBone], report: Report) -> list[tuple[MergedBone, str | None]]:
    """Return each bone with its parent's name, as the parent itself spells it. Parents come before their children."""
    parents = _parent_keys(bones, report)
    ordered: dict[str, None] = {}
    for start in bones:
        # These are the bone and those of its ancestors that are not in place yet, in a dictionary as an ordered set.
        pending: dict[str, None] = {}
        key = start
        while key and key not in ordered:
            if key in pending:
                template = 'The parents of the bone "{bone}" run in a circle, so it is its own ancestor.'
                raise BlockrigError(bones[key]["parent"].finding(template, args={"bone": key}))
            pending[key] = None
            key = parents[key]
        ordered |= dict.fromkeys(reversed(pending))

    names = {key: bone.name for key, bone in bones.items()}
    return [(bones[key], names.get(parents[key])) for key in ordered]


def _parent_keys(bones: dict[str, MergedBone], report: Report) -> dict[str, str]:
    """Return the name of each bone's parent in lower case. It is empty for a root, and where the parent is unusable."""
    parents = {key: bone["parent"].text("").lower() for key, bone in bones.items()}
    for key, parent in parents.items():
        if parent == key:
            template = 'The bone "{bone}" is its own parent, so it is read as a root bone.'
        elif parent and parent not in bones:
            template = 'The parent "{parent}" of the bone "{bone}" does not exist, so the bone is read as a root bone.'
        else:
            continue
        args = {"bone": bones[key].name, "parent": parent}
        remedy = 'If it should follow another bone, correct its "parent" in the file.'
        report.add(bones[key]["parent"].finding(template, codes.ODD_FILE, args=args, remedy=remedy))
        parents[key] = ""
    return parents
