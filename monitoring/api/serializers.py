from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from monitoring.choices import Kind
from monitoring.forms import LONGEST_REASON
from monitoring.models import Alarm, Instrument, InstrumentState
from monitoring.quantities import SETTINGS
from slopeasset.common.api.pagination import MAX_PAGE_SIZE, PAGE_SIZE
from slopeasset.common.api.serializers import ModelSerializer, Moment, Number, Serializer
from slopeasset.common.types import Values
from slopes.api.fields import DistrictField, SlopeField


class AlarmSerializer(ModelSerializer):
    instrument = serializers.CharField(source="instrument.code")
    slope = serializers.CharField(source="slope.code", allow_null=True)
    cleared_by = serializers.CharField(source="cleared_by.username", allow_null=True)
    text = serializers.CharField()

    class Meta:
        model = Alarm
        fields = [
            *("id", "instrument", "slope", "cause", "value", "level", "text"),
            *("basis", "read_at", "raised_at", "cleared_at", "cleared_by", "note"),
        ]


class ClearingSerializer(Serializer):
    note = serializers.CharField(max_length=10_000, help_text="What was found.")


class InstrumentStateSerializer(ModelSerializer):
    warning = serializers.BooleanField(source="is_warning")

    class Meta:
        model = InstrumentState
        fields = [
            *("read_at", "value", "velocity", "velocity_margin", "acceleration", "accelerating"),
            *("failure_earliest", "failure_likeliest", "failure_latest", "warning", "silent"),
        ]


class InstrumentSerializer(ModelSerializer):
    slope = SlopeField(required=False, allow_null=True)
    district = DistrictField(required=False, allow_null=True)
    borehole = serializers.CharField(
        source="borehole.code", read_only=True, allow_null=True, help_text="The inclinometer of which it is a depth."
    )
    state = InstrumentStateSerializer(read_only=True)

    class Meta:
        model = Instrument
        fields = [
            *("code", "name", "kind", "slope", "district", "longitude", "latitude"),
            *(quantity.name for quantity in SETTINGS),
            *("retired", "borehole", "depth", "file_choices", "state"),
        ]

    def to_representation(self, instrument: Instrument) -> Values:
        shown, user = super().to_representation(instrument), self.context["request"].user
        # Everybody sees a gauge, but not the slope or district of one that is not theirs.
        return shown if user.works_in(instrument.home_district_id) else shown | {"slope": None, "district": None}

    def validate(self, attrs: Values) -> Values:
        slope, district = (attrs.get(name, getattr(self.instance, name, None)) for name in ("slope", "district"))
        if slope is None and district is None and attrs.get("kind", getattr(self.instance, "kind", "")) == Kind.RAIN:
            attrs["district_id"] = Instrument.keeper_for(self.context["request"].user)
        return super().validate(attrs)


class ReadingSerializer(Serializer):
    instrument = serializers.CharField(help_text="The instrument's code.")
    time = serializers.DateTimeField(help_text="ISO 8601. With no zone, it is local.")
    value = Number(allow_null=True, help_text="Null is missing, and is not stored.")


class ReceiptSerializer(serializers.Serializer):
    created = serializers.IntegerField()
    corrected = serializers.IntegerField(help_text="Stored readings that were given another value.")
    repeated = serializers.IntegerField(help_text="Already stored, so nothing changed.")
    discarded = serializers.IntegerField(help_text="Not stored, because a person has withdrawn or corrected them.")
    missing = serializers.IntegerField(help_text="Null, or a code for missing such as -9999.")
    alarms = serializers.ListField(child=serializers.CharField(), help_text="The instruments now newly in alarm.")


class ReadingSpanSerializer(Serializer):
    instrument = serializers.CharField(help_text="The instrument's code.")
    time = Moment()
    until = Moment(required=False, help_text="Also take the later readings, up to this time.")
    reason = serializers.CharField(max_length=LONGEST_REASON)


class ReadingCountSerializer(serializers.Serializer):
    count = serializers.IntegerField()


class ReadingQuery(Serializer):
    instrument = serializers.CharField(help_text="The instrument's code.")
    withdrawn = serializers.BooleanField(default=False, help_text="List the withdrawn readings instead.")
    after = Moment(required=False)
    page_size = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=PAGE_SIZE)


@extend_schema_serializer(many=False)
class ReadingPage(serializers.Serializer):
    next = serializers.CharField(allow_null=True)
    results = ReadingSerializer(many=True)
