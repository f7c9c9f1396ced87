"""Recording one failure, correcting its severity, and giving failures to slopes."""

import copy
from collections.abc import Mapping
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from slopeasset.accounts.access import ENGINEERS, OFFICE_STAFF, in_districts, visible
from slopeasset.accounts.districts import ids_within
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.tabular.edits import Fields, Writer, edit_stored
from slopeasset.tabular.merge import batches, look_up
from slopes.models import Failure, Slope
from slopes.models.register import touch
from slopes.services.placing import Whereabouts, districts_at, slopes_at
from slopes.signals import failures_moved

SEVERITY = ("volume", "reached_road", "closure_hours", "cost", "casualties")
OFFICE_RESOLVES = gettext_lazy("Only an engineer or a manager may record a failure as already resolved.")
ENGINEER_CLOSES = gettext_lazy("This would resolve the failure or make it minor, which only an engineer may do.")


@transaction.atomic
def record_failure(given: Fields, reporter: User) -> Failure:
    """Store a failure from a form, the API or the phone, and tell whoever must hear.

    `given` holds model fields. With no slope among them, it is sought by route and chainage, or by position.
    """
    failure = Failure(**given, reported_by=reporter)
    failure.clean()
    if failure.resolved_on and not reporter.has_role(OFFICE_STAFF):
        raise ValidationError({"resolved_on": OFFICE_RESOLVES})
    place = Whereabouts.of(failure)
    if failure.slope is None:
        [found] = slopes_at([place])
        # One beside a neighbour's slope stays with the reporter's district, where they can see it and add photos.
        failure.slope = visible(Slope.objects.filter(pk=found or 0), reporter).first()
    if failure.slope:
        failure.district = None
    elif failure.district is None:
        [failure.district_id] = districts_at([place], reporter)
    failure.save()
    return failure


def would_close(failure: Failure, changed: Fields) -> bool:
    """Whether these values would leave an unresolved failure with nothing to be done about it."""
    after = copy.copy(failure)
    vars(after).update(changed)
    return failure.is_open and not after.is_open


@transaction.atomic
def correct_severity(failure: Failure, given: Fields, user: User) -> None:
    """The cost and the hours closed are seldom known on the day, and a first guess at the volume may be far out."""
    if failure.lock().withdrawn_at:
        raise ValidationError(_("%(person)s has already withdrawn this.") % {"person": failure.withdrawn_by})
    if would_close(failure, given) and not user.has_role(ENGINEERS):
        raise ValidationError(ENGINEER_CLOSES)
    was_minor = failure.is_minor
    vars(failure).update(given)
    failure.save()
    if was_minor:
        failure.announce()


@transaction.atomic
def attach(slope_of: Mapping[UUID, int], user: User) -> None:
    """Give failures to slopes, or move them from the wrong ones. Both slopes are scored again."""
    slopes = (
        visible(Slope.objects.filter(pk__in=among(set(slope_of.values()))), user).only("code", "district").in_bulk()
    )
    touch({*slopes, *(pk for _id, pk in look_up(Failure.objects.all(), "pk", slope_of, "slope") if pk)})
    theirs = visible(Failure.objects.select_related("slope").select_for_update(of=["self"]), user)
    failures = [failure for batch in batches(list(slope_of)) for failure in theirs.filter(pk__in=batch)]
    if len(failures) < len(slope_of) or slopes.keys() != set(slope_of.values()):
        raise ValidationError(_("Some of these are now outside your districts."))
    failures = [failure for failure in failures if failure.slope_id != slope_of[failure.pk]]
    edits = []
    for failure in failures:
        if failure.slope and not user.has_role(ENGINEERS):
            message = _("This failure is already on slope %(code)s. Only an engineer may move it.")
            raise ValidationError(message % {"code": failure.slope})
        slope = slopes[slope_of[failure.pk]]
        stored = {name: failure.serializable_value(name) for name in ("slope", "district", "named_slope")}
        # The code that it had is kept, so that the file which gave that code does not add the failure again.
        named = failure.named_slope or (failure.slope.code if failure.slope else "")
        given = {"slope": slope.pk, "district": None, "named_slope": named}
        edits.append(edit_stored(f"{slope} {failure.date}", failure.pk, stored, given, {}))
    Writer(Failure, "id").write(edits)
    failures_moved.send(Failure, ids=[failure.pk for failure in failures])
    for failure in (failure for failure in failures if failure.is_news):
        told = failure.district_in_charge
        failure.refresh_from_db()
        failure.announce(in_new_district=failure.district_in_charge != told)


def off_slope(user: User, district_id: int | None = None) -> QuerySet[Failure]:
    failures = visible(Failure.objects.standing().filter(slope=None), user)
    return failures.filter(in_districts(Failure, ids_within(district_id))) if district_id else failures


@transaction.atomic
def match_to_register(user: User, by_name_only: bool = False) -> int:
    """Give failures that lie off any slope to slopes registered since. Returns how many found one."""
    unplaced = off_slope(user).exclude(named_slope="") if by_name_only else off_slope(user)
    failures = list(unplaced.defer("extra", "description"))
    named = {failure.pk: failure.named_slope for failure in failures if failure.named_slope}
    places = {failure.pk: Whereabouts.of(failure) for failure in failures if not failure.named_slope}
    theirs = visible(Slope.objects.all(), user)
    by_code = dict(look_up(theirs, "code", set(named.values()), "pk"))
    by_place = dict(zip(places, slopes_at(list(places.values())), strict=True))
    seen = {pk for (pk,) in look_up(theirs, "pk", set(by_place.values()))}
    slope_of = {pk: by_code[code] for pk, code in named.items() if code in by_code}
    slope_of |= {pk: slope_id for pk, slope_id in by_place.items() if slope_id and slope_id in seen}
    attach(slope_of, user)
    return len(slope_of)
