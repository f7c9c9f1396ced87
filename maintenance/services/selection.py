"""The slopes that a bulk workflow is given, and the people to whom it may hand them."""

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from scoring.models import Score
from slopeasset.accounts.access import visible
from slopeasset.accounts.districts import ids_within
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopes.models import District, Route, Slope

MOST_SLOPES = 50_000


def worst_first(slopes: QuerySet) -> list[int]:
    """The ids of a selection of slopes or scores, in the risk list's order, without those retired."""
    ids = list(slopes.order_by().values_list("pk", flat=True)[: MOST_SLOPES + 1])
    if len(ids) > MOST_SLOPES:
        raise ValidationError(_("Choose at most %(most)s slopes at a time.") % {"most": f"{MOST_SLOPES:,}"})
    scored = list(Score.objects.filter(pk__in=among(ids)).values_list("pk", flat=True))
    unscored = Slope.objects.filter(pk__in=among(set(ids) - set(scored)), retired=False).order_by("code")
    # Nothing is known of a slope that is not yet scored, so it does not go last.
    if chosen := [*unscored.values_list("pk", flat=True), *scored]:
        return chosen
    raise ValidationError(_("No slope in use was chosen."))


def lock(slope_ids: list[int]) -> None:
    """Make two people who act on the same slopes take turns. The order is the one in which scoring locks them."""
    list(Slope.objects.filter(pk__in=among(slope_ids)).order_by("pk").select_for_update(no_key=True).values_list("pk"))


def require_in_districts(person: User, slope_ids: list[int]) -> None:
    if person.sees_all_districts:
        return
    chosen = Slope.objects.filter(pk__in=among(slope_ids))
    outside = chosen.exclude(district__in=person.district_ids)
    if slope := outside.first():
        raise ValidationError(
            _("%(person)s does not work in the district of slope %(slope)s.") % {"person": person, "slope": slope}
        )


def in_area(user: User, district: District | None, route: Route | None) -> QuerySet[Slope]:
    """The user's own slopes, in this district and those within it, and on this route."""
    slopes = visible(Slope.objects.all(), user)
    if district:
        slopes = slopes.filter(district__in=ids_within(district.pk))
    return slopes.filter(route=route) if route else slopes


def on_route(slopes: QuerySet[Slope], name: str | None) -> QuerySet[Slope]:
    """The slopes that a `--route` option asks for: all of them, if it is not given."""
    if name and not Route.objects.filter(name=name).exists():
        raise ValidationError(_("There is no route “%(name)s”.") % {"name": name})
    return slopes.filter(route__name=name) if name else slopes
