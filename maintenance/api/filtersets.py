from django import forms
from django.db.models import QuerySet
from django_filters import ChoiceFilter, NumberFilter
from django_filters.rest_framework import BooleanFilter, FilterSet
from drf_spectacular.utils import extend_schema_field

from maintenance.choices import Stage, Whose
from maintenance.models import Patrol, Visit, WorkOrder
from maintenance.models.measures import need_choices
from maintenance.models.orders import WorkOrderQuerySet
from slopeasset.accounts.access import user_of
from slopeasset.common.api.filtersets import SlopeRecordFilter


@extend_schema_field(int)
class IdFilter(NumberFilter):
    field_class = forms.IntegerField


class WorkOrderFilter(SlopeRecordFilter):
    programme = IdFilter("programme__id")
    upkeep_round = IdFilter("upkeep_rounds__id")
    need = ChoiceFilter(choices=need_choices)
    stage = ChoiceFilter(choices=Stage.choices, method="at_stage")
    whose = ChoiceFilter(choices=Whose.choices, method="held")

    class Meta:
        model = WorkOrder
        fields = ["status"]

    def at_stage(self, queryset: WorkOrderQuerySet, name: str, stage: str) -> QuerySet:
        return queryset.at_stage(stage)

    def held(self, queryset: WorkOrderQuerySet, name: str, whose: str) -> QuerySet:
        return queryset.held(whose, user_of(self.request))


class CalledVisitFilter(SlopeRecordFilter):
    round = IdFilter("round__id")

    class Meta:
        model = Visit
        fields = ["status", "purpose"]


class PatrolFilter(FilterSet):
    awaiting_me = BooleanFilter(method="awaiting", help_text="Those that are out, and that you were called to make.")

    class Meta:
        model = Patrol
        fields = ["withdrawn"]

    def awaiting(self, queryset: QuerySet, name: str, is_awaiting: bool) -> QuerySet:
        theirs = Patrol.objects.out().filter(assignee=user_of(self.request))
        return queryset.filter(pk__in=theirs) if is_awaiting else queryset.exclude(pk__in=theirs)
