"""Checks that the text of every finding is a template of whole sentences, and that its arguments fill it.

With paths as arguments, it checks only the modules in them.
"""

import ast
import re
import string
import sys
from collections.abc import Iterator
from pathlib import Path

from check_imports import add_on_modules

TEMPLATE_POSITIONS = {"finding": 0, "invalid": 0, "code": 0, "unreadable": 1}
"""The functions that take a template, apart from the codes themselves, and its position among their arguments."""
SENTENCES = re.compile(r'(["{A-Z\d]).*([.?]|\{reason\})', re.DOTALL)
"""A template may end in `{reason}`, which is a whole sentence from a parser or from the operating system."""


def violations(root: Path) -> Iterator[str]:
    """Yield one line for each finding of the add-on in `root` that breaks a rule."""
    for _, path in add_on_modules(root):
        relative = path.relative_to(root)
        module = ast.parse(path.read_text(encoding="utf-8"))
        for call, scopes in _calls(module, [module]):
            for fault in _faults(call, scopes):
                yield f"{relative.as_posix()}:{call.lineno}: {fault}"


def _calls(node: ast.AST, scopes: list[ast.AST]) -> Iterator[tuple[ast.Call, list[ast.AST]]]:
    """Yield each call below `node` with the scopes around it, the innermost first."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Call):
            yield child, scopes
        if isinstance(child, ast.FunctionDef):
            yield from _calls(child, [child, *scopes])
        else:
            yield from _calls(child, scopes)


def _template_of(call: ast.Call) -> ast.expr | None:
    """Return the expression that is the call's template, or None if the call makes no finding."""
    name = ast.unparse(call.func)
    last_name = name.rpartition(".")[2]
    if name.startswith("codes.") and last_name.isupper():
        position = 0
    elif last_name in TEMPLATE_POSITIONS:
        position = TEMPLATE_POSITIONS[last_name]
    else:
        return None
    if position < len(call.args):
        return call.args[position]
    return None


def _values(expression: ast.expr, scopes: list[ast.AST]) -> list[ast.expr]:
    """Return what `expression` can be, following variables, conditional expressions and `by_count`."""
    if isinstance(expression, ast.IfExp):
        options = [expression.body, expression.orelse]
    elif isinstance(expression, ast.Call) and ast.unparse(expression.func) == "by_count":
        options = expression.args[1:]
    elif isinstance(expression, ast.Name):
        options = _assigned(expression, scopes)
    else:
        options = []
    if not options:
        return [expression]
    return [value for option in options for value in _values(option, scopes)]


def _assigned(variable: ast.Name, scopes: list[ast.AST]) -> list[ast.expr]:
    """Return the values that `variable` was given since it was last read."""
    for scope in scopes:
        nodes = list(ast.walk(scope)) if isinstance(scope, ast.FunctionDef) else list(ast.iter_child_nodes(scope))
        assignments = [
            node
            for node in nodes
            if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign)
            and ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target) == variable.id
            and node.end_lineno < variable.lineno
        ]
        if not assignments:
            continue
        last_line = max(node.lineno for node in assignments)
        reads = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
        last_read = max(
            (node.lineno for node in reads if node.id == variable.id and node.lineno < last_line), default=0
        )
        return [
            node.value if not isinstance(node, ast.AugAssign) else node
            for node in assignments
            if node.lineno > last_read
        ]
    return []


def _faults(call: ast.Call, scopes: list[ast.AST]) -> Iterator[str]:
    template = _template_of(call)
    if template is None:
        return
    given = _argument_names(call, scopes)
    if ast.unparse(call.func).endswith(".invalid"):
        given.add("found")
    parameters = {node.arg for node in ast.walk(scopes[0]) if isinstance(node, ast.arg)}
    for value in _values(template, scopes):
        if isinstance(value, ast.Name) and value.id == "template" and value.id in parameters:
            # The function only passes a template on, and is itself listed in TEMPLATE_POSITIONS.
            if scopes[0].name not in TEMPLATE_POSITIONS:
                yield f"{scopes[0].name} passes on a template, which then cannot be checked"
        elif not (isinstance(value, ast.Constant) and isinstance(value.value, str)):
            yield "the template is not one string literal"
        elif not SENTENCES.fullmatch(value.value):
            yield "the template is not made of whole sentences"
        else:
            yield from _placeholder_faults(value.value, given)


def _argument_names(call: ast.Call, scopes: list[ast.AST]) -> set[str]:
    """Return the keys of the call's `args` that are sure to be there."""
    for keyword in call.keywords:
        if keyword.arg == "args":
            values = _values(keyword.value, scopes)
            if all(isinstance(value, ast.Dict) for value in values):
                return set.intersection(*({key.value for key in value.keys if key} for value in values))
    return set()


def _placeholder_faults(template: str, given: set[str]) -> Iterator[str]:
    for _, name, specification, conversion in string.Formatter().parse(template):
        if specification or conversion:
            yield f"{{{name}}} has a format, but arguments are text: format the value in `args`"
        if name is not None and name not in given:
            yield f"{{{name}}} is not a key of a dictionary literal in `args`"


if __name__ == "__main__":
    found = violations(Path(__file__).resolve().parent.parent)
    sys.exit("\n".join(line for line in found if line.startswith(tuple(sys.argv[1:] or [""]))) or None)
