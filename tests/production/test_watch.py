from datetime import UTC, datetime, timedelta

import time_machine

from slopeasset.notices.models import Notice
from slopeasset.operations.status import Finding
from slopeasset.operations.watch import Watch

FULL = Finding("disk", "full", {}, is_wrong=True)


def test_a_fault_is_told_daily_while_it_lasts_and_at_most_hourly_when_it_comes_back(administrator):
    watch = Watch()

    def told_after(minutes, *troubles):
        with time_machine.travel(datetime(2026, 6, 1, 3, tzinfo=UTC) + timedelta(minutes=minutes)):
            watch.troubles = list(troubles)
            watch._tell()
        return Notice.objects.filter(kind=Notice.Kind.SYSTEM).count()

    assert [told_after(0, FULL), told_after(5), told_after(10, FULL)] == [1, 1, 1]
    assert [told_after(60, FULL), told_after(120, FULL)] == [2, 2]
    assert [told_after(130), told_after(140, FULL), told_after(24 * 60, FULL)] == [2, 3, 4]
