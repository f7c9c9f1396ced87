"""Closing and reopening a stretch. The product advises, and a person decides.

Each workflow first locks the stretch, so that of two officers the second sees what the first did.
"""

from datetime import datetime
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from maintenance.models import Closure, Patrol
from monitoring.choices import RainLevel
from monitoring.services.outlook import DRY_HOURS, Outlooks
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.types import Values
from slopeasset.notices.delivery import notify, notify_urgently
from slopeasset.notices.models import Notice
from slopes.models import Stretch

Shortfall = Closure.Shortfall


def districts_beside(stretch: Stretch) -> set[int | None]:
    return set(stretch.slopes().order_by().values_list("district", flat=True).distinct())


def works_on(user: User, stretch: Stretch) -> bool:
    """One of their slopes is enough, since a road is closed as a whole. A stretch with none is anybody's."""
    return visible(stretch.slopes(), user).exists() or not stretch.slopes().exists()


def check_works_on(user: User, stretch: Stretch) -> None:
    if not works_on(user, stretch):
        raise ValidationError(_("This stretch is outside the districts of %(person)s.") % {"person": user})


def tell(
    kind: Notice.Kind, stretch: Stretch, user: User, also: User | None = None, is_urgent: bool = False, **values: object
) -> None:
    """Tell the office staff of the districts along the stretch, and `also` one person, who may work in another."""
    districts = districts_beside(stretch) or set(user.districts.values_list("pk", flat=True))
    if also:
        values["also_to"] = [also.pk]
        if not also.sees_all_districts and districts.isdisjoint(also.district_ids):
            districts.update(also.districts.values_list("pk", flat=True))
    about = {"stretch": str(stretch), "stretch_ids": [stretch.pk], "person": str(user)}
    (notify_urgently if is_urgent else notify)(kind, f"{stretch.pk}:{uuid4()}", None, districts, **about, **values)


@transaction.atomic
def close(stretch: Stretch, user: User, reason: str = "", at: datetime | None = None) -> Closure:
    check_works_on(user, stretch.lock())
    if twin := Closure.objects.in_force().filter(stretch=stretch).first():
        raise ValidationError(_("%(person)s has already closed this stretch.") % {"person": twin.closed_by})
    outlook = Outlooks().of(stretch.gauge, stretch.pk)
    advice = outlook.now.level if outlook and outlook.now else ""
    closure = Closure(stretch=stretch, closed_at=at or timezone.now(), closed_by=user, reason=reason, advice=advice)
    _save(closure)
    tell(Notice.Kind.ROAD_CLOSED, stretch, user, closed_at=closure.closed_at.isoformat(), text=reason)
    return closure


def shortfalls(closure: Closure) -> list[Shortfall]:
    """Why it would be early to reopen now. A gauge that is late, or missing, shows no dry hours."""
    stretch = closure.stretch
    outlook = Outlooks().of(stretch.gauge, stretch.pk)
    found = []
    if outlook is None or (outlook.dry_hours or 0) < DRY_HOURS:
        found.append(Shortfall.NOT_DRY)
    since = max(closure.closed_at, (outlook and outlook.dry_since) or closure.closed_at)
    last = Patrol.objects.reported().filter(stretch=stretch, reported_at__gte=since).order_by("reported_at").last()
    if last is None or last.found_danger:
        found.append(Shortfall.NO_PATROL)
    if outlook and outlook.now and outlook.now.level == RainLevel.CLOSE:
        found.append(Shortfall.STILL_ADVISED)
    return found


@transaction.atomic
def reopen(closure: Closure, user: User, reason: str = "", at: datetime | None = None) -> Closure:
    check_works_on(user, closure.lock().stretch)
    _check_stands(closure)
    if closure.reopened_at:
        raise ValidationError(_("%(person)s has already reopened this stretch.") % {"person": closure.reopened_by})
    early = shortfalls(closure)
    if early and not reason.strip():
        raise ValidationError({"reason": [_("Give a reason for reopening now."), *(one.label for one in early)]})
    closure.reopened_at, closure.reopened_by = at or timezone.now(), user
    closure.reopening_reason, closure.shortfalls = reason, [one.value for one in early]
    _save(closure)
    facts: Values = {
        "reopened_at": closure.reopened_at.isoformat(),
        "hours": closure.hours,
        "shortfalls": closure.shortfalls,
    }
    tell(Notice.Kind.ROAD_REOPENED, closure.stretch, user, text=reason, **facts)
    return closure


@transaction.atomic
def correct(closure: Closure, user: User, reason: str, closed_at: datetime, reopened_at: datetime | None) -> Closure:
    """Put its times right. With no time of reopening, a reopening that was logged by mistake is undone."""
    check_works_on(user, closure.lock().stretch)
    _check_stands(closure)
    if reopened_at and closure.reopened_at is None:
        raise ValidationError(_("This stretch is still closed. Reopen it first."))
    if (closed_at, reopened_at) == (closure.closed_at, closure.reopened_at):
        return closure
    closure.closed_at, closure.reopened_at, closure.correction = closed_at, reopened_at, reason
    if reopened_at is None:
        closure.reopened_by, closure.reopening_reason, closure.shortfalls = None, "", []
    _save(closure)
    ending: Values = (
        {"reopened_at": reopened_at.isoformat(), "hours": closure.hours} if reopened_at else {"still_closed": True}
    )
    tell(Notice.Kind.CLOSURE_CORRECTED, closure.stretch, user, closed_at=closed_at.isoformat(), text=reason, **ending)
    return closure


@transaction.atomic
def withdraw(closure: Closure, user: User, reason: str) -> Closure:
    """For a closure that never happened. It is kept, and counts no hours."""
    check_works_on(user, closure.lock().stretch)
    _check_stands(closure)
    closure.withdrawn, closure.correction = True, reason
    closure.save()
    facts: Values = {"withdrawn_closure_at": closure.closed_at.isoformat(), "text": reason}
    tell(Notice.Kind.CLOSURE_CORRECTED, closure.stretch, user, **facts)
    return closure


def _check_stands(closure: Closure) -> None:
    if closure.withdrawn:
        raise ValidationError(_("This closure has been withdrawn."))


def _save(closure: Closure) -> None:
    start, end = closure.closed_at, closure.reopened_at
    if max(start, end or start) > timezone.now():
        raise ValidationError(_("This time is in the future. Check the clock and the time zone."))
    if end and end < start:
        raise ValidationError(_("It cannot have been reopened before it was closed."))
    others = Closure.objects.standing().filter(stretch=closure.stretch_id).exclude(pk=closure.pk)
    if others.filter(Q(reopened_at=None) | Q(reopened_at__gt=start), Q(closed_at__lt=end) if end else Q()).exists():
        raise ValidationError(_("Another closure of this stretch covers part of this time."))
    closure.save()
