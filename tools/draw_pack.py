"""Draws every entity and attachable of a Bedrock resource pack as it stands, many to a sheet.

    python tools/draw_pack.py PACK... --out FOLDER [--view first] [--only WORD]...

A later pack is on top. Each cell shows what `blockrig preview` shows from the front. Every warning is printed, and the
status is 1 if an entity could not be drawn.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.loading import load_package

load_package()

from blockrig.core.formats.bedrock.drawing.recorder import record  # noqa: E402
from blockrig.core.formats.bedrock.drawing.stand_in import supply_armor  # noqa: E402
from blockrig.core.formats.bedrock.drawing.wardrobe import Wardrobe  # noqa: E402
from blockrig.core.formats.bedrock.simulation.packs import open_packs  # noqa: E402
from blockrig.core.formats.bedrock.simulation.stage import PLAYER, Stage  # noqa: E402
from blockrig.core.formats.source import PreviewRequest  # noqa: E402
from blockrig.core.render import preview_file, rasterizer  # noqa: E402
from blockrig.core.report.findings import BlockrigError, Report  # noqa: E402
from blockrig.scene.build.materials import load_pixels  # noqa: E402

CELL_SIZE = 224
ROWS = 5


def cell_of(packs, name, request, where):
    """Return the picture of one entity, or None if it has none."""
    report = Report()
    cell = None
    try:
        wardrobe = Wardrobe(packs.resources, load_pixels, None, report)
        run = record(Stage(packs, name, where, report), request, wardrobe, report)
        if moment := run.settled():
            view = run.view_of(moment, name.partition(":")[2] or name)
            cell = rasterizer.draw_cell(view, CELL_SIZE, *rasterizer.cell_framing([view], CELL_SIZE))
        else:
            print(f"{name}: Nothing of it can be seen.")
    except BlockrigError as error:
        report.merge(error.report)
    for finding in report.errors + report.warnings:
        print(f"{name}: {finding.message}")
    return cell


def main():
    """Write the sheets, and return the status."""
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("packs", nargs="+", type=Path, metavar="PACK")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--view", choices=("third", "first"), default="third")
    parser.add_argument("--only", action="append", metavar="WORD", help="draw the identifiers that have this word")
    arguments = parser.parse_args()

    is_first_person = arguments.view == "first"
    request = PreviewRequest(None, None, None, None, load_pixels, is_first_person=is_first_person)
    packs = open_packs([path.absolute() for path in arguments.packs], Report())
    supply_armor(packs)
    names = [name for name in packs.definitions if any(word in name for word in arguments.only or [""])]
    if is_first_person:
        names = [name for name in names if name == PLAYER or packs.definitions[name]["minecraft:attachable"]]
    cells = [cell_of(packs, name, request, arguments.packs[-1]) for name in names]
    cells = [cell for cell in cells if cell is not None]

    columns = 4 if is_first_person else 8
    rows = [cells[start : start + columns] for start in range(0, len(cells), columns)]
    arguments.out.mkdir(parents=True, exist_ok=True)
    for number, start in enumerate(range(0, len(rows), ROWS), 1):
        sheet = rasterizer.tiled(rows[start : start + ROWS])
        (arguments.out / f"sheet-{number}.png").write_bytes(preview_file.encode_still(sheet))
    print(f"{len(cells)} of {len(names)} are drawn.")
    return int(len(cells) < len(names))


if __name__ == "__main__":
    sys.exit(main())
