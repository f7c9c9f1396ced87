from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from maintenance.api.losses import OutcomeField
from maintenance.models import Measure, Programme, Round, Visit, WorkOrder
from maintenance.models.measures import MOST_MONEY
from maintenance.models.orders import MOST_QUANTITY
from maintenance.services import orders
from slopeasset.accounts.access import FIELD_STAFF, ORDER_OWNERS, visible
from slopeasset.accounts.models import User
from slopeasset.common.api.serializers import ModelSerializer, Number, ScopedField, ScopedIdField, Serializer
from slopeasset.common.types import Values
from slopes.api.fields import DistrictField, SlopeField
from slopes.models import Route, Slope

MOST_CODES = 10_000


class PersonField(ScopedField):
    """A colleague, by username."""

    roles = FIELD_STAFF

    def __init__(self, **options: Any) -> None:
        super().__init__(User, "username", **options)

    def get_queryset(self) -> QuerySet[User]:
        return visible(User.with_role(self.roles), self.context["request"].user, "assign")


class OrderOwnerField(PersonField):
    """A colleague or a contractor, by username."""

    roles = ORDER_OWNERS


@extend_schema_field({"type": "string", "nullable": True})
class OwnerField(OrderOwnerField):
    def get_attribute(self, order: WorkOrder) -> User | None:
        return order.owner if order.holder else None


def money_field(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(16, 2, min_value=0, max_value=MOST_MONEY, **options)


def quantity_field(**options: Any) -> Number:
    return Number(min_value=0, max_value=MOST_QUANTITY, **options)


def total_field(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(None, 2, **options)


class SlopesRequest(Serializer):
    slopes = serializers.ListField(child=serializers.CharField(), min_length=1, max_length=MOST_CODES)

    def validate_slopes(self, codes: list[str]) -> QuerySet[Slope]:
        slopes = visible(Slope.objects.filter(code__in=codes), self.context["request"].user)
        if unknown := set(codes) - set(slopes.values_list("code", flat=True)):
            raise serializers.ValidationError(
                _("There is no slope “%(code)s” in your districts.") % {"code": min(unknown)[:100]}
            )
        return slopes


class Counted(Serializer):
    count = serializers.IntegerField()


class MeasureSerializer(ModelSerializer):
    title = serializers.CharField(source="__str__", read_only=True)
    unit = serializers.CharField(read_only=True)
    effect_in_use = serializers.CharField(read_only=True, help_text="Ours, where `effect` is blank.")
    service_life_in_use = serializers.IntegerField(
        read_only=True, allow_null=True, help_text="Ours, where `service_life` is null."
    )

    class Meta:
        model = Measure
        fields = ["id", "need", "name", "title", "unit", "unit_cost", "fixed_cost", "days", "is_example", "retired"]
        fields += ["effect", "effect_in_use", "service_life", "service_life_in_use"]

    def validate_need(self, need: str) -> str:
        if self.instance and need != self.instance.need:
            raise serializers.ValidationError(_("A measure's purpose cannot change. Retire it and add another."))
        return need


class WorkOrderSerializer(ModelSerializer):
    slope = SlopeField(read_only=True)
    owner = OwnerField(help_text="Null while the owner of an unfinished order cannot see to it.")
    flag_gone = serializers.BooleanField(read_only=True, help_text="It is unfinished, and nothing calls for it now.")
    is_reported = serializers.BooleanField(read_only=True, help_text="A report of it awaits acceptance.")
    is_example = serializers.BooleanField(read_only=True, help_text="Its measure's price is not the agency's own.")
    title = serializers.CharField(read_only=True)
    unit = serializers.CharField(read_only=True)
    outcome = OutcomeField()

    class Meta:
        model = WorkOrder
        read_only_fields = ["flag", "need", "measure", "status", "programme", "raised_at", "finished_on"]
        fields = ["id", "slope", "title", "quantity", "unit", "estimated_cost", "actual_cost", "owner", "deadline"]
        fields += [
            "instructions",
            "notes",
            "origin",
            "is_reported",
            "flag_gone",
            "is_example",
            "outcome",
            *read_only_fields,
        ]
        validators = ()  # the slope and the need, which are unique together, cannot be written

    def update(self, order: WorkOrder, values: Values) -> WorkOrder:
        return WorkOrder.objects.with_state().get(pk=orders.amend(order, **values).pk)


class NewOrdersSerializer(SlopesRequest):
    owner = OrderOwnerField()
    deadline = serializers.DateField(required=False)
    measure = ScopedIdField(
        queryset=Measure.objects.all(), required=False, help_text="Without it, all that the slopes call for is ordered."
    )
    quantity = quantity_field(required=False, help_text="Of `measure`, on each slope.")
    instructions = serializers.CharField(required=False, allow_blank=True, max_length=2000)


class OrderedSerializer(Counted):
    detail = serializers.CharField(required=False, help_text="Which slopes got no order, and why.")


class FinishSerializer(Serializer):
    finished_on = serializers.DateField(required=False)
    actual_cost = money_field(required=False, allow_null=True)
    notes = serializers.CharField(required=False, allow_blank=True, max_length=2000)


class ReasonSerializer(Serializer):
    reason = serializers.CharField(max_length=2000)


class BudgetSerializer(Serializer):
    budget = money_field()
    set_aside = money_field(required=False, help_text="Of the budget, for finding out, ahead of optional works.")
    district = DistrictField(required=False)
    route = ScopedField(Route, "name", required=False)
    must_do = serializers.ListField(child=serializers.CharField(), max_length=1000, default=list)


class AcceptanceSerializer(BudgetSerializer):
    fingerprint = serializers.CharField(help_text="That of the plan which is accepted.")
    owner = OrderOwnerField()
    deadline = serializers.DateField(required=False)


class PlanItemSerializer(Serializer):
    code = serializers.CharField(source="proposal.site.code")
    measure = serializers.CharField(source="proposal.title")
    cost = total_field(source="proposal.cost", allow_null=True)
    risk_reduction = serializers.IntegerField(source="proposal.risk_reduction")
    finds_out = serializers.BooleanField(
        source="proposal.finds_out", help_text="It is for a slope that needs assessment."
    )
    is_example = serializers.BooleanField(source="proposal.is_example", help_text="Its price is not the agency's own.")
    funded = serializers.BooleanField()
    outcome = serializers.CharField(help_text="must_do, funded, unfunded, unpriced or deferred")


class PlanSerializer(Serializer):
    cost = total_field()
    must_do_cost = total_field()
    risk_reduction = serializers.IntegerField()
    worst_first_reduction = serializers.IntegerField()
    bound = serializers.IntegerField()
    finding_out_cost = total_field()
    risk_in_doubt = serializers.IntegerField(help_text="Of the slopes to be looked at. None of it is removed.")
    why_unspent = serializers.CharField()
    warnings = serializers.ListField(child=serializers.CharField())
    fingerprint = serializers.CharField()
    items = PlanItemSerializer(many=True)


class ProgrammeSerializer(ModelSerializer):
    class Meta:
        model = Programme
        fields = ["id", "budget", "cost", "risk_reduction", "accepted_at"]


class MyVisitSerializer(Serializer):
    slope = serializers.CharField(source="slope.code")
    name = serializers.CharField(source="slope.name")
    place = serializers.CharField(source="slope.place")
    district = serializers.CharField(source="slope.district", allow_null=True)
    longitude = serializers.FloatField(source="slope.longitude", allow_null=True)
    latitude = serializers.FloatField(source="slope.latitude", allow_null=True)
    due_on = serializers.DateField()
    overdue = serializers.BooleanField()
    purpose = serializers.ChoiceField(Visit.Purpose.choices, source="visit.purpose")
    why = serializers.CharField(source="visit.why")
    assignee = serializers.CharField(source="visit.holder", allow_null=True)
    risk = serializers.IntegerField(source="score.risk", allow_null=True)
    health_grade = serializers.CharField(source="score.health_grade", default="")
    ground_grade = serializers.CharField(source="score.ground_grade", default="")


class AssignmentSerializer(SlopesRequest):
    assignee = PersonField(allow_null=True)
    due_on = serializers.DateField(required=False)


class CalledVisitSerializer(ModelSerializer):
    slope = SlopeField(read_only=True)
    assignee = serializers.CharField(source="holder", read_only=True, allow_null=True)
    inspection = serializers.UUIDField(source="inspection.uuid", read_only=True, allow_null=True)

    class Meta:
        model = Visit
        fields = [
            "id",
            "slope",
            "purpose",
            "round",
            "work_order",
            "position",
            "wet_fos",
            "assignee",
            "due_on",
            "called_at",
            "status",
            "lapse",
            "inspection",
        ]


class RoundSerializer(ModelSerializer):
    name = serializers.CharField(source="__str__")
    total = serializers.IntegerField()
    done = serializers.IntegerField()

    class Meta:
        model = Round
        fields = ["id", "name", "storm", "due_on", "called_at", "total", "done"]


class NewRoundSerializer(SlopesRequest):
    name = serializers.CharField(max_length=200)
    due_on = serializers.DateField()
    assignee = PersonField(required=False, allow_null=True)
