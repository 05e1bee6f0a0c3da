"""The importer of the toy format."""

from collections.abc import Sequence
from pathlib import Path

from ...core.formats.source import Match
from ...core.formats.toy.read import Toy, read_toy
from ...core.motion.blender_keys import Keyframes
from ...core.report.findings import Report
from ...scene import settings
from ...scene.build.keyframes import new_clip_action
from ...scene.build.objects import BonePlan, new_armature, translation_matrix
from ..import_scene import ImportScene
from ..pipeline import ImportChoice, Importer


class ToyImporter:
    """Builds an armature for each file, with an action for each clip."""

    def read(self, matches: Sequence[Match], choice: ImportChoice, report: Report) -> dict[Path, Toy]:
        """Return the content of each file."""
        return {match.input.path: read_toy(match.input.document) for match in matches}

    def build_models(self, contents: dict[Path, Toy], scene: ImportScene) -> None:
        """Build the bones, all below the first."""
        for path, toy in contents.items():
            root = next(iter(toy.heads))
            bones = [
                BonePlan(name, None if name == root else root, translation_matrix(*head), 0.2)
                for name, head in toy.heads.items()
            ]
            armature = new_armature(path.stem, bones)
            settings.of_model(armature).target = "toy"
            scene.add_model(armature, path)

    def build_clips(self, contents: dict[Path, Toy], scene: ImportScene) -> None:
        """Key the location of the first bone."""
        for path, toy in contents.items():
            armature = scene.model_for(path, toy.heads)
            assert armature
            rig = scene.rig_of(armature)
            for name, keys in toy.clips.items():
                frames = keys[:, 0] * rig.fps
                action = new_clip_action(name, armature, 0, frames[-1])
                location = Keyframes(frames, keys[:, 1:], ["LINEAR"] * len(keys))
                rig.write_keys(action, {next(iter(toy.heads)): {"location": location}})
                scene.add_clip(armature, action, path)


IMPORTER: Importer[dict[Path, Toy]] = ToyImporter()
