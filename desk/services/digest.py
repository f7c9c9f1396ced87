"""The morning digest of slopes that got worse."""

from collections import defaultdict
from datetime import UTC, datetime, timedelta
from typing import NotRequired, TypedDict

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, ngettext

from desk.models import Digest, DigestEntry
from inspections.choices import Grade
from scoring.models import Score
from scoring.services.history import Period, worsened_among, worsenings
from scoring.verdicts.reasons import Reason, StoredReason
from scoring.wording import word
from scoring.worsening import Change
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common import bulk
from slopeasset.common.clock import last_time_it_was, latest_believable
from slopeasset.common.types import Context
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import Districts, Message
from slopes.models import Slope

# A score bears the time at which its batch began, and is stored a little later.
SETTLING = timedelta(minutes=10)
DIGEST_LINES = 20
FIRST_DIGEST_COVERS = timedelta(days=7)


class DigestLine(TypedDict):
    """A slope as a digest's notice stores it. The first release stored a reason and a grade in place of changes."""

    code: str
    risk: int
    order: tuple[float, str]
    changes: NotRequired[list[dict]]
    reason: NotRequired[StoredReason | None]
    grade: NotRequired[str]


def store_digest() -> None:
    """Tell what got worse since the last digest, once a day. After a missed morning, the next one covers the gap."""
    due_at = last_time_it_was(settings.DIGEST_AT)
    day, until = due_at.date(), timezone.localtime(due_at.astimezone(UTC) - SETTLING)
    standing = Digest.objects.filter(is_premature=False)
    if (ahead := standing.filter(until__gt=latest_believable())).exists():
        ahead.update(is_premature=True)
    period = Period(_end_of_last_digest() or until - FIRST_DIGEST_COVERS, until)
    if period.since >= until or standing.filter(day=day).exists():
        return
    worse = worsened_among(Slope.objects.filter(retired=False), period)
    # What has been put right since the period ended is no news either.
    still_worse = worsened_among(worse, Period(period.since))
    entries = list(Score.objects.filter(slope__in=still_worse).values_list("pk", "slope__district"))
    by_district: dict[int | None, list[int]] = defaultdict(list)
    for pk, district in entries:
        by_district[district].append(pk)
    parts = [
        {"district": district, "count": len(ids), "worst": _lines(ids[:DIGEST_LINES], period)}
        for district, ids in by_district.items()
    ]
    with transaction.atomic():
        is_again, _ = Digest.objects.filter(day=day, is_premature=True).delete()
        # A second scheduler may be at work on the same morning. Only the one that stores the digest tells of it.
        digest, is_new = Digest.objects.get_or_create(day=day, defaults={"since": period.since, "until": until})
        if is_new and parts:
            bulk.insert(DigestEntry, ("slope_id", "district_id"), entries, digest_id=digest.pk)
            told = {"date": str(day), "since": period.since.isoformat(), "until": until.isoformat(), "parts": parts}
            notify(Notice.Kind.DIGEST, f"{day}:{digest.pk}" if is_again else day, None, by_district, **told)


def _end_of_last_digest() -> datetime | None:
    if last := Digest.objects.filter(is_premature=False).order_by("day").last():
        return last.until
    # The first release kept only the notice.
    notice = Notice.objects.filter(kind=Notice.Kind.DIGEST).exclude(values__has_key="since").order_by("pk").last()
    return datetime.fromisoformat(notice.values["until"]) if notice else None


def _lines(slope_ids: list[int], period: Period) -> list[DigestLine]:
    changes = worsenings(slope_ids, period)
    return [
        DigestLine(
            code=score.code,
            risk=score.risk,
            order=(score.rank, score.code),
            changes=[change._asdict() for change in changes.get(score.pk, ())],
        )
        for score in Score.objects.filter(pk__in=slope_ids)
    ]


def what_became_of(digest: Digest, user: User) -> Context:
    """The number that the user was told, and those of its slopes that have since left the user's lists."""
    told = visible(digest.entries.all(), user)
    return {
        "day": digest.day,
        "since": digest.since,
        "until": digest.until,
        "count": told.count(),
        "retired": told.filter(slope__in=visible(Slope.objects.filter(retired=True), user)).count(),
        "moved": told.exclude(slope__in=visible(Slope.objects.filter(pk__in=told.values("slope")), user)).count(),
    }


def word_digest(notice: Notice, districts: Districts) -> Message:
    parts = [part for part in notice.values["parts"] if districts is None or part["district"] in districts]
    count, day = sum(part["count"] for part in parts), notice.values["date"]
    worst = sorted((line for part in parts for line in part["worst"]), key=lambda line: line["order"])
    lines = [
        gettext("%(code)s, risk %(risk)s of 25: %(reason)s") % (line | {"reason": _why(line)})
        for line in worst[:DIGEST_LINES]
    ]
    if rest := count - len(lines):
        lines.append(gettext("And %(count)s more.") % {"count": rest})
    subject = ngettext("%(count)s slope got worse, up to %(date)s", "%(count)s slopes got worse, up to %(date)s", count)
    # A digest of the first release kept no list of its slopes.
    has_list = "since" in notice.values
    path = f"{reverse('admin:scoring_score_changelist')}?digest={day}" if has_list else reverse("admin:index")
    return Message(subject % {"count": count, "date": day}, lines, path)


def _why(line: DigestLine) -> str:
    if "changes" in line:
        return " · ".join(str(Change.read(change)) for change in line["changes"])
    if reason := line["reason"]:
        return str(word(Reason.read(reason)))
    if not line["grade"]:
        return gettext("Not flagged")
    return gettext("Not flagged; its works are at grade %(grade)s") % {"grade": Grade(line["grade"]).label}
