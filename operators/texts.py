"""Puts the texts of the interface, and findings, into the user's language.

Blender translates a fixed label by itself. A text with values in it is a template, which is translated before it is
filled. `tools/collect_texts.py` finds both kinds.
"""

import re
import textwrap
from typing import Any

import bpy
import blf
from bpy.app.translations import pgettext_iface, pgettext_rpt

from ..core.report.findings import Finding, Report
from ..core.report.groups import FindingGroup
from ..core.report.templates import SUGGESTION, by_count, listed

_LONGEST_ARGUMENT = 240
_OWN_WORDS = ("reason", "preset", "way")
"""The arguments of findings that hold Blockrig's words, and never the user's."""
_MOST_CULPRITS = 4
_DEFAULT_POINTS = 11
_SPARE_WIDTH = 1.06
_PIECES = re.compile(r"(?:[\u3040-\u9fff]|[^\s\u3040-\u9fff]+)[\u3001\u3002\u201d\uff01-\uff1f]*\s*")
"""What a line may end after: a word, or one Chinese or Japanese character, with the punctuation that follows it."""


def translated(template: str, /, **values: object) -> str:
    """Return a text in the user's language, with these values in place of its `{names}`."""
    text = pgettext_iface(template)
    return text.format_map(values) if values else text


def with_count(count: int, singular: str, plural: str, /, **values: object) -> str:
    """Return the translation of the template that fits `count`, which fills its `{count}`."""
    return translated(by_count(count, singular, plural), count=count, **values)


def message_of(finding: Finding, is_whole: bool = False) -> str:
    """Return what a finding says. Unless `is_whole`, a long list of names in it is shortened."""
    own = finding.template.removesuffix(SUGGESTION)
    template = pgettext_rpt(own) + (pgettext_rpt(SUGGESTION) if own != finding.template else "")
    if template == finding.template:
        return finding.full_message if is_whole else finding.message
    args = {name: pgettext_rpt(text) if name in _OWN_WORDS else text for name, text in finding.args.items()}
    if not is_whole:
        args |= {name: textwrap.shorten(text, _LONGEST_ARGUMENT) for name, text in args.items() if ", " in text}
    return template.format_map(args)


def remedy_of(finding: Finding) -> str:
    """Return a finding's advice."""
    return pgettext_rpt(finding.remedy)


def others_of(group: FindingGroup) -> str:
    """Return the sentence that counts a group's findings and names some culprits, or "" if it has only one."""
    count, names = len(group.findings), group.other_culprits
    if count == 1:
        return ""
    if not names:
        return translated("There are {count} of this kind.", count=count)
    shown = listed(names, _MOST_CULPRITS).shortened
    return translated("There are {count} of this kind, also for {names}.", count=count, names=shown)


def summary_of(report: Report) -> str:
    """Return a text such as "1 error, 2 warnings"."""
    errors = with_count(len(report.errors), "{count} error", "{count} errors")
    warnings = with_count(len(report.warnings), "{count} warning", "{count} warnings")
    return f"{errors}, {warnings}"


def wrapped(text: str, width: float) -> list[str]:
    """Return the lines of a text, of which none is wider than so many pixels at an interface scale of 1."""
    lines = [""]
    for piece in _PIECES.findall(text):
        if lines[-1] and _width_of(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        # A word that is longer than a line, such as a path, is broken anywhere.
        for letters in piece if _width_of(piece.rstrip()) > width else [piece]:
            if _width_of(lines[-1] + letters.rstrip()) > width:
                lines.append("")
            lines[-1] += letters
    return [line.rstrip() for line in lines if line.strip()]


def _width_of(text: str) -> float:
    preferences: Any = bpy.context.preferences
    blf.size(0, preferences.ui_styles[0].widget.points if preferences.ui_styles else _DEFAULT_POINTS)
    # Labels are spaced a little wider than this measures, and by another amount at each scale of the interface.
    return float(blf.dimensions(0, text)[0]) * _SPARE_WIDTH
