"""The report of an export, an import or a check. The sidebar, the command line and scripts all read the same one."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Any, SupportsFloat, TypedDict, Unpack

from .templates import Args, ListText, counted


class Severity(StrEnum):
    """How grave a finding is. An error stops the work, and a warning means that the game will differ from Blender."""

    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


class Place(TypedDict, total=False):
    """The keyword arguments that say where a finding is. They become the fields of the same names."""

    object: str | None
    bone: str | None
    clip: str | None
    frame: float | None
    file: str | None
    path: str | None


@dataclass(frozen=True)
class Finding:
    """One thing that the user is told, with where it is and what to do about it."""

    severity: Severity
    code: str
    """The kind of finding, such as "not-bone-parented". Unlike the message, it stays the same between releases."""
    message: str
    remedy: str
    fixable: bool = False
    """Whether the Fix button and `--fix` can mend it."""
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
    """The text of each placeholder. Unlike `message`, it has every item of a long list."""
    magnitude: float = field(default=0.0, compare=False, repr=False)
    """How bad it is among the findings of its code, in a unit of that code's own. It is 0 if they cannot be ranked."""

    @property
    def full_message(self) -> str:
        """The message with every item of its lists."""
        return self.template.format_map(self.args) if self.template else self.message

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
        self,
        template: str,
        *,
        args: Args | None = None,
        remedy: str | None = None,
        magnitude: SupportsFloat = 0.0,
        **place: Unpack[Place],
    ) -> Finding:
        """Return a finding whose message is `template` filled with `args`. `remedy` replaces the code's own advice."""
        args = args or {}
        shown = {name: value.shortened if isinstance(value, ListText) else str(value) for name, value in args.items()}
        return Finding(
            self.severity,
            self.name,
            template.format_map(shown),
            self.remedy if remedy is None else remedy,
            self.fixable,
            template=template,
            args={name: str(value) for name, value in args.items()},
            magnitude=float(magnitude),
            **place,
        )


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings by their severity, with those of one code together and the largest `magnitude` first."""
    findings = list(findings)
    code_order = {code: index for index, code in enumerate(dict.fromkeys(finding.code for finding in findings))}
    severities = list(Severity)
    return sorted(
        findings, key=lambda finding: (severities.index(finding.severity), code_order[finding.code], -finding.magnitude)
    )


@dataclass(frozen=True)
class Worst:
    """The largest difference between a written clip and Blender, and where it is."""

    error: float
    """Degrees for an angle, and pixels for a distance."""
    bone: str
    time: float
    """Seconds from the start of the clip."""
    frame: float


@dataclass(frozen=True)
class ClipResult:
    """How a written clip, replayed by the game's rules, compares with Blender."""

    name: str
    """The name of the action or the scene clip."""
    identifier: str
    length: float
    """The length in seconds."""
    keys: int
    bytes: int
    angle: Worst
    distance: Worst
    angle_between_ticks: Worst | None = None
    """If keys can sit only on ticks, `angle` and `distance` are measured on the ticks, and these two between them."""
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
    """The files, the findings and the measured clips of one piece of work."""

    files: list[Path] = field(default_factory=list)
    """All the files of the result, whether they had to be written or were up to date."""
    findings: list[Finding] = field(default_factory=list)
    clips: list[ClipResult] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    """The geometries or entities that an import or a preview found, if it could not tell which one was meant."""
    unchanged: list[Path] = field(default_factory=list)
    """Those of `files` that were up to date, and so were not touched."""
    commands: list[str] = field(default_factory=list)
    """What to type in the game to summon or to get what was exported."""

    @property
    def written(self) -> list[Path]:
        """Those of `files` that were new or had changed."""
        unchanged = set(self.unchanged)
        return [path for path in self.files if path not in unchanged]

    @property
    def errors(self) -> list[Finding]:
        """The findings that are errors."""
        return [finding for finding in self.findings if finding.severity is Severity.ERROR]

    @property
    def warnings(self) -> list[Finding]:
        """The findings that are warnings."""
        return [finding for finding in self.findings if finding.severity is Severity.WARNING]

    @property
    def ok(self) -> bool:
        """Whether there is no error."""
        return not self.errors

    def add(self, *findings: Finding) -> None:
        """Add findings to the report."""
        self.findings.extend(findings)

    def merge(self, other: "Report") -> None:
        """Add everything in another report to this one."""
        if other.files:
            written = {*self.written, *other.written}
            self.files = list(dict.fromkeys([*self.files, *other.files]))
            self.unchanged = [path for path in self.files if path not in written]
        self.findings += other.findings
        self.clips += other.clips
        self.choices += other.choices
        self.commands += [command for command in other.commands if command not in self.commands]

    def settle(self, strict: bool = False) -> None:
        """Remove repeated findings, and put the gravest first. With `strict`, warnings become errors."""
        findings = []
        for finding in dict.fromkeys(self.findings):
            if strict and finding.severity is Severity.WARNING:
                finding = replace(finding, severity=Severity.ERROR)
            findings.append(finding)
        self.findings = worst_first(findings)

    def summary(self) -> str:
        """Return a text such as "1 error, 2 warnings"."""
        return f"{counted(len(self.errors), 'error')}, {counted(len(self.warnings), 'warning')}"

    def to_json(self) -> dict[str, Any]:
        """Return the report as `--json` prints it."""
        return {
            "ok": self.ok,
            "files": [str(path) for path in self.files],
            "findings": [asdict(finding) for finding in self.findings],
            "clips": [asdict(clip) for clip in self.clips],
            "choices": self.choices,
            "written": [str(path) for path in self.written],
            "unchanged": [str(path) for path in self.unchanged],
            "commands": self.commands,
        }

    @staticmethod
    def from_json(content: dict[str, Any]) -> "Report":
        """Return the report that `to_json` made this content from."""
        clips = []
        for fields in content["clips"]:
            worst = {name: Worst(**value) for name, value in fields.items() if isinstance(value, dict)}
            clips.append(ClipResult(**fields | worst))
        return Report(
            files=[Path(name) for name in content["files"]],
            findings=[Finding(**fields | {"severity": Severity(fields["severity"])}) for fields in content["findings"]],
            clips=clips,
            choices=content["choices"],
            unchanged=[Path(name) for name in content["unchanged"]],
            commands=content["commands"],
        )


class BlockrigError(Exception):
    """The input has errors, and nothing was written. `report` lists them."""

    def __init__(self, problem: Report | Finding) -> None:
        self.report = problem if isinstance(problem, Report) else Report(findings=[problem])
        super().__init__("\n".join(str(finding) for finding in self.report.errors))
