"""What a batch and its workers say to each other, as lines of JSON.

The batch sends `export`, and `turn` once all earlier sources are written. The worker answers with `prepared`, or with
`unavailable` if it has no Blender. Nothing is pickled, as the package can have another name on each side.
"""

import base64
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ...core.files.file_set import Prepared
from ...core.report.findings import Report

Message = dict[str, Any]

_MARK = b"blockrig-message "
"""Blender prints to the same pipe while it starts."""


def send(pipe: IO[bytes], kind: str, **fields: object) -> None:
    pipe.write(b"\n" + _MARK + json.dumps({"kind": kind, **fields}).encode() + b"\n")
    pipe.flush()


def received(pipe: IO[bytes]) -> Iterator[Message]:
    for line in pipe:
        # A process that is killed can leave half a line.
        if line.startswith(_MARK) and line.endswith(b"\n"):
            yield json.loads(line.removeprefix(_MARK))


def packed(prepared: Prepared) -> Message:
    return {
        "report": prepared.report.to_json(),
        "contents": {str(path): base64.b64encode(content).decode() for path, content in prepared.contents.items()},
        "shared": list(map(str, prepared.shared)),
        "common": list(map(str, prepared.common)),
    }


def unpacked(message: Message) -> Prepared:
    return Prepared(
        Report.from_json(message["report"]),
        {Path(name): base64.b64decode(content) for name, content in message["contents"].items()},
        set(map(Path, message["shared"])),
        set(map(Path, message["common"])),
    )
