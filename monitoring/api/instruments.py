from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django_filters.rest_framework import CharFilter, FilterSet
from rest_framework import exceptions, serializers

from monitoring.models import Instrument, InstrumentState
from monitoring.quantities import SETTINGS
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, ScopedField, SlopeField
from slopeasset.rest.views import ANY_CODE, WriteViewSet
from slopes.models import District


class InstrumentStateSerializer(ModelSerializer):
    warning = serializers.BooleanField(source="is_warning")

    class Meta:
        model = InstrumentState
        fields = [
            *("read_at", "value", "velocity", "velocity_margin", "acceleration"),
            *("failure_earliest", "failure_likeliest", "failure_latest", "warning", "silent"),
        ]


class InstrumentSerializer(ModelSerializer):
    slope = SlopeField(required=False, allow_null=True)
    district = ScopedField(District, "name", required=False, allow_null=True)
    state = InstrumentStateSerializer(read_only=True)

    class Meta:
        model = Instrument
        fields = [
            *("code", "name", "kind", "slope", "district", "longitude", "latitude"),
            *(quantity.name for quantity in SETTINGS),
            *("retired", "state"),
        ]

    def to_representation(self, instrument: Instrument) -> dict[str, Any]:
        shown, user = super().to_representation(instrument), self.context["request"].user
        # Everybody sees a gauge, but not the slope or district of one that is not theirs.
        home = instrument.slope.district_id if instrument.slope else instrument.district_id
        return (
            shown if user.sees_all_districts or home in user.district_ids else shown | {"slope": None, "district": None}
        )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        slope, district = (attrs.get(name, getattr(self.instance, name, None)) for name in ("slope", "district"))
        if slope is None and district is None and attrs.get("kind", getattr(self.instance, "kind", "")) == "rain":
            attrs["district_id"] = Instrument.keeper_for(self.context["request"].user)
        return super().validate(attrs)


class InstrumentFilter(FilterSet):
    slope = CharFilter("slope__code", help_text="The slope's code.")

    class Meta:
        model = Instrument
        fields = ["kind", "retired"]


class InstrumentViewSet(WriteViewSet):
    """The instruments on your slopes, and every rain gauge, each with what its readings say now."""

    queryset = Instrument.objects.select_related("slope", "district", "state").order_by("code")
    serializer_class = InstrumentSerializer
    filterset_class = InstrumentFilter
    lookup_field = "code"
    lookup_value_regex = ANY_CODE

    def get_queryset(self) -> QuerySet[Instrument]:
        if getattr(self, "swagger_fake_view", False):
            return self.queryset.none()
        return self.queryset.seen_by(self.request.user)

    def check_object_permissions(self, request: Any, obj: Instrument) -> None:
        if request.method == "PATCH" and not obj.is_kept_by(request.user):
            raise exceptions.PermissionDenied(_("Another district looks after this gauge."))


router.register("instruments", InstrumentViewSet)
