"""A page of the risk list."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import F, QuerySet, Value
from django.db.models.functions import Concat
from django.http import QueryDict
from django.utils.http import urlencode

from desk.choices import List
from desk.forms import Position, Selection
from desk.services.figures import are_few
from scoring.models import Flag, Score
from scoring.services.basis import out_of_date_among
from scoring.services.history import Period, worsenings
from scoring.verdicts.reasons import NO_ANALYSIS, Code
from scoring.wording import Kind, Worded, word_stored
from scoring.worsening import Change
from slopeasset.common.pagination import after, first_rows
from slopeasset.common.types import Context
from slopes.models import Slope

PAGE_SIZE = 50
MOST_COUNTED = 1000


@dataclass
class Row:
    slope: Slope
    score: Score | None
    flags: list[Flag]
    is_out_of_date: bool
    worsening: list[Change]

    @property
    def reasons(self) -> list[Worded]:
        """Those that put it on a list, with its past failures, or else what is assumed or missing."""
        stored = self.score.reasons if self.score else []
        if any("advice" in reason for reason in stored):
            # The advice says what to do next. That there is no analysis is true of most rows, and would bury it.
            stored = [reason for reason in stored if reason["code"] not in NO_ANALYSIS]
        worded = word_stored(stored)
        pressing = [reason for reason in worded if reason.kind in (Kind.MEASURES, Kind.ASSESSMENT)]
        if not pressing:
            return [reason for reason in worded if reason.kind == Kind.GAP]
        return pressing + word_stored(reason for reason in stored if reason["code"] == Code.HISTORY)

    def position(self, **more: int) -> str:
        return urlencode({"rank": str(self.score.rank) if self.score else "", "code": self.slope.code} | more)


@dataclass
class Page:
    rows: list[Row]
    earlier: str  # query strings of the pages beside it, or blank
    later: str


def read_page(selection: Selection, query: QueryDict | None = None, size: int = PAGE_SIZE) -> Page:
    position = Position(query)
    start = position.cleaned_data if position.is_valid() else {}
    back = start.get("back", False)
    parts = _ordered_parts(selection, start.get("rank") or 0, start.get("code"), back)
    ids, more = first_rows((part.values_list("pk", flat=True) for part in parts), size)
    rows = rows_of(ids[::-1] if back else ids, selection.period)
    has_earlier, has_later = (more, True) if back else (bool(start), more)
    return Page(
        rows,
        rows[0].position(back=1) if rows and has_earlier else "",
        rows[-1].position() if rows and has_later else "",
    )


def listed_slopes(selection: Selection) -> QuerySet[Slope]:
    """Every slope on the list's pages, in their order."""
    # A few slopes are quicker sorted than sought along the index of them all, which adding nothing rules out.
    few = are_few(selection.in_register)
    slopes = selection.slopes if few else selection.slopes_to_walk
    if selection.listed == List.OUT_OF_DATE:
        return slopes.order_by(Concat("code", Value("")) if few else "code")
    rank = F("score__rank")
    return slopes.filter(score__isnull=False).order_by(rank + 0 if few else rank, "score__code")


def unlisted(selection: Selection) -> QuerySet[Slope]:
    """Slopes that a search finds in the register, but that have no place on a list of scores."""
    if not are_few(selection.in_register):
        # Such a search is for no slope in particular, and the banner tells of those with no score.
        return Slope.objects.none()
    return selection.in_register.filter(score=None).order_by("retired", "code")


def bounded_count(selection: Selection) -> int:
    """The length of the list, or MOST_COUNTED + 1 if it is longer than that."""
    if selection.conditions:  # a custom field's own index leads straight to its slopes
        slopes = selection.slopes
        parts = [slopes if selection.listed == List.OUT_OF_DATE else slopes.filter(score__isnull=False)]
    else:
        parts = _ordered_parts(selection)
    count = 0
    for part in parts:
        count += part.order_by().values("pk")[: MOST_COUNTED + 1 - count].count()
        if count > MOST_COUNTED:
            break
    return count


def left_out(selection: Selection) -> Context | None:
    """The length and query string of a list of slopes that a page cannot show, if there are any."""
    if not (count := bounded_count(selection)):
        return None
    number = f"{MOST_COUNTED:,}+" if count > MOST_COUNTED else f"{count:,}"
    return {"count": count, "number": number, "query": selection.query()}


def rows_of(ids: list[int], period: Period) -> list[Row]:
    slopes = Slope.objects.select_related("score", "district", "route", "new_slope")
    by_id = slopes.defer("outline", "extra", "original_text").in_bulk(ids)
    out_of_date = out_of_date_among(ids)
    flags = defaultdict(list)
    for flag in Flag.objects.open().filter(slope__in=ids).defer("reasons", "grounds").order_by("pk"):
        flags[flag.slope_id].append(flag)
    worse = worsenings(ids, period)
    return [
        Row(by_id[pk], getattr(by_id[pk], "score", None), flags[pk], pk in out_of_date, worse.get(pk, [])) for pk in ids
    ]


def _ordered_parts(
    selection: Selection, rank: float = 0, code: str | None = None, back: bool = False
) -> list[QuerySet[Slope]]:
    slopes, direction = listed_slopes(selection), "-" if back else ""
    if selection.listed == List.OUT_OF_DATE:
        parts = [slopes.filter(after({f"{direction}code": code})) if code else slopes]
    else:
        parts = [slopes.filter(score__rank__gte=low, score__rank__lt=high) for low, high in selection.rank_ranges()]
        if code:
            # Asked apart, because many slopes may share a rank, and an OR could not start within them.
            tied = slopes.filter(after({f"{direction}score__code": code}), score__rank=rank)
            rest = [part.filter(after({f"{direction}score__rank": rank})) for part in parts]
            parts = [*rest, tied] if back else [tied, *rest]
    return [part.reverse() for part in reversed(parts)] if back else parts
