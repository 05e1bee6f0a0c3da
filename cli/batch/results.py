"""The result of each .blend file of an export, and their sum."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from ...core.report.findings import Report
from ...core.report.templates import counted


class Status(StrEnum):
    """What became of one .blend file."""

    DONE = "done"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class InputResult:
    """The export of one .blend file."""

    path: Path
    report: Report | None
    """The report of its export, or None if the batch was stopped before it."""

    @property
    def status(self) -> Status:
        """Whether it was exported, had errors, or was never reached."""
        if self.report is None:
            return Status.SKIPPED
        return Status.DONE if self.report.ok else Status.FAILED

    def __str__(self) -> str:
        if self.report is None:
            return f"{self.status} {self.path}"
        detail = _file_counts(self.report) if self.report.ok else self.report.summary()
        return f"{self.status} {self.path}: {detail}"

    def to_json(self) -> dict[str, Any]:
        """Return its entry of "sources" in the output of `--json`."""
        report = (self.report or Report()).to_json()
        return {"source": str(self.path), "status": self.status} | report | {"ok": self.status is Status.DONE}


@dataclass
class BatchReport(Report):
    """The reports of several .blend files added together, along with each one's own."""

    results: list[InputResult] = field(default_factory=list)

    def add_result(self, result: InputResult) -> None:
        """Add the result of the next file."""
        self.results.append(result)
        if result.report:
            self.merge(result.report)

    def summary(self) -> str:
        """Return the counts of errors and warnings. For several files, a line on each comes first."""
        if len(self.results) < 2:
            return super().summary()
        statuses = [result.status for result in self.results]
        counts = ", ".join(f"{statuses.count(status)} {status}" for status in Status if status in statuses)
        total = f"{counted(len(statuses), 'source')}: {counts}; {_file_counts(self)}; {super().summary()}"
        return "\n".join([*map(str, self.results), total])

    def to_json(self) -> dict[str, Any]:
        """Return the output of `--json`."""
        return super().to_json() | {"sources": [result.to_json() for result in self.results]}


def _file_counts(report: Report) -> str:
    return f"{counted(len(report.written), 'file')} written, {len(report.unchanged)} unchanged"
