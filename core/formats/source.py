"""What a family of formats provides so that its files can be identified, checked and previewed."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeVar

from ..files import file_tree
from ..files.file_set import FileSet
from ..files.json_node import Node
from ..linalg.arrays import Floats
from ..options import Options
from ..render.contact_sheet import PreviewModel
from ..render.rasterizer import View
from ..render.recording import Recording
from ..report.findings import BlockrigError, Finding, Report
from .pack_view import Changes

_Shared = TypeVar("_Shared")


class Input:
    """A file, a folder or an archive. It is read when a source first asks for its content, and parsed only once."""

    def __init__(
        self, file: file_tree.PackFile, report: Report, *, is_tree: bool = False, may_be_list: bool = False
    ) -> None:
        """`report` gets the warnings of parsing. With `may_be_list`, a JSON list counts as an empty object."""
        self.file = file
        self.path = file.path
        self.is_tree = is_tree
        """Whether this is a folder or an archive."""
        self._report = report
        self._may_be_list = may_be_list

    @classmethod
    def at(cls, path: Path, report: Report, *, may_be_list: bool = False) -> "Input":
        """Return the file, folder or archive that is at `path` on disk."""
        return cls(file_tree.on_disk(path), report, is_tree=file_tree.is_tree(path), may_be_list=may_be_list)

    @property
    def document(self) -> Node:
        """The file's JSON, or an empty node for a folder or an archive. It raises `BlockrigError` if it is no JSON."""
        if isinstance(self._parsed, BlockrigError):
            raise self._parsed
        return self._parsed

    @cached_property
    def tree(self) -> file_tree.Tree:
        """All files of the folder or the archive. It is empty for a file."""
        if not self.is_tree:
            return {}
        return file_tree.files_of(self.path)

    def files_in(self, folders: Collection[str]) -> file_tree.Tree:
        """Return the files in these top-level folders, which are named in lower case. An archive gives all its files.

        `Source.identify` uses this in place of `tree`, so that a huge folder that was picked by mistake is not walked.
        """
        if self.path.is_dir():
            return file_tree.files_of(self.path, folders)
        return self.tree

    @cached_property
    def _parsed(self) -> Node | BlockrigError:
        if self.is_tree:
            return Node(None, self.path)
        try:
            return self.file.document(self._report, self._may_be_list)
        except BlockrigError as error:
            return error


class Certainty(IntEnum):
    """How sure a source is that an input is its own. If two sources claim a file, the surer one gets it."""

    GUESS = 1
    """The input has something that other formats have too. A guess counts only if no source is surer."""
    LIKELY = 2
    """The input has the keys of the format, or lies in one of its folders."""
    CERTAIN = 3
    """The input has a marker that no other format has."""


@dataclass(frozen=True)
class Match:
    """A source's claim that an input is its own."""

    input: Input
    family: str
    target: str | None = None
    """The id of the target that the input was made for, or None if neither its content nor its path tells."""
    certainty: Certainty = Certainty.LIKELY


@dataclass(frozen=True)
class CheckRequest:
    """What the user asked to have checked."""

    root: Input
    """The file, folder or archive that was named."""
    to: str | None
    """The id of the target that was named, if any. It may be another family's."""
    options: Options
    changes: Changes | None = None
    """What an export is about to change. Then only those files are checked, and `check_pack` may limit itself to what
    they concern. It must read the pack through `changes`, as `root` has only what is on disk. The numbers in the files
    need no second look, since the export has just replayed them."""
    _shared: dict[object, Any] = field(default_factory=dict, init=False)

    def shared(self, make: Callable[["CheckRequest"], _Shared]) -> _Shared:
        """Return `make(self)`, which is computed once for all files of this check."""
        if make not in self._shared:
            self._shared[make] = make(self)
        value: _Shared = self._shared[make]
        return value


@dataclass(frozen=True)
class PreviewRequest:
    """What the user asked to have drawn. All fields but `load_picture` are the arguments of `api.preview`."""

    clip: str | None
    entity: str | None
    geometry: str | None
    texture: Path | None
    load_picture: Callable[[file_tree.PackFile], Floats | None]
    """Decodes an image into RGBA of shape (height, width, 4), or gives None. The caller has Blender to do that."""
    scenario: str | None = None
    inputs: Mapping[str, object] = field(default_factory=dict)
    is_first_person: bool = False
    is_animated: bool = False

    @property
    def simulation_flags(self) -> list[str]:
        """Those of the user's flags that only a simulation can obey."""
        given = {"--scenario": self.scenario is not None, "--set": self.inputs, "--view first": self.is_first_person}
        return [flag for flag, value in given.items() if value]


class Source(Protocol):
    """The reading side of one family of formats. `core/formats/<family>/source.py` defines one as `SOURCE`.

    Derive it from this class. A format whose files stand alone needs only `identify`, `check` and `preview`.
    """

    def identify(self, candidate: Input) -> Match | None:
        """Return a match if the file, folder or archive is this family's. Do not raise for a wrong value in it."""

    def check(self, match: Match, request: CheckRequest) -> Iterable[Finding]:
        """Yield the findings of one file. Raise `BlockrigError` for a fault that leaves the rest of it unreadable."""

    def preview(self, match: Match, request: PreviewRequest, report: Report) -> PreviewModel:
        """Return the model to draw for a file, a folder or an archive."""

    def record(self, match: Match, request: PreviewRequest, report: Report) -> Recording | None:
        """Return a run of the entity to draw, or None if there is none. Then `preview` is asked."""
        return None

    def gallery(self, match: Match, request: PreviewRequest, report: Report) -> list[View] | None:
        """Return a view of each model of a pack that is drawn as a whole. With None, `preview` is asked."""
        return None

    def check_pack(self, request: CheckRequest) -> Iterable[Finding]:
        """Yield the findings that concern several files. This is called once, after every file has been checked."""
        return ()

    def fix(self, findings: Sequence[Finding], request: CheckRequest, files: FileSet, report: Report) -> None:
        """Put into `files` a mended version of each file that has a finding which this family can fix."""
        return
