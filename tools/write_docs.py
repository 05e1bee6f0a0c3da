"""Rewrites the generated tables of the manual: the finding codes, and the measured error of each kind of motion."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))


def findings_table() -> str:
    """Return the table of every code with its severity and its usual remedy."""
    from blockrig.core.report import codes

    rows = []
    for name, code in sorted(codes.ALL.items()):
        severity = f"{code.severity}, fixable" if code.fixable else code.severity
        rows.append(f"| `{name}` | {severity} | {code.remedy or 'Nothing to do.'} |")
    return "\n".join(["| Code | Severity | Remedy |", "|---|---|---|", *rows])


def accuracy_table() -> str:
    """Export each kind of motion to each target, and return the table of the measured errors and key counts."""
    import bpy

    from support import scenes
    from support.exports import Export, measured_error
    from support.motions import MOTIONS, TOO_FAST_FOR_TICKS

    rows = [
        f"Measured with Blender {bpy.app.version_string}.\n",
        "| Motion | Bedrock | Keys | Epic Fight | Keys | TiedUp, on ticks | Keys | Between ticks |",
        "|---|---|--:|---|--:|---|--:|--:|",
    ]
    for name, build in MOTIONS.items():
        cells = [name]
        for to in ("bedrock", "epicfight", "tiedup"):
            scenes.reset()
            if to == "tiedup" and name in TOO_FAST_FOR_TICKS:
                cells += ["refused", "", ""]
                continue
            export = Export(build(), to)
            (result,) = export.report.clips
            cells += ["{:.2f}°, {:.2f} px".format(*measured_error(export, count=1000)), str(result.keys)]
            if result.angle_between_ticks:
                cells.append(f"{result.angle_between_ticks.error:.1f}°")
        rows.append(f"| {' | '.join(cells)} |")
    return "\n".join(rows)


def replace_table(page: str, table: str) -> None:
    """Put a table between the two markers of a page of the manual."""
    path = ROOT / "docs" / page
    marked = re.compile(r"(?<=<!-- make docs writes from here -->\n).*(?=<!-- to here -->)", re.DOTALL)
    path.write_text(marked.sub(lambda _: f"\n{table}\n\n", path.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    from support.loading import load_package

    load_package().register()
    replace_table("findings.md", findings_table())
    if "--findings-only" not in sys.argv:
        replace_table("accuracy.md", accuracy_table())
