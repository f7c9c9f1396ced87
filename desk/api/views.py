from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from desk.services.figures import Figures
from maintenance.api.losses import YearlyLossSerializer
from slopeasset.accounts.access import require, user_of
from slopes.models import Slope


class TotalLossSerializer(YearlyLossSerializer):
    slopes = serializers.IntegerField()
    repair = serializers.FloatField(help_text="A year, as are `closure` and `harm`.")
    closure = serializers.FloatField()
    harm = serializers.FloatField()
    gaps = serializers.DictField(child=serializers.IntegerField(), help_text="How many slopes lack each figure.")


@extend_schema_serializer(many=False)
class CountedLossSerializer(serializers.Serializer):
    total = TotalLossSerializer(source="yearly_loss", allow_null=True, help_text="Null until a slope is counted.")
    counted_at = serializers.DateTimeField(
        source="recount.counted_at", default=None, allow_null=True, help_text="Null if it was counted for this request."
    )


class LossTotalViewSet(viewsets.ViewSet):
    """What failures are expected to cost in a year, in your districts."""

    @extend_schema(responses=CountedLossSerializer)
    def list(self, request: Request) -> Response:
        require(request.user, "view", Slope)
        return Response(CountedLossSerializer(Figures(user_of(request))).data)
