"""The second step of an export of emotes: merges each into its file."""

from dataclasses import replace
from pathlib import Path

from ...core.files.definitions import Definitions, Kind, Update
from ...core.files.file_set import FileSet
from ...core.files.json_node import Node
from ...core.files.leftovers import Leftovers
from ...core.files.pack_writer import PackWriter
from ...core.files.part_merge import Shape
from ...core.formats.emote.read_emote import text_of
from ...core.formats.emote.source import FOLDER
from ...core.report import codes
from ...core.report.findings import Report
from ...scene.emote import digest_of
from .convert import GameEmote


def _icon_name(identifier: str) -> list[str]:
    return [f"assets/{identifier.replace(':', f'/{FOLDER}/', 1)}.png"]


_EMOTE = Kind("emote", Shape(), "emote", is_clip=True, pictures=_icon_name, can_be_named=False)


def write(emotes: list[GameEmote], files: FileSet, report: Report) -> None:
    """Put the emotes and their icons into `files`. One that is unedited stays in the file that it came from."""
    definitions = Definitions(files.root, files, report)
    Leftovers(definitions, [_EMOTE], files, report)
    for emote in emotes:
        folder, origin = files.root / "assets" / emote.namespace / FOLDER, emote.origin
        path = home = folder / f"{emote.name}.json"
        # Emotecraft's own folder has its files at the top.
        places = [each / Path(origin.file_name).name for each in (folder, files.root)] if origin else []
        if origin and (found := next(filter(Path.is_file, places), None)):
            home = found
            path = home.with_name(path.name) if origin.clip_name else home
        old = files.existing(home)
        if origin and emote.is_unedited and old and digest_of(old, origin.clip_name) == origin.digest:
            stated = Node(old, home)
            new_texts = {name: text for name, text in emote.texts.items() if text != text_of(stated[name]).strip()}
            if new_texts and not origin.clip_name:
                _put(replace(emote, document=old | new_texts), home, definitions, files)
            else:
                files.put(home, old)
                definitions.keep(home, f"{emote.namespace}:{home.stem}")
        else:
            if origin and origin.clip_name:
                _take_out(origin.clip_name, home, files, report)
            if files.existing(path).get("animations"):
                path = path.with_stem(f"{emote.name}_emote")
            _put(emote, path, definitions, files)
        if emote.icon:
            PackWriter(files.root, emote.author.owner, files, report).put_picture(
                definitions.name_of(path.with_suffix(".png")), emote.icon
            )


def _put(emote: GameEmote, path: Path, definitions: Definitions, files: FileSet) -> None:
    update = Update(
        _EMOTE, f"{emote.namespace}:{path.stem}", emote.document, emote.author, lambda _found: emote.document
    )
    files.put(path, definitions.updated(path, update, files.existing(path) or None))


def _take_out(clip: str, path: Path, files: FileSet, report: Report) -> None:
    """Remove a clip from the file with "animations" that it came from, since the game would now have it twice."""
    old = files.existing(path)
    clips = old.get("animations")
    if not (isinstance(clips, dict) and clip in clips):
        return
    template = 'The clip "{clip}" is now an emote file, so it is taken out of this one, which is kept as "{backup}".'
    report.add(codes.OLD_VERSION_KEPT(template, args={"clip": clip, "backup": files.back_up(path)}, file=str(path)))
    if others := {name: each for name, each in clips.items() if name != clip}:
        files.put(path, old | {"animations": others})
    else:
        files.remove(path)
