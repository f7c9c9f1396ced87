from datetime import date, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework import serializers

from inspections.api.fields import (
    IndicatorsField,
    LocalTime,
    RecordField,
    VisitedSlopeField,
    known_item,
    photo_ids,
    username,
)
from inspections.choices import Grade
from inspections.models import Inspection, NewSlope, Photo, Receipt, UrgentReport
from inspections.services.moved_slopes import INCIDENTS_TAKEN_FOR, last_day_theirs
from inspections.services.submissions import MAX_PHOTOS
from slopeasset.accounts.access import user_of
from slopeasset.common.api.serializers import ModelSerializer, Moment, ScopedField, Serializer
from slopeasset.common.types import Json, Values
from slopes import quantities
from slopes.api.fields import ChainageField, DistrictField, SlopeField
from slopes.api.withdrawal import WITHDRAWAL_FIELDS, WithdrawableSerializer
from slopes.models import Failure, Incident, Route
from slopes.services.failures import SEVERITY

# An earlier date is a slip of the finger, and would hide the inspection behind every other.
EARLIEST = date(1900, 1, 1)


class FieldRecordSerializer(ModelSerializer):
    # No docstring: the schema would show it for each record built on this.
    def validate(self, attrs: Values) -> Values:
        if (attrs.get("longitude") is None) != (attrs.get("latitude") is None):
            raise serializers.ValidationError(_("Give both longitude and latitude, or neither."))
        return attrs


class EvidenceSerializer(FieldRecordSerializer, WithdrawableSerializer):
    slope = VisitedSlopeField()
    taken_after_a_move_for = timedelta(0)

    def validate(self, attrs: Values) -> Values:
        slope, user = attrs.get("slope"), user_of(self.context["request"])
        if slope and not user.works_in(slope.district_id) and (last_day := last_day_theirs(slope, user)):
            is_late = attrs.get("date", timezone.localdate()) > last_day + self.taken_after_a_move_for
            # What was taken once is answered again, however late it is sent again.
            if is_late and not Receipt.objects.filter(pk=attrs.get("uuid") or attrs["id"]).exists():
                message = _("This slope moved to another district on %(date)s. Tell that district.")
                raise serializers.ValidationError({"slope": [message % {"date": last_day}]})
        return super().validate(attrs)


class InspectionSerializer(EvidenceSerializer):
    id = serializers.UUIDField(source="uuid", help_text="Made by the client, so that posting twice stores once.")
    time = LocalTime(
        required=False, allow_null=True, help_text="Local, as HH:MM or HH:MM:SS. It orders a day's visits."
    )
    indicators = IndicatorsField(source="*")
    photos_taken = serializers.IntegerField(
        min_value=0, max_value=MAX_PHOTOS, default=0, help_text="How many photos will follow."
    )
    photos = photo_ids()
    revises = RecordField(Inspection, "uuid")
    grade = serializers.ChoiceField(Grade.choices, allow_blank=True, read_only=True)
    inspector = username()
    reviewed_by = username()

    class Meta:
        model = Inspection
        fields = (
            *("id", "slope", "date", "time", "indicators", "notes", "weather", "longitude", "latitude", "revises"),
            *("photos_taken", "photos", "inspector", "received_at"),
            *("status", "grade", "reviewed_by", "reviewed_at", "review_note"),
            *WITHDRAWAL_FIELDS,
        )
        read_only_fields = ("status", "reviewed_at", "review_note")

    def validate_date(self, day: date) -> date:
        if day < EARLIEST:
            raise serializers.ValidationError(_("Check the year."))
        return day

    def to_internal_value(self, data: Json) -> Values:
        # DRF would drop it silently, and the sender would think it stored.
        if isinstance(data, dict) and data.get("grade"):
            raise serializers.ValidationError({"grade": [_("An engineer confirms a grade when approving.")]})
        return super().to_internal_value(data)


class ApprovalSerializer(Serializer):
    grade = serializers.ChoiceField(
        Grade.choices,
        allow_blank=True,
        required=False,
        help_text="Blank removes the confirmed grade. Left out, it is kept.",
    )
    note = serializers.CharField(max_length=10_000, allow_blank=True, required=False)


class ReturnSerializer(Serializer):
    note = serializers.CharField(max_length=10_000)


class UrgentReportSerializer(EvidenceSerializer):
    id = serializers.UUIDField(help_text="Made by the client, so that posting twice stores once.")
    taken_after_a_move_for = INCIDENTS_TAKEN_FOR
    photos = photo_ids()
    reported_by = username()
    resolved_by = username()

    class Meta:
        model: type[Incident] = UrgentReport
        fields: tuple[str, ...] = (
            *("id", "slope", "date", "description", "longitude", "latitude", "photos"),
            *("recorded_at", "reported_by", "resolved_on", "resolved_by", "resolution", "put_slope_back_in_use"),
            *WITHDRAWAL_FIELDS,
        )


class FailureSerializer(UrgentReportSerializer):
    slope = VisitedSlopeField(
        required=False, allow_null=True, help_text="Left out, it is sought by route and chainage, or by position."
    )
    route = ScopedField(Route, "name", required=False, allow_null=True)
    chainage = ChainageField(quantities.CHAINAGE)
    district = DistrictField(required=False, allow_null=True, help_text="Only while it has no slope.")
    is_minor = serializers.BooleanField(read_only=True)

    class Meta:
        model = Failure
        fields = (
            *UrgentReportSerializer.Meta.fields,
            *("named_slope", "route", "chainage", "district", "kind"),
            *SEVERITY,
            *("is_minor", "is_history"),
        )


class SeveritySerializer(ModelSerializer):
    class Meta:
        model = Failure
        fields = SEVERITY

    def validate(self, attrs: Values) -> Values:
        return attrs  # these are only part of a failure, so the model's checks do not apply


class AttachmentSerializer(Serializer):
    slope = SlopeField()


class ResolutionSerializer(Serializer):
    resolution = serializers.CharField(max_length=10_000)


class PhotoSerializer(FieldRecordSerializer):
    id = serializers.UUIDField(help_text="Made by the client, so that posting twice stores once.")
    slope = serializers.CharField(source="slope.code", read_only=True, allow_null=True)
    inspection = RecordField(Inspection, "uuid")
    urgent_report = RecordField(UrgentReport)
    failure = RecordField(Failure)
    new_slope = RecordField(NewSlope)
    file = serializers.FileField(write_only=True, help_text="JPEG, PNG or WebP.")
    exif = serializers.FileField(
        write_only=True, required=False, help_text="The original's EXIF block, if the file is a copy without it."
    )
    taken_at = Moment(required=False, allow_null=True)
    url = serializers.HyperlinkedIdentityField("api:photo-file")
    sent_by = username()

    class Meta:
        model = Photo
        fields = (
            *("id", "slope", "inspection", "urgent_report", "failure", "new_slope", "indicator", "file", "exif", "url"),
            *("taken_at", "longitude", "latitude", "received_at", "sent_by"),
        )

    def validate_indicator(self, code: str) -> str:
        return code and known_item(code).code
