"""Helpers for a table's `reshape`: dates split over columns, and wide sheets."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular import limits
from slopeasset.tabular.headers import GUESS, Vocabulary
from slopeasset.tabular.readers.sheet import Sheet
from slopeasset.tabular.values.columns import Text
from slopeasset.tabular.values.zones import read_zone

DATE_PARTS = (
    Text("year", "year", ("yr", "yyyy", "年", "年份")),
    Text("month", "month", ("mo", "mon", "月", "月份")),
    Text("day", "day", ("dd", "日")),
    Text("day_of_year", "day of year", ("doy", "julian day", "jday")),
    Text("hour", "hour", ("hr", "hh", "时", "時", "小时")),
    Text("minute", "minute", ("分", "分钟"), ("min",)),
    Text("second", "second", ("sec", "秒")),
    Text("date", "date", ("日期", "日付", "datum", "fecha")),
    Text("time", "time", ("hhmm", "时间", "時間", "时刻", "時刻", "uhrzeit", "hora", "heure")),
)
MIDNIGHT = re.compile(r"[ T]0?0:00(?::00)?$")

Parts = dict[str, list[str]]  # the cells of each part of a date or time, by the part's name


def join_date_parts(sheet: Sheet, header: str) -> Sheet:
    """Make one column of year, month and day (or date), and of hour and minute (or time) if they are there too."""
    vocabulary = Vocabulary(DATE_PARTS)
    matches = {name: match for name in sheet.headers if (match := vocabulary.match(name))}
    found = {match.column.name: name for name, match in matches.items()}
    if "hour" not in found and "minute" in found and matches[found["minute"]].rank == GUESS:
        del found["minute"]  # it is a minimum
    day = _first_whole(found, ["date"], ["year", "month", "day"], ["year", "day_of_year"])
    clock = _first_whole(found, ["time"], ["hour", "minute", "second"], ["hour", "minute"], ["hour"], ["minute"])
    if not day or len(day + clock) == 1:
        return sheet
    cells = {part: sheet.columns[sheet.headers.index(name)] for part, name in found.items()}
    joined = _days({part: cells[part] for part in day})
    if clock and not has_clock(joined):
        joined = with_clock(joined, _clocks({part: cells[part] for part in clock}))
    used = [found[part] for part in clock + day]
    # A zone may be named beside any of the parts.
    remarks = [matches[name].unit for name in used if matches[name].unit]
    if remark := next(filter(read_zone, remarks), "") or next(iter(remarks), ""):
        header = f"{header} ({remark})"
    rest = [position for position, name in enumerate(sheet.headers) if name not in used]
    headers = [header, *(sheet.headers[position] for position in rest)]
    return replace(sheet, headers=headers, columns=[joined, *(sheet.columns[position] for position in rest)])


def has_clock(days: list[str]) -> bool:
    """Whether these dates give a time of day. Spreadsheets add midnight to those that have none."""
    return any(":" in text and not MIDNIGHT.search(text) for text in dict.fromkeys(days))


def with_clock(days: list[str], clocks: list[str]) -> list[str]:
    bare = {text: MIDNIGHT.sub("", text) for text in set(days)}
    return _joined(" ", [list(map(bare.__getitem__, days)), clocks])


def _first_whole(found: Collection[str], *choices: list[str]) -> list[str]:
    return next((parts for parts in choices if all(part in found for part in parts)), [])


def _days(parts: Parts) -> list[str]:
    def from_day_of_year(text: str) -> str:
        with suppress(ValueError):
            day = datetime.strptime(text, "%Y-%j")
            if text.startswith(str(day.year)):  # day 366 of a common year would run over
                return day.date().isoformat()
        return text

    joined = _joined("-", parts.values())
    return _each_once(from_day_of_year, joined) if "day_of_year" in parts else joined


def _clocks(parts: Parts) -> list[str]:
    if len(parts) > 1:
        return _joined(":", (_each_once(lambda text: text and text.zfill(2), cells) for cells in parts.values()))
    [(part, cells)] = parts.items()
    numbers = {text for text in set(cells) if re.fullmatch("[0-9]{1,6}", text)}
    digits = max(map(len, numbers), default=0)
    if part == "minute" and max(map(int, numbers), default=0) < 60:
        raise ValidationError(_("The file has minutes but no hours. Name its columns in order (--columns A,B,…)."))

    def clock(text: str) -> str:
        if text not in numbers:
            return text
        if part == "minute":  # of the day
            return "{}:{:02}".format(*divmod(int(text), 60))
        if digits > 2:  # 830 is 08:30
            return ":".join(re.findall("..", text.zfill(4 if digits <= 4 else 6)))
        return f"{text}:00" if part == "hour" else text

    return _each_once(clock, cells)


def _each_once(change: Callable[[str], str], cells: list[str]) -> list[str]:
    changed = {text: change(text) for text in set(cells)}
    return list(map(changed.__getitem__, cells))


def _joined(mark: str, columns: Iterable[list[str]]) -> list[str]:
    return [mark.join(parts).strip(mark) for parts in zip(*columns, strict=True)]


def wide_to_long(sheet: Sheet, series: Mapping[str, str], names_header: str, values_header: str) -> Sheet:
    """Stack the columns headed `series`: each cell becomes a row, beside its series' name and the other cells."""
    cells_of = dict(zip(sheet.headers, sheet.columns, strict=True))
    kept = [header for header in sheet.headers if header not in series]
    limits.check_extent(len(sheet.numbers) * len(series), len(kept) + 2)
    names = [name for name in series.values() for _number in sheet.numbers]
    values = [text for header in series for text in cells_of[header]]
    return replace(
        sheet,
        headers=[*kept, names_header, values_header],
        columns=[*(cells_of[header] * len(series) for header in kept), names, values],
        numbers=sheet.numbers * len(series),
    )
