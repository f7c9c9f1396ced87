"""The table of inspections."""

import uuid
from collections import Counter
from dataclasses import dataclass
from datetime import date

from django.core.exceptions import ValidationError
from django.db.models import TextChoices
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from inspections.choices import Grade
from inspections.indicators import BY_CODE, CODES, INDICATORS, NOT_PRESENT, NOT_PRESENT_TEXT
from inspections.models import Inspection
from slopeasset.accounts.access import OFFICE_STAFF
from slopeasset.accounts.models import User
from slopeasset.common.audit import Changes
from slopeasset.common.types import Words
from slopeasset.tabular.edits import Writer
from slopeasset.tabular.exporter import Export
from slopeasset.tabular.merge import Merge, look_up
from slopeasset.tabular.reshape import join_date_parts
from slopeasset.tabular.table import Rows, Table
from slopeasset.tabular.values.columns import (
    NOT_APPLICABLE,
    UNKNOWN,
    Choice,
    Code,
    Day,
    Identifier,
    Number,
    Text,
)
from slopeasset.tabular.values.numbers import Marks, plain
from slopes.models.register import touch
from slopes.services.imports import find_slopes
from slopes.tables import CODE_HEADERS

Status = Inspection.Status
ABSENT = dict.fromkeys(NOT_APPLICABLE | {"not present", "无此项", "无此设施"}, NOT_PRESENT)
NOT_SEEN = UNKNOWN | {"not seen", "未检查", "未查"}


@dataclass(frozen=True, kw_only=True)
class Measurement(Number):
    """An indicator. Zero, not present and not seen are three things."""

    def read_written(self, text: str, unit: str, marks: Marks) -> object:
        if plain(text) in ("na", "none", "nil", "无", "未见", "没有"):
            raise ValidationError(gettext("Write 0 for no defect, n/a for not present, or nothing for not seen."))
        return super().read_written(text, unit, marks)

    def written(self, value: float | None) -> float | str | None:
        return NOT_PRESENT_TEXT if value == NOT_PRESENT else super().written(value)

    def guide(self) -> str:
        return gettext("%(range)s; n/a if not present; blank if not seen") % {"range": super().guide()}


MEASUREMENTS = tuple(Measurement.of(indicator, words=ABSENT, blanks=NOT_SEEN) for indicator in INDICATORS)


def prepare_inspections(rows: Rows) -> None:
    if not {*CODES, "grade", "notes"} & rows.values.keys():
        rows.stop("", gettext("No header means an indicator, from D1 to C3. Map them (--map 'HEADER=D1')."))
    # Two visits on one day are told apart by the ids that an export gives them.
    rows.refuse_repeats("date", zip(rows.values["slope"], rows.values["date"], rows.column("id"), strict=True))


def store_inspections(rows: Rows, user: User | None, write: bool) -> None:
    slope_ids, codes, dates = find_slopes(rows, user), rows.values["slope"], rows.values["date"]
    is_trusted = user is None or user.has_role(OFFICE_STAFF)
    stored = _stored_inspections(rows, slope_ids)
    if not is_trusted:
        for index, grade in enumerate(rows.column("grade")):
            if grade and stored[index] is None:
                rows.refuse(index, "grade", gettext("Only an engineer or a manager may import a confirmed grade."))
    # A status in the file can hold an inspection back, as when an export moves to another installation.
    statuses = [(given or Status.APPROVED.value) if is_trusted else None for given in rows.column("status")]
    approved, now = [status == Status.APPROVED for status in statuses], timezone.now()

    def objection(index: int, changes: Changes) -> str:
        return (
            _why_inspector_may_not(user, found, changes) if user and not is_trusted and (found := stored[index]) else ""
        )

    merge = Merge(
        rows,
        Inspection,
        {name: values for name, values in rows.values.items() if name not in ("id", "status")} | {"slope": slope_ids},
        [inspection.pk if inspection else None for inspection in stored],
        label=lambda index: f"{codes[index]} {dates[index]}",
        kept_if_blank=("grade",),
        when_new={
            "uuid": _new_ids(rows.column("id"), stored),
            "status": statuses,
            "reviewed_by": [user.pk if user and yes else None for yes in approved],
            "reviewed_at": [now if yes else None for yes in approved],
        },
        objection=objection,
    )
    writer = Writer(Inspection, "uuid", new_constants={} if is_trusted else {"inspector": user})
    if written := writer.write(merge.edits(write)):
        touch({slope_ids[index] or 0 for index, _pk in written})


@dataclass(frozen=True, slots=True)
class Stored:
    pk: int
    status: str
    inspector_id: int | None
    id: uuid.UUID | None = None


def _stored_inspections(rows: Rows, slope_ids: list[int | None]) -> list[Stored | None]:
    """For each row, the stored inspection of its slope and date: the one with its id, or else the latest."""
    keys = list(zip(slope_ids, rows.values["date"], strict=True))
    in_file, good = Counter(keys), rows.good()
    days = [rows.values["date"][index] for index in good]
    inspections = Inspection.objects.filter(date__range=(min(days), max(days))) if days else Inspection.objects.none()
    by_day: dict[tuple[int | None, date], list[Stored]] = {}
    fields = ("date", "pk", "status", "inspector", *["uuid"] * ("id" in rows.values))
    for slope, day, *rest in look_up(inspections, "slope", set(slope_ids), *fields):
        if (slope, day) in in_file:
            by_day.setdefault((slope, day), []).append(Stored(*rest))
    found: list[Stored | None] = [None] * len(rows)
    ids = rows.column("id")
    for index in good:
        candidates = by_day.get(keys[index], ())
        if same := [one for one in candidates if one.id and one.id == ids[index]]:
            found[index] = same[0]
        elif in_file[keys[index]] == 1 and candidates:
            found[index] = max(candidates, key=lambda one: (one.status != Status.SUPERSEDED, one.pk))
        elif in_file[keys[index]] > 1 and ids[index] is None:
            rows.refuse(index, "date", gettext("Another row has this slope and date."))
        if (match := found[index]) and match.status == Status.SUPERSEDED:
            rows.leave_out(index, gettext("This inspection has been revised since."))
    return found


def _new_ids(given: list[uuid.UUID | None], stored: list[Stored | None]) -> list[uuid.UUID | None]:
    """A row copied from an export for a new visit still has the old visit's id."""
    counts = Counter(one for one, found in zip(given, stored, strict=True) if one and not found)
    taken = {one for (one,) in look_up(Inspection.objects.all(), "uuid", counts)}
    free = {one for one, count in counts.items() if count == 1} - taken
    return [None if found else one if one in free else uuid.uuid4() for one, found in zip(given, stored, strict=True)]


def _why_inspector_may_not(user: User, stored: Stored, changes: Changes) -> str:
    """Bad news stands until something better is approved, so it cannot be overwritten, even by its author."""
    improves = any(
        before is not None and (after is None or after < before)
        for name, (before, after) in changes.items()
        if name in BY_CODE
    )
    if stored.status != Status.SUBMITTED or stored.inspector_id != user.pk or improves or "grade" in changes:
        return gettext("This inspection is already stored. Send a revision from the field app, or ask an engineer.")
    return ""


def _choices(kind: type[TextChoices], *left_out: str) -> dict[str, tuple[Words, ...]]:
    return {value: (label,) for value, label in kind.choices if value not in left_out}


GRADES = {letter: (*words, f"{letter}级") for letter, words in _choices(Grade).items()}
USUAL_COLUMNS = (
    Code("slope", _("slope"), ("code", *CODE_HEADERS, "边坡"), ("编号", "编码"), required=True),
    Day(
        "date",
        _("date"),
        ("inspection date", "date of inspection", "inspected on", "日期", "检查日期", "巡查日期", "巡检日期"),
        ("time", "时间", "检查时间", "巡查时间"),
        required=True,
    ),
    *MEASUREMENTS,
    Choice("grade", _("grade confirmed by an engineer"), ("confirmed grade", "评定等级", "健康等级"), spellings=GRADES),
    Text("notes", _("notes"), ("note", "remarks", "comments", "备注", "说明"), longest=10_000),
)
# An export has these too. In an agency's own file such headers mostly mean something else.
EXPORTED_COLUMNS = (
    Choice("weather", _("weather"), is_guess=True, spellings=_choices(Inspection.Weather)),
    Choice("status", _("status"), is_guess=True, spellings=_choices(Status, Status.SUPERSEDED, Status.WITHDRAWN)),
    Identifier("id", "id", is_guess=True),
)
INSPECTIONS = Table(
    "inspections",
    _("inspections"),
    Inspection,
    USUAL_COLUMNS + EXPORTED_COLUMNS,
    store_inspections,
    prepare_inspections,
    lambda sheet, options: join_date_parts(sheet, "date"),
    template=tuple(column.name for column in USUAL_COLUMNS),
)
INSPECTIONS_EXPORT = Export(
    "inspections",
    {column.name: column.name for column in INSPECTIONS.columns}
    | {column.name: (column.name, column.written) for column in MEASUREMENTS}
    | {"slope": "slope__code", "id": "uuid"},
    slope="slope__",
    table=INSPECTIONS,
    narrow=lambda inspections: inspections.exclude(status=Status.SUPERSEDED),
)
