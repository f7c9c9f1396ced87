import math
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError
from django.utils.translation import gettext as _
from rest_framework import mixins, serializers

from scoring.sections.geometry import checked_section
from slopeasset.rest.errors import Conflict
from slopeasset.rest.filters import SlopeRecordFilter
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, SlopeField
from slopeasset.rest.views import ANY_CODE, ScopedViewSet, WriteViewSet
from slopes.models import CrossSection, Slope

if TYPE_CHECKING:
    from scoring.sections.study import Study


class CrossSectionSerializer(ModelSerializer):
    slope = SlopeField()
    geometry = serializers.DictField(help_text="One section, written as for the `assess` command.")

    class Meta:
        model = CrossSection
        fields = ["id", "slope", "geometry", "includes_supports", "retired"]

    def validate_slope(self, slope: Slope) -> Slope:
        if isinstance(self.instance, CrossSection) and slope != self.instance.slope:
            raise serializers.ValidationError(_("A cross-section cannot move to another slope."))
        return slope

    def validate_geometry(self, geometry: dict[str, Any]) -> dict[str, Any]:
        return checked_section(geometry).to_dict()


class CrossSectionFilter(SlopeRecordFilter):
    class Meta:
        model = CrossSection
        fields = ["retired"]


class CrossSectionViewSet(WriteViewSet):
    """A slope has at most one. Writing it re-scores the slope; `geometry` is always replaced whole."""

    queryset = CrossSection.objects.select_related("slope").order_by("pk")
    serializer_class = CrossSectionSerializer
    filterset_class = CrossSectionFilter

    def perform_create(self, serializer: Any) -> None:
        try:
            serializer.save()
        except IntegrityError as error:
            raise Conflict(_("This slope already has a cross-section. Change that one.")) from error


class Figure(serializers.FloatField):
    """Null where a search failed."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_null=True, **options)

    def to_representation(self, value: float) -> Any:
        return None if math.isnan(value) else value


class CircleSerializer(serializers.Serializer):
    x = serializers.FloatField()
    y = serializers.FloatField()
    radius = serializers.FloatField()


class SlipSerializer(serializers.Serializer):
    fos = Figure(source="slip.fos")
    circle = CircleSerializer(source="slip.circle", allow_null=True)
    entry = serializers.ListField(child=serializers.FloatField(), source="slip.entry", allow_null=True)
    exit = serializers.ListField(child=serializers.FloatField(), source="slip.exit", allow_null=True)
    svg = serializers.CharField()


class StudySerializer(serializers.Serializer):
    slope = serializers.CharField(source="slope.code")
    caveats = serializers.ListField(child=serializers.CharField())


class SlipsSerializer(StudySerializer):
    geometry = serializers.DictField(source="section.to_dict")
    static = SlipSerializer()
    seismic = SlipSerializer(allow_null=True)


class ScatterSerializer(serializers.Serializer):
    layer = serializers.IntegerField()
    parameter = serializers.CharField()
    sd = serializers.FloatField()
    defaulted = serializers.BooleanField()
    effect = Figure(help_text="The change in the factor for one standard deviation more.")


class ReliabilityFiguresSerializer(serializers.Serializer):
    fos = Figure()
    fos_sd = Figure()
    index = Figure()
    probability = Figure(help_text="That the factor of safety is below 1. It is not a yearly probability.")
    scatter = ScatterSerializer(many=True)


class ReliabilitySerializer(StudySerializer):
    reliability = ReliabilityFiguresSerializer()


class RemedyFiguresSerializer(serializers.Serializer):
    needed = serializers.BooleanField()
    ru = serializers.FloatField(allow_null=True)
    angle = serializers.FloatField(allow_null=True)
    height = serializers.FloatField(allow_null=True)
    anchor_force = serializers.FloatField(allow_null=True, help_text="kN per metre run, all rows together.")
    anchor_rows = serializers.IntegerField()


class RemediesSerializer(StudySerializer):
    required_fos = serializers.FloatField(source="required")
    required_seismic_fos = serializers.FloatField(source="seismic_required", allow_null=True)
    remedies = RemedyFiguresSerializer()


class StudyViewSet(mixins.RetrieveModelMixin, ScopedViewSet):
    queryset = Slope.objects.all()
    lookup_field, lookup_value_regex = "code", ANY_CODE

    def get_object(self) -> "Study":
        from scoring.sections.study import Study

        study = Study.of(super().get_object())
        try:
            study.caveats()
        except ValidationError as refusal:
            raise Conflict(refusal.messages[0]) from refusal
        return study


class SlipViewSet(StudyViewSet):
    """A slope's critical circles, each with a drawing, from its cross-section or else its six parameters."""

    serializer_class = SlipsSerializer


class ReliabilityViewSet(StudyViewSet):
    """How likely a slope's static factor of safety is to be below 1, given its parameters' scatter."""

    serializer_class = ReliabilitySerializer


class RemedyViewSet(StudyViewSet):
    """Measures that would each alone bring a slope to its required factor. Null is one that cannot."""

    serializer_class = RemediesSerializer


router.register("sections", CrossSectionViewSet)
router.register("slips", SlipViewSet, basename="slip")
router.register("reliability", ReliabilityViewSet, basename="reliability")
router.register("remedies", RemedyViewSet, basename="remedy")
