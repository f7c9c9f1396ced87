"""Bringing a sheet of readings, long or wide, to one row for each reading."""

import re
from dataclasses import replace
from datetime import datetime, timezone
from itertools import islice

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from monitoring.choices import Kind
from monitoring.models import Instrument
from monitoring.services.imports import meanings
from monitoring.services.imports.columns import CLOCK, MISSING_MARKS, TRACE
from slopeasset.tabular.headers import GROUP_MARK, key, names_and_units, unit_of
from slopeasset.tabular.mapping import Mapper
from slopeasset.tabular.merge import look_up
from slopeasset.tabular.readers.finder import DATE
from slopeasset.tabular.readers.sheet import Sheet
from slopeasset.tabular.reshape import has_clock, join_date_parts, wide_to_long, with_clock
from slopeasset.tabular.values.numbers import MEASURE, plain
from slopeasset.tabular.values.zones import read_zone, unknown_zone

SPELLINGS_OF_MISSING = {spelling for mark in MISSING_MARKS for spelling in (mark, mark.upper(), mark.title())} | {"NaN"}
SPELLINGS_OF_MISSING |= {"INF", "-INF"}  # a Campbell logger's overflow
ZONE_HEADERS = {"timezone", "tz", "tzcd", "utcoffset", "时区"}
DEPTH_HEADER = re.compile(r"-?\d+(?:[.,]\d+)? ?(?:m|ft)?")


def to_long(sheet: Sheet, mapper: Mapper) -> Sheet:
    sheet = _with_one_time(sheet, mapper)
    if "time" not in _by_column(sheet, mapper):
        sheet = _dates_stacked(sheet, mapper)
    header_of = _by_column(sheet, mapper)
    if "time" not in header_of:
        return sheet
    if "instrument" in header_of or "instrument" in mapper.options.fill:
        sheet = _with_value(sheet, mapper, _kinds_in(sheet, mapper))
    elif "value" in header_of:
        raise ValidationError(_("The file does not name its instrument. Give the code (--instrument CODE)."))
    else:
        sheet = _instruments_stacked(sheet, mapper)
    _blank_missing(sheet, mapper)
    _excuse_missing(sheet, mapper)
    return sheet


def to_one_series(sheet: Sheet, mapper: Mapper, kind: str) -> Sheet:
    """Find the times and the values of an instrument of that kind, with no database."""
    sheet = _with_value(_with_one_time(sheet, mapper), mapper, {kind})
    _blank_missing(sheet, mapper)
    return sheet


def codes_in(sheet: Sheet, mapper: Mapper) -> list[str]:
    """The instruments that a sheet names: by the user's word, in a column, or else in its headers."""
    named = {mapper.options.fill.get("instrument", "").strip()}
    for header, cells in zip(mapper.options.columns or sheet.headers, sheet.columns, strict=False):
        if mapper.recognise(header) == "instrument":
            named.update(cells)
    return sorted(named - {""} or set(_codes_of_headers(sheet.headers).values()))


def _kinds_in(sheet: Sheet, mapper: Mapper) -> set[str]:
    return {kind for _code, kind in look_up(Instrument.objects.all(), "code", codes_in(sheet, mapper), "kind")}


def _by_column(sheet: Sheet, mapper: Mapper) -> dict[str | None, str]:
    return {sheet.meanings.get(header) or mapper.recognise(header): header for header in reversed(sheet.headers)}


def _unclaimed(sheet: Sheet, mapper: Mapper) -> dict[str, list[str]]:
    """The columns that are neither ours nor left out by the user."""
    pairs = zip(sheet.headers, sheet.columns, strict=True)
    return {header: cells for header, cells in pairs if not mapper.recognise(header) and not mapper.is_chosen(header)}


def _with_one_time(sheet: Sheet, mapper: Mapper) -> Sheet:
    """Join the date, the time of day and the zone, wherever they stand."""
    if not any(mapper.is_chosen(header) and mapper.recognise(header) == "time" for header in sheet.headers):
        sheet = join_date_parts(sheet, "time")
    if not (time := _by_column(sheet, mapper).get("time")):
        return sheet
    cells_of = dict(zip(sheet.headers, sheet.columns, strict=True))
    for header, cells in cells_of.copy().items():
        if header == time or mapper.is_chosen(header):
            continue
        if key(header) in ZONE_HEADERS:
            cells_of[time] = _with_zones(cells_of[time], cells_of.pop(header), mapper.options.zone)
        elif CLOCK.fullmatch(next(filter(None, cells), "")) and not has_clock(cells_of[time]):
            sheet.notes.append(_("The column “%(header)s” was taken for the time of day.") % {"header": header})
            cells_of[time] = with_clock(cells_of[time], cells_of.pop(header))
    headers = list(cells_of)
    if (zone := meanings.zone_in_title(sheet.origin.title)) and not unit_of(time) and not mapper.is_chosen(time):
        headers[headers.index(time)] = f"time ({zone})"
    return replace(sheet, headers=headers, columns=list(cells_of.values()))


def _with_zones(times: list[str], zones: list[str], chosen: str) -> list[str]:
    if chosen:
        return times
    suffixes = {"": ""}
    for name in set(zones) - {""}:
        if not isinstance(zone := read_zone(name), timezone):
            raise unknown_zone(name)
        suffixes[name] = f"{datetime.now(zone):%z}"
    return [
        time and (time if ":" in time else f"{time} 00:00") + suffixes[name]
        for time, name in zip(times, zones, strict=True)
    ]


def _dates_stacked(sheet: Sheet, mapper: Mapper) -> Sheet:
    """A survey sheet has a row for each instrument or depth, and a column for each date."""
    dates = {}
    for header in _unclaimed(sheet, mapper):
        group, _mark, last = header.rpartition(GROUP_MARK)
        if DATE.fullmatch(last):
            dates[header] = (group, last)
    if not dates:
        return sheet
    groups = {group for group, _date in dates.values()}
    if len(groups) > 1:
        message = _("The dates stand under several headings: %(headers)s. Keep those of one.")
        raise ValidationError(message % {"headers": ", ".join(sorted(groups))})
    if strays := [header for header in _unclaimed(sheet, mapper) if header not in dates and header[0].isdigit()]:
        message = _("“%(header)s” is not a date. Write it as 2026-05-01, or leave it out (--map '%(header)s=').")
        raise ValidationError(message % {"header": strays[0]})
    value = groups.pop() or "value"
    long = wide_to_long(sheet, {header: date for header, (_group, date) in dates.items()}, "time", value)
    return replace(long, meanings={value: "value"})


def _with_value(sheet: Sheet, mapper: Mapper, kinds: set[str]) -> Sheet:
    """Find the one column of readings, by the words for what the file's instruments measure."""
    header_of = _by_column(sheet, mapper)
    if "value" in header_of and "depth" not in header_of:
        return sheet
    unclaimed = _unclaimed(sheet, mapper)
    depth = header_of.get("depth")
    if depth and Kind.DISPLACEMENT not in kinds and not mapper.is_chosen(depth):
        sheet.meanings[depth] = ""  # only an inclinometer is read by depth
        unclaimed[depth] = sheet.columns[sheet.headers.index(depth)]
    if "value" in header_of:
        return sheet
    depths = [header for header in unclaimed if DEPTH_HEADER.fullmatch(plain(header))]
    if len(depths) > 1 and kinds == {Kind.DISPLACEMENT} and not depth:
        return wide_to_long(sheet, dict(zip(depths, depths, strict=True)), "depth", "value")
    numeric = [
        header for header, cells in unclaimed.items() if not meanings.is_beside_readings(header) and _are_numbers(cells)
    ]
    fitting = [header for header in numeric if kinds and kinds <= meanings.kinds_named(header)]
    if not fitting and len(numeric) == 1 and not (kinds and meanings.kinds_named(numeric[0])):
        fitting = numeric
    if len(fitting) == 1:
        sheet.notes.append(_("The column “%(header)s” was taken for the values.") % {"header": fitting[0]})
        sheet.meanings[fitting[0]] = "value"
    return sheet


def _are_numbers(cells: list[str]) -> bool:
    samples = [plain(cell) for cell in islice((cell for cell in cells if cell not in SPELLINGS_OF_MISSING), 20)]
    return 2 * sum(bool(MEASURE.fullmatch(text)) or text in TRACE for text in samples) > len(samples)


def _codes_of_headers(headers: list[str]) -> dict[str, str]:
    """A header may be an instrument's code and perhaps a unit. Under a merged header, the code may be in either row."""
    codes = set(Instrument.objects.values_list("code", flat=True))
    by_spelling: dict[str, list[str]] = {}
    for code in codes:
        by_spelling.setdefault(plain(code), []).append(code)

    def code_of(header: str) -> str | None:
        names = (name for part in (header, *header.split(GROUP_MARK)) for name, _unit in names_and_units(part))
        readings = (by_spelling.get(name.strip(), []) for name in names)
        return header if header in codes else next((found[0] for found in readings if len(found) == 1), None)

    return {header: named for header in headers if (named := code_of(header))}


def _instruments_stacked(sheet: Sheet, mapper: Mapper) -> Sheet:
    """A wide sheet has a column for each instrument."""
    unclaimed = _unclaimed(sheet, mapper)
    series = _codes_of_headers(list(unclaimed))
    others = (header for header in unclaimed if header not in series and key(header) not in meanings.BOOKKEEPING)
    if unknown := [header for header in others if _are_numbers(unclaimed[header])]:
        message = _(
            "No instrument has the code of these columns: %(headers)s. Add the instruments, leave a column out "
            "(--map '%(first)s='), or name the instrument of a single column (--instrument CODE)."
        )
        raise ValidationError(message % {"headers": ", ".join(unknown[:20]), "first": unknown[0]})
    for header, code in series.items():
        if code in sheet.origin.series_headers:
            message = _("Several columns are of instrument %(code)s. Leave out all but one (--map '%(header)s=').")
            raise ValidationError(message % {"code": code, "header": header})
        # Without the code, which could pass for a unit or a word.
        sheet.origin.series_headers[code] = plain(header).replace(plain(code), "value", 1)
    return wide_to_long(sheet, series, "instrument", "value") if series else sheet


def _blank_missing(sheet: Sheet, mapper: Mapper) -> None:
    """Empty each value that is one of the usual words for missing, or one of the user's marks."""
    if header := _by_column(sheet, mapper).get("value"):
        values, marks = sheet.columns[sheet.headers.index(header)], SPELLINGS_OF_MISSING | set(mapper.options.missing)
        if not marks.isdisjoint(values):
            values[:] = ["" if value in marks else value for value in values]


def _excuse_missing(sheet: Sheet, mapper: Mapper) -> None:
    """A row with no value needs no time. Some records keep such a row for a day that never was, as 1900-02-29."""
    header_of = _by_column(sheet, mapper)
    if "value" in header_of:
        times, values = (sheet.columns[sheet.headers.index(header_of[name])] for name in ("time", "value"))
        if not all(values):
            times[:] = [time if value else "" for time, value in zip(times, values, strict=True)]
