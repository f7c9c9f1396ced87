"""The figures for a user's slopes: counted now if they are few, and read from the last recount if not."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import timedelta
from functools import cached_property

from django.db.models import Max, QuerySet
from django.utils import timezone

from desk.models import DistrictTally, Recount
from desk.services.counts import count_grade_steps, count_slopes
from maintenance.services.losses import Pricing
from maintenance.services.yearly_losses import TotalLoss, count_losses, total_loss
from scoring.models import Run, ScoreChange
from slopeasset.accounts.access import visible
from slopeasset.accounts.districts import ids_within
from slopeasset.accounts.models import User
from slopeasset.common.clock import happened_within
from slopeasset.common.models import AuditEntry
from slopes.models import Slope
from slopes.models.incidents import URGENT
from slopes.services.failures import off_slope

MOST_COUNTED_LIVE = 5000
LATE_AFTER = timedelta(minutes=15)


def are_few(slopes: QuerySet[Slope]) -> bool:
    return not slopes.order_by()[MOST_COUNTED_LIVE:].exists()


def state_of_records() -> str:
    """A text that changes whenever a figure may have: with a record, a score, a run or the date."""
    newest = [model.objects.aggregate(pk=Max("pk"))["pk"] for model in (AuditEntry, ScoreChange)]
    return str([str(timezone.localdate()), *newest, Run.objects.values_list("pk", "scored", "status").first()])


def total(tallies: Iterable[Mapping[str, int]]) -> Counter[str]:
    summed: Counter[str] = Counter()
    for tally in tallies:
        summed.update(tally)
    return summed


class Figures:
    def __init__(self, user: User, district_id: int | None = None) -> None:
        self.slopes = visible(Slope.objects.all(), user)
        self.tallies = visible(DistrictTally.objects.all(), user)
        self.district_id = district_id
        self.off_slope = off_slope(user, district_id)
        self.of_whole_agency = user.sees_all_districts and district_id is None
        self.district_ids = inside = None if district_id is None else ids_within(district_id)
        if inside is not None:
            self.slopes, self.tallies = self.slopes.filter(district__in=inside), self.tallies.filter(pk__in=inside)

    @cached_property
    def recount(self) -> Recount | None:
        """The recount that the figures come from. With none, they are counted now, however long that takes."""
        stored = Recount.objects.exclude(counted_at=None).first()
        return None if stored is None or are_few(self.slopes) else stored

    @cached_property
    def counts(self) -> Counter[str]:
        return self._stored("counts") if self.recount else total(count_slopes(self.slopes).values())

    @cached_property
    def grade_steps(self) -> Counter[str]:
        return self._stored("grade_steps") if self.recount else total(count_grade_steps(self.slopes).values())

    @cached_property
    def yearly_loss(self) -> TotalLoss | None:
        pricing = Pricing()
        return total_loss(self.counts if self.recount else total(count_losses(self.slopes, pricing).values()), pricing)

    @cached_property
    def are_behind(self) -> bool:
        return self.recount is not None and self.recount.state != state_of_records()

    @property
    def are_late(self) -> bool:
        """Whether they have been behind for so long that nothing seems to be recounting them."""
        checked_at = self.recount and self.recount.checked_at
        return bool(checked_at and not happened_within(checked_at, LATE_AFTER) and self.are_behind)

    @property
    def out_of_date(self) -> int:
        return self.counts["list=out_of_date"]

    @cached_property
    def urgent_off_slope(self) -> int:
        return self.off_slope.filter(URGENT).count()

    @property
    def has_slopes(self) -> bool:
        return bool(self.counts["list="] or self.out_of_date)

    def _stored(self, name: str) -> Counter[str]:
        if self.of_whole_agency:
            return Counter(getattr(self.recount, name))
        return total(self.tallies.values_list(name, flat=True))
