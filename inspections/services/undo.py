"""Undoing an import of inspections."""

from django.utils.translation import gettext as _

from inspections.models import Inspection, Photo
from slopeasset.tabular.edits import Fields, Writer
from slopeasset.tabular.merge import look_up
from slopeasset.tabular.reversal import Undoing
from slopes.services.undo import EvidenceReversal


def undo_inspections(undoing: Undoing) -> None:
    reversal = EvidenceReversal(undoing, Inspection)
    ids = [*reversal.added, *reversal.changed]
    revisions = Inspection.objects.filter(withdrawn_at=None).exclude(revises=None)
    stays = {
        pk: _("It has been given photos since.") for (pk,) in look_up(Photo.objects.all(), "inspection", reversal.added)
    }
    for pk, revision in look_up(revisions, "revises", ids, "pk"):
        if revision not in reversal.added:
            stays[pk] = _("This inspection has been revised since.")
    # The engineer judged the values that the import left, so those stand.
    stays |= {pk: _("An engineer has reviewed it since.") for pk in reversal.with_change_of("reviewed_at")}
    reversal.carry_out(Writer(Inspection, "uuid"), stays, _set_status_aside, ("status", "status_set_aside"))


def _set_status_aside(stored: Fields) -> Fields:
    return {"status": Inspection.Status.WITHDRAWN.value, "status_set_aside": stored["status"]}
