from dataclasses import dataclass, field

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

MAX_DISTANCE = 100_000
NONE = "none"  # the answer that a file has no such thing

Meanings = dict[str, dict[str, str]]  # column → a word of the file → our value, or "" for blank


class FieldType(TextChoices):
    TEXT = "text", _("Text")
    NUMBER = "number", _("Number")
    DATE = "date", _("Date")
    CHOICE = "choice", _("Choice")
    YES_NO = "yes_no", _("Yes or no")


@dataclass(frozen=True)
class Options:
    """What a user may say about a file. Each blank one is worked out, or asked for if it cannot be."""

    sheet: str = ""
    encoding: str = ""
    separator: str = ""
    header_row: int | None = None
    date_order: str = ""  # dmy, mdy or ymd
    decimal: str = ""  # point or comma
    percent: str = ""  # whole (25) or fraction (0.25)
    crs: str = ""  # such as EPSG:4546, or GCJ-02
    datum_shift: str = ""  # from that system to WGS 84: three or seven numbers, or "none"
    columns: list[str] = field(default_factory=list)  # the headers, of a file that has none or has others
    zone: str = ""  # of times that name none, such as UTC+8 or Asia/Shanghai
    missing: list[str] = field(default_factory=list)  # the file's own marks for a missing reading
    unit: str = ""  # of readings, such as in or 0.2mm
    rain: str = ""  # interval (since the row before) or total (a running total)
    repeats: str = ""  # add or drop, for rows of rain that share a time; drop, for identical failures
    depth_from: str = ""  # the level from which depths to water are measured, or "none" for readings that are levels
    # A zone, date_order or decimal from earlier files. It holds only where this file does not show its own.
    usual: dict[str, str] = field(default_factory=dict)
    within: float = 200  # metres from a position to the slope that it is given to
    skip_bad: bool = False
    allow_duplicates: bool = False  # store new records that look like stored ones
    # Header → column, or "column:unit", or several with commas between, or "" to keep it among the other columns.
    mapping: dict[str, str] = field(default_factory=dict)
    # The same, from earlier files, so its headers need not be in this one.
    remembered: dict[str, str] = field(default_factory=dict)
    # What the file's own words mean. A column is named as we or the file name it.
    values: Meanings = field(default_factory=dict)
    # Header → the type, or "name:type", of a custom field to make from it.
    new_fields: dict[str, str] = field(default_factory=dict)
    # Column → text for the rows that have none, such as the district of a whole file.
    fill: dict[str, str] = field(default_factory=dict)


def split_headers(text: str) -> list[str]:
    return [header.strip() for header in text.replace("，", ",").split(",")] if text.strip() else []
