"""Stored alarms in the reader's language."""

from django.utils.translation import gettext_lazy as _

from slopeasset.common.types import Values
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import Districts, Message, from_lines

ALARMS = {
    "value": _("%(instrument)s read %(value)s %(unit)s; its alarm level is %(level)s %(unit)s"),
    "rate": _("%(instrument)s changed by %(value)s %(unit)s a day; its alarm rate is %(level)s %(unit)s a day"),
    "forecast": _("%(instrument)s is accelerating; the slope could fail in as little as %(value)s days"),
}


def alarm_text(facts: Values) -> str:
    return ALARMS[facts["cause"]] % (facts | {name: f"{round(facts[name], 3):g}" for name in ("value", "level")})


def word_alarm(notice: Notice, districts: Districts) -> Message:
    return from_lines(notice, alarm=alarm_text(notice.values)) if "cause" in notice.values else from_lines(notice)
