"""Storm advice, closures and patrols."""

from collections.abc import Callable

from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from maintenance.api.filtersets import PatrolFilter
from maintenance.api.serializers import PersonField
from maintenance.models import Closure, Patrol
from maintenance.services import closures, patrols, storm_board
from maintenance.storm_forms import LONGEST_REASON
from monitoring.choices import RainLevel
from slopeasset.accounts.access import FIELD_STAFF, user_of
from slopeasset.accounts.models import User
from slopeasset.common.api.serializers import ModelSerializer, Moment, ScopedIdField, Serializer, validated
from slopeasset.common.api.views import ReadViewSet, ScopedViewSet
from slopes.models import Stretch


def _person() -> serializers.SlugRelatedField:
    return serializers.SlugRelatedField[User](slug_field="username", read_only=True, allow_null=True)


class RainAdviceSerializer(Serializer):
    level = serializers.ChoiceField(RainLevel.choices)
    time = Moment(help_text="When the level was, or will be, first reached.")
    why = serializers.CharField()


class StormPlaceSerializer(Serializer):
    stretch = serializers.IntegerField(source="stretch.pk", allow_null=True, help_text="Null for a gauge by itself.")
    name = serializers.CharField(source="__str__")
    gauge = serializers.CharField(source="outlook.gauge.code", allow_null=True)
    is_known = serializers.BooleanField(help_text="If false, readings are lacking, and a null `now` does not mean dry.")
    now = RainAdviceSerializer(allow_null=True)
    forecast = RainAdviceSerializer(source="ahead", allow_null=True)
    forecast_is_stale = serializers.BooleanField(source="outlook.forecast.is_stale", allow_null=True)
    dry_hours = serializers.FloatField(source="outlook.dry_hours", allow_null=True)
    closure = serializers.IntegerField(source="closure.pk", allow_null=True)
    patrol = serializers.IntegerField(source="patrol.pk", allow_null=True)


@extend_schema_serializer(many=False)
class StormAdviceSerializer(Serializer):
    results = StormPlaceSerializer(many=True)


class StormAdviceViewSet(ScopedViewSet):
    queryset = Stretch.objects.all()
    serializer_class = StormAdviceSerializer
    pagination_class = None
    filter_backends = ()

    def list(self, request: Request) -> Response:
        """What the storm page shows: each stretch, and each gauge that none names, the most pressing first."""
        return Response(StormAdviceSerializer({"results": storm_board.places(user_of(request))}).data)


class ClosureSerializer(ModelSerializer):
    closed_by = _person()
    reopened_by = _person()
    hours = serializers.FloatField(help_text="So far, while it is closed.")
    advice = serializers.CharField(allow_blank=True, help_text="The level that was advised when it was closed.")
    shortfalls = serializers.ListField(child=serializers.ChoiceField(Closure.Shortfall.choices))

    class Meta:
        model = Closure
        fields = "__all__"


class ReopeningSerializer(Serializer):
    reason = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_REASON)
    at = Moment(required=False, help_text="Now, if it is not given.")


class ClosingSerializer(ReopeningSerializer):
    stretch = ScopedIdField(queryset=Stretch.objects.all())


class MistakeSerializer(Serializer):
    reason = serializers.CharField(max_length=LONGEST_REASON)


class ClosureTimesSerializer(MistakeSerializer):
    closed_at = Moment()
    reopened_at = Moment(allow_null=True, help_text="Null if the stretch is still closed.")


class StretchLogViewSet(ReadViewSet):
    def start(self, workflow: Callable[..., Closure | Patrol], body: type[Serializer]) -> Response:
        record = workflow(user=user_of(self.request), **validated(body, self.request))
        return Response(self.get_serializer(record).data, status=status.HTTP_201_CREATED)

    def run(self, workflow: Callable[..., Closure | Patrol], body: type[Serializer]) -> Response:
        record = workflow(self.get_object(), user_of(self.request), **validated(body, self.request))
        return Response(self.get_serializer(record).data)


class ClosureViewSet(StretchLogViewSet):
    """Closures of stretches, newest first, each with its hours."""

    queryset = Closure.objects.select_related("closed_by", "reopened_by").order_by("-pk")
    serializer_class = ClosureSerializer
    filterset_fields = ["withdrawn"]

    @extend_schema(request=ClosingSerializer, responses={201: ClosureSerializer})
    def create(self, request: Request) -> Response:
        """Log that a stretch is closed."""
        return self.start(closures.close, ClosingSerializer)

    @extend_schema(request=ReopeningSerializer)
    @action(detail=True, methods=["post"])
    def reopen(self, request: Request, pk: str) -> Response:
        """Log the reopening. Before three dry hours and a patrol, it needs a reason."""
        return self.run(closures.reopen, ReopeningSerializer)

    @extend_schema(request=ClosureTimesSerializer)
    @action(detail=True, methods=["post"])
    def correct(self, request: Request, pk: str) -> Response:
        """Put the times right, or undo a reopening."""
        return self.run(closures.correct, ClosureTimesSerializer)

    @extend_schema(request=MistakeSerializer)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: str) -> Response:
        """Withdraw a closure that never happened."""
        return self.run(closures.withdraw, MistakeSerializer)


class PatrolSerializer(ModelSerializer):
    stretch_name = serializers.CharField(source="stretch")
    assignee = _person()
    called_by = _person()
    reported_by = _person()

    class Meta:
        model = Patrol
        fields = "__all__"


class PatrolCallSerializer(Serializer):
    stretch = ScopedIdField(queryset=Stretch.objects.all())
    assignee = PersonField()


class PatrolReportSerializer(Serializer):
    finding = serializers.ChoiceField(Patrol.Finding.choices)
    notes = serializers.CharField(required=False, allow_blank=True, max_length=LONGEST_REASON)


class PatrolViewSet(StretchLogViewSet):
    """Patrols of stretches, newest first."""

    queryset = Patrol.objects.select_related("stretch__route", "assignee", "called_by", "reported_by").order_by("-pk")
    serializer_class = PatrolSerializer
    filterset_class = PatrolFilter
    roles = {"report": FIELD_STAFF}

    @extend_schema(request=PatrolCallSerializer, responses={201: PatrolSerializer})
    def create(self, request: Request) -> Response:
        """Call a patrol."""
        return self.start(patrols.call, PatrolCallSerializer)

    @extend_schema(request=PatrolReportSerializer)
    @action(detail=True, methods=["post"])
    def report(self, request: Request, pk: str) -> Response:
        """Report what the patrol found. An inspector may report their own."""
        return self.run(patrols.report, PatrolReportSerializer)

    @extend_schema(request=MistakeSerializer)
    @action(detail=True, methods=["post"])
    def withdraw(self, request: Request, pk: str) -> Response:
        """Call the patrol off, or take back its report."""
        return self.run(patrols.withdraw, MistakeSerializer)
