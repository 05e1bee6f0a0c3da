"""Warns of names and paths that are legal, but that nobody can read or that Windows cannot open."""

import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core import names
from ..core.model.clip_selection import ClipChoice
from ..core.report import codes
from ..core.report.findings import Finding
from ..scene.rig import Rig

LONGEST_WINDOWS_PATH = 259
"""The most UTF-16 characters in a path that every program on Windows can open."""
_LONGEST_SUGGESTION = 24
_CYRILLIC = dict(
    zip(
        "абвгдеёжзийклмнопрстуфхцчшщъыьэюяіїєґ",
        "a,b,v,g,d,e,e,zh,z,i,y,k,l,m,n,o,p,r,s,t,u,f,kh,ts,ch,sh,shch,,y,,e,yu,ya,i,yi,ye,g".split(","),  # noqa: SIM905
        strict=True,
    )
)


def coded_name_findings(rig: Rig, choice: ClipChoice) -> Iterator[Finding]:
    """Yield a warning for the model's name and each clip's that Minecraft's ids can hold only as character codes."""
    if names.has_coded_letters(rig.model_name):
        template = (
            'Minecraft\'s ids have no letters for "{name}", so the model\'s files and ids are named "{coded}". '
            'A short name would be "{short}".'
        )
        remedy = "Unless the pack is released, type the short one as Name in the Model panel, and yours as Shown As."
        name = rig.model_name
        args = {"name": name, "coded": names.legal(name, "model"), "short": _short_name(name, "model")}
        yield codes.CODED_NAME(template, args=args, remedy=remedy, object=rig.name)

    for entry in rig.clip_entries():
        is_exported = (
            entry.is_switched_on and not entry.why_skipped if choice.names is None else entry.name in choice.names
        )
        if not (is_exported and entry.settings) or entry.settings.identifier.strip():
            continue
        name = entry.settings.name.strip() or entry.name
        if names.has_coded_letters(name):
            template = (
                'Minecraft\'s ids have no letters for "{name}", so the clip is named "{coded}" in the game. '
                'A short name would be "{short}".'
            )
            args = {"name": name, "coded": names.legal(name, "clip"), "short": _short_name(name, "clip")}
            yield codes.CODED_NAME(template, args=args, clip=entry.name)


def long_path_findings(paths: Iterable[Path]) -> Iterator[Finding]:
    """Yield a warning for each path that is too long for Windows. A pack made on another system goes there too."""
    for path in paths:
        length = len(str(path).encode("utf-16-le", "surrogatepass")) // 2
        if length > LONGEST_WINDOWS_PATH:
            template = (
                "This path has {length} characters. Many programs on Windows cannot open one of more than {limit}."
            )
            args = {"length": length, "limit": LONGEST_WINDOWS_PATH}
            yield codes.PATH_TOO_LONG(template, args=args, magnitude=length, file=str(path))


def _short_name(name: str, kind: str) -> str:
    """Return a name in Latin letters. Where the letters have no simple spelling, it is `kind` and a checksum."""
    spelled = "".join(_CYRILLIC.get(letter, letter) for letter in unicodedata.normalize("NFC", name).casefold())
    if names.has_coded_letters(spelled):
        return f"{kind}_{zlib.crc32(name.encode()) % 0x10000:04x}"
    return names.legal(spelled[:_LONGEST_SUGGESTION], kind, dots=False)
