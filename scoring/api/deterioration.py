from django.core.exceptions import ValidationError
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.services.deterioration import Kind
from slopeasset.common.api.errors import Conflict
from slopeasset.common.api.views import ANY_CODE, ScopedViewSet
from slopes.models import Slope


class RepairChanceSerializer(serializers.Serializer):
    years = serializers.IntegerField(help_text="From today.")
    chance = serializers.FloatField()
    low = serializers.FloatField(help_text="With `high`, the 90 % range.")
    high = serializers.FloatField()


class RepairOutlookSerializer(serializers.Serializer):
    slope = serializers.CharField(source="slope.code")
    kind = serializers.ChoiceField(Kind.choices)
    grade = serializers.CharField(allow_blank=True, help_text="The worse of its works' and its ground's.")
    seen_on = serializers.DateField(allow_null=True, help_text="It is taken to have aged since this day.")
    is_partial = serializers.BooleanField(source="partial", help_text="Part was not seen, so chances may be higher.")
    needs_repair = serializers.BooleanField(allow_null=True, help_text="Null if no approved visit has graded it.")
    chances = RepairChanceSerializer(many=True, help_text="Empty if it has no grade, which never means good.")
    assumed = serializers.FloatField(help_text="The share of the rates that rests on the starter rates, from 0 to 1.")
    model = serializers.IntegerField(source="model.pk", allow_null=True, help_text="Null for the starter rates.")


class DeteriorationViewSet(mixins.RetrieveModelMixin, ScopedViewSet):
    """The chance that a slope is at grade C or worse in 1, 5 and 10 years, if no works are done."""

    queryset = Slope.objects.filter(retired=False)
    serializer_class = RepairOutlookSerializer
    lookup_field, lookup_value_regex = "code", ANY_CODE

    def retrieve(self, request: Request, *args: object, **kwargs: object) -> Response:
        from scoring.services.repair_outlook import repair_outlook

        try:
            return Response(self.get_serializer(repair_outlook(self.get_object())).data)
        except ValidationError as damaged:
            raise Conflict(damaged.messages[0]) from damaged
