"""Back-tests on request, in the background."""

from datetime import date, timedelta

from dateutil.relativedelta import relativedelta
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from scoring.models import Backtest
from scoring.services.rules import rule_set_in_use
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.jobs import start_job
from slopeasset.common.models import Job
from slopes.models import RuleSet, Slope

EARLIEST, MOST_YEARS = date(1800, 1, 1), 200


def last_day(as_of: date, years: int | None) -> date:
    """The last day on which a failure counts. It refuses a period that makes no sense."""
    today = timezone.localdate()
    if not EARLIEST <= as_of <= today:
        raise ValidationError(_("Give a date in the past."))
    if years is None:
        return today
    if not 1 <= years <= MOST_YEARS:
        raise ValidationError(_("Give from 1 to %(most)s years.") % {"most": MOST_YEARS})
    return min(today, as_of + relativedelta(years=years) - timedelta(days=1))


def start_backtest(user: User, as_of: date, years: int | None = None, draft: RuleSet | None = None) -> Job:
    period = {"as_of": as_of.isoformat(), "until": last_day(as_of, years).isoformat()}
    return start_job(gettext_noop("Back-test the list"), "backtest", user, **period, draft_id=draft and draft.pk)


def backtest_in_job(job: Job, as_of: str, until: str, draft_id: int | None) -> str:
    from scoring.services.backtests.run import backtest

    assert job.user
    record = Backtest(
        user=job.user,
        as_of=date.fromisoformat(as_of),
        until=date.fromisoformat(until),
        rule_set=rule_set_in_use(),
        draft_id=draft_id,
    )
    slopes = visible(Slope.objects.all(), job.user)
    past = backtest(slopes, record.as_of, record.until, record.rule_set, record.draft, job.report)
    record.results = past.results
    record.file.save(f"backtest-{as_of}.csv", ContentFile("".join(past.as_csv()).encode("utf-8-sig")))
    return record.get_absolute_url()
