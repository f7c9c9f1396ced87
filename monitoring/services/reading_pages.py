"""An instrument's readings a page at a time, newest first, with the values that people have discarded."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from monitoring.models import DiscardedReading, Instrument, Reading
from monitoring.services.series import moment

PAGE_SIZE = 50


@dataclass
class ListedReading:
    time: int
    value: float | None = None  # None once it is withdrawn
    discarded: list[DiscardedReading] = field(default_factory=list)  # in the order of discarding

    @property
    def at(self) -> datetime:
        return moment(self.time)


class ListedPage(NamedTuple):
    lines: list[ListedReading]
    newer: int | None  # the `until` of the pages on either side, where there are any
    older: int | None


def page_of(instrument: Instrument, until: int, only_discarded: bool = False) -> ListedPage:
    """Found by time, with no count or offset, so that it is as quick among millions of readings as among few."""
    standing = Reading.objects.filter(instrument=instrument)
    discarded = DiscardedReading.objects.filter(instrument=instrument)
    earlier: set[int] = set()
    later: set[int] = set()
    for rows in (discarded,) if only_discarded else (standing, discarded):
        times = rows.values_list("time", flat=True).distinct()
        earlier.update(times.filter(time__lte=until).order_by("-time")[: PAGE_SIZE + 1])
        later.update(times.filter(time__gt=until).order_by("time")[:PAGE_SIZE])
    newest_first = sorted(earlier, reverse=True)
    lines = {time: ListedReading(time) for time in newest_first[:PAGE_SIZE]}
    for time, value in standing.filter(time__in=lines).values_list("time", "value"):
        lines[time].value = value
    for one in discarded.filter(time__in=lines).select_related("discarded_by").order_by("pk"):
        lines[one.time].discarded.append(one)
    newer, older = max(sorted(later)[:PAGE_SIZE], default=None), max(newest_first[PAGE_SIZE:], default=None)
    return ListedPage(list(lines.values()), newer, older)
