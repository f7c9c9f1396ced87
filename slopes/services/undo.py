"""Undoing imports of slopes and failures."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from slopeasset.accounts.access import visible
from slopeasset.tabular.edits import Edit, Fields, Key, Writer
from slopeasset.tabular.merge import batches, look_up
from slopeasset.tabular.models import Import
from slopeasset.tabular.reversal import Reversal, Undoing
from slopes.models import Assessment, CrossSection, Document, Failure, JointSurvey, Slope
from slopes.models.register import touch
from slopes.models.withdrawal import Withdrawable
from slopes.services.register import write_slopes
from slopes.services.retiring import HAS_OPEN_INCIDENT, with_open_incidents
from slopes.signals import failures_moved, import_withdrawn

_dependants: list[Callable[[], QuerySet]] = [
    CrossSection.objects.all,
    JointSurvey.objects.all,
    Assessment.objects.standing,
    Failure.objects.standing,
    Document.objects.standing,
]


def register_dependants(records: Callable[[], QuerySet]) -> None:
    """Name records that keep their slope in use when its import is undone. Call it in an app's `ready()`."""
    _dependants.append(records)


def kinds_built_on(slope_id: int) -> list[str]:
    """The names of the kinds of record that a slope has, and that retiring it would take off every list."""
    held = (records() for records in _dependants)
    return [str(rows.model._meta.verbose_name_plural) for rows in held if rows.filter(slope=slope_id).exists()]


def undo_slopes(undoing: Undoing) -> None:
    reversal = Reversal(undoing, visible(Slope.objects.all(), undoing.actor))
    unused = reversal.removable(_built_on(list(reversal.added)))
    failed = with_open_incidents([int(pk) for pk in reversal.changed])

    def objection(edit: Edit) -> str:
        return str(HAS_OPEN_INCIDENT) if edit.pk in failed and edit.values.get("retired") else ""

    for edits in (reversal.retirements(unused), _within_districts(reversal.restorations(objection), undoing)):
        undoing.apply(edits, lambda edits: write_slopes(edits, undoing.user))


def _built_on(slope_ids: list[Key]) -> dict[Key, str]:
    """Retiring one of these would take what people have found on it off every list."""
    reasons: dict[Key, str] = {}
    for records in (dependants() for dependants in _dependants):
        reason = _("It stays in use, as it has other records: %(kind)s") % {
            "kind": records.model._meta.verbose_name_plural
        }
        reasons |= {pk: reason for (pk,) in look_up(records, "slope", slope_ids)}
    return reasons


def _within_districts(edits: Iterable[Edit], undoing: Undoing) -> Iterator[Edit]:
    user = undoing.actor
    for edit in edits:
        if not user.sees_all_districts and edit.values["district"] not in user.district_ids:
            undoing.refuse_outside_districts()
        yield edit


class EvidenceReversal(Reversal):
    """For inspections, assessments and failures. It withdraws as `withdrawal.withdraw` does, but many at once."""

    def __init__(self, undoing: Undoing, model: type[Withdrawable]) -> None:
        self.slope_ids: set[int] = set()
        if undoing.write:
            # Whoever reviews or resolves a record locks its slope first, so none of that can now slip in.
            entries = undoing.entries.filter(kind=model._meta.label_lower).exclude(slope=None)
            self.slope_ids = set(entries.values_list("slope", flat=True))
            touch(self.slope_ids)
        super().__init__(undoing, visible(model._base_manager.all(), undoing.actor))

    def carry_out(
        self,
        writer: Writer,
        stays: Mapping[Key, str],
        also: Callable[[Fields], Fields] = lambda stored: {},
        also_names: Sequence[str] = (),
    ) -> list[Key]:
        """Undo all but the records in `stays`, which gives their reasons. Returns those that are withdrawn.

        `also` gives the fields, named in `also_names`, that this kind of record changes when it is withdrawn.
        """
        undoing, wrong = self.undoing, self.removable(stays)
        marks = {"withdrawn_at": undoing.at, "withdrawn_by": undoing.actor.pk, "withdrawal_reason": undoing.reason}
        undoing.apply(self.edits(wrong, (*marks, *also_names), lambda pk, stored: marks | also(stored)), writer.write)
        undoing.apply(self.restorations(lambda edit: stays.get(edit.pk or 0, "")), writer.write)
        if undoing.write:
            import_withdrawn.send(self.model, slope_ids=self.slope_ids)
        return wrong


def undo_failures(undoing: Undoing) -> None:
    reversal = EvidenceReversal(undoing, Failure)
    resolved = dict.fromkeys(reversal.with_change_of("resolved_on"), _("An engineer has resolved it since."))
    withdrawn = reversal.carry_out(Writer(Failure, "id"), resolved)
    if undoing.write:
        failures_moved.send(Failure, ids=list(reversal.changed))
    for batch in batches(withdrawn) if undoing.write else ():
        for failure in Failure.objects.filter(pk__in=map(str, batch), is_history=False):
            failure.announce_withdrawal()


def withdrawn_by_hand(model: type[Withdrawable]) -> QuerySet:
    """A file must not bring these back, whereas a mended one may repeat what an undo withdrew."""
    undo_times = Import.objects.exclude(undone_at=None).values("undone_at")
    return model._base_manager.exclude(withdrawn_at=None).exclude(withdrawn_at__in=undo_times)
