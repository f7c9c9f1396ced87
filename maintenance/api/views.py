from django.core import signing
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from maintenance.api import filtersets, serializers
from maintenance.models import Measure, Programme, Round, Visit, WorkOrder
from maintenance.services import agenda, ordering, orders, visits
from slopeasset.accounts.access import OFFICE_STAFF, require, user_of
from slopeasset.common.api.pagination import PageRequest
from slopeasset.common.api.serializers import validated
from slopeasset.common.api.views import ReadViewSet, ScopedViewSet, WriteViewSet


class MeasureViewSet(WriteViewSet):
    """The catalogue of measures. A null unit cost means unpriced."""

    queryset = Measure.objects.all()
    serializer_class = serializers.MeasureSerializer
    filterset_fields = ["need", "retired"]

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if self.action == "create":
            require(request.user, "change", Measure)  # a new price reaches every district


class WorkOrderViewSet(WriteViewSet):
    """Work orders. Finishing one calls for evidence, and only that clears its flag."""

    queryset = WorkOrder.objects.with_state().select_related("slope", "measure", "owner")
    serializer_class = serializers.WorkOrderSerializer
    filterset_class = filtersets.WorkOrderFilter

    @extend_schema(
        request=serializers.NewOrdersSerializer, responses=dict.fromkeys((200, 201), serializers.OrderedSerializer)
    )
    def create(self, request: Request) -> Response:
        """Order one measure on these slopes, or all that they call for. A repeat answers 200, and says so."""
        count, left_out = ordering.order_on_slopes(**validated(serializers.NewOrdersSerializer, request))
        answer = {"count": count, "detail": left_out} if left_out else {"count": count}
        return Response(answer, status.HTTP_201_CREATED if count else status.HTTP_200_OK)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def start(self, request: Request, pk: str) -> Response:
        return self._shown(orders.start(self.get_object()))

    @extend_schema(request=serializers.FinishSerializer)
    @action(["post"], detail=True)
    def finish(self, request: Request, pk: str) -> Response:
        return self._shown(orders.finish(self.get_object(), **validated(serializers.FinishSerializer, request)))

    @extend_schema(request=serializers.ReasonSerializer)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        return self._shown(orders.cancel(self.get_object(), **validated(serializers.ReasonSerializer, request)))

    @extend_schema(request=serializers.ReasonSerializer)
    @action(["post"], detail=True)
    def reopen(self, request: Request, pk: str) -> Response:
        """Undo a mistaken finish or acceptance, with its re-inspection and the slope's `stabilised_on`."""
        return self._shown(orders.reopen(self.get_object(), **validated(serializers.ReasonSerializer, request)))

    def _shown(self, order: WorkOrder) -> Response:
        return Response(self.get_serializer(self.get_queryset().get(pk=order.pk)).data)


class ProgrammeViewSet(ReadViewSet):
    """The programmes that you have accepted."""

    queryset = Programme.objects.order_by("-pk")
    serializer_class = serializers.ProgrammeSerializer
    roles = {"plan": OFFICE_STAFF}

    @extend_schema(request=serializers.BudgetSerializer, responses=serializers.PlanSerializer)
    @action(["post"], detail=False)
    def plan(self, request: Request) -> Response:
        """The measures that remove the most risk within a budget. Nothing is ordered."""
        from maintenance.services.programme import plan_for  # late, as it loads the solver

        planned = plan_for(user_of(request), **validated(serializers.BudgetSerializer, request))
        return Response(serializers.PlanSerializer(planned).data)

    @extend_schema(request=serializers.AcceptanceSerializer, responses={201: serializers.ProgrammeSerializer})
    def create(self, request: Request) -> Response:
        """Accept a plan, and raise its work orders."""
        from maintenance.services.programme import accept, plan_for

        asked = validated(serializers.AcceptanceSerializer, request)
        fingerprint, owner, deadline = asked.pop("fingerprint"), asked.pop("owner"), asked.pop("deadline", None)
        accepted = accept(plan_for(user_of(request), **asked), fingerprint, user_of(request), owner, deadline)
        return Response(serializers.ProgrammeSerializer(accepted).data, status.HTTP_201_CREATED)


class MyVisitViewSet(ScopedViewSet):
    """Each slope whose visit is assigned to you or to nobody: emergencies, then those due, then 30 days ahead."""

    queryset = Visit.objects.all()
    serializer_class = serializers.MyVisitSerializer

    def list(self, request: Request) -> Response:
        self.filter_queryset(self.get_queryset())  # refuses unknown parameters
        asked = PageRequest(data=request.query_params)
        asked.is_valid(raise_exception=True)
        size, signer = asked.validated_data["page_size"], signing.Signer(salt=request.path)
        try:
            skip = signer.unsign_object(asked.validated_data.get("cursor") or signer.sign_object(0))
        except signing.BadSignature as error:
            raise exceptions.ValidationError({"cursor": [_("This is not a cursor of this list.")]}) from error
        stops = agenda.my_visits(user_of(request), size + 1, skip)
        following = replace_query_param(request.build_absolute_uri(), "cursor", signer.sign_object(skip + size))
        results = serializers.MyVisitSerializer(stops[:size], many=True).data
        return Response({"next": following if len(stops) > size else None, "results": results})

    @extend_schema(request=serializers.AssignmentSerializer, responses=serializers.Counted)
    @action(["post"], detail=False)
    def assign(self, request: Request) -> Response:
        """Give the next visit of each slope to one person, or to nobody."""
        return Response({"count": visits.assign_visits(**validated(serializers.AssignmentSerializer, request))})


class CalledVisitViewSet(ReadViewSet):
    """Visits that were called for or assigned, whoever has them. The slope's inspection closes one."""

    queryset = Visit.objects.with_holder().select_related("slope", "inspection")
    serializer_class = serializers.CalledVisitSerializer
    filterset_class = filtersets.CalledVisitFilter

    @extend_schema(request=None, responses=serializers.Counted)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        return Response({"count": visits.cancel_visits(Visit.objects.filter(pk=self.get_object().pk))})


class RoundViewSet(ReadViewSet):
    """Rounds of visits, with their progress in your districts."""

    queryset = Round.objects.all()
    serializer_class = serializers.RoundSerializer

    def get_queryset(self) -> QuerySet[Round]:
        return visits.with_progress(super().get_queryset(), self.request.user).order_by("-pk")

    @extend_schema(
        request=serializers.NewRoundSerializer, responses=dict.fromkeys((200, 201), serializers.RoundSerializer)
    )
    def create(self, request: Request) -> Response:
        """Call a round. Repeating it calls nothing twice, and answers 200 with the same round."""
        called = visits.call_round(user=user_of(request), **validated(serializers.NewRoundSerializer, request))
        shown = serializers.RoundSerializer(self.get_queryset().get(pk=called.round.pk)).data
        return Response(shown, status.HTTP_201_CREATED if called.is_new else status.HTTP_200_OK)
