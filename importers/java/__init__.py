"""The importer for the block and item models of Java Edition."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.formats.java.assets import Assets
from ...core.formats.java.choice import chosen_models
from ...core.formats.java.source import is_chooser
from ...core.formats.source import Match
from ...core.report.findings import Report
from ..import_scene import ImportScene
from ..pipeline import ImportChoice, Importer
from .model import FileModel, build_model, read_model


@dataclass(frozen=True)
class _Contents:
    assets: Assets
    models: list[FileModel]
    packs: list[Path]


class JavaImporter:
    """Builds an armature for each model. Packs that come with a model's file supply its parents and textures."""

    def read(self, matches: Sequence[Match], choice: ImportChoice, report: Report) -> _Contents:
        """Return the named models, or else the chosen ones of the packs."""
        inputs = [match.input for match in matches]
        assets, packs = Assets.of(inputs), [each for each in inputs if each.is_tree]
        documents = [each.document for each in inputs if not (each.is_tree or is_chooser(each.document))]
        if packs and not documents:
            documents = chosen_models(packs, assets, choice.geometry)
        models = [read_model(document, assets, report, is_one_of_many=len(documents) > 1) for document in documents]
        return _Contents(assets, [model for model in models if model], [pack.path for pack in packs])

    def build_models(self, contents: _Contents, scene: ImportScene) -> None:
        """Build each model with its textures."""
        for model in contents.models:
            scene.add_model(build_model(model, contents.assets, scene.report), model.document.file)
        for path in contents.packs if contents.models else ():
            scene.mark_used(path)

    def build_clips(self, contents: _Contents, scene: ImportScene) -> None:
        """A model has no clips."""

    def humanoid_for(self, _match: Match) -> None:
        """A model has no clips to retarget."""


IMPORTER: Importer[_Contents] = JavaImporter()
