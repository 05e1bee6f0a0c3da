"""The source for the models of Java Edition."""

import re
from collections.abc import Iterator

from ...files.json_node import Node
from ...render.contact_sheet import PreviewModel
from ...render.rasterizer import View
from ...report import codes
from ...report.findings import Finding, Report
from ...targets import TARGETS
from ..bedrock.preview import HEADING
from ..java_pack import MCMETA
from ..preview import nothing_to_draw
from ..source import Certainty, CheckRequest, Input, Match, PreviewRequest, Source
from .assets import Assets, location_of
from .check import PackCheck
from .choice import EVERY_MODEL, chosen_models, id_of, models_in
from .drawing import Drawing
from .versions import DEFAULT, GameVersion, version_with

_FAMILY = "java"
_TARGET = next(target.id for target in TARGETS.values() if target.family == _FAMILY)
_MODEL = re.compile(r"(^|/)assets/[^/]+/models/.+\.json$")
_OF_A_MOD = re.compile(r"(^|/)(assets|data)/[^/]+/(geo|geckolib|animations|animmodels|player_animations)/")
_MODEL_FIELDS = ("parent", "textures", "display", "overrides", "loader")
_CHOOSERS = {"blockstates": ("variants", "multipart"), "items": ("model",)}


class JavaSource(Source):
    """Identifies, checks and previews models and resource packs."""

    def identify(self, candidate: Input) -> Match | None:
        """Return a match for a file by its keys and its folder, and for a pack that has no mod's animations."""
        if candidate.is_tree:
            return _identify_pack(candidate)
        document, location = candidate.document, location_of(candidate.path)
        if isinstance(document["elements"].value, list):
            return Match(candidate, _FAMILY, _TARGET)
        is_loose = location is None and isinstance(document["parent"].value, str)
        has_fields = location and location[1] == "models" and any(document[name] for name in _MODEL_FIELDS)
        if is_loose or has_fields or is_chooser(document):
            return Match(candidate, _FAMILY, _TARGET, Certainty.GUESS)
        return None

    def check(self, match: Match, request: CheckRequest) -> Iterator[Finding]:
        """Yield the findings of one file, and those for the ids in it that its pack lacks."""
        check, document = request.shared(_pack_check), match.input.document
        # Without pack.mcmeta, an export is on its way into a pack or a mod that has the rest.
        is_alone = request.changes is not None and request.changes.checked.view(request.root.path).file(MCMETA) is None
        for finding in check.chooser(document) if is_chooser(document) else check.model(document):
            if not (is_alone and finding.code in (codes.MISSING_TEXTURE.name, codes.MAY_DANGLE.name)):
                yield finding

    def gallery(self, match: Match, request: PreviewRequest, report: Report) -> list[View] | None:
        """Return a view of each model of a pack that has several."""
        if not match.input.is_tree or request.geometry not in (None, EVERY_MODEL):
            return None
        assets = Assets.of([match.input])
        identifiers, drawing = models_in(match.input, assets), Drawing(assets, request, report)
        views = list(drawing.views(identifiers)) if len(identifiers) > 1 else []
        drawing.report_missing()
        return views or None

    def preview(self, match: Match, request: PreviewRequest, report: Report) -> PreviewModel:
        """Return one model."""
        assets, document = Assets.of([match.input]), match.input.document
        if match.input.is_tree:
            document = chosen_models([match.input], assets, request.geometry)[0]
        elif is_chooser(document):
            raise nothing_to_draw(document.file)
        drawing = Drawing(assets, request, report)
        surfaces = drawing.surfaces(document)
        drawing.report_missing()
        return PreviewModel(id_of(document.file) or document.file.stem, HEADING, (), lambda *_: surfaces, lambda _: 0)


SOURCE: Source = JavaSource()


def is_chooser(document: Node) -> bool:
    """Return whether a file is a block state or an item definition."""
    location = location_of(document.file)
    return location is not None and any(document[name] for name in _CHOOSERS.get(location[1], ()))


def _identify_pack(candidate: Input) -> Match | None:
    names = list(candidate.files_in(("assets", "data", "src")))
    has_models = any(map(_MODEL.search, names))
    if candidate.path.is_dir() and not has_models:
        # The folder may itself lie inside a pack.
        location = location_of(candidate.path / "any.json")
        has_models = location is not None and location[1] == "models" and any(candidate.path.rglob("*.json"))
    if has_models and not any(map(_OF_A_MOD.search, names)):
        return Match(candidate, _FAMILY, _TARGET)
    return None


def _pack_check(request: CheckRequest) -> PackCheck:
    if request.changes:
        view = request.changes.checked.view(request.root.path)
        assets = Assets([view.files_in("assets") | view.files_in("", deep=False)])
    else:
        assets = Assets.of([request.root])
    version = GameVersion(request.options.game_version or DEFAULT)
    if assets.formats and not request.options.game_version:
        version = version_with(assets.formats[0])
    return PackCheck(assets, version, trusts_elements=request.changes is not None)
