"""Helpers for a table's `reshape`: dates split over columns, and wide sheets."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from slopeasset.tabular import limits
from slopeasset.tabular.headers import Vocabulary
from slopeasset.tabular.readers.sheet import Sheet
from slopeasset.tabular.values.columns import Text

DATE_PARTS = (
    Text("year", "year", ("yr", "yyyy", "年", "年份")),
    Text("month", "month", ("mo", "mon", "月", "月份")),
    Text("day", "day", ("dd", "日")),
    Text("hour", "hour", ("hr", "hh", "时", "時", "小时")),
    Text("minute", "minute", ("分", "分钟")),
    Text("date", "date", ("日期",)),
    Text("time", "time", ("时间", "時間", "时刻")),
)


def join_date_parts(sheet: Sheet, header: str) -> Sheet:
    """Make one column of year, month and day (or date), and of hour and minute (or time) if they are there too."""
    vocabulary = Vocabulary(DATE_PARTS)
    found = {match.column.name: name for name in sheet.headers if (match := vocabulary.match(name))}
    cells = {part: sheet.columns[sheet.headers.index(name)] for part, name in found.items()}
    clock = ["time"] if "time" in found else [part for part in ("hour", "minute") if part in found and "hour" in found]
    day = ["year", "month", "day"] if {"year", "month", "day"} <= found.keys() and "date" not in found else ["date"]
    if day[0] not in found or len(day + clock) == 1:
        return sheet
    joined = _joined("-", [cells[part] for part in day])
    if clock:
        times = _joined(":", [cells[part] for part in clock])
        times = [f"{text}:00" if text and clock == ["hour"] and ":" not in text else text for text in times]
        joined = _joined(" ", [joined, times])
    rest = [position for position, name in enumerate(sheet.headers) if name not in map(found.get, day + clock)]
    headers = [header, *(sheet.headers[position] for position in rest)]
    return replace(sheet, headers=headers, columns=[joined, *(sheet.columns[position] for position in rest)])


def _joined(mark: str, columns: Iterable[list[str]]) -> list[str]:
    return [mark.join(parts).strip(mark) for parts in zip(*columns, strict=True)]


def wide_to_long(sheet: Sheet, series: Collection[str], names_header: str, values_header: str) -> Sheet:
    """Stack the columns headed `series`: each of their cells becomes a row, beside its header and the other cells."""
    cells_of = dict(zip(sheet.headers, sheet.columns, strict=True))
    kept = [header for header in sheet.headers if header not in series]
    limits.check_extent(len(sheet.numbers) * len(series), len(kept) + 2)
    names = [header for header in series for _number in sheet.numbers]
    values = [text for header in series for text in cells_of[header]]
    return replace(
        sheet,
        headers=[*kept, names_header, values_header],
        columns=[*(cells_of[header] * len(series) for header in kept), names, values],
        numbers=sheet.numbers * len(series),
    )
