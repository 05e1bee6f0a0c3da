"""Checks Bedrock files against Blockception's JSON schemas, which are in the folder that `BEDROCK_SCHEMAS` names."""

import json
import os
from functools import cache
from pathlib import Path

FOLDER = Path(os.environ.get("BEDROCK_SCHEMAS", "no-schemas"))
ABSENT = "a check against Blockception's JSON schemas: set BEDROCK_SCHEMAS to their folder"
_NAMES = {
    "animations": "actor_animation",
    "minecraft:geometry": "model_entity",
    "minecraft:client_entity": "entity",
    "minecraft:attachable": "attachables",
}

skipped_checks = []
"""The schemas that the running test could not use. `conftest.py` reports such a test's schema check as skipped."""


def validate(document):
    for key, name in _NAMES.items():
        if key not in document:
            continue
        if FOLDER.is_dir():
            _validator(name).validate(document)
        else:
            skipped_checks.append(name)


@cache
def _validator(name):
    import jsonschema

    return jsonschema.Draft7Validator(json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8")))
