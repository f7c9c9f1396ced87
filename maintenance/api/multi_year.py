from functools import cached_property

from django.db.models import QuerySet
from django.http import HttpResponse
from django_filters import ChoiceFilter
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from maintenance.api.filtersets import IdFilter
from maintenance.api.serializers import OrderOwnerField, ProgrammeSerializer, money_field, total_field
from maintenance.choices import Funding
from maintenance.models import MultiYearProgramme, ProgrammeItem
from maintenance.models.multi_year import MOST_YEARS
from maintenance.services.multi_year import saving
from maintenance.services.multi_year.summary import Summary, Wording, items_seen_by
from slopeasset.accounts.access import MANAGERS, user_of
from slopeasset.common.api.files import AnyAccept
from slopeasset.common.api.filtersets import SlopeRecordFilter
from slopeasset.common.api.serializers import ModelSerializer, ScopedField, Serializer, validated
from slopeasset.common.api.views import ReadViewSet, WriteViewSet
from slopeasset.common.bulk import among
from slopeasset.common.types import Values
from slopes.api.fields import DistrictField
from slopes.models import Route


class MustDoSerializer(Serializer):
    slope = serializers.CharField()
    by_year = serializers.IntegerField(required=False, allow_null=True)


class MultiYearListSerializer(ModelSerializer):
    district = DistrictField(required=False, allow_null=True, help_text="Null is all, for those who see all.")
    route = ScopedField(Route, "name", required=False, allow_null=True)
    budgets = serializers.ListField(child=money_field(), min_length=1, max_length=MOST_YEARS)
    made_by = serializers.CharField(source="made_by.username", read_only=True)
    state = serializers.ChoiceField(MultiYearProgramme.State.choices, read_only=True)

    class Meta:
        model = MultiYearProgramme
        fields = ["id", "name", "district", "route", "first_year", "budgets", "neighbours_within", "made_by"]
        fields += ["state", "version", "planned_at"]
        read_only_fields = ["version", "planned_at"]


class MultiYearSerializer(MultiYearListSerializer):
    must_do = MustDoSerializer(many=True, required=False, source="must_do_seen")

    class Meta(MultiYearListSerializer.Meta):
        fields = [*MultiYearListSerializer.Meta.fields, "must_do"]

    def to_representation(self, programme: MultiYearProgramme) -> Values:
        seen = saving.must_do_seen_by(programme, user_of(self.context["request"]))
        return super().to_representation(programme) | {"must_do": [{"slope": code, "by_year": by} for code, by in seen]}

    def create(self, values: Values) -> MultiYearProgramme:
        return self.update(MultiYearProgramme(), values)

    def update(self, programme: MultiYearProgramme, values: Values) -> MultiYearProgramme:
        if "must_do_seen" in values:
            # In a PATCH, DRF lets even a nested field be left out.
            values["must_do"] = [(one.get("slope", ""), one.get("by_year")) for one in values.pop("must_do_seen")]
        return saving.save(programme, user_of(self.context["request"]), **values)


class TotalsSerializer(Serializer):
    items = serializers.IntegerField()
    cost = total_field(allow_null=True, help_text="Null if they are unpriced.")
    set_up_saved = total_field()
    loss_saved = serializers.FloatField(help_text="Expected, and discounted, over the next 40 years.")
    loss_assumed = serializers.FloatField(help_text="The share of the loss saved that rests on assumed figures.")
    is_example = serializers.BooleanField(help_text="Some price is an example.")


class ProgrammeYearSerializer(Serializer):
    year = serializers.IntegerField()
    budget = total_field()
    totals = TotalsSerializer()
    accepted = serializers.IntegerField(
        source="accepted.pk", allow_null=True, help_text="Its orders are at `work-orders/?programme=` this."
    )


class SummarySerializer(Serializer):
    state = serializers.ChoiceField(MultiYearProgramme.State.choices, source="programme.state")
    version = serializers.IntegerField(source="programme.version")
    error = serializers.CharField(source="programme.job.error", default="", help_text="Why planning failed.")
    years = ProgrammeYearSerializer(many=True)
    in_all = TotalsSerializer()
    left_out = serializers.DictField(child=TotalsSerializer(), help_text="`unfunded`, `unpriced` and `deferred`.")
    changed = serializers.CharField(help_text="Why it must be planned again before a year is accepted, or blank.")
    why_nothing = serializers.CharField(help_text="Why it funds nothing, or blank.")
    warnings = serializers.ListField(child=serializers.CharField())


class AcceptYearSerializer(Serializer):
    year = serializers.IntegerField(min_value=2000, max_value=3000)
    version = serializers.IntegerField(help_text="Of the plan that you have seen.")
    owner = OrderOwnerField()
    deadline = serializers.DateField(required=False)


class MultiYearViewSet(WriteViewSet):
    """Programmes of several years. Saving or changing one has it planned by a job: wait for `state` to be `planned`."""

    queryset = MultiYearProgramme.objects.select_related("district", "route", "made_by", "job").order_by("-pk")
    filterset_fields = ["is_withdrawn"]
    roles = {"accept": MANAGERS}

    def get_serializer_class(self) -> type[serializers.Serializer]:
        return MultiYearListSerializer if self.action == "list" else MultiYearSerializer

    @extend_schema(responses=SummarySerializer)
    @action(detail=True)
    def summary(self, request: Request, pk: str) -> Response:
        """Each year's spending against its budget, what is left out, and warnings. See `programme-items/` too."""
        return Response(SummarySerializer(Summary(self.get_object(), user_of(request))).data)

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    @action(detail=True, content_negotiation_class=AnyAccept)
    def csv(self, request: Request, pk: str) -> HttpResponse:
        """Every item, by year."""
        return Summary(self.get_object(), user_of(request)).csv_download()

    @extend_schema(request=None, responses={202: MultiYearSerializer})
    @action(["post"], detail=True)
    def plan(self, request: Request, pk: str) -> Response:
        """Plan again the years that are not yet accepted."""
        saving.plan_again(self.get_object(), user_of(request))
        return Response(self.get_serializer(self.get_object()).data, status.HTTP_202_ACCEPTED)

    @extend_schema(request=AcceptYearSerializer, responses={200: ProgrammeSerializer, 201: ProgrammeSerializer})
    @action(["post"], detail=True)
    def accept(self, request: Request, pk: str) -> Response:
        """Raise one year's work orders. A repeat answers 200, and raises none."""
        from maintenance.services.multi_year.accepting import accept  # late, as it loads the solver

        programme = self.get_object()
        accepted, is_new = accept(programme, user=user_of(request), **validated(AcceptYearSerializer, request))
        return Response(ProgrammeSerializer(accepted).data, status.HTTP_201_CREATED if is_new else status.HTTP_200_OK)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def withdraw(self, request: Request, pk: str) -> Response:
        saving.set_withdrawn(self.get_object(), user_of(request), True)
        return self.retrieve(request)

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def restore(self, request: Request, pk: str) -> Response:
        """Bring back a programme that was withdrawn."""
        saving.set_withdrawn(self.get_object(), user_of(request), False)
        return self.retrieve(request)


class ItemLineSerializer(Serializer):
    need = serializers.CharField()
    measure = serializers.CharField(source="__str__")
    quantity = serializers.FloatField(allow_null=True)
    unit = serializers.CharField()
    cost = total_field(allow_null=True)


class ProgrammeItemSerializer(ModelSerializer):
    slope = serializers.CharField(source="slope.code")
    lines = serializers.SerializerMethodField()
    set_up_saved = total_field(source="shared")
    together_with = serializers.SerializerMethodField(help_text="The slope that names its group of neighbours.")
    loss_assumed = serializers.FloatField(source="assumed")

    class Meta:
        model = ProgrammeItem
        fields = ["id", "programme", "slope", "year", "outcome", "is_urgent", "must_do", "by_year", "deferred_until"]
        fields += ["lines", "cost", "allowance", "set_up_saved", "together_with", "is_example", "loss_saved"]
        fields += ["loss_assumed"]

    @cached_property
    def wording(self) -> Wording:
        """Made once for a whole page."""
        shown = self.root.instance or []
        ids = [item.pk for item in ([shown] if isinstance(shown, ProgrammeItem) else shown)]
        return Wording(user_of(self.context["request"]), ProgrammeItem.objects.filter(pk__in=among(ids)))

    @extend_schema_field(ItemLineSerializer(many=True))
    def get_lines(self, item: ProgrammeItem) -> list[Values]:
        return list(ItemLineSerializer(self.wording.lines(item), many=True).data)

    def get_together_with(self, item: ProgrammeItem) -> str | None:
        return self.wording.together_with(item)


class ItemFilter(SlopeRecordFilter):
    programme = IdFilter("programme__id")
    year = IdFilter()
    outcome = ChoiceFilter(choices=Funding.choices)


class ItemViewSet(ReadViewSet):
    """The items of programmes of several years, worst slope first. Planning again replaces those not yet accepted."""

    queryset = ProgrammeItem.objects.all()
    serializer_class = ProgrammeItemSerializer
    filterset_class = ItemFilter

    def get_queryset(self) -> QuerySet[ProgrammeItem]:
        if getattr(self, "swagger_fake_view", False):
            return ProgrammeItem.objects.none()
        return items_seen_by(user_of(self.request)).select_related("slope").order_by("pk")
