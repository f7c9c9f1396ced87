from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer
from slopeasset.rest.views import WriteViewSet
from slopes.models import District, Route


class DistrictSerializer(ModelSerializer):
    class Meta:
        model = District
        fields = ["id", "name"]


class DistrictViewSet(WriteViewSet):
    """The districts that you work in."""

    queryset = District.objects.all()
    serializer_class = DistrictSerializer
    filterset_fields = ["name"]


class RouteSerializer(ModelSerializer):
    class Meta:
        model = Route
        fields = ["id", "name"]


class RouteViewSet(WriteViewSet):
    """Roads, railways and waterways."""

    queryset = Route.objects.all()
    serializer_class = RouteSerializer
    filterset_fields = ["name"]


router.register("districts", DistrictViewSet)
router.register("routes", RouteViewSet)
