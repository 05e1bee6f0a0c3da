"""Writes `core/formats/bedrock/pack/game_names.txt` from the history of Mojang's sample packs.

Usage: python tools/write_game_names.py SAMPLES, with a clone of Mojang/bedrock-samples.
"""

import json
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

PACK = Path(__file__).resolve().parents[1] / "core/formats/bedrock/pack"
HEAD = """\
# Names that the games know, in lower case. In each section, a line has a prefix and then what can follow it.
# tools/write_game_names.py writes this file.
# Bedrock: every release in Mojang/bedrock-samples, from {first} to {last}. Mojang does not publish its materials,
# so those are the ones that its entities use, and those that Microsoft's and the Bedrock Wiki's pages on them list.
"""
DOCUMENTED_MATERIALS = """
    alpha_block alpha_block_color banner banner_pole beacon_beam beacon_beam_transparent charged_creeper conduit_wind
    entity entity_alphablend entity_alphablend_nocolorentity_static entity_alphatest entity_alphatest_change_color
    entity_alphatest_change_color_glint entity_alphatest_glint entity_alphatest_glint_item
    entity_alphatest_multicolor_tint entity_alphatest_one_sided entity_beam entity_beam_additive entity_change_color
    entity_change_color_glint entity_custom entity_dissolve_layer0 entity_dissolve_layer1 entity_emissive
    entity_emissive_alpha entity_emissive_alpha_one_sided entity_emissive_layer entity_flat_color_line entity_glint
    entity_lead_base entity_loyalty_rope entity_multitexture entity_multitexture_alpha_test
    entity_multitexture_alpha_test_color_mask entity_multitexture_color_mask entity_multitexture_masked
    entity_multitexture_multiplicative_blend entity_nocull entity_static guardian_ghost item_in_hand
    item_in_hand_entity_alphatest item_in_hand_entity_alphatest_color item_in_hand_glint item_in_hand_multicolor_tint
    map map_decoration map_marker moving_block moving_block_alpha moving_block_alpha_seasons
    moving_block_alpha_single_side moving_block_blend moving_block_double_side moving_block_seasons opaque_block
    opaque_block_color opaque_block_color_uv2 particles_add particles_alpha particles_base particles_blend
    particles_opaque
"""
"""Those of the two pages, and "entity_static" and "entity_alphatest_one_sided", which published packs use."""
_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_IDENTIFIER = re.compile(r'"((?:geometry|animation|controller)\.[\w.-]+)(?::[\w.]+)?"')
_QUERY = re.compile(r"\b(?:q|query)\.(\w+)")
_COMPONENT = re.compile(r'id="(minecraft:[\w.]+)')
_KEY = re.compile(r'"(minecraft:[\w.]+)"\s*:')
_DEFINITIONS = ("models", "animations", "animation_controllers", "render_controllers")


def git(repository: str, *arguments: str) -> str:
    """Return what a git command prints."""
    result = subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=True)
    return result.stdout.decode("utf-8-sig", errors="replace")


def versions(repository: str, *paths: str) -> Iterator[str]:
    """Yield the text of each version that the files at these paths have had, in lower case."""
    log = git(repository, "log", "HEAD", "--raw", "--no-abbrev", "--no-renames", "--format=", "--", *paths)
    for blob in {line.split()[3] for line in log.splitlines() if line} - {"0" * 40}:
        yield git(repository, "cat-file", "blob", blob).lower()


def documents(repository: str, *paths: str) -> Iterator[dict[str, Any]]:
    """Yield the JSON of each version of the files at these paths."""
    for text in versions(repository, *paths):
        yield json.loads(_COMMENT.sub(lambda match: match[1] or "", text))


def bedrock_names(samples: str) -> dict[str, set[str]]:
    """Return the names of each section that concerns Bedrock."""
    names: dict[str, set[str]] = defaultdict(set)
    names["material"].update(DOCUMENTED_MATERIALS.split())
    for document in documents(samples, "metadata/molang_modules"):
        names["query"].update(query["name"] for query in document["queries"])
    for document in documents(samples, "resource_pack/sounds/sound_definitions.json"):
        names["sound"].update(document.get("sound_definitions", document))
    for document in documents(samples, "resource_pack/particles"):
        names["particle"].add(document["particle_effect"]["description"]["identifier"])
    for document in documents(samples, "resource_pack/entity", "resource_pack/attachables"):
        description = (document.get("minecraft:client_entity") or document["minecraft:attachable"])["description"]
        names["material"].update(description.get("materials", {}).values())
        text = json.dumps(description)
        names["query"].update(f"query.{name}" for name in _QUERY.findall(text))
        names["other"].update(_IDENTIFIER.findall(text))
    for folder in _DEFINITIONS:
        prefix = "geometry." if folder == "models" else ("animation.", "controller.")
        for text in versions(samples, f"resource_pack/{folder}"):
            names["query"].update(f"query.{name}" for name in _QUERY.findall(text))
            names["other"].update(name for name in _IDENTIFIER.findall(text) if name.startswith(prefix))
    names["other"].update(textures(samples))
    return names | behavior_names(samples)


def behavior_names(samples: str) -> dict[str, set[str]]:
    """Return the names of each section that concerns behaviour packs."""
    names: dict[str, set[str]] = defaultdict(set)
    modules = "metadata/vanilladata_modules"
    for document in documents(samples, f"{modules}/mojang-items.json", f"{modules}/mojang-blocks.json"):
        names["item"].update(entry["name"] for entry in document["data_items"])
    for document in documents(samples, "behavior_pack/biomes"):
        tags = document["minecraft:biome"]["components"].get("minecraft:tags", {})
        names["biome"].update(tags.get("tags", ()))
    for section_name, atlas in (("icon", "item"), ("terrain", "terrain")):
        for document in documents(samples, f"resource_pack/textures/{atlas}_texture.json"):
            names[section_name].update(name for name in document["texture_data"] if " " not in name)
    for document in documents(samples, "behavior_pack/entities"):
        entity = document["minecraft:entity"]
        for components in (entity.get("components"), *(entity.get("component_groups") or {}).values()):
            names["component"].update(components or ())
    for text in versions(samples, "documentation/Entities.html"):
        names["component"].update(_COMPONENT.findall(text))
    for kind, page in (("item", "Item"), ("block", "Blocks")):
        sources = (f"documentation/{page}.html", f"metadata/json_schemas/server/{kind}", f"behavior_pack/{kind}s")
        for text in versions(samples, *sources):
            names[f"{kind} component"].update(_KEY.findall(text), _COMPONENT.findall(text))
    log = git(samples, "log", "HEAD", "--name-only", "--no-renames", "--format=", "--", "behavior_pack/loot_tables")
    names["loot"].update(line.removeprefix("behavior_pack/").removesuffix(".json") for line in log.lower().split())
    return names


def textures(samples: str) -> Iterator[str]:
    """Yield the path of each texture, apart from those of the interface and the maps that only lighting reads."""
    log = git(samples, "log", "HEAD", "--name-only", "--no-renames", "--format=", "--", "resource_pack/textures")
    for line in log.lower().splitlines():
        path, _, suffix = line.removeprefix("resource_pack/").rpartition(".")
        is_for_lighting = path.endswith(("_mer", "_mers", "_normal", "_heightmap"))
        is_left_out = is_for_lighting or " " in path or path.startswith(("textures/ui/", "textures/gui/"))
        if suffix in ("png", "tga", "jpg") and not is_left_out:
            yield path


def section(title: str, names: Iterable[str]) -> Iterator[str]:
    """Yield the lines of a section. A prefix ends at a name's last dot, colon or slash, and "-" stands for none."""
    endings = defaultdict(list)
    for name in sorted(names):
        ending = re.split("[.:/]", name)[-1] or name
        endings[name.removesuffix(ending) or "-"].append(ending)
    yield f"[{title}]"
    for prefix in sorted(endings):
        yield " ".join([prefix, *endings[prefix]])


def main(samples: str) -> None:
    """Write the file."""
    names = bedrock_names(samples)
    for line in (PACK / "vanilla_names.txt").read_text(encoding="utf-8").splitlines():
        prefix, *endings = line.split()
        names["other"].difference_update(prefix + ending for ending in endings)

    releases = list(json.loads(git(samples, "show", "HEAD:version.json")))
    lines = [line for title in sorted(names) for line in section(title, names[title])]
    text = HEAD.format(first=releases[-1], last=releases[1]) + "\n".join(lines) + "\n"
    (PACK / "game_names.txt").write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
