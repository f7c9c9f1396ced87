from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from maintenance.api.serializers import money_field
from maintenance.forecast_pages import csv_download
from maintenance.models import Forecast
from maintenance.services import forecasts
from maintenance.services.forecast_results import word_note, word_steady
from slopeasset.accounts.access import user_of
from slopeasset.common.api.files import AnyAccept
from slopeasset.common.api.jobs import JobSerializer
from slopeasset.common.api.serializers import ModelSerializer, ScopedField, Serializer, validated
from slopeasset.common.api.views import ReadViewSet
from slopes.api.fields import DistrictField
from slopes.models import Route


class BudgetForecastSerializer(ModelSerializer):
    years = serializers.IntegerField(source="asked.years")
    budgets = serializers.ListField(source="asked.budgets", child=serializers.FloatField())
    warnings = serializers.SerializerMethodField(help_text="The results' `steady` and `notes`, in words.")

    class Meta:
        model = Forecast
        fields = ["id", "made_at", "district", "route", "years", "budgets", "warnings", "results"]

    def get_warnings(self, forecast: Forecast) -> list[str]:
        steady = forecast.results["steady"]
        return [*([word_steady(steady)] if steady else []), *map(word_note, forecast.results["notes"])]


class NewBudgetForecastSerializer(Serializer):
    budgets = serializers.ListField(child=money_field(), default=list, help_text="Each is spent every year.")
    years = serializers.IntegerField(default=forecasts.USUAL_YEARS)
    hold_steady = serializers.BooleanField(default=False, help_text="Also find the budget that holds it steady.")
    discount = serializers.FloatField(default=forecasts.DISCOUNT, help_text="Per cent a year.")
    district = DistrictField(required=False)
    route = ScopedField(Route, "name", required=False)


class ForecastViewSet(ReadViewSet):
    """Your forecasts, newest first: what the network would come to at each yearly budget."""

    queryset = Forecast.objects.order_by("-pk")
    serializer_class = BudgetForecastSerializer

    @extend_schema(request=NewBudgetForecastSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Start one for your districts, as a job. The job's `result_url` ends with the forecast's id and `/change/`."""
        job = forecasts.start_forecast(user_of(request), **validated(NewBudgetForecastSerializer, request))
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def csv(self, request: Request, pk: str) -> HttpResponse:
        """Every figure of every scenario and year, with its range."""
        return csv_download(self.get_object())
