"""The messages between a batch and its workers, as lines of JSON.

The batch sends `export` with a file. It sends `earlier_files_written` when all the files before that one are done.
The worker answers with `prepared`, or with `unavailable` if it has no Blender. Nothing is pickled, because the package
can have another name on each side.
"""

import base64
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ...core.files.file_set import PreparedFiles
from ...core.report.findings import Report

Message = dict[str, Any]

_MARK = b"blockrig-message "
"""The start of each message. It is needed because Blender prints to the same pipe while it starts."""


def send(pipe: IO[bytes], kind: str, **fields: object) -> None:
    """Write one message to a pipe."""
    pipe.write(b"\n" + _MARK + json.dumps({"kind": kind, **fields}).encode() + b"\n")
    pipe.flush()


def received(pipe: IO[bytes]) -> Iterator[Message]:
    """Yield the messages from a pipe until it is closed."""
    for line in pipe:
        # A process that is killed can leave half a line.
        if line.startswith(_MARK) and line.endswith(b"\n"):
            yield json.loads(line.removeprefix(_MARK))


def packed(prepared: PreparedFiles) -> Message:
    """Return the result of an export as the fields of a message."""
    return {
        "report": prepared.report.to_json(),
        "contents": {str(path): base64.b64encode(content).decode() for path, content in prepared.contents.items()},
        "shared": list(map(str, prepared.shared)),
        "must_agree": list(map(str, prepared.must_agree)),
        "removed": list(map(str, prepared.removed)),
        "unlisted": list(map(str, prepared.unlisted)),
        "old_records": {str(root): record for root, record in prepared.old_records.items()},
    }


def unpacked(message: Message) -> PreparedFiles:
    """Return the result of an export from the fields that `packed` made."""
    return PreparedFiles(
        Report.from_json(message["report"]),
        {Path(name): base64.b64decode(content) for name, content in message["contents"].items()},
        set(map(Path, message["shared"])),
        set(map(Path, message["must_agree"])),
        set(map(Path, message["removed"])),
        set(map(Path, message["unlisted"])),
        {Path(root): record for root, record in message["old_records"].items()},
    )
