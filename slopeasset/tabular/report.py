"""What a user is told about an import, before and after it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypedDict

import orjson
from django.utils.translation import gettext as _

# Past this many, a file is wrong throughout, and the rest are only counted.
MOST_LISTED = 100_000
MOST_EXAMPLES = 100

Cells = dict[str, str]  # a row's text, by header
StoredReport = dict[str, Any]  # a Report as JSON. It is empty until the file has been read.


def without_flags(message: str) -> str:
    """A message for a page, which has a field where the command line has a flag."""
    return re.sub(r"\s*[(（]--[a-z-]+(?: '[^']*'|[^)）])*[)）]", "", message)


class Problem(NamedTuple):
    row: int | None
    column: str
    value: str
    message: str

    def __str__(self) -> str:
        place = [
            _("row %(row)s") % {"row": self.row} if self.row else "",
            _("column “%(column)s”") % {"column": self.column} if self.column else "",
            _("value “%(value)s”") % {"value": " ".join(self.value.split())} if self.value else "",
        ]
        return f"{', '.join(filter(None, place))}: {self.message}" if any(place) else self.message


class MappedHeader(TypedDict):
    header: str
    column: str  # blank if it is none of ours
    also: list[str]  # further columns that it feeds
    unit: str
    samples: list[str]


class OwnWord(TypedDict):
    column: str
    text: str
    rows: int
    value: str | None  # what it was read as, or None if it is not known
    is_remembered: bool  # from an earlier import


@dataclass
class Report:
    rows: int = 0
    new: int = 0
    changed: int = 0
    unchanged: int = 0
    cleared: int = 0  # stored values that a blank cell removes
    stored: bool = False
    blocked: bool = False  # by an error of the whole file
    error_count: int = 0
    left_out_count: int = 0
    interpreted_count: int = 0
    errors: list[Problem] = field(default_factory=list)
    left_out: list[Problem] = field(default_factory=list)
    duplicate_count: int = 0
    warnings: list[str] = field(default_factory=list)  # of what is stored, but may be a mistake
    notes: list[str] = field(default_factory=list)
    encoding: str = ""
    sheets: list[str] = field(default_factory=list)
    mapping: list[MappedHeader] = field(default_factory=list)
    words: list[OwnWord] = field(default_factory=list)
    interpreted: list[Mapping[str, object]] = field(default_factory=list)  # examples: row, column, text, value
    changes: list[Mapping[str, object]] = field(default_factory=list)  # examples: row, record, column, before, after
    # These two are not stored with the rest.
    import_id: int | None = None  # the number to undo it by
    first_rows: dict[int, Cells] = field(default_factory=dict)  # by row number

    def add(self, problem: Problem, blocking: bool = False) -> None:
        self.error_count += 1
        self.blocked |= blocking
        if blocking or len(self.errors) < MOST_LISTED:
            self.errors.append(problem)

    def add_left_out(self, problem: Problem) -> None:
        self.left_out_count += 1
        if len(self.left_out) < MOST_LISTED:
            self.left_out.append(problem)

    def warn(self, message: str) -> None:
        if len(self.warnings) < MOST_EXAMPLES:
            self.warnings.append(message)

    def sample(self) -> list[Cells]:
        """The first rows, without the cells that had errors. A mended copy of the file is known by them."""
        wrong = {(problem.row, problem.column) for problem in self.errors}
        return [
            {header: text for header, text in cells.items() if (number, header) not in wrong}
            for number, cells in self.first_rows.items()
        ]

    def sort(self) -> None:
        for problems in (self.errors, self.left_out):
            problems.sort(key=lambda problem: problem.row or 0)

    def allows(self, skip_bad: bool) -> bool:
        return not self.blocked and (skip_bad or not self.error_count)

    def as_data(self) -> StoredReport:
        """For storing as JSON. PostgreSQL cannot hold the null characters that a bad cell may have."""
        lists = {name: [problem._asdict() for problem in getattr(self, name)] for name in ("errors", "left_out")}
        data = {name: value for name, value in vars(self).items() if name not in ("import_id", "first_rows")} | lists
        return orjson.loads(re.sub(rb"(?<!\\)((?:\\\\)*)\\u0000", rb"\1\\ufffd", orjson.dumps(data)))

    def error_lines(self) -> list[str]:
        unlisted = self.error_count - len(self.errors)
        return [*map(str, self.errors), *[_("… and %(count)s more errors.") % {"count": unlisted}] * bool(unlisted)]
