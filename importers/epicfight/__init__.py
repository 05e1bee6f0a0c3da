"""The importer for Epic Fight and TiedUp."""

from collections.abc import Sequence
from dataclasses import dataclass

from bpy.types import Object

from ...core.files.json_node import Node
from ...core.formats.epicfight.check import is_clip
from ...core.formats.epicfight.model.biped import COORD
from ...core.formats.epicfight.read import FileTrack, read_constructor, read_tracks
from ...core.formats.source import Match
from ...core.report.findings import Report
from ...scene.armatures import data_of
from ...scene.epicfight import biped
from ..import_scene import ImportScene
from ..pipeline import ImportChoice, Importer
from . import clips, model


@dataclass
class FileContents:
    """One file, which may hold any of an armature, a mesh and a clip."""

    document: Node
    target: str | None
    """The id of the target that the file was made for, if that is known."""
    tracks: dict[str, FileTrack]
    armature: Object | None = None
    """The file's own armature, once the models are built."""


class EpicFightImporter:
    """Builds armatures, skinned meshes and actions from single files. A pack as a whole is not imported."""

    def read(self, matches: Sequence[Match], choice: ImportChoice, report: Report) -> list[FileContents]:
        """Return each file with its tracks. Raise `BlockrigError` for a clip or a constructor that cannot be read."""
        files = []
        for match in matches:
            if match.input.is_tree:
                continue
            document = match.input.document
            tracks = {}
            if _needs_armature(document):
                tracks = read_tracks(document, report)
                if command := document["constructor"]["invocation_command"]:
                    read_constructor(command)
            files.append(FileContents(document, match.target, tracks))
        return files

    def build_models(self, contents: list[FileContents], scene: ImportScene) -> None:
        """Build the armature of each file that has one."""
        for file in contents:
            if file.document["armature"]:
                file.armature = model.build_armature(file.document, scene.report)
                scene.add_model(file.armature, file.document.file)

    def build_clips(self, contents: list[FileContents], scene: ImportScene) -> None:
        """Build each clip, and each mesh too, since a mesh may be meant for the armature of another file."""
        for file in contents:
            if _needs_armature(file.document):
                _build_mesh_and_clip(file, scene)


IMPORTER: Importer[list[FileContents]] = EpicFightImporter()


def _needs_armature(document: Node) -> bool:
    return bool(document["vertices"]) or is_clip(document)


def _build_mesh_and_clip(file: FileContents, scene: ImportScene) -> None:
    document = file.document
    track_names = {track["name"].text() for track in document["animation"].items()}
    armature = file.armature or _armature_for(document, track_names, scene)
    if document["vertices"]:
        model.build_mesh(document, armature)
        scene.mark_used(document.file)
    if COORD in track_names and COORD not in data_of(armature).bones:
        model.add_coord(armature, scene.undo)
        scene.bones_changed(armature)
    if document["animation"]:
        action = clips.build_clip(document, file.tracks, file.target, scene.rig_of(armature))
        scene.add_clip(armature, action, document.file)


def _armature_for(document: Node, track_names: set[str], scene: ImportScene) -> Object:
    """Return the armature for a file that has none. It is a new biped unless a model has one of the file's joints."""
    joints = (track_names - {COORD}) or {"Root"}
    armature = scene.model_for(document.file, joints)
    if armature and (scene.wanted is not None or not joints.isdisjoint(data_of(armature).bones.keys())):
        return armature
    armature = biped.add_armature(with_coord=False)
    scene.add_model(armature, None)
    return armature
