"""Slopes that inspectors find: registering one, an engineer's decision on it, and records that arrive after that."""

from collections.abc import Collection
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Expression, F, Q, QuerySet
from django.db.models.functions import Abs
from django.utils import timezone
from django.utils.translation import gettext as _

from inspections.choices import Grade
from inspections.models import Inspection, NewSlope, UrgentReport
from inspections.models.checklist import known_items
from inspections.services.versions import settle_versions
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.common.types import Values
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice
from slopes.models import District, Failure, Slope
from slopes.models.register import touch
from slopes.services.failures import attach
from slopes.services.placing import Whereabouts, districts_at
from slopes.services.register import save_slope
from slopes.services.undo import kinds_built_on

Status = NewSlope.Status
# What an inspector can tell of a slope on the spot.
OBSERVED = (
    *("name", "route", "chainage_start", "side", "longitude", "latitude", "slope_type", "material"),
    *("height", "slope_angle", "length", "drains", "surface", "wall", "anchors"),
)
NEAR_METRES, NEAR_DEGREES = 300, 0.003  # about the same distance
MOST_NEIGHBOURS = 10


@transaction.atomic
def register(post: Values, inspector: User) -> NewSlope:
    """One at the same place as another is taken too: only an engineer can tell whether they are the same."""
    code, observed = post["code"], {name: post[name] for name in OBSERVED if name in post}
    if Slope.objects.filter(code=code).exists() or NewSlope.objects.filter(code=code).exists():
        raise ValidationError({"code": _("Another slope has this code.")})
    seen = Slope(**observed)
    place = Whereabouts(seen.route_id, seen.chainage_start, seen.longitude, seen.latitude)
    if place.longitude is None and None in (place.route, place.chainage):
        raise ValidationError(_("Give a route and chainage, or a position."))
    [district_id] = districts_at([place], inspector)
    district = District.objects.filter(pk=district_id or 0).first()
    slope = save_slope(None, observed | {"code": code, "district": district, "allow_duplicate": True}, inspector)
    description = post.get("description", "")
    new = NewSlope.objects.create(id=post["id"], code=code, slope=slope, description=description, reported_by=inspector)
    notify(Notice.Kind.NEW_SLOPE, new.pk, slope.pk, text=description)
    return new


def neighbours(slope: Slope, user: User) -> QuerySet[Slope]:
    """The slopes in use that it might be, nearest first."""
    near, distances = Q(pk=None), list[Expression]()
    if slope.longitude is not None and slope.latitude is not None:
        near |= Q(
            longitude__range=(slope.longitude - NEAR_DEGREES, slope.longitude + NEAR_DEGREES),
            latitude__range=(slope.latitude - NEAR_DEGREES, slope.latitude + NEAR_DEGREES),
        )
        distances.append(Abs(F("longitude") - slope.longitude) + Abs(F("latitude") - slope.latitude))
    if slope.route_id and slope.chainage_start is not None:
        low, high = slope.chainage_start - NEAR_METRES, slope.chainage_start + NEAR_METRES
        reaches = Q(chainage_start__gte=low) | Q(chainage_end__gte=low)
        near |= Q(route=slope.route_id, chainage_start__lte=high) & reaches
        distances.append(Abs(F("chainage_start") - slope.chainage_start))
    others = visible(Slope.objects.filter(near, retired=False).exclude(pk=slope.pk), user).select_related(
        "route", "new_slope"
    )
    return others.order_by(*(distance.asc(nulls_last=True) for distance in distances))[:MOST_NEIGHBOURS]


@transaction.atomic
def confirm(new: NewSlope, engineer: User, code: str) -> None:
    _lock_undecided(new)
    if Slope.objects.filter(code=code).exclude(pk=new.slope_id).exists():
        raise ValidationError({"code": _("Another slope has this code.")})
    save_slope(new.slope_id, {"code": code}, engineer)
    new.is_confirmed = True
    _record_decision(new, engineer)


@transaction.atomic
def merge(new: NewSlope, engineer: User, slope: Slope) -> None:
    """Give its records to the slope that it turned out to be. That slope's own entry in the register is not changed."""
    touch({new.slope_id, slope.pk})
    _lock_undecided(new)
    if slope.pk == new.slope_id or slope.lock().retired:
        raise ValidationError({"slope": _("Name another slope that is in use.")})
    new.moved = [str(key) for key in _move_records(new.slope, slope, engineer)]
    _move_photos(new, slope)
    if kinds := kinds_built_on(new.slope_id):
        message = _("It has records that cannot be moved for you: %(kinds)s. Withdraw or move those first.")
        raise ValidationError(message % {"kinds": ", ".join(kinds)})
    save_slope(new.slope_id, {"retired": True}, engineer)
    _record_decision(new, engineer, same_as=slope)


@transaction.atomic
def reject(new: NewSlope, engineer: User, note: str) -> None:
    _lock_undecided(new)
    if UrgentReport.objects.standing().filter(slope=new.slope, resolved_on=None).exists():
        raise ValidationError(_("It has an unresolved urgent report. Resolve or withdraw that first."))
    # It may have arrived after the engineer opened the page, and retiring the slope would clear its flags unread.
    if Inspection.objects.filter(slope=new.slope, status=Inspection.Status.SUBMITTED).exists():
        raise ValidationError(_("It has an inspection that awaits review. Review or withdraw that first."))
    save_slope(new.slope_id, {"retired": True}, engineer)
    _record_decision(new, engineer, note=note)


@transaction.atomic
def reopen(new: NewSlope, engineer: User) -> None:
    """Undo a decision. A slope that took over its records gives back those that it still has."""
    touch({new.slope_id, current_slope(new).pk})
    if new.lock().is_unconfirmed:
        raise ValidationError(_("Nobody has decided on this slope yet."))
    holder = current_slope(new)
    if not engineer.works_in(holder.district_id):
        raise ValidationError(_("Some of these are now outside your districts."))
    save_slope(new.slope_id, {"retired": False}, engineer)
    if holder != new.slope:
        _move_records(holder, new.slope, engineer, only=new.moved)
        _move_photos(new, new.slope)
    new.is_confirmed, new.moved = False, []
    _record_decision(new, None)


def receiving_slopes(named: dict[UUID, Slope]) -> dict[UUID, Slope]:
    """The slope on which to store each arriving record. Its phone may not have heard of the engineer's decision."""
    open_to_change = NewSlope.objects.filter(slope__in=among({one.pk for one in named.values()}), is_confirmed=False)
    found = dict(named)
    for new in open_to_change.order_by("slope"):
        keys = [key for key, slope in named.items() if slope.pk == new.slope_id]
        # An engineer may be deciding at this moment: wait, then read what they left.
        if new.lock().status == Status.MERGED and new.same_as:
            new.moved += map(str, keys)
            new.save(update_fields=["moved"])
            found |= receiving_slopes(dict.fromkeys(keys, new.same_as))
        elif new.status == Status.REJECTED:
            # It was rejected without this evidence, and a retired slope is on no list.
            new.slope.retired = False
            new.slope.save(update_fields=["retired"])
            _record_decision(new, None)
            notify(Notice.Kind.NEW_SLOPE, f"{new.pk}:{keys[0]}", new.slope_id, rejected=new.code)
    return found


def tell_of_serious_defects(inspections: Collection[Inspection]) -> None:
    """The morning digest passes over what a slope came with, as already known. Nobody knew of these slopes."""
    of_slopes = NewSlope.objects.filter(slope__in=among({inspection.slope_id for inspection in inspections}))
    new_by_slope = {new.slope_id: new for new in of_slopes.select_related("slope")}
    for inspection in inspections:
        new = new_by_slope.get(inspection.slope_id)
        if new is None or (new.is_confirmed and inspection.date > timezone.localdate(new.recorded_at)):
            continue
        grades = {
            item.code: item.grade(inspection.answers.get(item.code)) for item in known_items() if not item.is_of_site
        }
        if serious := [f"{code} ({grade})" for code, grade in grades.items() if grade in (Grade.C, Grade.D)]:
            notify(Notice.Kind.NEW_SLOPE, inspection.uuid, inspection.slope_id, serious=", ".join(serious))


def current_slope(new: NewSlope) -> Slope:
    """The slope that has its records now. One that took them over may itself have been a duplicate."""
    if new.status != Status.MERGED or new.same_as is None:
        return new.slope
    onward = NewSlope.objects.filter(slope=new.same_as).first()
    return current_slope(onward) if onward else new.same_as


def _lock_undecided(new: NewSlope) -> None:
    if not new.lock().is_unconfirmed:
        raise ValidationError(_("This has been decided already: %(status)s.") % {"status": new.status.label})


def _record_decision(new: NewSlope, engineer: User | None, same_as: Slope | None = None, note: str = "") -> None:
    new.reviewed_by, new.reviewed_at = engineer, timezone.now() if engineer else None
    new.same_as, new.review_note = same_as, note
    touch([new.slope_id])  # so that phones fetch it again
    new.save()
    new.refresh_from_db()


def _move_records(source: Slope, target: Slope, engineer: User, only: Collection[str] | None = None) -> list[UUID]:
    """Move what was sent from the field, with its photos. Returns the ids that the phones made."""

    def chosen(key: str) -> Q:
        return Q(slope=source) if only is None else Q(slope=source, **{f"{key}__in": only})

    inspections = list(Inspection.objects.filter(chosen("uuid")))
    reports = list(UrgentReport._base_manager.filter(chosen("id")))
    failures = list(Failure.objects.filter(chosen("id")))
    for inspection in inspections:
        inspection.slope = target
        # It was approved without that slope's history in view, and its good news might clear a flag there.
        if inspection.status == Inspection.Status.APPROVED:
            inspection.status, inspection.reviewed_by, inspection.reviewed_at = Inspection.Status.SUBMITTED, None, None
        inspection.save()
    for inspection in inspections:
        settle_versions(inspection)
    for report in reports:
        report.slope = target
        report.save()
        report.photos.update(slope=target)
        report.announce(in_new_district=source.district_id != target.district_id)
    attach({failure.pk: target.pk for failure in failures}, engineer)
    return [*(inspection.uuid for inspection in inspections), *(incident.pk for incident in (*reports, *failures))]


def _move_photos(new: NewSlope, slope: Slope) -> None:
    """Its own, and those of any duplicate that it took over."""
    new.photos.update(slope=slope)
    for duplicate in NewSlope.objects.filter(same_as=new.slope, slope__retired=True):
        _move_photos(duplicate, slope)
