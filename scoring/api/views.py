from collections.abc import Callable

from django.db import IntegrityError
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from scoring.api import filtersets, rule_serializers, serializers
from scoring.engine.progress import OutOfTime, time_limit
from scoring.models import Case, Flag, Run, RunError, Score, ScoreChange, TrainedModel
from scoring.services import flags
from scoring.services.rules import required_factors, rule_set_in_use
from scoring.services.training import registry
from scoring.services.training.jobs import start_training
from scoring.tasks import start_run
from slopeasset.accounts.access import ENGINEERS, require, user_of
from slopeasset.common.api.errors import Conflict
from slopeasset.common.api.jobs import JobSerializer
from slopeasset.common.api.serializers import validated, validated_rows
from slopeasset.common.api.views import ANY_CODE, ReadViewSet, WriteViewSet
from slopes.models import CrossSection, JointSurvey, RuleSet

# Each keeps a request to a few seconds. The `assess` command takes more.
MOST_SLOPES = 10_000
MOST_SECTIONS = 100
SECONDS_TO_ASSESS = 20


class ScoreViewSet(ReadViewSet):
    """The risk list, worst first. A null figure was not worked out, which never means that it is good."""

    queryset = Score.objects.select_related("slope", "basis__rule_set")
    serializer_class = serializers.ScoreSerializer
    filterset_class = filtersets.ScoreFilter
    lookup_field, lookup_url_kwarg, lookup_value_regex = "slope__code", "code", ANY_CODE


class ScoreChangeViewSet(ReadViewSet):
    """Each score as it stood after a change, newest first."""

    queryset = ScoreChange.objects.select_related("slope", "basis__rule_set").order_by("-pk")
    serializer_class = serializers.ScoreChangeSerializer
    filterset_class = filtersets.ScoreChangeFilter


class FlagViewSet(ReadViewSet):
    """Causes for which slopes need measures, newest first. Only scoring opens one."""

    queryset = Flag.objects.select_related("slope").order_by("-pk")
    serializer_class = serializers.FlagSerializer
    filterset_class = filtersets.FlagFilter
    roles = {"clear": ENGINEERS}

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def acknowledge(self, request: Request, pk: str) -> Response:
        """Say that somebody has seen it."""
        return Response(serializers.FlagSerializer(flags.acknowledge(self.get_object())).data)

    @extend_schema(request=serializers.DeferralSerializer)
    @action(detail=True, methods=["post"])
    def defer(self, request: Request, pk: str) -> Response:
        """Put it off. It opens again on that day, or sooner if the slope gets worse."""
        flag = flags.defer(self.get_object(), **validated(serializers.DeferralSerializer, request))
        return Response(serializers.FlagSerializer(flag).data)

    @extend_schema(request=serializers.FlagClearingSerializer)
    @action(detail=True, methods=["post"])
    def clear(self, request: Request, pk: str) -> Response:
        """As an engineer, clear a stability flag that is held open though its cause is no longer seen."""
        flag = flags.clear(self.get_object(), **validated(serializers.FlagClearingSerializer, request))
        return Response(serializers.FlagSerializer(flag).data)


class RunViewSet(ReadViewSet):
    """Passes over every slope, newest first."""

    queryset = Run.objects.all()
    serializer_class = serializers.RunSerializer
    filterset_fields = ["trigger", "status"]

    @extend_schema(request=None, responses={202: serializers.RunSerializer})
    def create(self, request: Request) -> Response:
        """Score every slope, as the nightly run does. It is a conflict while another run is under way."""
        if (run := start_run(Run.Trigger.ON_DEMAND, user_of(request))) is None:
            raise Conflict(_("A run is already under way."))
        return Response(self.get_serializer(run).data, status.HTTP_202_ACCEPTED)


class RunErrorViewSet(ReadViewSet):
    """Slopes that a run could not score, with the cause."""

    queryset = RunError.objects.select_related("slope").order_by("-pk")
    serializer_class = serializers.RunErrorSerializer
    filterset_class = filtersets.RunErrorFilter


class RulesViewSet(viewsets.ViewSet):
    """The rule set in use, with the values at which each indicator's grades B, C and D begin."""

    @extend_schema(responses=rule_serializers.RuleSetSerializer)
    def list(self, request: Request) -> Response:
        rule_set = rule_set_in_use()
        return Response(
            rule_serializers.RuleSetSerializer(rule_set, context={"required": required_factors(rule_set)}).data
        )


class CaseViewSet(WriteViewSet):
    """Slopes whose outcome is known, which the models learn from."""

    queryset = Case.objects.order_by("pk")
    serializer_class = serializers.CaseSerializer
    filterset_fields = ["code", "status", "family", "retired"]

    @extend_schema(request=None, responses=serializers.GatheredSerializer)
    @action(detail=False, methods=["post"], url_path="from-register")
    def from_register(self, request: Request) -> Response:
        """Make a case of each slope that has failed or been assessed."""
        from scoring.services.training.register_cases import cases_from_register

        require(request.user, "change", Case)  # what this adds reaches every district
        return Response(cases_from_register()._asdict())


class TrainedModelViewSet(ReadViewSet):
    """Trained models, newest first. Until one is promoted for stability, the starter model is in use."""

    queryset = TrainedModel.objects.order_by("-pk")
    serializer_class = serializers.TrainedModelSerializer
    filterset_fields = ["method", "task"]

    @extend_schema(request=serializers.TrainingSerializer, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Start training, as a job."""
        require(request.user, "change", TrainedModel)  # what this adds reaches every district
        job = start_training(validated(serializers.TrainingSerializer, request)["method"], user_of(request))
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(detail=True, methods=["post"])
    def preview(self, request: Request, pk: str) -> Response:
        """Start counting the slopes that would gain or lose a flag. The counts appear as the model's `preview`."""
        job = registry.start_preview(self.get_object(), user_of(request))
        return Response(JobSerializer(job).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def promote(self, request: Request, pk: str) -> Response:
        """Put the model in use. One that changes scores must have been previewed within a day."""
        registry.promote(self.get_object())
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="roll-back")
    def roll_back(self, request: Request, pk: str) -> Response:
        """Go back to what was in use before this model."""
        registry.roll_back(self.get_object())
        return self.retrieve(request)


class AssessViewSet(viewsets.ViewSet):
    @extend_schema(
        request=serializers.UnregisteredSlopeSerializer(many=True), responses=serializers.AssessedSerializer(many=True)
    )
    @action(detail=False, methods=["post"])
    def slopes(self, request: Request) -> Response:
        """The stability of up to 10,000 slopes, by the rules and model in use. Nothing is stored."""
        from scoring.services.assess import assess_slopes

        rows = validated_rows(serializers.UnregisteredSlopeSerializer, request, MOST_SLOPES)
        return _answer(assess_slopes, [{"code": str(number)} | row for number, row in enumerate(rows, 1)])

    @extend_schema(
        request={"application/json": {"type": "array", "items": {"type": "object"}, "maxItems": MOST_SECTIONS}},
        responses=serializers.AssessedSerializer(many=True),
    )
    @action(detail=False, methods=["post"])
    def sections(self, request: Request) -> Response:
        """The stability of up to 100 cross-sections, written as for the `assess` command. Nothing is stored."""
        from scoring.services.assess import assess_sections

        if isinstance(request.data, list) and len(request.data) > MOST_SECTIONS:
            raise exceptions.ValidationError(_("Give at most %(limit)s sections at a time.") % {"limit": MOST_SECTIONS})
        return _answer(assess_sections, request.data)


def _answer(assess: Callable[..., object], given: object) -> Response:
    from scoring.services.training.in_use import models_in_use

    try:
        with time_limit(SECONDS_TO_ASSESS):
            results = assess(given, RuleSet.in_use(), models_in_use())
    except OutOfTime as error:
        message = _("These take too long for one request. Send fewer, or use the assess command.")
        raise exceptions.ValidationError(message) from error
    return Response(serializers.AssessedSerializer(results, many=True).data)


class CrossSectionViewSet(WriteViewSet):
    """A slope has at most one. Writing it re-scores the slope; `geometry` is always replaced whole."""

    queryset = CrossSection.objects.select_related("slope").order_by("pk")
    serializer_class = serializers.CrossSectionSerializer
    filterset_class = filtersets.CrossSectionFilter

    def perform_create(self, serializer: BaseSerializer) -> None:
        try:
            serializer.save()
        except IntegrityError as error:
            raise Conflict(_("This slope already has a cross-section. Change that one.")) from error


class JointSurveyViewSet(WriteViewSet):
    """A rock face's joint sets. A slope has at most one survey. Writing it re-scores the slope."""

    queryset = JointSurvey.objects.select_related("slope").order_by("pk")
    serializer_class = serializers.JointSurveySerializer
    filterset_class = filtersets.JointSurveyFilter

    def perform_create(self, serializer: BaseSerializer) -> None:
        try:
            serializer.save()
        except IntegrityError as error:
            raise Conflict(_("This slope already has a joint survey. Change that one.")) from error
