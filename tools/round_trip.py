"""Imports every geometry and clip below some folders, exports it again, and prints how close both came.

    python tools/round_trip.py FOLDER...

The judges are the tests' own players, which share no code with the add-on. The status is 1 if anything missed.
"""

import json
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.loading import load_package

load_package().register()

import bpy  # noqa: E402

from blockrig import api  # noqa: E402
from support import bedrock_game, normalising, round_trips, scenes  # noqa: E402
from support.exports import Export  # noqa: E402

BOUNDS = {"px or texel": 0.01, "°": 0.5, "px": 0.25, "texts changed": 0}


class Survey:
    """The round trips of every geometry and clip below one folder, with their figures and their misses."""

    def __init__(self, folder):
        self.documents = {path: normalising.load(path) for path in sorted(folder.rglob("*.json"))}
        self.documents = {path: each for path, each in self.documents.items() if isinstance(each, dict)}
        self.geometries = [
            (path, *found) for path, each in self.documents.items() for found in normalising.geometries_in(each)
        ]
        self.library = {name: (parent, geometry) for _, name, parent, geometry in self.geometries}
        self.plain = {
            (path, name): normalising.plain(parent, each, self.library) for path, name, parent, each in self.geometries
        }
        self.results, self.misses = defaultdict(list), []

    def run(self):
        for path, name in self.plain:
            self.attempt("Geometry, exported again", f"{path.name} {name}", self.geometry, path, name)
        for path, document in self.documents.items():
            if isinstance(document.get("animation"), list):
                self.attempt("Epic Fight clip", path.name, self.epic_fight, path, document)
            for name, clip in document.get("animations", {}).items():
                kind = "Clip with Molang" if molang_in(clip) else "Numeric clip"
                self.attempt(kind, f"{path.name} {name}", self.clip, path, name, clip)

    def attempt(self, kind, name, judge, *arguments):
        scenes.reset()
        try:
            figures = judge(*arguments)
        except api.BlockrigError as error:
            self.results[kind].append(None)
            self.misses.append(f"{name}: {error}")
            return
        over = [
            f"{label}: {value:.3f}" for label, value in figures.items() if value > BOUNDS[label.rpartition(", ")[2]]
        ]
        self.results[kind].append(None if over else figures)
        if over:
            self.misses.append(f"{name}: {'; '.join(over)}")

    def geometry(self, path, name):
        api.import_files([path], name)
        return {"px or texel": round_trips.face_mismatch(self.plain[path, name], Export().geometry)}

    def clip(self, path, name, clip):
        """Return the clip's errors on the geometry that has most of its bones. Its file's name breaks a tie."""
        wanted = {bone.lower() for bone in clip.get("bones", ())}

        def fit(key):
            shared = wanted & {bone["name"].lower() for bone in self.plain[key]["bones"]}
            return len(shared), key[0].name.partition(".")[0] == path.name.partition(".")[0]

        model = max(self.plain, key=fit)
        api.import_files([model[0]], model[1])
        armature, geometry = bpy.context.active_object, self.plain[model]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, path.name).write_text(json.dumps({"animations": {name: clip}}))
            api.import_files([Path(folder, path.name)])
        export = Export(armature, "geckolib" if "vector" in json.dumps(clip) else "bedrock")
        written = export.clip
        if texts := molang_in(clip):
            return {"texts changed": float(texts != molang_in(written))}
        imported = round_trips.bedrock_error(armature, geometry, clip)
        exported = round_trips.playback_error(
            armature,
            lambda time: bedrock_game.deformations(export.geometry, written, time),
            avoid=round_trips.steps_of(clip),
        )
        return dict(zip(("import, °", "import, px", "export, °", "export, px"), (*imported, *exported), strict=True))

    def epic_fight(self, path, document):
        api.import_files([path])
        armature = bpy.context.active_object
        figures = (
            *round_trips.epic_error(armature, document),
            *round_trips.epic_error(armature, Export(armature, "epicfight").clip),
        )
        return dict(zip(("import, °", "import, px", "export, °", "export, px"), figures, strict=True))


def molang_in(clip):
    """Return the channels of a clip that have Molang, by their lower-case bone and their name."""

    def has_text(value):
        if isinstance(value, dict):
            return any(has_text(each) for key, each in value.items() if key not in ("lerp_mode", "easing"))
        if isinstance(value, list):
            return any(map(has_text, value))
        return isinstance(value, str) and not value.lstrip("-").replace(".", "", 1).isdigit()

    tracks = clip.get("bones", {}).items()
    return {
        (bone.lower(), name): each
        for bone, track in tracks
        for name, each in track.items()
        if name != "relative_to" and has_text(each)
    }


def main(folders):
    """Print a table of the folders' figures, and return whether anything missed its bound."""
    print("| Folder | What | Passed | Worst |\n|---|---|--:|---|")
    misses = []
    for folder in folders:
        survey = Survey(folder)
        survey.run()
        misses += survey.misses
        for kind, results in survey.results.items():
            passed = [figures for figures in results if figures]
            worst = "; ".join(
                f"{label}: {max(each[label] for each in passed):.3g}" for label in (passed[0] if passed else ())
            )
            print(f"| {folder.name} | {kind} | {len(passed)} of {len(results)} | {worst} |")
    print("", *misses, sep="\n")
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main([Path(each) for each in sys.argv[1:]]) if sys.argv[1:] else __doc__)
