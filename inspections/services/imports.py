"""Storing the rows of the inspections table."""

import uuid
from collections import Counter, deque
from dataclasses import dataclass
from datetime import date, time

from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.models import Inspection
from inspections.models.checklist import known_items
from inspections.services import import_review
from slopeasset.accounts.access import ENGINEERS, OFFICE_STAFF
from slopeasset.accounts.models import User
from slopeasset.tabular.edits import Edit, Writer
from slopeasset.tabular.merge import Merge, look_up
from slopeasset.tabular.table import Rows
from slopes.models.register import touch
from slopes.services.imports import find_slopes
from slopes.services.undo import withdrawn_by_hand

Status = Inspection.Status


@dataclass(frozen=True, slots=True)
class Stored:
    pk: int
    status: str
    time: time | None
    grade: str
    reviewed_by: int | None
    id: uuid.UUID | None = None


def store_inspections(rows: Rows, user: User | None, write: bool) -> None:
    slope_ids, codes, dates = find_slopes(rows, user), rows.values["slope"], rows.values["date"]
    stored = _stored_inspections(rows, slope_ids)
    non_engineer = user if user and not user.has_role(ENGINEERS) else None
    statuses = _statuses(rows, slope_ids, stored, non_engineer)
    approved, now = [status == Status.APPROVED for status in statuses], timezone.now()
    author = {"inspector": [None if yes else non_engineer.pk for yes in approved]} if non_engineer else {}
    merge = Merge(
        rows,
        Inspection,
        {name: values for name, values in rows.values.items() if name not in ("id", "status")} | {"slope": slope_ids},
        [inspection.pk if inspection else None for inspection in stored],
        label=lambda index: f"{codes[index]} {dates[index]}",
        kept_if_blank=("grade", "time"),
        when_new={
            "uuid": _new_ids(rows.column("id"), stored),
            "status": statuses,
            **author,
            "reviewed_by": [user.pk if user and yes else None for yes in approved],
            "reviewed_at": [now if yes else None for yes in approved],
        },
    )
    revisions: list[Edit] = []
    # A command is run in nobody's name, so it is no engineer where somebody has reviewed the visit.
    may_need_review = bool(non_engineer) if user else any(one and one.reviewed_by for one in stored)
    edits = merge.edits(write or may_need_review)  # the preview needs the edits, to find the revisions
    if may_need_review:
        edits = import_review.set_revisions_aside(edits, non_engineer, rows, revisions)
    writer = Writer(Inspection, "uuid")
    if not write:
        deque(edits, maxlen=0)  # going through them fills the report
    # A revision has every field, and the others only the file's, so they are written apart.
    elif written := writer.write(edits) + writer.write(revisions):
        touch({slope_ids[index] or 0 for index, _pk in written})
    if revisions:
        note = _("Changes that only an engineer may make go to the review queue, as revisions in your name: %(rows)s.")
        if user is None:
            note = _("Changes that would improve a reviewed visit go to the review queue, as revisions: %(rows)s.")
        rows.report.notes.append(note % {"rows": _listed(rows, [revision.row for revision in revisions])})


def _statuses(
    rows: Rows, slope_ids: list[int | None], stored: list[Stored | None], non_engineer: User | None
) -> list[str]:
    """The status that each row will have if it is new."""
    if non_engineer and not non_engineer.has_role(OFFICE_STAFF):
        for index, (grade, found) in enumerate(zip(rows.column("grade"), stored, strict=True)):
            if grade and not (found and found.grade) and index not in rows.dropped:
                rows.refuse(index, "grade", _("Only an engineer or a manager may import a confirmed grade."))
        return [Status.SUBMITTED.value] * len(rows)
    # A status in the file can hold an inspection back, as when an export moves to another installation.
    statuses = [given or Status.APPROVED.value for given in rows.column("status")]
    if non_engineer:
        new = [index for index in rows.good() if stored[index] is None and statuses[index] == Status.APPROVED]
        if held := import_review.good_news_among(new, rows, slope_ids, non_engineer):
            for index in held:
                statuses[index] = Status.SUBMITTED.value
            note = _("Visits that would improve on what others recorded go to the review queue: %(rows)s.")
            rows.report.notes.append(note % {"rows": _listed(rows, held)})
    return statuses


def _listed(rows: Rows, indexes: list[int]) -> str:
    numbers = ", ".join(str(rows.numbers[index]) for index in indexes[:20]) + " …" * (len(indexes) > 20)
    return _("%(count)s in all (row %(numbers)s)") % {"count": len(indexes), "numbers": numbers}


def _stored_inspections(rows: Rows, slope_ids: list[int | None]) -> list[Stored | None]:
    """For each row, the stored inspection of its slope and date: the one with its id, or its time, or the latest."""
    keys = list(zip(slope_ids, rows.values["date"], strict=True))
    in_file, good = Counter(keys), rows.good()
    days = [rows.values["date"][index] for index in good]
    inspections = Inspection.objects.filter(date__range=(min(days), max(days))) if days else Inspection.objects.none()
    by_day: dict[tuple[int | None, date], list[Stored]] = {}
    fields = ("date", "pk", "status", "time", "grade", "reviewed_by", *["uuid"] * ("id" in rows.values))
    for slope, day, *rest in look_up(inspections, "slope", set(slope_ids), *fields):
        if (slope, day) in in_file:
            by_day.setdefault((slope, day), []).append(Stored(*rest))
    found: list[Stored | None] = [None] * len(rows)
    ids, times = rows.column("id"), rows.column("time")
    named = set(ids) - {None}
    for index in good:
        candidates, is_alone = by_day.get(keys[index], ()), in_file[keys[index]] == 1
        if not is_alone and ids[index] is None and times[index] is None:
            rows.refuse(index, "date", _("Another row has this slope and date."))
        elif same := [one for one in candidates if one.id and one.id == ids[index]]:
            found[index] = same[0]
        elif candidates and (is_alone or ids[index] is None):
            found[index] = _at_time(times[index], [one for one in candidates if one.id not in named], is_alone)
    _leave_out_what_no_longer_counts(rows, found)
    return found


def _at_time(given: time | None, candidates: list[Stored], is_alone: bool) -> Stored | None:
    """A row at another time is another visit. One with no time, on either side, is the day's only if it is alone."""
    fitting = [one for one in candidates if one.time == given or (is_alone and None in (one.time, given))]

    def fit(one: Stored) -> tuple[bool, bool, bool, int]:
        is_at_its_time = given is not None and one.time == given
        return one.status != Status.WITHDRAWN, is_at_its_time, one.status != Status.SUPERSEDED, one.pk

    return max(fitting, key=fit, default=None)


def _leave_out_what_no_longer_counts(rows: Rows, found: list[Stored | None]) -> None:
    """The same file again must not bring a withdrawn visit back. Other values for that day are a new visit."""
    codes = [code for code in rows.values if code in known_items()]
    withdrawn = {one.pk for one in found if one and one.status == Status.WITHDRAWN}
    values = {
        pk: list(map(answers.get, codes))
        for pk, answers in look_up(withdrawn_by_hand(Inspection), "pk", withdrawn, "answers")
    }
    for index, match in enumerate(found):
        if match and match.status == Status.SUPERSEDED:
            rows.leave_out(index, _("This inspection has been revised since."))
        elif match and match.status == Status.WITHDRAWN:
            found[index] = None
            if values.get(match.pk) == [rows.values[code][index] for code in codes]:
                rows.leave_out(index, _("An engineer has withdrawn this. If it is right, have it reinstated."))


def _new_ids(given: list[uuid.UUID | None], stored: list[Stored | None]) -> list[uuid.UUID | None]:
    """A row copied from an export for a new visit still has the old visit's id."""
    counts = Counter(one for one, found in zip(given, stored, strict=True) if one and not found)
    taken = {one for (one,) in look_up(Inspection.objects.all(), "uuid", counts)}
    free = {one for one, count in counts.items() if count == 1} - taken
    return [None if found else one if one in free else uuid.uuid4() for one, found in zip(given, stored, strict=True)]
