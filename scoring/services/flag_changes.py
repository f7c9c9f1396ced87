"""Bringing a slope's flags into line with its verdict."""

from datetime import date, datetime

from django.db import connection
from django.utils import timezone

from scoring.models import Flag
from scoring.verdicts.reasons import to_store
from scoring.verdicts.verdict import Finding, Verdict
from scoring.worsening import Snapshot, has_worsened, slipped
from slopeasset.common import audit, bulk

SET_ASIDE = (Flag.Status.ACKNOWLEDGED, Flag.Status.DEFERRED, Flag.Status.WITHDRAWN)


class FlagChanges:
    def __init__(self, now: datetime) -> None:
        self.now, self.today = now, timezone.localdate(now)
        self.opened: list[tuple[object, ...]] = []
        self.reworded: list[tuple[int | str, ...]] = []
        self.cleared: list[int] = []
        self.reopened: list[tuple[int, str, int, audit.Changes]] = []

    def reconcile(self, verdict: Verdict, earlier: Snapshot | None, score: Snapshot) -> date | None:
        """Note what must be written, and return the day on which a deferral next ends."""
        slope, flags = verdict.state.slope, verdict.state.flags
        self.cleared += [flag.id for cause, flag in flags.items() if cause not in verdict.findings]
        for cause, finding in verdict.findings.items():
            if (flag := flags.get(cause)) is None:
                self.opened.append((slope.id, str(cause), *_columns(finding)))
            elif finding != Finding(flag.likelihood, flag.reasons, flag.grounds):
                self.reworded.append((*_columns(finding), flag.id))

        set_aside = {
            cause: flag for cause, flag in flags.items() if cause in verdict.findings and flag.status in SET_ASIDE
        }
        if not set_aside:
            return None
        # Any fall of a factor counts, since small steps add up.
        ends, worse_news = [], earlier is None or has_worsened(earlier, score) or slipped(earlier, score)
        for cause, flag in set_aside.items():
            until = flag.deferred_until if flag.status == Flag.Status.DEFERRED else None
            if worse_news or flag.status == Flag.Status.WITHDRAWN or (until and until <= self.today):
                change = {"status": [flag.status, Flag.Status.OPEN]}
                self.reopened.append((flag.id, f"{slope.code}: {cause}", slope.id, change))
            elif until:
                ends.append(until)
        return min(ends, default=None)

    def store(self) -> None:
        if self.cleared:
            Flag.objects.filter(pk__in=bulk.among(self.cleared)).update(status=Flag.Status.CLEARED, cleared_at=self.now)
        if self.opened:
            bulk.insert(
                Flag,
                ("slope_id", "cause", "likelihood", "reasons", "grounds"),
                self.opened,
                opened_at=self.now,
            )
        if self.reworded:
            with connection.cursor() as cursor:
                sql = f"UPDATE {Flag._meta.db_table} SET likelihood = %s, reasons = %s, grounds = %s WHERE id = %s"
                cursor.executemany(sql, self.reworded)
        if self.reopened:
            reopened = Flag.objects.filter(pk__in=bulk.among(pk for pk, *_ in self.reopened))
            reopened.update(status=Flag.Status.OPEN, cleared_at=None)
            with audit.acting(None, "scoring"):
                audit.log_many(Flag, "changed", self.reopened)


def _columns(finding: Finding) -> tuple[int, str, str]:
    return finding.likelihood, bulk.as_json(to_store(finding.reasons)), bulk.as_json(finding.grounds)
