"""How large a file may be. Each limit is checked before the memory that it protects is spent."""

from collections.abc import Mapping
from zipfile import ZipFile

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.common.confined import MEGABYTE, Allowance

MAX_FILE_BYTES = 250 * MEGABYTE
MAX_MAP_BYTES = 100 * MEGABYTE  # GeoJSON and KML are held whole, at ten times their size
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 500
MAX_CELLS = 40_000_000
MAX_ROW_CHARACTERS = 6_000_000  # a cell may hold an outline of five million
MAX_PADDED_CELLS = 5_000_000
ROW_BYTES, CELL_BYTES = 100, 10  # the memory that each takes beside its text


def allowance(file_bytes: int) -> Allowance:
    """What a file's reader may use. It grows with the file, so that a small one can never cost much."""
    megabytes = file_bytes / MEGABYTE
    return Allowance(min(400 + round(100 * megabytes), 4000), min(60 + round(10 * megabytes), 1800))


class Contents:
    """Counts what a packed file expands to. A workbook stores a text once, however many cells repeat it."""

    def __init__(self, file_bytes: int) -> None:
        self.megabytes = min(50 + 100 * file_bytes // MEGABYTE, 1500)
        self.size = self.longest = self.row_of_longest = 0

    def add_row(self, row: int, cells: list[str]) -> None:
        self.add(row, sum(map(len, cells)), len(cells))

    def add(self, row: int, characters: int, cells: int, repeats: int = 1) -> None:
        self.size += repeats * (ROW_BYTES + CELL_BYTES * cells + characters)
        if characters > self.longest:
            self.longest, self.row_of_longest = characters, row
        if self.size > self.megabytes * MEGABYTE:
            message = _(
                "The cells expand to more than %(limit)s MB, the limit for a file of this size. Look for a long text "
                "that many rows repeat: row %(row)s has %(count)s characters. Or save the file as CSV."
            )
            values = {"limit": self.megabytes, "row": self.row_of_longest, "count": f"{self.longest:,}"}
            raise ValidationError(message % values)


def check_kept_headers(kept: Mapping[str, list[str]], file_bytes: int) -> None:
    """A column that is none of ours is stored with its header beside every value, and again in the audit log."""
    megabytes = min(50 + 30 * file_bytes // MEGABYTE, 1500)
    size = sum(len(header.encode()) * (len(cells) - cells.count("")) for header, cells in kept.items())
    if size > megabytes * MEGABYTE:
        message = _(
            "The headers of other columns are stored with every row, and would take more than %(limit)s MB, "
            "the limit for a file of this size. Shorten them, or delete those columns."
        )
        raise ValidationError(message % {"limit": megabytes})


def check_bytes(size: int, limit: int) -> None:
    if size > limit:
        message = _("The file is larger than the limit of %(limit)s MB. Split it.")
        raise ValidationError(message % {"limit": limit // MEGABYTE})


def check_unpacked(archive: ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        message = _("The file unpacks to more than the limit of %(limit)s MB. Split it, or save it as CSV.")
        raise ValidationError(message % {"limit": MAX_UNPACKED_BYTES // MEGABYTE})


def check_padding(cells: int, given: int) -> None:
    """Every row is padded to the width of the widest, so one wide row over many short ones fills memory."""
    if cells - given > max(MAX_PADDED_CELLS, 20 * given):
        message = _("One row is far wider than the rest, which leaves more than the limit of %(limit)s cells empty.")
        raise ValidationError(message % {"limit": f"{MAX_PADDED_CELLS:,}"})


def check_reach(rows: int, columns: int, row: int, column: int) -> None:
    """As `check_extent`, naming the cell that passed the limit. Its row and column count from 0."""
    try:
        check_extent(rows, columns)
    except ValidationError as refusal:
        from xlsxwriter.utility import xl_rowcol_to_cell

        advice = _("It reaches cell %(cell)s. If that is a stray cell, delete it.")
        raise ValidationError(f"{refusal.message} {advice % {'cell': xl_rowcol_to_cell(row, column)}}") from None


def check_extent(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise ValidationError(
            _("The file has more than the limit of %(limit)s rows. Split it.") % {"limit": f"{MAX_ROWS:,}"}
        )
    if columns > MAX_COLUMNS:
        raise ValidationError(_("The file has more than the limit of %(limit)s columns.") % {"limit": MAX_COLUMNS})
    if rows * columns > MAX_CELLS:
        raise ValidationError(
            _("The file has more than the limit of %(limit)s cells. Split it.") % {"limit": f"{MAX_CELLS:,}"}
        )
