"""What an export or a check has to say. The panel, the command line and scripts all read these."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, TypedDict, Unpack

from .templates import Args, counted


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


class Place(TypedDict, total=False):
    object: str | None
    bone: str | None
    clip: str | None
    frame: float | None
    file: str | None
    path: str | None


@dataclass(frozen=True)
class Finding:
    severity: Severity
    code: str
    message: str
    remedy: str
    fixable: bool = False
    object: str | None = None
    bone: str | None = None
    clip: str | None = None
    frame: float | None = None
    file: str | None = None
    path: str | None = None
    """The JSON path inside `file`."""
    template: str = field(default="", compare=False, repr=False)
    """The sentences that `message` was made from, with a `{name}` for each entry of `args`."""
    args: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    def __str__(self) -> str:
        where = "".join(f"{part}: " for part in (self.file, self.path) if part)
        return f"{self.severity} [{self.code}] {where}{self.message} {self.remedy}".rstrip()


@dataclass(frozen=True)
class Code:
    """A kind of finding. Calling it gives a finding of that kind."""

    name: str
    severity: Severity
    remedy: str
    fixable: bool = False

    def __call__(
        self, template: str, *, args: Args | None = None, remedy: str | None = None, **place: Unpack[Place]
    ) -> Finding:
        """Return a finding whose message is `template` filled with `args`. `remedy` replaces the code's own advice."""
        texts = {name: str(value) for name, value in (args or {}).items()}
        message = template.format_map(texts) if texts else template
        if remedy is None:
            remedy = self.remedy
        return Finding(self.severity, self.name, message, remedy, self.fixable, template=template, args=texts, **place)


@dataclass(frozen=True)
class Worst:
    """The largest error of a clip: degrees or pixels, and where it is."""

    error: float
    bone: str
    time: float
    frame: float


@dataclass(frozen=True)
class ClipResult:
    """How a written clip, replayed by the game's rules, compares with Blender."""

    name: str
    identifier: str
    length: float
    keys: int
    bytes: int
    angle: Worst
    distance: Worst
    angle_between_ticks: Worst | None = None
    distance_between_ticks: Worst | None = None

    def __str__(self) -> str:
        angle, distance = self.angle, self.distance
        text = (
            f"{self.identifier}: {self.keys} keys, {self.bytes} bytes, "
            f"worst {angle.error:.2f}° ({angle.bone}, {angle.time:.3f} s) and "
            f"{distance.error:.2f} px ({distance.bone}, {distance.time:.3f} s)"
        )
        if self.angle_between_ticks and self.distance_between_ticks:
            text += (
                f"; between ticks {self.angle_between_ticks.error:.2f}° and {self.distance_between_ticks.error:.2f} px"
            )
        return text


@dataclass
class Report:
    files: list[Path] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    clips: list[ClipResult] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    """What an import could pick from, if it was not told which."""
    unchanged: list[Path] = field(default_factory=list)
    """Those of `files` that were up to date, and so were not touched."""

    @property
    def written(self) -> list[Path]:
        unchanged = set(self.unchanged)
        return [path for path in self.files if path not in unchanged]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]

    @property
    def warnings(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity is Severity.WARNING]

    @property
    def ok(self) -> bool:
        return not self.errors

    def add(self, *findings: Finding) -> None:
        self.findings.extend(findings)

    def merge(self, other: "Report") -> None:
        if other.files:
            written = {*self.written, *other.written}
            self.files = list(dict.fromkeys([*self.files, *other.files]))
            self.unchanged = [path for path in self.files if path not in written]
        self.findings += other.findings
        self.clips += other.clips
        self.choices += other.choices

    def settle(self, strict: bool = False) -> None:
        """Drop repeats and put the gravest first. With `strict`, warnings become errors."""
        findings = [
            replace(found, severity=Severity.ERROR) if strict and found.severity is Severity.WARNING else found
            for found in dict.fromkeys(self.findings)
        ]
        self.findings = sorted(findings, key=lambda found: list(Severity).index(found.severity))

    def summary(self) -> str:
        return f"{counted(len(self.errors), 'error')}, {counted(len(self.warnings), 'warning')}"

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "files": [str(path) for path in self.files],
            "findings": [asdict(finding) for finding in self.findings],
            "clips": [asdict(clip) for clip in self.clips],
            "choices": self.choices,
            "written": [str(path) for path in self.written],
            "unchanged": [str(path) for path in self.unchanged],
        }

    @staticmethod
    def from_json(content: dict[str, Any]) -> "Report":
        return Report(
            [Path(name) for name in content["files"]],
            [Finding(**each | {"severity": Severity(each["severity"])}) for each in content["findings"]],
            [
                ClipResult(**each | {key: Worst(**worst) for key, worst in each.items() if isinstance(worst, dict)})
                for each in content["clips"]
            ],
            content["choices"],
            [Path(name) for name in content["unchanged"]],
        )


class BlockrigError(Exception):
    """The input has errors, and nothing was written. `report` lists them."""

    def __init__(self, problem: Report | Finding) -> None:
        self.report = problem if isinstance(problem, Report) else Report(findings=[problem])
        super().__init__("\n".join(str(finding) for finding in self.report.errors))
