"""A stored notice in the present language, with only what its reader may see."""

from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.module_loading import import_string
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from slopeasset.models import Notice
from slopeasset.notices.audience import Districts

Kind = Notice.Kind
DIGEST_LINES = 20
# A line is left out where the notice lacks one of its values.
LINES: dict[str, tuple[Any, ...]] = {
    Kind.URGENT_REPORT: (_("Reported on %(date)s. Visit the slope at once."), "%(text)s"),
    Kind.FAILURE: (_("The slope failed on %(date)s."), "%(text)s"),
    Kind.ALARM: ("%(alarm)s", _("Instrument %(instrument)s is in alarm. Visit the slope at once.")),
    Kind.SILENT_INSTRUMENT: (_("Instrument %(instrument)s has stopped reporting."),),
    Kind.RAIN: (
        _("Gauge %(instrument)s measured %(total)s mm in %(hours)s hours."),
        _("The slopes that it serves are called for a visit, worst first."),
    ),
    Kind.RUN_FAILED: (_("Scores may be out of date. The cause: %(error)s"),),
    Kind.UNDELIVERED: (_("Email or a webhook keeps failing. Read notices here until an administrator mends it."),),
}
PAGES = {Kind.RUN_FAILED: "admin:scoring_run_changelist", Kind.RAIN: "admin:maintenance_round_changelist"}


class Message(NamedTuple):
    subject: str
    lines: list[str]
    path: str


def word(notice: Notice, districts: Districts) -> Message:
    if notice.kind == Kind.DIGEST:
        return _digest(notice, districts)
    values, lines = dict(notice.values), []
    if notice.kind == Kind.ALARM and "cause" in values:
        values["alarm"] = import_string("monitoring.wording.alarm_text")(values)
    for template in LINES[notice.kind]:
        try:
            lines.append(str(template) % values)
        except KeyError:
            continue
    subject = notice.get_kind_display()
    if about := notice.slope or values.get("instrument"):
        subject = gettext("%(kind)s: %(about)s") % {"kind": subject, "about": about}
    if slope := notice.slope:
        place = " ".join(filter(None, (slope.name, slope.place)))
        return Message(subject, list(filter(None, [*lines, place])), slope.get_absolute_url())
    return Message(subject, lines, reverse(PAGES.get(notice.kind, "admin:slopeasset_notice_changelist")))  # type: ignore[call-overload]


def _why(slope: dict[str, Any]) -> str:
    if slope["reason"]:
        return str(import_string("scoring.reasons.word")(slope["reason"]))
    if not slope["grade"]:
        return gettext("Not flagged")
    grade = import_string("inspections.indicators.Grade")(slope["grade"]).label
    return gettext("Not flagged; its works are at grade %(grade)s") % {"grade": grade}


def _digest(notice: Notice, districts: Districts) -> Message:
    parts = [part for part in notice.values["parts"] if districts is None or part["district"] in districts]
    count = sum(part["count"] for part in parts)
    worst = sorted((slope for part in parts for slope in part["worst"]), key=lambda slope: slope["order"])
    lines = [
        gettext("%(code)s, risk %(risk)s of 25: %(reason)s") % (slope | {"reason": _why(slope)})
        for slope in worst[:DIGEST_LINES]
    ]
    if rest := count - len(lines):
        lines.append(gettext("And %(count)s more.") % {"count": rest})
    subject = ngettext("%(count)s slope got worse, up to %(date)s", "%(count)s slopes got worse, up to %(date)s", count)
    return Message(subject % {"count": count, "date": notice.values["date"]}, lines, reverse("admin:index"))
