"""Writing stretches. The admin, the API, imports and their undoing all end in `write_stretches`."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.bulk import among, read
from slopeasset.common.models import AuditEntry
from slopeasset.tabular.edits import BLANKS, Edit, Fields, Writer, edit_stored
from slopeasset.tabular.merge import Merge
from slopeasset.tabular.reversal import Reversal, Undoing
from slopeasset.tabular.table import Rows
from slopes.extents import Along, Extent
from slopes.models import Slope, Stretch
from slopes.models.register import touch
from slopes.models.roads import extent_text
from slopes.services.imports import route_ids

FIELDS = [field.name for field in Stretch._meta.fields if field.name != "id"]
NOT_THEIRS = gettext_lazy(
    "This stretch bears on slopes outside your districts. End it at your border, or ask somebody who works in them all."
)
NO_SUCH_GAUGE = gettext_lazy("No rain gauge in use has this code. Add the gauge first, or leave this blank.")
OVERLAP = gettext_lazy("%(one)s overlaps %(other)s. Slopes beside both get the worse: retire one if it is out of date.")

_gauge_sources: list[Callable[[], Iterable[str]]] = []


class Span(NamedTuple):
    route: int
    extent: Extent


def register_gauges(codes: Callable[[], Iterable[str]]) -> None:
    """Name the rain gauges that a stretch may have. Call it in an app's `ready()`."""
    _gauge_sources.append(codes)


def gauge_codes() -> set[str]:
    return {code for codes in _gauge_sources for code in codes()}


class Beside:
    """Finds which of some slopes a stretch bears on."""

    def __init__(self, slopes: QuerySet[Slope], spans: Collection[Span]) -> None:
        on_routes = slopes.filter(retired=False, route__in=among({span.route for span in spans}))
        # A slope with no chainage may be anywhere on its route.
        self._along = Along(
            (route, Extent.between(start, end) or Extent.of_stretch(None, None), pk)
            for pk, route, start, end in read(on_routes, "pk", "route", "chainage_start", "chainage_end")
        )

    def slope_ids(self, span: Span) -> list[int]:
        return self._along.meeting(span.route, span.extent)


def write_stretches(edits: Iterable[Edit], user: User | None) -> None:
    """Store and audit the edits, and re-score the slopes that they covered or now cover. Call it in a transaction."""
    edits = list(edits)
    new, changed = [edit for edit in edits if edit.pk is None], [edit for edit in edits if edit.pk is not None]
    spans = _stored_spans(changed)
    _create(new)
    Writer(Stretch, "id").write(changed)
    spans |= _stored_spans(edits)
    _refuse_others_slopes(spans, user)
    beside = Beside(Slope.objects.all(), spans)
    if slope_ids := {pk for span in spans for pk in beside.slope_ids(span)}:
        touch(slope_ids)


def _create(edits: list[Edit]) -> None:
    """Not by `Writer`, which finds new records' ids by a unique field. A stretch has none."""
    stretches = [
        Stretch(**{getattr(Stretch, name).field.attname: value for name, value in edit.values.items()})
        for edit in edits
    ]
    entries = []
    for edit, stretch in zip(edits, Stretch.objects.bulk_create(stretches, batch_size=1000), strict=True):
        edit.pk = stretch.pk
        given = {name: [None, value] for name, value in edit.values.items() if value not in BLANKS}
        entries.append((edit.pk, edit.label, None, given))
    audit.log_many(Stretch, AuditEntry.Action.CREATED, entries)


def _stored_spans(edits: list[Edit]) -> set[Span]:
    stored = Stretch.objects.filter(pk__in=among(int(edit.pk) for edit in edits if edit.pk))
    return set(_spans_by_id(stored).values())


def _spans_by_id(stretches: QuerySet[Stretch]) -> dict[int, Span]:
    rows = stretches.values_list("pk", "route", "chainage_start", "chainage_end")
    return {pk: Span(route, Extent.of_stretch(start, end)) for pk, route, start, end in rows}


def _others_slopes(user: User | None) -> QuerySet[Slope]:
    if user is None or user.sees_all_districts:
        return Slope.objects.filter(pk__in=among(()))
    return Slope.objects.exclude(pk__in=visible(Slope.objects.all(), user))


def _refuse_others_slopes(spans: Collection[Span], user: User | None) -> None:
    """A stretch sets its slopes' consequence, so writing one is changing them."""
    if any(map(Beside(_others_slopes(user), spans).slope_ids, spans)):
        raise ValidationError(NOT_THEIRS)


def check_stretch(pk: int | None, given: Fields, user: User) -> Stretch:
    """The stretch as it would be with these values, or a ValidationError."""
    stretch = Stretch.objects.get(pk=pk) if pk else Stretch()
    if pk and all(getattr(stretch, name) == value for name, value in given.items()):
        return stretch
    spans = [Span(stretch.route_id, stretch.ends)] if pk else []
    if given.get("gauge") not in (None, "", stretch.gauge) and given["gauge"] not in gauge_codes():
        raise ValidationError({"gauge": NO_SUCH_GAUGE})
    for name, value in given.items():
        setattr(stretch, name, value)
    stretch.clean()
    _refuse_others_slopes([*spans, Span(stretch.route_id, stretch.ends)], user)
    if any(other.ends == stretch.ends for other in overlapping(stretch)):
        raise ValidationError(_("A stretch with these ends is already stored. Change that one."))
    return stretch


@transaction.atomic
def save_stretch(pk: int | None, given: Fields, user: User) -> Stretch:
    """Add a stretch, or change the given fields of a stored one."""
    stored = Stretch.objects.filter(pk=pk).select_for_update().values(*FIELDS).first() if pk else None
    stretch = check_stretch(pk, given, user)
    values = {name: stretch.serializable_value(name) for name in FIELDS}
    edit = edit_stored(str(stretch), stretch.pk, stored, values, {}) if stored else Edit(str(stretch), values)
    if edit.pk is None or edit.changes:
        write_stretches([edit], user)
    return Stretch.objects.get(pk=edit.pk)  # type: ignore[misc]


def overlapping(stretch: Stretch) -> list[Stretch]:
    others = Stretch.objects.in_use().filter(route=stretch.route_id).exclude(pk=stretch.pk).select_related("route")
    return [] if stretch.retired else [other for other in others if other.ends.meets(stretch.ends)]


def store_stretches(rows: Rows, user: User | None, write: bool) -> None:
    """A row is the stored stretch that has its route and both its ends."""
    routes, route_names = route_ids(rows, user, write)
    starts, ends = rows.column("chainage_start"), rows.column("chainage_end")
    spans = [Span(route or 0, Extent.of_stretch(*pair)) for route, *pair in zip(routes, starts, ends, strict=True)]
    rows.refuse_repeats("route", spans, allow_copies=True)
    stored = {span: pk for pk, span in _spans_by_id(Stretch.objects.in_use()).items()}
    stored_ids = list(map(stored.get, spans))

    # One whose gauge has been retired since must still import as it was exported.
    known, stored_gauges = gauge_codes(), dict(Stretch.objects.exclude(gauge="").values_list("pk", "gauge"))
    others, gauges = Beside(_others_slopes(user), spans), rows.column("gauge")
    for index in rows.good():
        if gauges[index] and gauges[index] not in known and gauges[index] != stored_gauges.get(stored_ids[index] or 0):
            rows.refuse(index, "gauge", str(NO_SUCH_GAUGE))
        elif stored_ids[index] is None and others.slope_ids(spans[index]):
            rows.refuse(index, "route", str(NOT_THEIRS))

    def name(span: Span) -> str:
        return f"{route_names[span.route]} {extent_text(span.extent)}"

    new = [spans[index] for index in rows.good() if stored_ids[index] is None]
    along = Along((span.route, span.extent, span) for span in (*stored, *new))
    told = set()
    for span in new:
        told.add(span)
        if other := next((other for other in along.meeting(*span) if other not in told), None):
            rows.report.warn(str(OVERLAP) % {"one": name(span), "other": name(other)})

    merge = Merge(
        rows,
        Stretch,
        rows.values | {"route": routes},
        stored_ids,
        label=lambda index: name(spans[index]),
        objection=lambda index, changes: str(NOT_THEIRS) if others.slope_ids(spans[index]) else "",
    )
    write_stretches(merge.edits(write), user)


def undo_stretches(undoing: Undoing) -> None:
    reversal = Reversal(undoing, visible(Stretch.objects.all(), undoing.actor))
    retirements = reversal.edits(reversal.removable(), ("retired",), lambda pk, stored: {"retired": True})
    for edits in (retirements, reversal.restorations()):
        undoing.apply(edits, lambda edits: write_stretches(edits, undoing.user))
