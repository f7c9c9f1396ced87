"""CSV and its relatives."""

import csv
import re
from collections.abc import Iterable, Iterator

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular import limits

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}

csv.field_size_limit(limits.MAX_ROW_CHARACTERS)


def find_separator(start: str) -> str:
    # csv.Sniffer takes semicolons for commas in a file that has a title, a footer or a short row.
    from clevercsv import Detector

    marks = [mark for mark in SEPARATORS.values() if mark != " "]
    dialect = Detector().detect(start.replace("\x00", ""), delimiters=marks)
    if dialect and dialect.delimiter:
        return dialect.delimiter
    return " " if _is_spaced(start) else ","  # one column needs no separator


def _is_spaced(start: str) -> bool:
    """Whether spaces part the cells. They also part words, so the rows must be alike, and mostly of figures."""
    lines = start.strip().splitlines()
    rows = [line.split() for line in lines[1:-1][-20:] or lines[-1:]]
    widths = {len(row) for row in rows if row}
    figures = [bool(re.fullmatch(r"[+-]?\d[\d.:/TZ+-]*", cell)) for row in rows for cell in row]
    return len(widths) == 1 and widths != {1} and 2 * sum(figures) > len(figures)


def read_rows(text: Iterable[str], separator: str) -> Iterator[list[str]]:
    rows_read = row_length = 0

    def measured_lines() -> Iterator[str]:
        nonlocal row_length
        for line in text:
            row_length += len(line)  # quoted cells may carry one row over many lines
            if row_length > limits.MAX_ROW_CHARACTERS:
                message = _("Row %(row)s is longer than the limit of %(limit)s characters, or has an unclosed quote.")
                raise ValidationError(message % {"row": rows_read + 1, "limit": f"{limits.MAX_ROW_CHARACTERS:,}"})
            yield line

    try:
        for row in csv.reader(measured_lines(), delimiter=separator, skipinitialspace=True, strict=True):
            if len(row) > limits.MAX_COLUMNS and "".join(row).strip():
                limits.check_reach(1, len(row), rows_read, len(row) - 1)
            rows_read, row_length = rows_read + 1, 0
            yield row
    except csv.Error as error:
        message = _("Row %(row)s has a quotation mark that is not closed, or text after a closing one.")
        raise ValidationError(message % {"row": rows_read + 1}) from error
