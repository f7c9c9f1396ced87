import math

from django import forms
from django.db.models import Expression, F, Q, QuerySet, Value
from django.db.models.functions import Abs, Coalesce, Greatest, Least, Power, Sqrt
from django.utils.translation import gettext as _
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema_field

from slopeasset.common.api.filtersets import DistrictFilter, SlopeRecordFilter
from slopeasset.common.names import alike_key
from slopes import quantities
from slopes.forms import ChainageField
from slopes.models import Assessment, Route, Slope, Stretch
from slopes.services import search

METRES_A_DEGREE = 111_195
USUAL_REACH = 10_000
FARTHEST_REACH = 200_000


class PointField(forms.CharField):
    def clean(self, value: object) -> tuple[float, float] | None:
        if not (text := super().clean(value)):
            return None
        try:
            longitude, latitude = map(float, text.split(","))
        except ValueError:
            raise forms.ValidationError(_("Give longitude,latitude, such as 108.3,22.8.")) from None
        quantities.LONGITUDE.validate(longitude)
        quantities.LATITUDE.validate(latitude)
        # To a millimetre: PostgreSQL takes the square of a tiny difference for an error.
        return round(longitude, 8), round(latitude, 8)


@extend_schema_field(str)
class PointFilter(filters.Filter):
    field_class = PointField


@extend_schema_field(str)
class ChainageFilter(filters.Filter):
    field_class = ChainageField


class SlopeFilterForm(forms.Form):
    def clean(self) -> None:
        asked = self.cleaned_data
        if asked.get("chainage") is not None and (asked.get("near") or not asked.get("route")):
            self.add_error("chainage", _("A chainage needs a route, and cannot be used with “near”."))


class SlopeFilter(filters.FilterSet):
    search = filters.CharFilter(
        method="by_words", max_length=200, help_text="Words of the code, name, route, custom fields or kept text."
    )
    district = DistrictFilter()
    route = filters.CharFilter(method="by_route")
    code = filters.CharFilter(lookup_expr="iexact")
    near = PointFilter(method="by_point", help_text="longitude,latitude. The nearest come first.")
    chainage = ChainageFilter(
        method="by_chainage", help_text="Metres along `route`, or K12+300. The nearest come first."
    )
    within = filters.NumberFilter(
        method=lambda slopes, name, value: slopes,
        min_value=0,
        max_value=FARTHEST_REACH,
        help_text=f"How many metres `near` and `chainage` reach: {USUAL_REACH} unless given.",
    )
    retired = filters.BooleanFilter(help_text="Retired slopes are listed only when this is true.")

    class Meta:
        model = Slope
        form = SlopeFilterForm
        fields = ["material"]

    def by_words(self, slopes: QuerySet[Slope], name: str, words: str) -> QuerySet[Slope]:
        for word in words.split():
            # Looked up first, since a join inside the OR would keep PostgreSQL from its indexes.
            routes = list(Route.objects.filter(name__icontains=word).values_list("pk", flat=True))
            slopes = slopes.filter(self.mentions(word) | Q(route__in=routes))
        return slopes

    def mentions(self, word: str) -> Q:
        return search.mentions(word)

    def by_route(self, slopes: QuerySet[Slope], name: str, route: str) -> QuerySet[Slope]:
        routes = Route.objects.values_list("pk", "name")
        return slopes.filter(route__in=[pk for pk, stored in routes if alike_key(stored) == alike_key(route)])

    def by_point(self, slopes: QuerySet[Slope], name: str, point: tuple[float, float]) -> QuerySet[Slope]:
        """Takes the earth as flat around the point, which is close enough within the reach allowed."""
        longitude, latitude = point
        shrink = math.cos(math.radians(latitude))
        tall = self.reach / METRES_A_DEGREE
        wide = tall / shrink
        slopes = slopes.filter(latitude__range=(latitude - tall, latitude + tall))
        if abs(longitude) + wide < 180:  # else the box would wrap round the date line
            slopes = slopes.filter(longitude__range=(longitude - wide, longitude + wide))
        apart = Abs(F("longitude") - longitude)
        east, north = Least(apart, 360.0 - apart) * shrink, F("latitude") - latitude
        return self.nearest(slopes, Sqrt(Power(east, 2) + Power(north, 2)) * METRES_A_DEGREE)

    def by_chainage(self, slopes: QuerySet[Slope], name: str, chainage: float) -> QuerySet[Slope]:
        # Either end may be unknown, and they may be given in either order.
        ends = Coalesce("chainage_start", "chainage_end"), Coalesce("chainage_end", "chainage_start")
        distance = Greatest(Least(*ends) - chainage, chainage - Greatest(*ends), Value(0.0))
        return self.nearest(slopes.exclude(chainage_start=None, chainage_end=None), distance)

    def nearest(self, slopes: QuerySet[Slope], distance: Expression) -> QuerySet[Slope]:
        return slopes.annotate(distance=distance).filter(distance__lte=self.reach).order_by("distance")

    @property
    def reach(self) -> float:
        within = self.form.cleaned_data.get("within")
        return USUAL_REACH if within is None else float(within)


class StretchFilter(filters.FilterSet):
    route = filters.CharFilter("route__name", "iexact")

    class Meta:
        model = Stretch
        fields = ["road_class", "gauge", "retired"]


class AssessmentFilter(SlopeRecordFilter):
    since = filters.DateFilter("date", "gte")

    class Meta:
        model = Assessment
        fields = ["state"]
