"""CSV and its relatives."""

import csv
from collections.abc import Iterable, Iterator

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|"}

csv.field_size_limit(10_000_000)  # a cell may hold an outline


def find_separator(start: str) -> str:
    # csv.Sniffer takes semicolons for commas in a file that has a title, a footer or a short row.
    from clevercsv import Detector

    dialect = Detector().detect(start.replace("\x00", ""), delimiters=list(SEPARATORS.values()))
    return dialect.delimiter if dialect and dialect.delimiter else ","  # one column needs no separator


def read_rows(text: Iterable[str], separator: str) -> Iterator[list[str]]:
    rows_read = 0
    try:
        for row in csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True):
            rows_read += 1
            yield row
    except csv.Error as error:
        message = _("Row %(row)s has a quotation mark that is not closed, or text after a closing one.")
        raise ValidationError(message % {"row": rows_read + 1}) from error
