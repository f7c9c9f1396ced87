from django.utils.translation import gettext as _
from rest_framework import serializers

from slopeasset.accounts.access import user_of
from slopeasset.common.api.serializers import ModelSerializer, ScopedField
from slopeasset.common.types import Json
from slopeasset.tabular.edits import Fields
from slopeasset.tabular.values.coordinates import NESTING
from slopes import quantities
from slopes.api.custom_fields import FieldValues
from slopes.api.fields import ChainageField, DistrictField, SlopeField
from slopes.api.withdrawal import WITHDRAWAL_FIELDS, WithdrawableSerializer
from slopes.models import Assessment, District, Route, Slope, Stretch
from slopes.services import stretches
from slopes.services.districts import save_district
from slopes.services.register import FIELDS, save_slope


class DistrictSerializer(ModelSerializer):
    # DRF takes declared fields off the class, so this does not hide the `parent` that every field has.
    parent = DistrictField(required=False, allow_null=True, help_text="The district that it is part of.")  # type: ignore[assignment]

    class Meta:
        model = District
        fields = ["id", "name", "parent", "path"]

    def create(self, validated_data: Fields) -> District:
        return self.update(District(), validated_data)

    def update(self, instance: District, validated_data: Fields) -> District:
        for name, value in validated_data.items():
            setattr(instance, name, value)
        return save_district(instance, user_of(self.context["request"]))


class RouteSerializer(ModelSerializer):
    class Meta:
        model = Route
        fields = ["id", "name"]


class StretchSerializer(ModelSerializer):
    route = ScopedField(Route, "name")
    chainage_start = ChainageField(quantities.CHAINAGE_START)
    chainage_end = ChainageField(quantities.CHAINAGE_END)
    extra = serializers.DictField(required=False, help_text="Other columns, kept as they are.")

    class Meta:
        model = Stretch
        fields = ["id", *stretches.FIELDS]

    def create(self, validated_data: Fields) -> Stretch:
        return stretches.save_stretch(None, validated_data, user_of(self.context["request"]))

    def update(self, instance: Stretch, validated_data: Fields) -> Stretch:
        return stretches.save_stretch(instance.pk, validated_data, user_of(self.context["request"]))


class SlopeSerializer(ModelSerializer):
    district = DistrictField(required=False, allow_null=True)
    route = ScopedField(Route, "name", required=False, allow_null=True)
    chainage_start = ChainageField(quantities.CHAINAGE_START)
    chainage_end = ChainageField(quantities.CHAINAGE_END)
    allow_duplicate = serializers.BooleanField(
        required=False, write_only=True, help_text="Store it though its code or place is like a stored slope's."
    )
    outline = serializers.DictField(required=False, allow_null=True, help_text="A GeoJSON geometry, in WGS 84.")
    extra = serializers.DictField(required=False, help_text="Other columns, kept as they are.")
    custom_fields = FieldValues()
    distance = serializers.FloatField(read_only=True, allow_null=True, help_text="Metres from `near` or `chainage`.")

    class Meta:
        model = Slope
        fields = [*FIELDS, "custom_fields", "distance", "allow_duplicate"]
        read_only_fields = ["original_text"]

    def validate_outline(self, outline: dict[str, Json] | None) -> dict[str, Json] | None:
        if outline is not None:
            depth = NESTING.get(str(outline.get("type")))
            if depth is None or not _holds_positions(outline.get("coordinates"), depth):
                raise serializers.ValidationError(_("Give a GeoJSON geometry in longitude and latitude."))
        return outline

    def validate(self, attrs: Fields) -> Fields:
        # These may be only part of a stored slope, so the service judges them once the two are merged.
        return attrs

    def create(self, validated_data: Fields) -> Slope:
        return save_slope(None, validated_data, user_of(self.context["request"]))

    def update(self, instance: Slope, validated_data: Fields) -> Slope:
        return save_slope(instance.pk, validated_data, user_of(self.context["request"]))


def _holds_positions(value: object, depth: int) -> bool:
    if not isinstance(value, list) or not value:
        return False
    if depth:
        return all(_holds_positions(part, depth - 1) for part in value)
    numbers = len(value) in (2, 3) and all(type(number) in (int, float) for number in value)
    return numbers and abs(value[0]) <= 180 and abs(value[1]) <= 90


class SlopeRowSerializer(SlopeSerializer):
    code = serializers.CharField(max_length=100)


class WrittenSerializer(serializers.Serializer):
    created = serializers.IntegerField()
    changed = serializers.IntegerField()
    unchanged = serializers.IntegerField()


class AssessmentSerializer(WithdrawableSerializer):
    slope = SlopeField()

    class Meta:
        model = Assessment
        fields = [
            "id",
            "slope",
            "date",
            "state",
            "fos",
            "expires_on",
            "reference",
            "notes",
            "recorded_at",
            *WITHDRAWAL_FIELDS,
        ]
