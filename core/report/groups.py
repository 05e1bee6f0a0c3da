"""Gathers findings by their kind, so that people read one line for each kind and not one for each culprit."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

from .findings import Finding, worst_first
from .templates import listed

_MOST_CULPRITS = 4


@dataclass(frozen=True)
class FindingGroup:
    """All the findings of a report that have the same severity and code, with the worst first."""

    findings: list[Finding]

    @property
    def worst(self) -> Finding:
        """The finding that stands for the group."""
        return self.findings[0]

    @property
    def other_culprits(self) -> list[str]:
        """The names of what the other findings are about."""
        own = culprit_of(self.worst)
        return [name for name in dict.fromkeys(map(culprit_of, self.findings[1:])) if name and name != own]

    @property
    def others_text(self) -> str:
        """A sentence that counts the group and names some of its other culprits. It is empty for a single finding."""
        count = len(self.findings)
        if count == 1:
            return ""
        others = self.other_culprits
        if not others:
            return f"There are {count} of this kind."
        return f"There are {count} of this kind, also for {listed(others, _MOST_CULPRITS).shortened}."

    def __str__(self) -> str:
        return f"{self.worst} {self.others_text}".rstrip()


def grouped(findings: Iterable[Finding]) -> list[FindingGroup]:
    """Return one group for each kind of finding, with errors first, then warnings, and then the rest."""
    by_kind: dict[tuple[str, str], list[Finding]] = {}
    for finding in worst_first(findings):
        by_kind.setdefault((finding.severity, finding.code), []).append(finding)
    return [FindingGroup(members) for members in by_kind.values()]


def culprit_of(finding: Finding) -> str:
    """Return the shortest name that tells a finding from others of its kind, or "" if it has no place."""
    if finding.clip and finding.bone:
        return f"{finding.clip}: {finding.bone}"
    if name := finding.bone or finding.object or finding.clip:
        return name
    return PurePath(finding.file).name if finding.file else ""
