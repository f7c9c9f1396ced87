"""Withdrawing a wrong inspection, assessment, failure or urgent report, and undoing a mistaken withdrawal.

All that is worked out from evidence reads only what stands, so nothing else needs putting right by hand.
"""

from datetime import datetime

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from slopeasset.accounts.models import User
from slopes.models import Incident
from slopes.models.register import touch
from slopes.models.withdrawal import Withdrawable
from slopes.signals import standing_changed


@transaction.atomic
def withdraw(record: Withdrawable, engineer: User, reason: str) -> None:
    """Withdraw a record and its revisions."""
    if not reason.strip():
        raise ValidationError(_("Say why it is withdrawn."))
    _lock(record, engineer)
    if record.withdrawn_at:
        raise ValidationError(_("%(person)s has already withdrawn this.") % {"person": record.withdrawn_by})
    _mark(record, timezone.now(), engineer, reason)
    if isinstance(record, Incident):
        record.announce_withdrawal()


@transaction.atomic
def reinstate(record: Withdrawable, engineer: User) -> None:
    """Let a withdrawn record count again, with the revisions that were withdrawn together with it."""
    _lock(record, engineer)
    withdrawn_at = record.withdrawn_at
    if withdrawn_at is None:
        raise ValidationError(_("This is not withdrawn, so it counts already."))
    _mark(record, None, None, "")
    if isinstance(record, Incident):
        record.announce(again_after=withdrawn_at)


def _lock(record: Withdrawable, engineer: User) -> None:
    """Wait for any other writer of its slopes, then read what that one left."""
    versions = record.versions()
    if not all(engineer.works_in(version.district_in_charge) for version in versions):
        raise ValidationError(_("A version of this is on a slope outside your districts."))
    touch({version.slope_id for version in versions if version.slope_id})
    record.lock()


def _mark(record: Withdrawable, at: datetime | None, by: User | None, reason: str) -> None:
    # A revision that was withdrawn on its own, for its own reason, is left as it is.
    alike = [version for version in record.with_revisions() if version.withdrawn_at == record.withdrawn_at]
    for version in alike:
        version.withdrawn_at, version.withdrawn_by, version.withdrawal_reason = at, by, reason
        version.save()
    standing_changed.send(type(record), record=record)
    record.refresh_from_db()
