from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.response import Response

from maintenance.api.fields import PersonField, money_field
from maintenance.models import Programme
from maintenance.orders import SECONDS_TO_SIZE
from slopeasset.access import OFFICE_STAFF, visible
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, ScopedField, Serializer, validated
from slopeasset.rest.views import ReadViewSet
from slopes.models import District, Route, Slope


def total_field(**options: Any) -> serializers.DecimalField:
    return serializers.DecimalField(None, 2, **options)


class BudgetSerializer(Serializer):
    budget = money_field()
    district = ScopedField(District, "name", required=False)
    route = ScopedField(Route, "name", required=False)
    must_do = serializers.ListField(child=serializers.CharField(), max_length=1000, default=list)


class AcceptanceSerializer(BudgetSerializer):
    fingerprint = serializers.CharField(help_text="That of the plan which is accepted.")
    owner = PersonField()
    deadline = serializers.DateField(required=False)


class PlanItemSerializer(Serializer):
    code = serializers.CharField(source="proposal.site.code")
    measure = serializers.CharField(source="proposal.title")
    cost = total_field(source="proposal.cost", allow_null=True)
    risk_reduction = serializers.IntegerField(source="proposal.risk_reduction")
    funded = serializers.BooleanField()
    outcome = serializers.CharField(help_text="must_do, funded, unfunded, unpriced or deferred")


class PlanSerializer(Serializer):
    cost = total_field()
    must_do_cost = total_field()
    risk_reduction = serializers.IntegerField()
    worst_first_reduction = serializers.IntegerField()
    bound = serializers.IntegerField()
    warnings = serializers.ListField(child=serializers.CharField())
    fingerprint = serializers.CharField()
    items = PlanItemSerializer(many=True)


class ProgrammeSerializer(ModelSerializer):
    class Meta:
        model = Programme
        fields = ["id", "budget", "cost", "risk_reduction", "accepted_at"]


class ProgrammeViewSet(ReadViewSet):
    """The programmes that you have accepted."""

    queryset = Programme.objects.order_by("-pk")
    serializer_class = ProgrammeSerializer
    roles = {"plan": OFFICE_STAFF}

    @extend_schema(request=BudgetSerializer, responses=PlanSerializer)
    @action(["post"], detail=False)
    def plan(self, request: Any) -> Response:
        """The measures that remove the most risk within a budget. Nothing is ordered."""
        return Response(PlanSerializer(self._planned(validated(BudgetSerializer, request))).data)

    @extend_schema(request=AcceptanceSerializer, responses={201: ProgrammeSerializer})
    def create(self, request: Any) -> Response:
        """Accept a plan, and raise its work orders."""
        from maintenance.programme import accept

        asked = validated(AcceptanceSerializer, request)
        accepted = accept(
            self._planned(asked), asked["fingerprint"], request.user, asked["owner"], asked.get("deadline")
        )
        return Response(ProgrammeSerializer(accepted).data, status.HTTP_201_CREATED)

    def _planned(self, asked: dict[str, Any]) -> Any:
        # Imported late, as it loads the solver.
        from maintenance.programme import plan

        area = {name: asked[name] for name in ("district", "route") if name in asked}
        slopes = visible(Slope.objects.filter(**area), self.request.user)
        return plan(slopes, asked["budget"], asked["must_do"], SECONDS_TO_SIZE)


router.register("programmes", ProgrammeViewSet)
