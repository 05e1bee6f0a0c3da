"""What became of each source of an export."""

from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from ...core.report.findings import Report, counted


class Status(StrEnum):
    DONE = "done"
    FAILED = "failed"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class SourceResult:
    path: Path
    report: Report | None
    """None if the batch was stopped first."""

    @property
    def status(self) -> Status:
        return Status.SKIPPED if self.report is None else Status.DONE if self.report.ok else Status.FAILED

    def __str__(self) -> str:
        if self.report is None:
            return f"{self.status} {self.path}"
        detail = _file_counts(self.report) if self.report.ok else self.report.summary()
        return f"{self.status} {self.path}: {detail}"

    def to_json(self) -> dict[str, Any]:
        report = (self.report or Report()).to_json()
        return {"source": str(self.path), "status": self.status} | report | {"ok": self.status is Status.DONE}


@dataclass
class BatchReport(Report):
    sources: list[SourceResult] = field(default_factory=list)

    def add_source(self, result: SourceResult) -> None:
        self.sources.append(result)
        self.merge(result.report or Report())

    def summary(self) -> str:
        if len(self.sources) < 2:
            return super().summary()
        statuses = [source.status for source in self.sources]
        counts = ", ".join(f"{statuses.count(each)} {each}" for each in Status if each in statuses)
        total = f"{counted(len(statuses), 'source')}: {counts}; {_file_counts(self)}; {super().summary()}"
        return "\n".join([*map(str, self.sources), total])

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"sources": [source.to_json() for source in self.sources]}


def _file_counts(report: Report) -> str:
    return f"{counted(len(report.written), 'file')} written, {len(report.unchanged)} unchanged"
