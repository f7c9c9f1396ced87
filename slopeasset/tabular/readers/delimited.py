"""CSV and its relatives."""

import csv
import re
from collections.abc import Iterable, Iterator

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|", "space": " "}

csv.field_size_limit(10_000_000)  # a cell may hold an outline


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
    rows_read = 0
    try:
        for row in csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True):
            rows_read += 1
            yield row
    except csv.Error as error:
        message = _("Row %(row)s has a quotation mark that is not closed, or text after a closing one.")
        raise ValidationError(message % {"row": rows_read + 1}) from error
