"""The command line.

The exit status is 0 when the command is done, 1 if the input has errors, 2 for wrong usage and 130 after Ctrl-C.
Blender and numpy are imported only by the commands that need them, so that `--help` answers at once.
"""

import json
import os
import sys
from collections.abc import Sequence
from dataclasses import replace

from .. import runtime
from ..core.report import codes
from ..core.report.findings import BlockrigError, Report
from ..core.report.groups import grouped
from . import commands
from .parser import parse_arguments

_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None, use_open_file: bool = False) -> int:
    """Run one command, and return its exit status.

    With `use_open_file`, a command that is given no file works on the one that Blender has open.
    """
    if arguments is None:
        arguments = sys.argv[1:]
    if arguments == [commands.WORKER_FLAG]:
        return commands.serve_as_worker()
    try:
        request = parse_arguments(arguments, use_open_file)
    except SystemExit as stop:
        return int(stop.code or 0)

    try:
        with runtime.stdout_to_stderr():
            report: Report = request.run(request)
    except BlockrigError as error:
        report = error.report
    except runtime.BlenderUnavailableError as error:
        print(f"blockrig: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        report = Report(findings=[codes.INTERRUPTED("The command was stopped before it had finished.")])

    if request.json:
        _print(json.dumps(report.to_json(), indent=2))
    else:
        _print(_as_text(report, request.verbose))
    if any(finding.code == codes.INTERRUPTED.name for finding in report.findings):
        return _INTERRUPTED
    return 0 if report.ok else 1


def _as_text(report: Report, every_finding: bool) -> str:
    if every_finding:
        lines = [str(replace(finding, message=finding.full_message)) for finding in report.findings]
    else:
        lines = [str(group) for group in grouped(report.findings)]
        if len(lines) < len(report.findings):
            lines.append("Findings of one kind share a line. To see each one, add --verbose or --json.")
    lines += [f"clip {clip}" for clip in report.clips]
    lines += [f"wrote {path}" for path in report.written]
    lines += [f"unchanged {path}" for path in report.unchanged]
    lines.append(report.summary())
    return "\n".join(lines)


def _print(text: str) -> None:
    # A Windows console may lack some of the characters of a name.
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:
        # A reader such as `head` has all that it wants. Python would fail again when it flushes the rest at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
