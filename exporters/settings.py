"""The settings of one export, after each option has been resolved against the model's stored settings."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..core import names
from ..core.files.file_set import Destination
from ..core.model.clip_selection import ClipChoice
from ..core.options import Options, ignored_option_findings, ignored_options
from ..core.report import codes
from ..core.report.findings import BlockrigError, Report
from ..core.report.templates import listed
from ..core.targets import Feature, Target
from ..scene.rig import Rig


@dataclass(frozen=True, kw_only=True)
class ExportSettings:
    """What an exporter is asked to do. A field without a comment means the same as the option of its name."""

    clips: ClipChoice
    tolerance: float | None
    wide_rotations: str | None
    """The option alone, because a model and its variants each have their own stored setting."""
    namespace: str
    """The option, or else the stored setting, or else the model's name made legal."""
    overrides_namespace: bool
    """Whether the namespace came from the option, and so also replaces that of a clip's own identifier."""
    pack: str | None
    """One of the target's kinds of pack, or None for the model and its clips alone."""
    title: str
    """The model's Display Name. It is empty if none is set."""
    archive: bool
    game_id: str
    creator: str
    """It is empty if the target has no use for it."""
    behavior_pack: bool
    clip_class: str | None
    transition: float | None
    clip_format: str
    is_format_chosen: bool
    """Whether the user has asked for that format, so that even an untouched clip of another is written anew."""
    project_format: str
    reader: str
    game_version: str
    replaces: str
    bends: bool
    geometry: bool
    animation: bool
    fix: bool
    single_file: bool
    """Whether the geometry or the clips go into one file. Then `pack` shapes the model, but no pack is written."""
    destination: Destination = field(default_factory=Destination)
    """Where the files go. The first step of an exporter looks there only for what decides which bones it keeps."""


def resolve_settings(
    target: Target, options: Options, rig: Rig, report: Report, *, single_file: bool = False
) -> ExportSettings:
    """Return the settings for exporting `rig`. Report the options that the target ignores, and raise for wrong ones."""
    report.add(*ignored_option_findings(target, options))
    unset: dict[str, Any] = dict.fromkeys(ignored_options(target, options))
    options = replace(options, **unset)
    stored = rig.stored

    pack = chosen_pack(target, options, rig)
    _require_pack_kind(target, options, pack)
    namespace = options.namespace or stored.namespace.strip() or names.legal(rig.model_name, "model", dots=False)
    if target.has(Feature.NAMESPACE):
        require_namespace(namespace)
    creator = rig.main().stored.creator if options.creator is None else options.creator
    return ExportSettings(
        clips=ClipChoice(options.actions, options.scene_clip, options.nla_clip),
        tolerance=options.tolerance,
        wide_rotations=options.wide_rotations,
        namespace=namespace,
        overrides_namespace=bool(options.namespace),
        pack=pack,
        title=stored.display_name.strip(),
        archive=stored.archive if options.archive is None else options.archive,
        game_id=(stored.game_id if options.game_id is None else options.game_id).strip(),
        creator=creator.strip() if "creator" in target.options else "",
        behavior_pack=stored.behavior_pack if options.behavior_pack is None else options.behavior_pack,
        clip_class=options.clip_class,
        transition=options.transition,
        clip_format=options.clip_format or stored.clip_format,
        is_format_chosen=bool(options.clip_format) or stored.is_property_set("clip_format"),
        project_format=options.project_format or stored.project_format,
        reader=options.reader or stored.project_reader,
        game_version=options.game_version or stored.game_version,
        replaces=(stored.replaces if options.replaces is None else options.replaces).strip(),
        bends=stored.emote_bends if options.bends is None else options.bends,
        geometry=options.geometry,
        animation=options.animation,
        fix=options.fix,
        single_file=single_file,
    )


def chosen_pack(target: Target, options: Options, rig: Rig) -> str | None:
    """Return the kind of pack that the option or the stored setting asks for, or None if neither asks for one."""
    kind = options.pack
    if not kind and target.pack_setting:
        kind = getattr(rig.stored, target.pack_setting)
    if not kind or kind == "none":
        return None
    return kind


def require_namespace(namespace: str) -> None:
    """Raise unless Minecraft accepts this namespace."""
    if not names.is_namespace(namespace):
        template = 'Minecraft does not accept the namespace "{namespace}", so it would not load the files.'
        raise BlockrigError(codes.BAD_NAMESPACE(template, args={"namespace": namespace}))


def _require_pack_kind(target: Target, options: Options, kind: str | None) -> None:
    args = {"target": target.label, "kind": kind, "kinds": listed(target.pack_kinds)}
    if kind and not target.pack_kinds:
        template = '{target} has no packs, so the "{kind}" pack cannot be written.'
        raise BlockrigError(codes.WRONG_PACK_KIND(template, args=args, remedy="Leave out --pack."))
    if kind and kind not in target.pack_kinds:
        template = '{target} has no "{kind}" pack. Its kinds of pack are {kinds}.'
        raise BlockrigError(codes.WRONG_PACK_KIND(template, args=args))
    if not kind and (options.archive or options.behavior_pack or options.game_id):
        template = (
            "An archive, a behaviour pack or an id needs a pack, and none is chosen. The kinds of pack for "
            "{target} are {kinds}."
        )
        raise BlockrigError(codes.WRONG_PACK_KIND(template, args=args))
