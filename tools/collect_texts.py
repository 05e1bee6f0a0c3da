"""Brings each file in `locale/` up to date with the texts of the interface and of the findings.

A language as an argument, such as ja_JP, starts a new file. Translations whose English text is gone are dropped.
"""

import ast
import json
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from check_imports import add_on_modules

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests"))

_INTERFACE = ("ui", "operators")
_SENTENCES = re.compile(r' ?["{A-Z\d].* .*([.?]|\{reason\})', re.DOTALL)
_LABEL = re.compile(r'([A-Z][a-z]+([ ,:].*)?|\w+: [A-Z].*|["{A-Z\d].* .*[a-z].*)', re.DOTALL)
_LABELS_ELSEWHERE = ("core/formats/bedrock/entity/equipment.py", "scene/modelling/cube_in_pixels.py")
"""The modules below the interface that have labels for a panel."""
_PROGRAMMERS_ERRORS = ("ValueError", "TypeError", "AttributeError", "KeyError", "RuntimeError", "AssertionError")


@cache
def all_texts() -> dict[str, str]:
    """Return each text to translate, with the module or the class that has it. The add-on must be registered."""
    texts: dict[str, str] = {}
    for text, place in (*_registered_texts(), *_written_texts()):
        # A text needs a word outside its placeholders, or there is nothing to translate.
        if re.search(r"[A-Za-z]{2}", re.sub(r"\{.*?\}", "", text)):
            texts.setdefault(text, place)
    return texts


def descriptions() -> Iterator[tuple]:
    """Yield each registered class of the add-on, with Blender's description of it."""
    import bpy

    classes, found = [bpy.types.bpy_struct], {}
    while classes:
        cls = classes.pop()
        classes += cls.__subclasses__()
        if cls.__module__.startswith("blockrig.") and "bl_rna" in vars(cls):
            is_operator = issubclass(cls, bpy.types.Operator)
            name = cls.bl_idname.partition(".")[2] if is_operator else ""
            found[cls.__name__] = cls, getattr(bpy.ops.blockrig, name).get_rna_type() if name else cls.bl_rna
    return (found[name] for name in sorted(found))


def tooltip_of(cls: type) -> str:
    """Return the tooltip of an operator or a menu."""
    return vars(cls).get("bl_description") or cls.__doc__ or ""


def shown_properties(description) -> list:
    """Return the properties of a class that a user can see, without the name that Blender gives every group."""
    own = [each for each in description.properties if each.is_runtime and not each.is_hidden]
    return [each for each in own if not each.description.startswith("Unique name used in the code")]


def _registered_texts() -> Iterator[tuple[str, str]]:
    for cls, description in descriptions():
        place = description.identifier
        if "_OT_" in place or "_MT_" in place:
            yield tooltip_of(cls), place
        for setting in shown_properties(description):
            if setting.type == "COLLECTION" or not (setting.description or setting.name != setting.identifier):
                continue
            for each in (setting, *getattr(setting, "enum_items", ())):
                if each.name != setting.identifier:
                    yield each.name, place
                yield each.description, place


def _written_texts() -> Iterator[tuple[str, str]]:
    for _, path in sorted(add_on_modules(ROOT)):
        place = path.relative_to(ROOT).as_posix()
        if place.startswith(("cli/", "ui/translations.py")) or ("/" not in place and place != "api.py"):
            continue
        has_labels = place.startswith(_INTERFACE) or place in _LABELS_ELSEWHERE
        for text, keyword in _literals(ast.parse(path.read_text(encoding="utf-8"))):
            is_label = keyword in ("placeholder", "text", "bl_label", "bl_description")
            if is_label or (_LABEL if has_labels else _SENTENCES).fullmatch(text):
                yield text, place


def _literals(node: ast.AST, keyword: str = "") -> Iterator[tuple[str, str]]:
    """Yield each plain string that is no docstring, with the name of the argument or the variable that gets it."""
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_for_programmers = isinstance(node, ast.Call) and ast.unparse(node.func) in (*_PROGRAMMERS_ERRORS, "re.compile")
    is_declaration = isinstance(node, ast.Call) and ast.unparse(node.func).endswith("Property")
    if is_docstring or is_for_programmers or is_declaration or isinstance(node, ast.JoinedStr):
        return
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value, keyword
    name = ""
    if isinstance(node, ast.keyword):
        name = node.arg or ""
    elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).startswith("bl_"):
        name = ast.unparse(node.targets[0])
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns"):
                yield from _literals(child, name)


def update(path: Path, texts: dict[str, str]) -> int:
    """Write a language's file with these texts, and return how many have no translation yet."""
    from blockrig.ui.translations import read_catalogue

    known = read_catalogue(path) if path.exists() else {}
    header = f'msgid ""\nmsgstr ""\n"Language: {path.stem}\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"'
    entries = [path.read_text(encoding="utf-8").split("\n\n")[0] if path.exists() else header]
    for text, place in texts.items():
        english, translation = (json.dumps(each, ensure_ascii=False) for each in (text, known.get(text, "")))
        entries.append(f"#: {place}\nmsgid {english}\nmsgstr {translation}")
    path.write_text("\n\n".join(entries) + "\n", encoding="utf-8")
    return len(texts.keys() - known.keys())


if __name__ == "__main__":
    from support.loading import load_package

    load_package().register()
    found = all_texts()
    for file in sorted({*ROOT.glob("locale/*.po"), *(ROOT / f"locale/{name}.po" for name in sys.argv[1:])}):
        print(f"{file.name}: {len(found)} texts, of which {update(file, found)} have no translation")
