from typing import Any

import django_filters
from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.decorators import action
from rest_framework.response import Response

from inspections import review
from inspections.api.posting import PostOnceViewSet, posted_once
from inspections.api.serializers import ApprovalSerializer, InspectionSerializer, ReturnSerializer
from inspections.models import Inspection, Photo
from inspections.receiving import submit_inspections
from slopeasset.access import ENGINEERS
from slopeasset.rest.filters import MomentFilter, SlopeRecordFilter
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import validated, validated_rows


class DatedFilter(SlopeRecordFilter):
    date_from = django_filters.DateFilter("date", "gte")
    date_to = django_filters.DateFilter("date", "lte")


class InspectionFilter(DatedFilter):
    status = django_filters.ChoiceFilter(choices=Inspection.Status.choices)
    inspector = django_filters.CharFilter("inspector__username")
    received_since = MomentFilter("received_at", "gte")
    to_correct = django_filters.BooleanFilter(
        method="filter_to_correct", help_text="Your own returned inspections that have no revision yet."
    )

    def filter_to_correct(self, rows: QuerySet[Inspection], name: str, wanted: bool) -> QuerySet[Inspection]:
        if not wanted:
            return rows
        revised = Exists(Inspection.objects.filter(revises=OuterRef("pk")))
        return rows.filter(~revised, status=Inspection.Status.RETURNED, inspector=self.request.user)


@posted_once(InspectionSerializer)
class InspectionViewSet(PostOnceViewSet):
    """Inspections, last received first. One is never edited: post another that `revises` it."""

    queryset = (
        Inspection.objects.select_related("slope", "inspector", "reviewed_by", "revises")
        .prefetch_related(Prefetch("photos", Photo.objects.only("inspection")))
        .order_by("-pk")
    )
    serializer_class = InspectionSerializer
    filterset_class = InspectionFilter
    lookup_field, lookup_url_kwarg = "uuid", "id"
    roles = {"approve": ENGINEERS, "send_back": ENGINEERS}

    def create(self, request: Any) -> Response:
        return self.reply(submit_inspections([validated(InspectionSerializer, request)], request.user)[0])

    @extend_schema(
        request=InspectionSerializer(many=True), responses=dict.fromkeys((200, 201), InspectionSerializer(many=True))
    )
    @action(methods=["post"], detail=False, pagination_class=None, filter_backends=())
    def bulk(self, request: Any) -> Response:
        """Store up to 1,000 inspections, all or none. The answer is 200 if every one was stored before."""
        received = submit_inspections(validated_rows(InspectionSerializer, request), request.user)
        stored = self.get_queryset().in_bulk([inspection.pk for inspection, _ in received])
        body = self.get_serializer([stored[inspection.pk] for inspection, _ in received], many=True).data
        return Response(body, status.HTTP_201_CREATED if any(is_new for _, is_new in received) else status.HTTP_200_OK)

    @extend_schema(request=ApprovalSerializer)
    @action(methods=["post"], detail=True)
    def approve(self, request: Any, id: str) -> Response:
        """Approve, with a confirmed grade if one is given. An approved revision supersedes the earlier versions."""
        inspection = self.get_object()
        review.approve(inspection, request.user, **validated(ApprovalSerializer, request))
        return Response(self.get_serializer(inspection).data)

    @extend_schema(request=ReturnSerializer)
    @action(methods=["post"], detail=True, url_path="return", url_name="return")
    def send_back(self, request: Any, id: str) -> Response:
        """Return it to its inspector. Its bad news stands until a revision is approved."""
        inspection = self.get_object()
        review.send_back(inspection, request.user, **validated(ReturnSerializer, request))
        return Response(self.get_serializer(inspection).data)


router.register("inspections", InspectionViewSet)
