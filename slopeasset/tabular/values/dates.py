"""Dates and times as people write them. The order of day and month is settled for a whole column."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta, timezone

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.tabular.values.numbers import Ambiguous, plain

ORDERS = ("dmy", "mdy", "ymd")
MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
EXCEL_DAY_ZERO = datetime(1899, 12, 30)

ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?", re.ASCII)
CLOCK = re.compile(
    r"(?:t|,?\s+|(?<=日))(?P<half>上午|下午)?\s*(?P<hour>\d\d?)[:时点](?:(?P<minute>\d\d?)分?)?"
    r"(?::?(?P<second>\d\d(?:[.,]\d+)?)秒?)?\s*(?P<suffix>[ap])?(?:\.?m\.?)?"
    r"\s*(?P<utc>z|utc|gmt)?(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?$"
)
THREE_NUMBERS = re.compile(r"(\d{1,4})\s*[-/.年년 ]\s*(\d\d?)\s*[-/.月월 ]\s*(\d{1,4})\s*[日号일.]?")
WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+|\s*(?:星期|周).$")


def settle_order(texts: Iterable[str], chosen: str, usual: str = "") -> tuple[str, ...]:
    """The orders that fit every date of a column. If they conflict, each date is read by itself."""
    if chosen:
        return (chosen,)
    fitting = set(ORDERS)
    for text in texts:
        if not ISO.fullmatch(text) and len(text) < 100:
            readings = _readings(CLOCK.sub("", WEEKDAY.sub("", plain(text))))
            if readings and "any" not in readings:
                fitting &= set(readings)
    return (usual,) if usual in fitting else tuple(fitting) or ORDERS


def read_moment(text: str, orders: tuple[str, ...]) -> datetime:
    """A date and time, which has a zone only if the text names one."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(text) if ISO.fullmatch(text) and "24:00" not in text[11:16] else None
        moment = moment or _read_written(WEEKDAY.sub("", plain(text)), orders)
        if 1000 < moment.year < 3000:
            return moment
    raise ValidationError(_("This is not a date. Write it as 2026-05-01."))


def _read_written(text: str, orders: tuple[str, ...]) -> datetime:
    if re.fullmatch(r"[1-7]\d{4}([.,]\d+)?", text):
        return EXCEL_DAY_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if compact := re.fullmatch(r"(\d{8})t?(\d{4}|\d{6})(z?)", text):
        return datetime.fromisoformat(f"{compact[1]}T{compact[2]}{compact[3].upper()}")
    clock = CLOCK.search(text)
    readings = _readings(text[: clock.start()] if clock else text)
    days = {day for order, day in readings.items() if order == "any" or order in orders}
    if len(days) > 1:
        message = _("This may be %(days)s. Name the date order (--date-order dmy, mdy or ymd).")
        raise Ambiguous(message % {"days": " / ".join(map(str, sorted(days)))})
    if not days:
        raise ValueError(text)
    midnight = datetime.fromordinal(days.pop().toordinal())
    return _at_clock(midnight, clock) if clock else midnight


def _at_clock(midnight: datetime, clock: re.Match[str]) -> datetime:
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    second = float((clock["second"] or "0").replace(",", "."))
    if half := clock["suffix"] or clock["half"]:
        hour = hour % 12 + (12 if half in ("p", "下午") else 0)
    if minute > 59 or second >= 60 or (hour, minute, second) > (24, 0, 0):
        raise ValueError(clock[0])
    zone = UTC if clock["utc"] else None
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        zone = timezone(offset if clock["sign"] == "+" else -offset)
    return (midnight + timedelta(hours=hour, minutes=minute, seconds=second)).replace(tzinfo=zone)


def _readings(text: str) -> dict[str, date]:
    """Each day that the text can mean, by its order, or under "any" if the text itself fixes the order."""
    layouts: dict[str, tuple[str, ...]] = {}
    if parts := THREE_NUMBERS.fullmatch(text) or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        first, second, third = parts.groups()
        if len(first) == 4 or "年" in text:
            layouts = {"any": (first, second, third)}
        else:
            layouts = {"dmy": (third, second, first), "mdy": (third, first, second), "ymd": (first, second, third)}
    else:
        text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text)
        words, numbers = re.findall(r"[^\W\d_]+", text), re.findall(r"\d+", text)
        months = [str(n) for n, name in enumerate(MONTHS, 1) if words and name.startswith(words[0])]
        if len(words) == 1 and len(words[0]) >= 3 and months and len(numbers) == 2:
            year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
            layouts = {"any": (year, months[0], day)}
    readings = {}
    for order, (year, month, day) in layouts.items():
        if len(year) in (2, 4) and len(day) <= 2:
            with suppress(ValueError):
                readings[order] = date(_full_year(year), int(month), int(day))
    return readings


def _full_year(digits: str) -> int:
    # Records are of the past, so a two-digit year is the latest one that is not after next year.
    latest = date.today().year + 1
    return int(digits) if len(digits) == 4 else latest - (latest - int(digits)) % 100
