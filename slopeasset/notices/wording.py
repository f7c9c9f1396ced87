"""A stored notice in the present language, with only what its reader may see."""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slopeasset.notices.audience import Districts
from slopeasset.notices.models import Notice

Kind = Notice.Kind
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


Wording = Callable[[Notice, Districts], Message]
_own_wordings: dict[str, Wording] = {}


def register_wording(kind: Kind, wording: Wording) -> None:
    """For a kind of notice that takes more than its LINES. Call it in an app's `ready()`."""
    _own_wordings[kind] = wording


def word(notice: Notice, districts: Districts) -> Message:
    if wording := _own_wordings.get(notice.kind):
        return wording(notice, districts)
    return from_lines(notice)


def from_lines(notice: Notice, **more_values: str) -> Message:
    values, lines = notice.values | more_values, []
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
