"""Stored news of alarms and rain in the reader's language."""

from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from monitoring.choices import RainLevel
from slopeasset.common.types import Values
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import Districts, Message, from_lines

ALARMS = {
    "value": _("%(instrument)s read %(value)s %(unit)s; its alarm level is %(level)s %(unit)s"),
    "rate": _("%(instrument)s changed by %(value)s %(unit)s a day; its alarm rate is %(level)s %(unit)s a day"),
    "forecast": _("%(instrument)s is accelerating; the slope could fail in as little as %(value)s days"),
    "rapid": _("%(instrument)s keeps moving at %(value)s %(unit)s a day, which is an alarm even with no rate set"),
}


def alarm_text(facts: Values) -> str:
    return ALARMS[facts["cause"]] % (facts | {name: f"{round(facts[name], 3):g}" for name in ("value", "level")})


def word_alarm(notice: Notice, districts: Districts) -> Message:
    message = from_lines(notice, alarm=alarm_text(notice.values)) if "cause" in notice.values else from_lines(notice)
    if notice.slope_id or "alarm_id" not in notice.values:
        return message
    if notice.kind == Notice.Kind.ALARM:
        advice = _("This gauge stands on no slope, so its alarm calls no visit. Decide which slopes need one.")
        message = message._replace(lines=[alarm_text(notice.values), str(advice)])
    return message._replace(path=reverse("admin:monitoring_alarm_change", args=[notice.values["alarm_id"]]))


def word_rain(notice: Notice, districts: Districts) -> Message:
    facts = notice.values
    calls_visits, still_rains = facts.get("calls_visits", True), "total" in facts
    if calls_visits and still_rains:
        visits = _("The slopes that it serves are called for a visit, worst first.")
    elif calls_visits:
        visits = _("No gauge that serves your slopes reaches a trigger now, so this storm's visits are called off.")
    elif still_rains:
        visits = _("It serves no slope of the districts told here, so no visit is called. Check its place and reach.")
    else:
        visits = _("It no longer reaches a trigger.")
    message = from_lines(notice, visits=str(visits))
    if still_rains and "level" in facts:
        message.lines.append(_("This is the level: %(level)s.") % {"level": RainLevel.of_rank(facts["level"]).label})
    if calls_visits and still_rains and facts.get("corrected", facts["instrument"]) != facts["instrument"]:
        message.lines.append(_("Any visit that was called for by %(corrected)s alone is cancelled.") % facts)
    if notice.kind == Notice.Kind.RAIN and calls_visits:
        return message
    # There may be no round for the reader to open.
    return message._replace(path=reverse("admin:monitoring_storm_change", args=[facts["storm"]]))
