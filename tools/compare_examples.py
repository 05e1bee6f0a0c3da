"""Fails if the exported examples differ between these folders by more than the files' last digit."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LAST_DIGIT = 0.0011


def differences(first: Any, second: Any, place: str) -> Iterator[str]:
    """Yield a line for each place where two JSON values differ."""
    if isinstance(first, dict) and isinstance(second, dict) and first.keys() == second.keys():
        for key in first.keys() - {"uuid"}:
            yield from differences(first[key], second[key], f"{place}/{key}")
    elif isinstance(first, list) and isinstance(second, list) and len(first) == len(second):
        for index, pair in enumerate(zip(first, second, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif first != second and not ({type(first), type(second)} <= {int, float} and abs(first - second) < LAST_DIGIT):
        yield f"{place}: {str(first)[:60]} and {str(second)[:60]}"


def contents(folder: Path) -> dict[str, Any]:
    """Return the content of each exported JSON file by its name. Any other exported file has None."""
    found = {}
    for path in folder.rglob("*"):
        if path.is_file() and path.suffix not in (".blend", ".blend1"):
            found[path.relative_to(folder).as_posix()] = (
                json.loads(path.read_bytes()) if path.suffix == ".json" else None
            )
    return found


if __name__ == "__main__":
    reference, *others = map(Path, sys.argv[1:])
    expected = contents(reference)
    if not expected:
        sys.exit(f"{reference} is empty")
    lines = [line for folder in others for line in differences(expected, contents(folder), str(folder))]
    sys.exit("\n".join(lines) or None)
