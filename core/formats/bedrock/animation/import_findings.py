"""Tells the user what an imported clip holds that its game does not play."""

from collections.abc import Collection, Iterator

from ....files.json_node import as_number
from ....molang.language import Language
from ....molang.lint import first_fault
from ....report import codes
from ....report.findings import Finding
from ..geckolib_clips import ignored_fields, miscased_tracks
from .read import FileClip


def import_findings(clip: FileClip, bones: Collection[str]) -> Iterator[Finding]:
    """Yield the findings for a clip that has been imported onto a model with these bones."""
    if clip.language is Language.GECKOLIB:
        yield from miscased_tracks(clip.node["bones"], bones)
        for field in ignored_fields(clip):
            template = 'GeckoLib ignores "{field}", so the clip "{clip}" is imported without it.'
            args = {"field": field.path.rpartition(".")[2], "clip": clip.identifier}
            yield field.finding(template, codes.NOT_APPLIED, args=args)
        return
    for value in (value for channel in clip.channels if channel.expressions for value in channel.values):
        is_molang = isinstance(value.value, str) and as_number(value.value) is None
        if is_molang and (fault := first_fault(value.value)):
            yield value.finding(
                'The clip "{clip}" has Molang that the game refuses, so its preview may be wrong. {reason}',
                codes.ODD_FILE,
                args={"clip": clip.identifier, "reason": fault},
                remedy="Correct it in the clip's Molang section.",
            )
