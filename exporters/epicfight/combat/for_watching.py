"""Exports a model into memory, and has one of its move sets or mobs fight."""

from functools import partial

from bpy.types import Object

from ....core.files.file_set import Destination
from ....core.files.file_tree import PackFile
from ....core.formats.epicfight.dialects import EPIC_FIGHT
from ....core.formats.epicfight.fight.fight import Fight
from ....core.formats.epicfight.fight.fighter import fighters_in, find_fighter
from ....core.formats.epicfight.pack.read import JavaPack
from ....core.names import legal
from ....core.options import Options
from ....core.report import codes
from ....core.report.findings import BlockrigError, Report
from ....scene import settings
from ....scene.epicfight.read_combat import game_id
from ... import pipeline


def fight_of(armature: Object, name: str, scenario: str, report: Report) -> Fight:
    """Return the fight of the move set or the mob with this name, at the model's distance. Errors are raised."""
    root = pipeline.folder_that_never_exists()
    options = Options(pack="none", archive=False, geometry=False)
    prepared = pipeline.prepare(armature, EPIC_FIGHT.target.id, Destination(folder=root), options)
    pipeline.name_files_as_in_pack(prepared.report, root)
    report.add(*prepared.report.errors, *prepared.report.warnings)
    if not report.ok:
        raise BlockrigError(report)
    pack = JavaPack({str(path): PackFile(path, partial(bytes, content)) for path, content in prepared.contents.items()})
    own_name = f":{legal(name, 'weapon', dots=False)}"
    wanted = [each for each in fighters_in(pack) if each == game_id(name) or each.endswith(own_name)]
    if not wanted:
        template = '"{name}" has none of the model\'s clips among its attacks, so there is no fight to watch.'
        raise BlockrigError(codes.BAD_MOVE_SET(template, args={"name": name}))
    fight = Fight(find_fighter(pack, wanted[0], scenario, report), settings.of_model(armature).dummy_distance)
    report.add(*(hit.finding for hit in fight.hits))
    return fight
