"""How large a file may be. Each limit is checked before the memory that it protects is spent."""

from zipfile import ZipFile

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 250 * MEGABYTE
MAX_MAP_BYTES = 100 * MEGABYTE  # GeoJSON and KML are held whole, at ten times their size
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_ROWS = 2_000_000
MAX_COLUMNS = 500
MAX_CELLS = 40_000_000


def check_bytes(size: int, limit: int) -> None:
    if size > limit:
        message = _("The file is larger than the limit of %(limit)s MB. Split it.")
        raise ValidationError(message % {"limit": limit // MEGABYTE})


def check_unpacked(archive: ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        message = _("The file unpacks to more than the limit of %(limit)s MB. Split it, or save it as CSV.")
        raise ValidationError(message % {"limit": MAX_UNPACKED_BYTES // MEGABYTE})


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
