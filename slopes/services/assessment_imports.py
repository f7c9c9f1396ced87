"""Storing and undoing imports of assessments. One is never edited, so a row is either stored already or new."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.models import AuditEntry
from slopeasset.tabular.edits import BLANKS, Writer
from slopeasset.tabular.merge import batches, look_up
from slopeasset.tabular.reversal import Undoing
from slopeasset.tabular.table import Rows
from slopes.models import Assessment, Document
from slopes.models.evidence import inputs_on
from slopes.models.register import touch
from slopes.services.imports import find_slopes
from slopes.services.undo import EvidenceReversal, withdrawn_by_hand

FINDINGS = ("state", "fos", "reference", "expires_on", "notes")
SlopeAndDay = tuple[int, date]


def store_assessments(rows: Rows, user: User | None, write: bool) -> None:
    slope_ids, days = find_slopes(rows, user), rows.values["date"]
    rows.refuse_repeats("date", zip(slope_ids, days, strict=True), allow_copies=True)
    given = [name for name in FINDINGS if name in rows.values]
    standing = _findings(Assessment.objects.standing(), slope_ids, given)
    withdrawn = _findings(withdrawn_by_hand(Assessment), slope_ids, given)
    new: dict[int, Assessment] = {}
    for index in rows.good():
        key, found = (slope_ids[index] or 0, days[index]), [rows.values[name][index] for name in given]
        if _comparable(found) in standing[key]:
            rows.report.unchanged += 1
        elif _comparable(found) in withdrawn[key]:
            rows.leave_out(index, _("An engineer has withdrawn this. If it is right, have it reinstated."))
        else:
            values = {name: value for name, value in zip(given, found, strict=True) if value is not None}
            assessment = Assessment(slope_id=slope_ids[index], date=days[index], **values)
            if _is_sound(assessment, rows, index):
                new[index] = assessment
                if standing[key]:
                    message = _(
                        "Row %(row)s differs from a stored assessment of the same slope and day, and follows it."
                    )
                    rows.report.warn(message % {"row": rows.numbers[index]})
    rows.report.new += len(new)
    if write and new and rows.report.allows(rows.options.skip_bad):
        # The slopes are locked before their inputs are read.
        touch({assessment.slope_id for assessment in new.values()})
        for batch in batches(list(new)):
            _create([new[index] for index in batch], [rows.values["slope"][index] for index in batch])


def _findings(
    assessments: QuerySet, slope_ids: Sequence[int | None], names: list[str]
) -> dict[SlopeAndDay, list[list[object]]]:
    found = defaultdict(list)
    for slope_id, day, *values in look_up(assessments, "slope", set(slope_ids), "date", *names):
        found[slope_id, day].append(_comparable(values))
    return found


def _comparable(values: Sequence[object]) -> list[object]:
    """A form and a file may break the same text's lines differently."""
    return [(value.split() or None) if isinstance(value, str) else value for value in values]


def _is_sound(assessment: Assessment, rows: Rows, index: int) -> bool:
    try:
        assessment.clean()
    except ValidationError as refusal:
        column = next(iter(getattr(refusal, "error_dict", ["state"])))
        rows.refuse(index, column, refusal.messages[0])
        return False
    return True


def _create(assessments: list[Assessment], codes: list[str]) -> None:
    inputs = inputs_on([(one.slope_id, one.date) for one in assessments])
    for assessment, conditions in zip(assessments, inputs, strict=True):
        assessment.conditions = conditions
    Assessment.objects.bulk_create(assessments, batch_size=1000)
    entries = (
        (one.pk, f"{code} {one.date}", one.slope_id, _as_changes(one))
        for one, code in zip(assessments, codes, strict=True)
    )
    audit.log_many(Assessment, AuditEntry.Action.CREATED, entries)


def _as_changes(assessment: Assessment) -> audit.Changes:
    values = {name: assessment.serializable_value(name) for name in ("slope", "date", *FINDINGS)}
    return {name: [None, value] for name, value in values.items() if value not in BLANKS}


def undo_assessments(undoing: Undoing) -> None:
    reversal = EvidenceReversal(undoing, Assessment)
    backed = look_up(Document.objects.standing(), "assessment", reversal.added)
    reversal.carry_out(Writer(Assessment, "id"), {pk: _("It has been given a document since.") for (pk,) in backed})
