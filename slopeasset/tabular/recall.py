"""Carrying a user's choices from one upload to the next.

A unit, district or coordinate system is true of one ledger only. So all choices go to a file with the same rows, and
a file that has only the same headers is offered them.
"""

from collections.abc import Callable
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path

from django.core.exceptions import ValidationError
from django.db.models import Q

from slopeasset.accounts.models import User
from slopeasset.tabular.glossary import combined
from slopeasset.tabular.mapping import Mapper
from slopeasset.tabular.models import Import
from slopeasset.tabular.options import Meanings, Options
from slopeasset.tabular.parser import first_rows
from slopeasset.tabular.readers.finder import find_sheet
from slopeasset.tabular.report import Cells
from slopeasset.tabular.table import Table, all_tables

IMPORTS_RECALLED = 20
GLOSSARIES_RECALLED = 200
ROWS_SEARCHED = 2000
LAYOUT = ("sheet", "encoding", "separator", "header_row")


def choices_of(record: Import) -> Options:
    """What was said of how to read a file. Leave to skip rows or store duplicates must be given each time."""
    options = Options(**record.options)
    remembered = options.remembered | options.mapping
    # Once they are made, custom fields find their headers by themselves.
    options = replace(options, new_fields={}) if record.stored_at else options
    return replace(options, remembered=remembered, mapping={}, skip_bad=False, allow_duplicates=False)


def earlier_words(table: Table, user: User | None) -> Meanings:
    """What this user, and the command line, have said that words mean. Undoing an import forgets its words."""
    stored = Import.objects.filter(Q(user=user) | Q(user=None), table=table.name, undone_at=None).exclude(
        stored_at=None
    )
    with_words = stored.filter(options__has_key="values").exclude(options__values={}).order_by("-stored_at")
    return combined(*reversed(with_words.values_list("options__values", flat=True)[:GLOSSARIES_RECALLED]))


def carry(record: Import, options: Options, source: Import | None) -> None:
    record.options = record.carried = asdict(options)
    record.carried_from = source


def recall(record: Import) -> None:
    """Give a new upload its first options. One that was sent as a mended file already has that import's."""
    others = Import.objects.filter(user=record.user, table=record.table, pk__lt=record.pk)
    earlier = list(others.defer("report", "undo_report").order_by("-pk")[:IMPORTS_RECALLED])
    if record.carried_from is None and all(choices_of(one) == Options() for one in earlier):
        return
    read = _reader(record, earlier)
    if mended := record.carried_from:
        options, rows = read(choices_of(record))
        if not rows or _shares_cells(mended.sample, rows):
            carry(record, options if rows else choices_of(record), mended)
            return
    for one in earlier:
        options, rows = read(choices_of(one))
        if _is_same_ledger(one.sample, rows, has_same_name=one.file_name == record.file_name):
            carry(record, options, one)
            record.offered_from_id = one.offered_from_id
            return
    # What a header means holds for other files too. One that needed a unit would be misread without it.
    stored = [one for one in reversed(earlier) if one.stored_at and not one.undone_at]
    columns = {header: to for one in stored for header, to in choices_of(one).remembered.items()}
    carry(record, Options(remembered={header: to for header, to in columns.items() if ":" not in to}), None)
    chosen = (one for one in earlier if choices_of(one) != Options())
    alike = (one for one in chosen if _shares_headers(one.sample, read(choices_of(one))[1]))
    record.offered_from = mended or next(alike, None)


def _reader(record: Import, earlier: list[Import]) -> Callable[[Options], tuple[Options, list[Cells]]]:
    """Reads the file's first rows under some options, once for each layout. It drops a layout that no longer fits."""
    known = {header: to for one in (*earlier, record) for header, to in choices_of(one).remembered.items() if to}
    recognise = Mapper(all_tables()[record.table], Options(remembered=known)).recognise

    @cache
    def rows_with(sheet: str, encoding: str, separator: str, header_row: int | None) -> list[Cells]:
        layout = Options(sheet=sheet, encoding=encoding, separator=separator, header_row=header_row)
        try:
            return list(first_rows(find_sheet(Path(record.file.path), layout, recognise), ROWS_SEARCHED).values())
        except ValidationError:
            return []  # the check that follows tells the user why

    def read(options: Options) -> tuple[Options, list[Cells]]:
        if rows := rows_with(*(getattr(options, name) for name in LAYOUT)):
            return options, rows
        return replace(options, sheet="", encoding="", separator="", header_row=None), rows_with("", "", "", None)

    return read


def _shares_headers(sample: list[Cells], rows: list[Cells]) -> bool:
    headers = {header for row in sample for header in row}
    return bool(rows) and 2 * len(headers & rows[0].keys()) > len(headers)


def _shares_cells(sample: list[Cells], rows: list[Cells]) -> bool:
    """A loose test, for a file that the user calls the mended one."""
    earlier = {text for row in sample for text in row.values() if text}
    return 2 * len(earlier & {text for row in rows for text in row.values()}) >= len(earlier)


def _is_same_ledger(sample: list[Cells], rows: list[Cells], has_same_name: bool) -> bool:
    """Whether most of an earlier file's first rows are here again, but for the cells that had errors."""
    if not _shares_headers(sample, rows):
        return False
    # One cell, such as a serial number or a date, says little by itself.
    fewest_cells = 1 if has_same_name else 2
    found = 0
    for earlier in sample:
        cells = {(header, text) for header, text in earlier.items() if text and header in rows[0]}
        found += len(cells) >= fewest_cells and any(cells <= row.items() for row in rows)
    return 2 * found > min(len(sample), len(rows))
