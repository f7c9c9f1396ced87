from dataclasses import dataclass, field

MAX_DISTANCE = 100_000

Meanings = dict[str, dict[str, str]]  # column → a word of the file → our value, or "" for blank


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
    within: float = 200  # metres from a position to the slope that it is given to
    skip_bad: bool = False
    allow_duplicates: bool = False  # store new records that look like stored ones
    # Header → column, or "column:unit", or several with commas between, or "" to keep it among the other columns.
    mapping: dict[str, str] = field(default_factory=dict)
    # The same, from earlier files, so its headers need not be in this one.
    remembered: dict[str, str] = field(default_factory=dict)
    # What the file's own words mean. A column is named as we or the file name it.
    values: Meanings = field(default_factory=dict)
    # Column → text for the rows that have none, such as the district of a whole file.
    fill: dict[str, str] = field(default_factory=dict)
