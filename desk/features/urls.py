"""The standard's addresses end with no slash. People type one, so both are taken."""

from django.urls import re_path

from desk.features.layers import LAYERS
from desk.features.views import LayerViewSet, ServiceViewSet

LAYER_ACTIONS = {"": "collection", "/schema": "properties", "/items": "items", "/items/(?P<pk>[^/]+)": "item"}

urlpatterns = [
    re_path("^features/?$", ServiceViewSet.as_view({"get": "landing_page"}), name="features"),
    *(
        re_path(f"^features/{name}/?$", ServiceViewSet.as_view({"get": name}))
        for name in ("api", "conformance", "collections")
    ),
    *(
        re_path(f"^features/collections/{layer.name}{path}/?$", LayerViewSet.as_view({"get": action}, layer=layer))
        for layer in LAYERS
        for path, action in LAYER_ACTIONS.items()
    ),
]
