"""A file's cells as text: first as a page of rows, then, once the header is found, as a sheet of columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from itertools import islice, zip_longest
from typing import TypeAlias
from uuid import UUID

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.common.bulk import as_json
from slopeasset.common.types import Json
from slopeasset.tabular import limits

Cell: TypeAlias = "Json | date | time | timedelta | UUID"  # a value as a file or a record holds it
Line = tuple[int, list[str]]  # a row's number in the file, and its cells

# A spreadsheet runs text that starts so. An apostrophe before it keeps it text in a CSV file.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


class SheetNeeded(ValidationError):
    def __init__(self, message: str, names: list[str]) -> None:
        super().__init__(message)
        self.names = names

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return SheetNeeded, (self.message, self.names)


@dataclass(frozen=True)
class Origin:
    """What the file says of itself."""

    page: str = ""
    encoding: str = ""
    is_encoding_guessed: bool = False
    separator: str = ""  # blank unless the file is plain text
    crs: str = ""
    has_title: bool = True  # false where the first line is known to be the header
    title: str = ""  # the rows above the header
    # For a wide sheet that has been stacked: what each series' header said beside the series' name.
    series_headers: dict[str, str] = field(default_factory=dict)
    # Cells such as 1.234 that the file stores as numbers, so their point cannot mark thousands.
    typed_decimals: set[str] = field(default_factory=set)

    def as_text(self, row: Sequence[Cell]) -> list[str]:
        texts = list(map(cell_text, row))
        self.typed_decimals.update(
            text for value, text in zip(row, texts, strict=True) if type(value) is float and text[-4:-3] == "."
        )
        return texts


@dataclass
class Page:
    origin: Origin
    lines: Iterator[Line]  # blank rows are left out


Pages = tuple[list[str], Iterator[Page]]  # the names of a file's sheets or layers, and those that may hold the table


@dataclass
class Sheet:
    headers: list[str]
    columns: list[list[str]]
    numbers: list[int]  # each row's number in the file
    origin: Origin = field(default_factory=Origin)
    page_names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # told to the user
    overlong: dict[int, str] = field(default_factory=dict)  # row number → a cell beyond the last header
    meanings: dict[str, str] = field(default_factory=dict)  # header → column, where a reshape has worked it out
    has_header: bool = True  # if not, the headers are the columns' letters

    def row(self, index: int) -> list[str]:
        return [column[index] for column in self.columns]

    def without(self, indexes: set[int]) -> "Sheet":
        if not indexes:
            return self
        kept = [index for index in range(len(self.numbers)) if index not in indexes]
        columns = [[column[index] for index in kept] for column in self.columns]
        return replace(self, columns=columns, numbers=[self.numbers[index] for index in kept])


def named_page(names: list[str], wanted: str) -> str:
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    message = _("Choose a sheet (--sheet) from these: %(names)s.")
    raise SheetNeeded(message % {"names": ", ".join(names)}, names)


def cell_text(value: Cell) -> str:
    """A typed cell as a person would write it: 12.0 is 12, and a date is ISO."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        value = value.date()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, dict | list):
        return as_json(value)
    return "" if value is None else str(value)


def guarded(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text


def filled_lines(rows: Iterable[list[str]]) -> Iterator[Line]:
    return (line for line in enumerate(rows, 1) if "".join(line[1]).strip())


def _trimmed(cells: Sequence[str]) -> list[str]:
    # Equal cells come to share one string, which is most of what keeps a million rows in memory.
    if len(set(cells[:200])) > 190:
        return list(map(str.strip, cells))
    shared = {cell: cell.strip() for cell in set(cells)}
    return list(map(shared.__getitem__, cells))


def to_columns(lines: Iterator[Line], width: int) -> tuple[list[int], list[list[str]]]:
    """The lines' numbers, and their trimmed cells in at least `width` columns."""
    numbers: list[int] = []
    columns: list[list[str]] = [[] for _column in range(width)]
    given = 0
    while batch := dict(islice(lines, 500)):
        widths = list(map(len, batch.values()))
        width, given = max(width, *widths), given + sum(widths)
        limits.check_extent(len(numbers) + len(batch), width)
        limits.check_padding((len(numbers) + len(batch)) * width, given)
        columns += [[""] * len(numbers) for _column in range(len(columns), width)]
        for column, cells in zip_longest(columns, zip_longest(*batch.values(), fillvalue="")):
            column += _trimmed(cells) if cells else [""] * len(batch)
        numbers += batch
    return numbers, columns
