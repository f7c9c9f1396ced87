"""CSV and its relatives."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, repeat

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular import limits
from slopeasset.tabular.readers.sheet import Block, Line, Origin, Page, blocks_of, filled_lines, trimmed

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|"}
BLOCK_CHARACTERS = 500_000

csv.field_size_limit(10_000_000)  # a cell may hold an outline


def find_separator(start: str) -> str:
    """The one that gives most rows the same width. A comma loses ties, as it may be a decimal mark."""

    def agreeing_rows(separator: str) -> int:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            rows = csv.reader(io.StringIO(start, newline=""), delimiter=separator, skipinitialspace=True)
            widths.update(len(row) for row in islice(rows, 200) if len(row) > 1)
        return max(widths.values(), default=0) + widths.total()

    best = max(SEPARATORS.values(), key=agreeing_rows)
    return best if agreeing_rows(best) else ","


class TextPage(Page):
    def __init__(self, origin: Origin, text: io.TextIOBase) -> None:
        self.text, self.rows_read = text, 0
        super().__init__(origin, self._parsed(text))

    def _parsed(self, text: Iterable[str]) -> Iterator[Line]:
        def counted() -> Iterator[list[str]]:
            for row in csv.reader(text, delimiter=self.origin.separator, skipinitialspace=True, strict=True):
                self.rows_read += 1
                yield row

        try:
            yield from filled_lines(counted(), self.rows_read + 1)
        except csv.Error as error:
            message = _("Row %(row)s has a quotation mark that is not closed, or text after a closing one.")
            raise ValidationError(message % {"row": self.rows_read + 1}) from error

    def rest(self) -> Iterator[Block]:
        """Rows of one width with no quotation marks, as loggers write by the million, are split without a parser."""
        separator = self.origin.separator
        while lines := self.text.readlines(BLOCK_CHARACTERS):
            if '"' in (joined := separator.join(lines)):
                # A quoted cell may run on past the block.
                yield from blocks_of(self._parsed(chain(lines, self.text)))
                return
            widths = set(map(str.count, lines, repeat(separator)))
            limits.check_extent(len(lines), width := max(widths) + 1)
            cells = joined.split(separator)
            columns = [trimmed(cells[start::width]) for start in range(width)] if len(widths) == 1 else []
            if any(map(all, columns)):  # so no row is blank
                yield range(self.rows_read + 1, self.rows_read + 1 + len(lines)), columns
                self.rows_read += len(lines)
            else:
                yield from blocks_of(self._parsed(lines))
