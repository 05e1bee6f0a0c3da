"""The importer for Epic Fight and TiedUp."""

from collections.abc import Sequence

from bpy.types import Object

from ...core.formats.source import Match
from ...core.report.findings import Report
from ...core.steps import Steps
from ...scene.epicfight import biped
from ..import_scene import ImportScene
from ..pipeline import ImportChoice, Importer
from .building import Building
from .sources import chosen_files


class EpicFightImporter:
    """Builds armatures, meshes, actions and settings from single files and from whole packs.

    A pack may hold hundreds of large clips, so each file is read only when its turn comes.
    """

    def read(self, matches: Sequence[Match], choice: ImportChoice, report: Report) -> Building:
        """Return the files to import."""
        return Building(chosen_files(matches, report))

    def build_models(self, contents: Building, scene: ImportScene) -> None:
        """Build the armature of each file that has one, and that is no clip."""
        contents.add_armatures(scene)

    def build_clips(self, contents: Building, scene: ImportScene) -> Steps[None]:
        """Build the meshes and the clips, and then the settings that name them."""
        return contents.add_the_rest(scene)

    def humanoid_for(self, match: Match) -> Object | None:
        """Add and return a biped, so that no biped of the user's gets the clips."""
        return biped.add_armature(with_coord=False)


IMPORTER: Importer[Building] = EpicFightImporter()
