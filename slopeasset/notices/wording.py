"""A stored notice in the present language, with only what its reader may see."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from django.urls import reverse
from django.utils.translation import gettext, ngettext_lazy
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.models import User
from slopeasset.common.types import Words
from slopeasset.notices.models import Notice

Kind = Notice.Kind
OFF_SLOPE = _("It is at %(off_slope)s, where no slope is registered.")
INCIDENT_LINES = (
    "%(text)s",
    _(
        "It is at %(off_slope)s, where no slope is registered, so nobody has been sent. "
        "To call a visit, open it and register a slope there."
    ),
    _("Slope %(back_in_use)s was retired, and is now back in use."),
    _("This was withdrawn by mistake on %(withdrawn_on)s, and counts again."),
)
MEASURED_RAIN = ngettext_lazy(
    "Gauge %(instrument)s measured %(total)s mm in %(hours)s hour.",
    "Gauge %(instrument)s measured %(total)s mm in %(hours)s hours.",
    "hours",
)
TOKEN_ADVICE = (
    _(
        "Readings arrive with %(sender)s. Any that are refused are not stored and raise no alarm, "
        "so the device needs a new token."
    ),
    _("An administrator makes a new token on the page of %(logger)s, under Administration → Loggers."),
)
# A line is left out where the notice lacks one of its values.
LINES: dict[str, tuple[Words, ...]] = {
    Kind.URGENT_REPORT: (_("Reported on %(date)s. Visit the slope at once."), *INCIDENT_LINES),
    Kind.FAILURE: (_("The slope failed on %(date)s."), *INCIDENT_LINES),
    Kind.REPORT_WITHDRAWN: (
        _("An engineer has withdrawn the urgent report of %(urgent_report_date)s."),
        _("An engineer has withdrawn the report of a failure on %(failure_date)s."),
        OFF_SLOPE,
        "%(text)s",
    ),
    Kind.NEW_SLOPE: (
        _("An inspector has registered this slope. It is unconfirmed until an engineer decides on it."),
        _("%(rejected)s was rejected, but more has arrived for it from the field."),
        _("An inspection has found serious defects. The items and their grades: %(serious)s"),
        "%(text)s",
    ),
    Kind.ALARM: ("%(alarm)s", _("Instrument %(instrument)s is in alarm. Visit the slope at once.")),
    Kind.ALARM_CORRECTED: (
        "%(alarm)s",
        _("The reading behind this alarm was corrected or withdrawn, and no other reaches the alarm level."),
        _("The alarm stays until somebody clears it."),
    ),
    Kind.SILENT_INSTRUMENT: (_("Instrument %(instrument)s has stopped reporting."),),
    Kind.RAIN: (MEASURED_RAIN, "%(visits)s"),
    Kind.RAIN_CORRECTED: (
        _("The heavy rain that was reported at gauge %(corrected)s has been corrected."),
        MEASURED_RAIN,
        "%(visits)s",
    ),
    Kind.RUN_FAILED: (_("Scores may be out of date. The cause: %(error)s"),),
    Kind.UNDELIVERED: (_("Email or a webhook keeps failing. Read notices here until an administrator mends it."),),
    Kind.URGENT_VISIT: (_("%(person)s is to visit this slope at once."),),
    Kind.TOKEN_EXPIRING: (
        _("The token %(token)s of %(holder)s is in use, and expires on %(expires_on)s."),
        _("The token %(token)s of %(holder)s is in use, and will be paused on %(paused_on)s unless they sign in."),
        *TOKEN_ADVICE,
    ),
    Kind.TOKEN_REFUSED: (
        _("The token %(token)s of %(holder)s is no longer accepted, but was still sent on %(date)s."),
        *TOKEN_ADVICE,
    ),
}


class Message(NamedTuple):
    subject: str
    lines: list[str]
    path: str
    phone_path: str = ""  # for those who cannot open the admin


Districts = Collection[int] | None  # those of the reader; None is all of them
Wording = Callable[[Notice, Districts], Message]
_own_wordings: dict[str, Wording] = {}
_own_pages: dict[str, str] = dict.fromkeys(
    (Kind.TOKEN_EXPIRING, Kind.TOKEN_REFUSED), "admin:slopeasset_token_changelist"
)


def register_wording(kind: Kind, wording: Wording) -> None:
    """For a kind of notice that takes more than its LINES. Call it in an app's `ready()`."""
    _own_wordings[kind] = wording


def register_page(kind: Kind, url_name: str) -> None:
    """Where a notice of this kind leads, if it names no slope. Call it in an app's `ready()`."""
    _own_pages[kind] = url_name


def word(notice: Notice, reader: User) -> Message:
    if notice.original:
        first = word(notice.original, reader)
        subject = gettext("%(kind)s: %(about)s") % {"kind": notice.get_kind_display(), "about": first.subject}
        warning = gettext("Nobody has acknowledged this in %(minutes)s minutes.") % notice.values
        return Message(subject, [warning, *first.lines], notice.acknowledge_path)
    if wording := _own_wordings.get(notice.kind):
        return wording(notice, None if reader.sees_all_districts else reader.district_ids)
    return from_lines(notice)


def from_lines(notice: Notice, **more_values: str) -> Message:
    values, lines = notice.values | more_values, []
    for template in LINES[notice.kind]:
        try:
            lines.append(template % values)
        except KeyError:
            continue
    subject = notice.get_kind_display()
    if about := notice.slope or values.get("off_slope") or values.get("corrected") or values.get("instrument"):
        subject = gettext("%(kind)s: %(about)s") % {"kind": subject, "about": about}
    if slope := notice.slope:
        place = " ".join(filter(None, (slope.name, slope.place)))
        return Message(subject, list(filter(None, [*lines, place])), slope.get_absolute_url())
    return Message(subject, lines, reverse(_own_pages.get(notice.kind, "admin:slopeasset_notice_changelist")))
