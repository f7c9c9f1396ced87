from datetime import datetime

import django_filters
from django.db.models import Exists, OuterRef, Q, QuerySet

from inspections.models import Inspection, NewSlope
from inspections.models.checklist import known_items
from slopeasset.common.api.filtersets import MomentFilter, SlopeRecordFilter


class DatedFilter(SlopeRecordFilter):
    date_from = django_filters.DateFilter("date", "gte")
    date_to = django_filters.DateFilter("date", "lte")


class IncidentFilter(DatedFilter):
    unresolved = django_filters.BooleanFilter(method="filter_unresolved", help_text="Neither resolved nor withdrawn.")
    reported_by = django_filters.CharFilter("reported_by__username")

    def filter_unresolved(self, rows: QuerySet, name: str, wanted: bool) -> QuerySet:
        unresolved = Q(resolved_on=None, withdrawn_at=None)
        return rows.filter(unresolved if wanted else ~unresolved)


class FailureFilter(IncidentFilter):
    route = django_filters.CharFilter("route__name", "iexact")
    off_slope = django_filters.BooleanFilter("slope", "isnull", help_text="It lies off every registered slope.")


class InspectionFilter(DatedFilter):
    status = django_filters.ChoiceFilter(choices=Inspection.Status.choices)
    inspector = django_filters.CharFilter("inspector__username")
    received_since = MomentFilter("received_at", "gte")
    to_correct = django_filters.BooleanFilter(
        method="filter_to_correct", help_text="Your own returned inspections that have no revision yet."
    )
    remarked_since = MomentFilter(
        method="filter_remarked_since", help_text="Approved with a note, or withdrawn, since this moment."
    )

    def filter_remarked_since(self, rows: QuerySet[Inspection], name: str, since: datetime) -> QuerySet[Inspection]:
        noted = Q(status=Inspection.Status.APPROVED, reviewed_at__gte=since) & ~Q(review_note="")
        return rows.filter(noted | Q(withdrawn_at__gte=since))

    def filter_to_correct(self, rows: QuerySet[Inspection], name: str, wanted: bool) -> QuerySet[Inspection]:
        if not wanted:
            return rows
        revised = Exists(Inspection.objects.filter(revises=OuterRef("pk"), withdrawn_at=None))
        return rows.filter(~revised, status=Inspection.Status.RETURNED, inspector=self.request.user)


class NewSlopeFilter(SlopeRecordFilter):
    unconfirmed = django_filters.BooleanFilter(method="filter_unconfirmed", help_text="It awaits an engineer.")
    reported_by = django_filters.CharFilter("reported_by__username")

    def filter_unconfirmed(self, rows: QuerySet[NewSlope], name: str, wanted: bool) -> QuerySet[NewSlope]:
        waiting = Q(pk__in=NewSlope.objects.unconfirmed())
        return rows.filter(waiting if wanted else ~waiting)


class PhotoFilter(SlopeRecordFilter):
    inspection = django_filters.UUIDFilter("inspection__uuid")
    urgent_report = django_filters.UUIDFilter()
    failure = django_filters.UUIDFilter()
    new_slope = django_filters.UUIDFilter()
    indicator = django_filters.ChoiceFilter(choices=lambda: [(item.code, item.code) for item in known_items()])
