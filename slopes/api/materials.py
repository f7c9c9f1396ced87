from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from slopeasset.accounts.access import visible
from slopeasset.common.api.serializers import ModelSerializer
from slopeasset.common.api.views import WriteViewSet
from slopes.models import CrossSection, LibraryMaterial


class LibraryMaterialSerializer(ModelSerializer):
    class Meta:
        model = LibraryMaterial
        fields = "__all__"


class MaterialUseSerializer(serializers.Serializer):
    section = serializers.IntegerField(source="section.pk")
    slope = serializers.CharField(source="section.slope.code")
    layer = serializers.IntegerField(help_text="Counted from 1.")
    differs = serializers.BooleanField(help_text="Whether its values differ from the library's present ones.")


class LibraryMaterialViewSet(WriteViewSet):
    """The agency's soils and rocks. A layer written as `{"material": NAME}` is stored with a copy of its values."""

    queryset = LibraryMaterial.objects.all()
    serializer_class = LibraryMaterialSerializer
    filterset_fields = ["name", "retired"]

    @extend_schema(responses=MaterialUseSerializer(many=True), filters=False)
    @action(detail=True, pagination_class=None)
    def uses(self, request: Request, pk: str) -> Response:
        """The layers, in your districts, that took its values. Changing the material changes none of them."""
        uses = self.get_object().uses(visible(CrossSection.objects.all(), request.user))
        return Response(MaterialUseSerializer(list(uses), many=True).data)
