"""The fields that inspections, reports and photos are posted with, and their schemas."""

from contextlib import suppress

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiSerializerFieldExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import Direction, extend_schema_field
from rest_framework import serializers

from inspections.checklist import NOT_PRESENT_TEXT, Answer, Item
from inspections.models import Inspection, NewSlope
from inspections.models.checklist import known_items, versions_of
from inspections.services.moved_slopes import last_day_theirs
from slopeasset.accounts.access import user_of, visible
from slopeasset.common.types import Json
from slopes.api.fields import SlopeField
from slopes.models import Incident, Slope


def value_schema(item: Item) -> dict[str, object]:
    words = {"type": "string", "enum": [*(word for one in item.options for word in one.spellings), NOT_PRESENT_TEXT]}
    if item.options:
        return words | {"description": item.label, "nullable": True, "enum": [*dict.fromkeys(words["enum"]), None]}
    number = {"type": "number", "minimum": item.low, "maximum": item.high, "nullable": True}
    return {"description": item.quantity.title, "oneOf": [number, words]}


LAST_SCHEMA = {
    "type": "object",
    "description": "By item code, the last value seen, with its date.",
    "additionalProperties": {
        "type": "object",
        "properties": {
            "value": {"oneOf": [{"type": "number"}, {"type": "string"}]},
            "date": {"type": "string", "format": "date"},
        },
    },
}


def known_item(code: str) -> Item:
    if code not in known_items():
        raise ValidationError(_("There is no such indicator."))
    return known_items()[code]


def _parse(code: str, given: Json) -> Answer | None:
    """A phone may have been offline through a change of checklist, so what any version allowed is taken."""
    item = known_item(code)
    try:
        answer = item.parse(given)
    except ValidationError:
        for earlier in versions_of(code):
            with suppress(ValidationError):
                return earlier.parse(given)
        raise
    # A choice that was reworded since keeps the word that was sent, so that sending it again is still a repeat.
    is_reworded = isinstance(answer, str) and answer != given
    if is_reworded and any(option.word == given for one in versions_of(code) for option in one.options):
        return str(given)
    return answer


class IndicatorsField(serializers.Field):
    def to_representation(self, inspection: Inspection) -> dict[str, Answer]:
        return inspection.indicators

    def to_internal_value(self, data: Json) -> dict[str, dict[str, Answer]]:
        if not isinstance(data, dict):
            raise serializers.ValidationError(_("Give an object of values by indicator code."))
        answers, errors = {}, {}
        for code, given in data.items():
            try:
                if (answer := _parse(code, given)) is not None:
                    answers[code] = answer
            except ValidationError as error:
                errors[code] = error.messages
        if errors:
            raise serializers.ValidationError(errors)
        return {"answers": answers}

    def validate_empty_values(self, data: Json) -> tuple[bool, Json]:
        if data is None:
            self.fail("null")
        return super().validate_empty_values(data)


class IndicatorsSchema(OpenApiSerializerFieldExtension):
    target_class = IndicatorsField

    def map_serializer_field(self, auto_schema: AutoSchema, direction: Direction) -> dict[str, object]:
        return {
            "type": "object",
            "description": "By item code: a number, a choice's word, or `n/a` for not present. "
            "An item left out, or null, was not seen.",
            "properties": {item.code: value_schema(item) for item in known_items()},
            "additionalProperties": False,
        }


# JSON Schema's own format for a time demands a zone.
@extend_schema_field({"type": "string", "pattern": r"^\d\d:\d\d(:\d\d)?$"})
class LocalTime(serializers.TimeField):
    input_formats = ["%H:%M", "%H:%M:%S"]
    format = "%H:%M:%S"


@extend_schema_field(str)
class VisitedSlopeField(SlopeField):
    """One of the user's slopes, or one that was theirs until it moved to another district.

    A new slope also answers to the provisional code that its phone gave it.
    """

    def to_internal_value(self, data: Json) -> Model:
        try:
            return super().to_internal_value(data)
        except serializers.ValidationError:
            code, user = serializers.CharField().run_validation(data), user_of(self.context["request"])
            slope = Slope.objects.filter(code=code).first() or Slope.objects.filter(new_slope__code=code).first()
            if slope and (self.get_queryset().filter(pk=slope.pk).exists() or last_day_theirs(slope, user)):
                return slope
            raise


@extend_schema_field({"type": "string", "format": "uuid"})
class RecordField(serializers.RelatedField):
    """A record, named by the id that its client made, that the user may see or could before its slope moved."""

    def __init__(self, model: type[Inspection | Incident | NewSlope], key: str = "id") -> None:
        self.model, self.key = model, key
        super().__init__(required=False, allow_null=True)

    def get_queryset(self) -> QuerySet:
        return visible(self.model._default_manager.all(), self.context["request"].user)

    def to_internal_value(self, data: Json) -> Model:
        named, user = serializers.UUIDField().run_validation(data), user_of(self.context["request"])
        if record := self.get_queryset().filter(**{self.key: named}).first():
            return record
        record = self.model._default_manager.filter(**{self.key: named}).first()
        if record and (last_day := last_day_theirs(record.slope, user)):
            sender = record.inspector if isinstance(record, Inspection) else record.reported_by
            # A colleague's inspection from that time may be revised, but only its sender has photos left to send.
            is_revised = self.field_name == "revises" and isinstance(record, Inspection) and record.date <= last_day
            if sender == user or is_revised:
                return record
        words = {"kind": self.model._meta.verbose_name, "name": named}
        raise serializers.ValidationError(_("There is no %(kind)s “%(name)s” in your districts.") % words)

    def to_representation(self, value: object) -> str:
        return str(getattr(value, self.key))


def username() -> serializers.Field:
    return serializers.SlugRelatedField(slug_field="username", read_only=True, allow_null=True)


def photo_ids() -> serializers.Field:
    return serializers.PrimaryKeyRelatedField(many=True, read_only=True, pk_field=serializers.UUIDField())
