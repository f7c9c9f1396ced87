"""The morning digest of slopes that got worse."""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext, ngettext

from inspections.choices import Grade
from scoring.choices import Tier
from scoring.models import Score, ScoreChange
from scoring.verdicts.reasons import Reason
from scoring.wording import word
from slopeasset.common.schedule import last_time_it_was
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import Districts, Message

# A score bears the time at which its batch began, and is stored a little later.
SETTLING = timedelta(minutes=10)
DIGEST_LINES = 20
FIRST_DIGEST_COVERS = timedelta(days=7)


def store_digest() -> None:
    """Tell what got worse since the last digest, once a day. After a missed morning, the next one covers the gap."""
    until = last_time_it_was(settings.DIGEST_AT) - SETTLING
    last = Notice.objects.filter(kind=Notice.Kind.DIGEST).order_by("-pk").first()
    since = datetime.fromisoformat(last.values["until"]) if last else until - FIRST_DIGEST_COVERS
    changes = ScoreChange.objects.filter(worsened=True, scored_at__gt=since, scored_at__lte=until)
    if not changes.exists():
        return
    by_district: dict[int | None, list[int]] = defaultdict(list)
    for pk, district in Score.objects.filter(pk__in=changes.values("slope")).values_list("pk", "slope__district"):
        by_district[district].append(pk)
    parts = [
        {"district": district, "count": len(ids), "worst": _described(ids[:DIGEST_LINES])}
        for district, ids in by_district.items()
    ]
    if parts:
        day = str((until + SETTLING).date())
        notify(Notice.Kind.DIGEST, day, district_ids=by_district, date=day, until=until.isoformat(), parts=parts)


def _described(slope_ids: list[int]) -> list[dict]:
    return [
        {
            "code": score.code,
            "risk": score.risk,
            "order": [score.rank, score.code],
            # The first reason of a slope on no list is good news, and not why it got worse.
            "reason": None if score.tier == Tier.REST else score.reasons[0],
            "grade": score.health_grade,
        }
        for score in Score.objects.filter(pk__in=slope_ids)
    ]


def _why(slope: dict[str, Any]) -> str:
    if slope["reason"]:
        return str(word(Reason.read(slope["reason"])))
    if not slope["grade"]:
        return gettext("Not flagged")
    grade = Grade(slope["grade"]).label
    return gettext("Not flagged; its works are at grade %(grade)s") % {"grade": grade}


def word_digest(notice: Notice, districts: Districts) -> Message:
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
