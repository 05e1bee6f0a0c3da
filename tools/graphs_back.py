"""Makes a node tree of each animation controller of some packs, and counts those that come back with their meaning.

    python tools/graphs_back.py FOLDER...

Each comes back twice. "Unedited" is what an export writes, and must be the same JSON. "From the nodes alone" forgets
the imported text, as if every field had been typed again, and must have the same states, with Molang that parses to
the same tree. The status is 1 if any controller differs.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.loading import load_package

load_package().register()

from blockrig.core.files.json_node import Node  # noqa: E402
from blockrig.core.files.json_read import NOWHERE  # noqa: E402
from blockrig.core.formats.bedrock.states.graph import controller_of, graph_of  # noqa: E402
from blockrig.core.molang.parser import parse  # noqa: E402
from blockrig.core.molang.tree import MolangError  # noqa: E402
from blockrig.core.report.findings import Report  # noqa: E402
from blockrig.scene.bedrock.states.build import add_graph  # noqa: E402
from blockrig.scene.bedrock.states.read import read_graphs, state_nodes  # noqa: E402
from support import normalising, scenes  # noqa: E402

COLUMNS = ("Controllers", "States", "Transitions", "Unedited", "From the nodes alone")
NOT_ON_A_NODE = ("variables",)
"""A node keeps these as they were imported, and offers no field for them."""


def plain_tree(tree):
    """Return Molang's tree without its spelling, and with conditions that are joined by && in one list."""
    if set(tree.operators) == {"&&"}:
        parts = [plain_tree(child) for child in tree.children]
        return ["&&", *(each for part in parts for each in (part[1:] if part[0] == "&&" else [part]))]
    return [tree.kind, tree.value, tree.operators, [plain_tree(child) for child in tree.children]]


def meaning_of_molang(value):
    """Return a value that is equal for two ways to write the same Molang."""
    text = value if isinstance(value, str) else str(float(value))
    try:
        return plain_tree(parse(text))
    except MolangError:
        return text.strip()


def meaning_of_state(state):
    """Return a value that is equal for two ways to write the same state."""
    meaning = {key: value for key, value in state.items() if value and key not in NOT_ON_A_NODE}
    for key in meaning.keys() & {"animations", "transitions"}:
        entries = [{each: 1} if isinstance(each, str) else each for each in meaning[key]]
        meaning[key] = [(name.lower(), meaning_of_molang(value)) for each in entries for name, value in each.items()]
    for key in meaning.keys() & {"on_entry", "on_exit"}:
        meaning[key] = [meaning_of_molang(line) for line in meaning[key]]
    return meaning


def meaning_of(controller):
    """Return a value that is equal for two ways to write the same controller."""
    states = {name.lower(): meaning_of_state(state) for name, state in controller["states"].items()}
    return controller.get("initial_state", "default").lower(), states


def counts_for(identifier, controller):
    """Return what a controller adds to each column."""
    scenes.reset()
    armature = scenes.rig()
    tree = add_graph(armature, graph_of("graph", Node(controller, NOWHERE), identifier)).tree

    def written(imported):
        (graph,) = read_graphs(armature, Report())
        return controller_of(graph, lambda played: [played.short_name], imported)

    is_same = written(controller) == controller
    for node in state_nodes(tree):
        node.imported = ""
    means_the_same = meaning_of(written({})) == meaning_of(controller)
    if not (is_same and means_the_same):
        print(f"{identifier} differs {'when it is made from the nodes alone' if is_same else 'although unedited'}.")
    states = controller["states"].values()
    transitions = sum(len(state.get("transitions", ())) for state in states)
    return dict(zip(COLUMNS, (1, len(states), transitions, is_same, means_the_same), strict=True))


def main():
    """Print a table of counts for each folder, and return whether any controller differs."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    counts = {folder: Counter() for folder in parser.parse_args().folders}
    for folder, count in counts.items():
        for path in sorted(folder.glob("**/animation_controllers/**/*.json")):
            for identifier, controller in normalising.load(path).get("animation_controllers", {}).items():
                count.update(counts_for(identifier, controller))
    print(f"\n| Folder | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    for folder, count in counts.items():
        print(f"| {folder.name} | {' | '.join(str(count[column]) for column in COLUMNS)} |")
    return any(count[column] < count["Controllers"] for count in counts.values() for column in COLUMNS[-2:])


if __name__ == "__main__":
    sys.exit(main())
