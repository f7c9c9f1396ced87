"""What an import by a manager, an inspector or a command must leave to an engineer.

Nothing in it may improve on what somebody else recorded, or put new findings under somebody else's name.
"""

import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import islice
from typing import NamedTuple

from django.utils.translation import gettext as _

from inspections.checklist import Answer, Answers
from inspections.choices import Grade
from inspections.engine.grades import grade_number
from inspections.models import Inspection
from inspections.models.checklist import known_items
from slopeasset.accounts.access import OFFICE_STAFF
from slopeasset.accounts.models import User
from slopeasset.common.audit import Changes
from slopeasset.common.bulk import among
from slopeasset.tabular.edits import BATCH, Edit
from slopeasset.tabular.merge import look_up
from slopeasset.tabular.table import Rows

Status = Inspection.Status
# What a revision starts from. The grade is not among them, since approval carries it forward.
CONTENT = ("slope", "date", "time", "answers", "notes", "weather", "longitude", "latitude", "extra", "original_text")


class SeenOnVisit(NamedTuple):
    day: date
    is_approved: bool
    grade: str
    answers: Answers


def good_news_among(new: list[int], rows: Rows, slope_ids: list[int | None], manager: User) -> list[int]:
    """The new rows that, once approved, could improve on a visit that this manager did not approve."""
    others = Inspection.objects.standing().exclude(status=Status.APPROVED, reviewed_by=manager)
    visits: dict[int | None, list[SeenOnVisit]] = defaultdict(list)
    wanted = {slope_ids[index] for index in new}
    for slope_id, day, status, grade, answers in look_up(others, "slope", wanted, "date", "status", "grade", "answers"):
        visits[slope_id].append(SeenOnVisit(day, status == Status.APPROVED, grade, answers))
    items, grades = [item for item in known_items() if item.code in rows.values], rows.column("grade")

    def is_good_news(index: int) -> bool:
        earlier = [visit for visit in visits[slope_ids[index]] if visit.day <= rows.values["date"][index]]
        if not earlier:
            return False
        # A confirmed grade stands over the computed one, and a later approved visit ends it.
        confirmed = max(visit.grade for visit in _in_force(earlier))
        if grades[index] != Grade.D and (grades[index] or confirmed > Grade.A):
            return True
        for item in items:
            seen = _in_force([visit for visit in earlier if item.code in visit.answers])
            if not seen or (answer := rows.values[item.code][index]) is None:
                continue
            before = max(item.severity(visit.answers[item.code]) for visit in seen)
            if grade_number(item.severity(answer), item.limits) < grade_number(before, item.limits):
                return True
        return False

    return [index for index in new if slope_ids[index] in visits and is_good_news(index)]


def _in_force(visits: list[SeenOnVisit]) -> list[SeenOnVisit]:
    """Those of the last day with an approved one, and any since."""
    last_approved = max((visit.day for visit in visits if visit.is_approved), default=date.min)
    return [visit for visit in visits if visit.day >= last_approved]


def set_revisions_aside(
    edits: Iterable[Edit], importer: User | None, rows: Rows, revisions: list[Edit]
) -> Iterator[Edit]:
    """Yield the edits that the importer may make. Each of the others adds a new record to `revisions` instead."""
    remaining, grades = iter(edits), rows.column("grade")
    while batch := list(islice(remaining, BATCH)):
        ids = among(edit.pk for edit in batch if isinstance(edit.pk, int))
        stored = {inspection.pk: inspection for inspection in Inspection.objects.filter(pk__in=ids)}
        slopes = {inspection.slope_id for inspection in stored.values()}
        visits_a_day = Counter(look_up(Inspection.objects.standing(), "slope", slopes, "date"))
        sent_before = defaultdict(list)
        for revision in Inspection.objects.filter(revises__in=ids):
            sent_before[revision.revises_id].append(revision)
        for edit in batch:
            original = stored[edit.pk] if isinstance(edit.pk, int) else None
            if not original or _may_edit(importer, original, edit, visits_a_day[original.slope_id, original.date]):
                yield edit
                continue
            rows.report.changed -= 1
            revised = _revised(original, edit, importer, grades[edit.row] or "")
            if any(_repeats(revised, earlier) for earlier in sent_before[original.pk]):
                rows.leave_out(edit.row, _("This change has already been sent for review."))
            else:
                rows.report.new += 1
                revisions.append(revised)


def _may_edit(importer: User | None, stored: Inspection, edit: Edit, visits_that_day: int) -> bool:
    findings = {name: change for name, change in edit.changes.items() if name in known_items() or name == "grade"}
    reorders = "time" in edit.changes and visits_that_day > 1
    may_improve = reorders or _may_improve(findings, stored)
    if importer is None:
        return not may_improve or stored.reviewed_by_id is None
    if may_improve:
        return False
    if not importer.has_role(OFFICE_STAFF):
        return stored.status == Status.SUBMITTED and stored.inspector_id == importer.pk
    return not findings or {stored.inspector_id, stored.reviewed_by_id} <= {None, importer.pk}


def _may_improve(findings: Changes, stored: Inspection) -> bool:
    for name, (before, after) in findings.items():
        if before in (None, ""):
            # Once approved, a value or a grade where there was none stands over what earlier visits saw.
            if stored.status == Status.APPROVED:
                return True
        elif after is None or _is_better(name, after, before):
            return True
    return False


def _is_better(name: str, after: Answer, before: Answer) -> bool:
    if name == "grade":
        return str(after) < str(before)  # a blank sorts before A, and A before D
    item = known_items()[name]
    return item.severity(after) < item.severity(before)


def _revised(original: Inspection, edit: Edit, importer: User | None, proposed_grade: str) -> Edit:
    values = {name: original.serializable_value(name) for name in CONTENT} | edit.values
    answers = original.answers | {code: values.pop(code) for code in edit.values if code in known_items()}
    values["answers"] = {code: answer for code, answer in answers.items() if answer is not None}
    values |= {"uuid": uuid.uuid4(), "revises": original.pk, "grade": proposed_grade}
    values["inspector"] = importer.pk if importer else None
    return Edit(edit.label, values, row=edit.row)


def _repeats(revised: Edit, earlier: Inspection) -> bool:
    return all(revised.values[name] == earlier.serializable_value(name) for name in (*CONTENT, "grade"))
