"""Stored news of storm advice, patrols, closures, work orders and programmes in the reader's language."""

from datetime import datetime

from django.db.models import Q
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.translation import gettext_lazy as _

from maintenance.choices import OrderNews, ProgrammeNews
from maintenance.models import Closure, Patrol
from maintenance.models.measures import label_of
from monitoring.choices import RainLevel
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import Districts, Message

PAGE = "admin:maintenance_closure_storm"
# Each is said where the notice holds the value that it is listed under.
LINES = {
    "closed_at": _("Closed: %(closed_at)s."),
    "still_closed": _("It is still closed."),
    "reopened_at": _("Reopened: %(reopened_at)s, after %(hours)s hours."),
    "withdrawn_closure_at": _("The closure of %(withdrawn_closure_at)s was logged by mistake, and is withdrawn."),
    "patroller": _("%(patroller)s is called to patrol it."),
    "withdrawn_patrol_at": _("The patrol called at %(withdrawn_patrol_at)s is withdrawn, with any report of it."),
}


def word_action(notice: Notice, districts: Districts) -> Message:
    facts = {name: _local(value) if name.endswith("_at") else value for name, value in notice.values.items()}
    lines = [line % facts for name, line in LINES.items() if name in facts]
    lines += [str(Closure.Shortfall(code).label) for code in facts.get("shortfalls", ())]
    lines += [facts.get("text", ""), _("Logged by %(person)s.") % facts]
    kind = Patrol.Finding(facts["finding"]).label if "finding" in facts else notice.get_kind_display()
    subject = _("%(kind)s: %(about)s") % {"kind": kind, "about": facts["stretch"]}
    return Message(subject, list(filter(None, lines)), reverse(PAGE))


def word_advice(notice: Notice, districts: Districts) -> Message:
    facts = notice.values | {"level": RainLevel(notice.values["level"]).label, "at": _local(notice.values["at"])}
    if facts["is_forecast"]:
        subject = _("Forecast to reach “%(level)s”: %(instrument)s")
        line = _("Forecast rain at gauge %(instrument)s reaches this level at %(at)s.")
    else:
        subject = _("Advice “%(level)s”: %(instrument)s")
        line = _("Measured rain at gauge %(instrument)s reached this level at %(at)s. A person must decide.")
    return Message(subject % facts, [line % facts, *facts["stretches"]], reverse(PAGE))


def word_order(notice: Notice, districts: Districts) -> Message:
    """It may go to a contractor, so of the slope it says only where that is."""
    facts, own_list = notice.values, reverse("own_orders:list")
    if notice.slope is None:
        line = _("New work orders for %(person)s: %(count)s. The first is due on %(deadline)s.") % facts
        return Message(str(OrderNews.GIVEN.label), [line], reverse("admin:maintenance_workorder_changelist"), own_list)
    kind = OrderNews(facts["news"]).label if "news" in facts else notice.get_kind_display()
    subject = _("%(kind)s: %(about)s") % {"kind": kind, "about": f"W-{facts['order']} {notice.slope.code}"}
    lines = [facts["name"] or label_of(facts["need"]), notice.slope.place, facts["text"]]
    if notice.kind == Notice.Kind.WORK_REPORTED:
        lines.append(_("%(person)s reports it done. Accept the report, or return it.") % facts)
    elif facts["news"] in (OrderNews.GIVEN, OrderNews.CHANGED, OrderNews.RETURNED):
        lines.append(_("It is due on %(deadline)s.") % facts)
    path = reverse("admin:maintenance_workorder_change", args=[facts["order"]])
    return Message(subject, list(filter(None, lines)), path, own_list)


def word_programme(notice: Notice, districts: Districts) -> Message:
    facts = notice.values
    subject = _("%(kind)s: %(about)s") % {"kind": notice.get_kind_display(), "about": facts["name"]}
    path = reverse("admin:maintenance_multiyearprogramme_change", args=[facts["programme"]])
    return Message(subject, [ProgrammeNews(facts["news"]).label % facts], path)


def closed_since(notices: list[Notice]) -> list[Notice]:
    """Advice to close, or a patrol's report of danger, needs no acknowledging once all its stretches were closed."""

    def is_answered(notice: Notice) -> bool:
        since = Closure.objects.standing().filter(Q(reopened_at=None) | Q(reopened_at__gt=notice.created_at))
        return set(notice.values["stretch_ids"]) <= set(since.values_list("stretch", flat=True))

    return list(filter(is_answered, notices))


def _local(moment: str) -> str:
    return formats.date_format(timezone.localtime(datetime.fromisoformat(moment)), "DATETIME_FORMAT")
