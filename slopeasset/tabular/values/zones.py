"""Time zones as headers and users name them: UTC+8, GMT-08:00, Asia/Shanghai, JST, 北京时间."""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from django.utils.translation import gettext as _

from slopeasset.tabular.values.numbers import Ambiguous, plain

# Hours ahead of UTC. CST, IST, BST and the like are left out, as each names several zones.
HOURS_AHEAD = {
    **dict.fromkeys(("z", "zulu", "世界时"), 0),
    **dict.fromkeys(("bjt", "hkt", "sgt", "awst", "北京时间", "北京时", "香港時間"), 8),
    **dict.fromkeys(("jst", "kst", "日本時間"), 9),
    **{"cet": 1, "mez": 1, "cest": 2, "mesz": 2, "eet": 2, "eest": 3, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
    **{"est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "akdt": -8, "hst": -10},
}
OFFSET = re.compile(r"(?:utc|gmt)?\s*(?:([+-])\s*(\d\d?)(?::?([0-5]\d)|(\.\d\d?))?\s*h?)?")


def read_zone(text: str) -> tzinfo | None:
    """The zone that the whole text names, if it names one."""
    name = plain(text)
    if name in HOURS_AHEAD:
        return timezone(timedelta(hours=HOURS_AHEAD[name]))
    if name and (offset := OFFSET.fullmatch(name)):
        sign, hours, minutes, fraction = offset.groups()
        if not sign:
            return UTC
        ahead = timedelta(hours=int(hours) + float(fraction or 0), minutes=int(minutes or 0))
        return timezone(ahead if sign == "+" else -ahead) if int(hours) <= 14 else None
    return ZoneInfo(_places()[name]) if "/" in name and name in _places() else None


def chosen_zone(text: str) -> tzinfo:
    if zone := read_zone(text):
        return zone
    message = _("“%(name)s” is not a known time zone. Write it as UTC+8, UTC-05:00 or Asia/Shanghai.")
    raise Ambiguous(message % {"name": text[:100]})


def unknown_zone(remark: str) -> Ambiguous:
    message = _("“%(remark)s” is not a time zone that is known for certain. Name the zone (--zone ZONE), as UTC+8.")
    return Ambiguous(message % {"remark": remark[:100]})


@cache
def _places() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones()}
