from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from scoring.models import Backtest
from scoring.services.backtests.jobs import start_backtest
from slopeasset.accounts.access import user_of
from slopeasset.common.api.jobs import JobSerializer
from slopeasset.common.api.serializers import ModelSerializer, Serializer, validated
from slopeasset.common.api.views import ReadViewSet
from slopes.models import RuleSet


class BacktestSerializer(ModelSerializer):
    rule_set = serializers.CharField(source="rule_set.name")
    draft = serializers.CharField(source="draft.name", allow_null=True)

    class Meta:
        model = Backtest
        fields = ["id", "made_at", "as_of", "until", "rule_set", "draft", "results"]


class NewBacktestSerializer(Serializer):
    as_of = serializers.DateField()
    years = serializers.IntegerField(required=False, allow_null=True, help_text="By default, until today.")
    draft = serializers.SlugRelatedField(
        "name", queryset=RuleSet.objects.all(), required=False, allow_null=True, help_text="A rule set to compare."
    )


class BacktestViewSet(ReadViewSet):
    """Your back-tests, newest first: the list as it would have stood on a past day, against later failures."""

    queryset = Backtest.objects.select_related("rule_set", "draft").order_by("-pk")
    serializer_class = BacktestSerializer
    filterset_fields = ["as_of"]

    @extend_schema(request=NewBacktestSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Start one for your districts, as a job."""
        job = start_backtest(user_of(request), **validated(NewBacktestSerializer, request))
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)
