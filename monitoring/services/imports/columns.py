"""The time and value columns of readings, which may hold millions of cells. Plain ones are read as whole arrays."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo

import numpy as np
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from monitoring.engine import DAY
from monitoring.quantities import TRACE_CODES
from slopeasset.tabular.options import Options
from slopeasset.tabular.table import Rows
from slopeasset.tabular.values import units
from slopeasset.tabular.values.columns import NO_VALUE, Number, Parser, Source, Time
from slopeasset.tabular.values.numbers import MEASURE, Ambiguous, Marks, plain
from slopeasset.tabular.values.zones import chosen_zone, read_zone, unknown_zone

MISSING_MARKS = NO_VALUE | {
    "*",
    "**",
    "***",
    "****",
    "---",
    "//",
    "///",
    "m",
    "x",
    "missing",
    "#n/a",
    "缺",
    "缺测",
    "缺失",
}
# Too little rain to measure. It is carried as a code until the row's instrument is known to be a gauge.
TRACE = dict.fromkeys(("trace", "t", "tr", "微量"), TRACE_CODES[0])
DISPUTED_ZONE = "?"  # the file's instruments remember different zones
# Remarks in a time's header that name no zone: how it is written, or that it is local.
NO_ZONE = re.compile(r"[ymdhs\W\d年月日时分秒t_]*|.*(?:local|本地|当地|iso|unix|epoch|seconds).*|ts|start|end")

ISO = re.compile(r"(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)((?<=:\d\d)(?:Z|[+-]\d\d:\d\d))?", re.ASCII)
CLOCK = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?", re.ASCII)
EARLIEST_WALL_TIME = np.datetime64("1001-01-01", "s").astype(np.int64)
LATEST_WALL_TIME = np.datetime64("2999-01-01", "s").astype(np.int64)


@dataclass(frozen=True, kw_only=True)
class Values(Number):
    def read_written(self, text: str, unit: str, marks: Marks) -> object:
        try:
            return super().read_written(text, unit, marks)
        except Ambiguous:
            raise
        except ValidationError as error:
            if (measure := MEASURE.fullmatch(plain(text))) and measure[2] and units.is_unit(measure[2]):
                message = _("Write the number alone. Put its unit, “%(unit)s”, in the header or in a column “unit”.")
                raise ValidationError(message % {"unit": measure[2]}) from error
            advice = _("If it means missing, name it as a missing mark (--missing MARK).")
            raise ValidationError(f"{error.messages[0]} {advice}") from error

    def read_all(self, cells: list[str], source: Source) -> np.ndarray | None:
        if not source.marks.point or "_" in "".join(cells):
            return None
        try:
            values = np.array(cells, dtype=float)
        except ValueError:
            return None
        return None if np.isinf(values).any() else values


@dataclass(frozen=True)
class Seconds(Time):
    """A moment, as seconds since 1970."""

    def zone(self, source: Source) -> tzinfo:
        return zone_of_times(source.header, source.unit, source.options)

    def parser(self, source: Source) -> Parser:
        as_moment = self.moment_parser(source)
        return lambda text: int(text) if re.fullmatch(r"1\d{9}", text) else int(as_moment(text).timestamp())

    def read_all(self, cells: list[str], source: Source) -> np.ndarray | None:
        if not (given := cells if all(cells) else list(filter(None, cells))):
            return None
        try:
            times = _iso_times(given, self.zone(source))
        except Ambiguous:
            return None  # parsing each cell reports it
        if times is None:
            times = self._days_and_clocks(given, source)
        if times is None or given is cells:
            return times
        with_blanks = np.full(len(cells), np.nan)
        with_blanks[np.fromiter(map(bool, cells), bool)] = times
        return with_blanks

    def _days_and_clocks(self, cells: list[str], source: Source) -> np.ndarray | None:
        """Times such as 1/5/2026 8:30. However many there are, they have few different days and clock times."""
        days, _spaces, clocks = zip(*(cell.rpartition(" ") for cell in cells), strict=True)
        matches = {clock: CLOCK.fullmatch(clock) for clock in set(clocks)}
        different_days = set(days)
        if not all(matches.values()) or any(not 0 < len(day) < 20 or ":" in day for day in different_days):
            return None
        try:
            as_moment = self.moment_parser(replace(source, texts=different_days))
            midnights = {day: _wall_seconds(as_moment(f"{day} 00:00")) for day in different_days}
        except ValidationError:
            return None
        since_midnight = {
            clock: 3600 * int(parts[1]) + 60 * int(parts[2]) + int(parts[3] or 0)
            for clock, parts in matches.items()
            if parts
        }
        wall = np.fromiter(map(midnights.get, days), np.int64) + np.fromiter(map(since_midnight.get, clocks), np.int64)
        return _from_local(wall, self.zone(source))


def remark_on_times(rows: Rows) -> str:
    return next(one["unit"] for one in rows.report.mapping if one["column"] == "time")


def zone_of_times(header: str, remark: str, options: Options) -> tzinfo:
    """The zone of times that name none: the user's word, the header's, that of earlier files, or the local one."""
    if options.zone:
        return chosen_zone(options.zone)
    if zone := read_zone(remark) or next(filter(None, map(read_zone, re.findall(r"\((.+?)\)", header))), None):
        return zone
    usual = options.usual.get("zone")
    if usual == DISPUTED_ZONE:
        raise Ambiguous(_("The file's instruments do not remember the same time zone. Name the zone (--zone ZONE)."))
    # What "CST" means is known only if the user has given the zone for that very remark.
    if not NO_ZONE.fullmatch(plain(remark)) and not (usual and remark == options.usual.get("zone_remark")):
        raise unknown_zone(remark.upper())
    return chosen_zone(usual) if usual else timezone.get_current_timezone()


def _iso_times(cells: list[str], zone: tzinfo) -> np.ndarray | None:
    """Times that are all written as the first is, in ISO 8601."""
    text, width = "\n".join(cells) + "\n", len(cells[0]) + 1
    if not (form := ISO.fullmatch(cells[0])) or len(text) != width * len(cells) or not text.isascii():
        return None
    letters, end = np.frombuffer(text.encode(), np.uint8).reshape(-1, width), form.end(1)
    may_differ = np.array([place < end and text[place].isdigit() for place in range(width)])
    if not ((letters == letters[0]) | (may_differ & (letters - ord("0") < 10))).all():
        return None
    try:
        wall = letters[:, :end].copy().view(f"S{end}").ravel().astype("datetime64[s]").astype(np.int64)
        offset = datetime.fromisoformat(cells[0]).utcoffset()
    except ValueError:
        return None
    if wall.min() < EARLIEST_WALL_TIME or wall.max() > LATEST_WALL_TIME:
        return None
    return _from_local(wall, zone) if offset is None else wall - offset.total_seconds()


def _wall_seconds(moment: datetime) -> int:
    return int((moment.replace(tzinfo=None) - datetime(1970, 1, 1)).total_seconds())


def _from_local(wall: np.ndarray, zone: tzinfo) -> np.ndarray:
    """Clock times to true ones. The zone is asked once a day, and for each time only on days when the clocks change."""

    def offsets(clock_times: np.ndarray) -> np.ndarray:
        moments = (datetime(1970, 1, 1, tzinfo=zone) + timedelta(seconds=time) for time in clock_times.tolist())
        return np.array([(moment.utcoffset() or timedelta()).total_seconds() for moment in moments])

    days, day_of = np.unique(wall // DAY, return_inverse=True)
    at_start, at_end = offsets(days * DAY), offsets((days + 1) * DAY - 1)
    offset, changing = at_start[day_of], (at_start != at_end)[day_of]
    offset[changing] = offsets(wall[changing])
    return wall - offset
