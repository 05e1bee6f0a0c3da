"""Imports each entity and attachable of some packs, exports it back, and counts those that change nothing.

    python tools/export_back.py FOLDER... [--base PACK] [--every N] [--only TEXT] [--geometries]

It works on copies. The judge is `tests/support/pack_judge.py`, which shares no code with the add-on. In addition,
`check` must find no new fault in the pack. The status is 1 if any entity changed something.

With `--geometries`, it takes each model of a GeckoLib mod and each geometry of a block instead. There, any file that
gets other bytes counts as a change.
"""

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from functools import cached_property
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.loading import load_package

load_package().register()

import bpy  # noqa: E402

from blockrig import api  # noqa: E402
from support import normalising, pack_judge, scenes  # noqa: E402

ROOTS = {"entity": "minecraft:client_entity", "attachables": "minecraft:attachable"}
COLUMNS = ("Models", "No model", "Refused", "Changed", "Same in the game", "Same bytes")


def descriptions_in(pack):
    """Yield the folder and the description of each client entity and attachable."""
    for folder, root in ROOTS.items():
        for path in sorted(pack.glob(f"{folder}/**/*.json")):
            try:
                yield folder, normalising.load(path)[root]["description"]
            except (ValueError, KeyError, TypeError):
                continue


class PackCopy:
    """A copy of one pack, without the sounds and the pictures that no entity names."""

    def __init__(self, source, folder):
        self.folder = folder
        named = {path.lower() for _, each in descriptions_in(source) for path in each.get("textures", {}).values()}
        for path in source.rglob("*"):
            name = path.relative_to(source)
            is_named = name.with_suffix("").as_posix().lower() in named or name.as_posix().lower() in named
            is_text = path.suffix in (".json", ".material") and name.parts[0] not in ("ui", "textures")
            if path.is_file() and (is_named or is_text or path.name in ("en_US.lang", "pack_icon.png")):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, folder / name)
        self.files = pack_judge.files_in(folder)

    def faults(self):
        """Return what `check` faults, without the files, since a definition may move to another."""
        report = api.check_files(self.folder)
        return Counter((finding.code, finding.message) for finding in (*report.errors, *report.warnings))

    @cached_property
    def old_faults(self):
        """What `check` faults in the pack as it came. It must first be asked while the copy is so."""
        return self.faults()

    def export_back(self, entity, kind, geometry, base):
        """Return the columns that the entity counts for, and a line for each thing that went wrong."""
        scenes.reset()
        try:
            api.import_files([*base, self.folder], entity=entity)
        except api.BlockrigError as error:
            is_elsewhere = error.report.errors[0].code == "missing-geometry"
            return ["No model" if is_elsewhere else "Refused"], [] if is_elsewhere else [str(error)]
        try:
            api.export(bpy.context.active_object, "bedrock", out=self.folder, pack=kind)
        except api.BlockrigError as error:
            return ["Refused"], [str(error)]
        after = pack_judge.files_in(self.folder)
        if after == self.files:
            self.restore(after)
            return ["Same in the game", "Same bytes"], []
        faults = self.faults()
        self.restore(after)
        lines = list(pack_judge.differences(self.files, after, geometry))
        lines += [f"check: {code}: {message}" for code, message in faults - self.old_faults]
        return ["Changed" if lines else "Same in the game"], lines

    def restore(self, after):
        """Put the copy back as it came."""
        for path in list(self.folder.rglob("*")):
            name = path.relative_to(self.folder).as_posix()
            if path.is_file() and name not in self.files:
                path.unlink()
        for name, content in self.files.items():
            if after.get(name) != content:
                (self.folder / name).write_bytes(content)


def entities_of(pack):
    """Return the kind of pack and the default geometry of each entity, by the name under which it is imported."""

    def version(pair):
        return [int(part) for part in pair[1].get("min_engine_version", "0").split(".")]

    found = sorted(descriptions_in(pack), key=version)
    mobs = {each["identifier"] for folder, each in found if folder == "entity"}
    entities = {}
    for folder, each in found:
        name, geometries = each["identifier"], each.get("geometry", {})
        kind = "entity" if folder == "entity" else "armor" if "armor" in str(each.get("materials")) else "item"
        name += " (attachable)" if kind != "entity" and name in mobs else ""
        entities[name] = kind, geometries.get("default", next(iter(geometries.values()), ""))
    return dict(sorted(entities.items()))


def count_in(folder, base, options):
    """Return how many entities of the packs below a folder count for each column, and print each result."""
    packs = sorted({path.parent for name in ROOTS for path in folder.rglob(name) if path.is_dir()})
    jobs = [(pack, name, *each) for pack in packs for name, each in entities_of(pack).items()]
    jobs = [job for job in jobs if any(text in job[1] for text in options.only)][:: options.every]
    count = Counter()
    for pack in dict.fromkeys(pack for pack, *_ in jobs):
        with tempfile.TemporaryDirectory() as temporary:
            copy = PackCopy(pack, Path(temporary, "pack"))
            below = [] if base and options.base.samefile(pack) else base
            for _, name, kind, geometry in (job for job in jobs if job[0] == pack):
                columns, lines = copy.export_back(name, kind, geometry, below)
                count.update(["Models", *columns])
                print(f"{pack.name} {name}: {columns[-1]}", *lines, sep="\n    ", flush=True)
    return count


def geometry_back(pack, file, copy):
    """Return the columns that a mod's model or a block counts for, and a line for each thing that changed."""
    before = pack_judge.files_in(copy)
    scenes.reset()
    try:
        if (pack / "assets").is_dir():
            api.import_files(pack, geometry=file.name.partition(".")[0])
            api.export(to="geckolib", out=copy, pack="entity")
        else:
            api.import_files(file)
            api.export(out=copy)
    except api.BlockrigError as error:
        return ["Refused"], [str(error)]
    after = pack_judge.files_in(copy)
    changed = sorted(name for name in before | after if before.get(name) != after.get(name))
    if changed:
        shutil.rmtree(copy)
        shutil.copytree(pack, copy)
    return ["Changed"] if changed else ["Same in the game", "Same bytes"], changed


def count_geometries_in(folder, _base, options):
    """Return how many models of the mods and blocks below a folder count for each column, and print each result."""
    jobs = [(top.parents[2], file) for top in folder.glob("**/assets/*/geo") for file in top.rglob("*.json")]
    jobs += [(top.parents[1], file) for top in folder.glob("**/models/blocks") for file in top.rglob("*.json")]
    jobs = [job for job in sorted(jobs) if any(text in job[1].name for text in options.only)][:: options.every]
    count = Counter()
    for pack in dict.fromkeys(pack for pack, _ in jobs):
        with tempfile.TemporaryDirectory() as temporary:
            copy = shutil.copytree(pack, Path(temporary, "pack"))
            for _, file in (job for job in jobs if job[0] == pack):
                columns, lines = geometry_back(pack, file, copy)
                count.update(["Models", *columns])
                print(f"{pack.name} {file.name}: {columns[-1]}", *lines, sep="\n    ", flush=True)
    return count


def main():
    """Print a table of counts for each folder, and return whether any entity changed something or was refused."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--base", type=Path, help="a pack that supplies what the others lack, such as the game's own")
    parser.add_argument("--every", type=int, default=1, help="try only every Nth entity")
    parser.add_argument("--only", nargs="+", default=[""], help="try only the entities with one of these in their id")
    parser.add_argument("--geometries", action="store_true", help="try the models of mods and of blocks instead")
    options = parser.parse_args()
    counter = count_geometries_in if options.geometries else count_in

    rows = []
    with tempfile.TemporaryDirectory() as temporary:
        # The copy has fewer files, and so is quicker to import from.
        base = [PackCopy(options.base, Path(temporary)).folder] if options.base else []
        for folder in options.folders:
            rows.append((folder, counter(folder, base, options)))
    print(f"\n| Folder | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    for folder, count in rows:
        print(f"| {folder.name} | {' | '.join(str(count[column]) for column in COLUMNS)} |")
    return any(count["Changed"] or count["Refused"] for _, count in rows)


if __name__ == "__main__":
    sys.exit(main())
