"""Calling a patrol of a stretch, and taking its report. Each workflow locks the stretch first."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from maintenance.models import Patrol
from maintenance.services.closures import check_works_on, tell
from slopeasset.accounts.access import FIELD_STAFF, may
from slopeasset.accounts.models import User
from slopeasset.notices.models import Notice
from slopes.models import Stretch


@transaction.atomic
def call(stretch: Stretch, user: User, assignee: User) -> Patrol:
    check_works_on(user, stretch.lock())
    if twin := Patrol.objects.out().filter(stretch=stretch).first():
        raise ValidationError(_("%(person)s is already patrolling this stretch.") % {"person": twin.assignee})
    if not assignee.has_role(FIELD_STAFF):
        raise ValidationError(_("%(person)s cannot record inspections.") % {"person": assignee})
    patrol = Patrol.objects.create(stretch=stretch, assignee=assignee, called_by=user)
    tell(Notice.Kind.PATROL, stretch, user, also=assignee, patroller=str(assignee))
    return patrol


@transaction.atomic
def report(patrol: Patrol, user: User, finding: str, notes: str = "") -> Patrol:
    """By whoever patrolled, or by the officer whom they rang."""
    if patrol.lock().assignee != user:
        if not may(user, "change", Patrol):
            raise ValidationError(_("This patrol is somebody else's."))
        check_works_on(user, patrol.stretch)
    if not patrol.is_out:
        raise ValidationError(_("This patrol has already reported, or was called off."))
    patrol.reported_at, patrol.reported_by, patrol.finding, patrol.notes = timezone.now(), user, finding, notes
    patrol.save()
    tell(Notice.Kind.PATROL, patrol.stretch, user, is_urgent=patrol.found_danger, finding=finding, text=notes)
    return patrol


@transaction.atomic
def withdraw(patrol: Patrol, user: User, reason: str) -> Patrol:
    """Call off a patrol that is out, or take back a wrong report."""
    check_works_on(user, patrol.lock().stretch)
    if not patrol.withdrawn:
        patrol.withdrawn, patrol.withdrawal_reason = True, reason
        patrol.save()
        called_at = patrol.called_at.isoformat()
        tell(Notice.Kind.PATROL, patrol.stretch, user, also=patrol.assignee, withdrawn_patrol_at=called_at, text=reason)
    return patrol
