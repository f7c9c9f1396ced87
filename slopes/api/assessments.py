from django_filters import rest_framework as filters
from rest_framework.mixins import CreateModelMixin

from slopeasset.rest.filters import SlopeRecordFilter
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, SlopeField
from slopeasset.rest.views import ReadViewSet
from slopes.models import Assessment


class AssessmentSerializer(ModelSerializer):
    slope = SlopeField()

    class Meta:
        model = Assessment
        fields = ["id", "slope", "date", "state", "fos", "expires_on", "reference", "notes", "recorded_at"]


class AssessmentFilter(SlopeRecordFilter):
    since = filters.DateFilter("date", "gte")

    class Meta:
        model = Assessment
        fields = ["state"]


class AssessmentViewSet(CreateModelMixin, ReadViewSet):
    """Engineers' findings. One is never edited: a later one supersedes it."""

    queryset = Assessment.objects.select_related("slope").order_by("-pk")
    serializer_class = AssessmentSerializer
    filterset_class = AssessmentFilter


router.register("assessments", AssessmentViewSet)
