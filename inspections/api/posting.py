"""What the resources that take a client's own id share."""

from collections.abc import Callable
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.response import Response

from inspections.receiving import IdTaken, Received
from slopeasset.rest.errors import Conflict
from slopeasset.rest.views import ReadViewSet


class PostOnceViewSet(ReadViewSet):
    def reply(self, received: Received) -> Response:
        code = status.HTTP_201_CREATED if received.is_new else status.HTTP_200_OK
        return Response(self.get_serializer(received.record).data, code)

    def handle_exception(self, exc: Exception) -> Response:
        return super().handle_exception(Conflict(str(exc)) if isinstance(exc, IdTaken) else exc)


def posted_once(stored: type[serializers.Serializer], **options: Any) -> Callable[..., Any]:
    """Describes a viewset's POST in the schema."""
    responses = {
        201: OpenApiResponse(stored, "Stored."),
        200: OpenApiResponse(stored, "This id was posted before with the same content. Other content gives 409."),
    }
    return extend_schema_view(create=extend_schema(responses=responses, **options))


def require_whole_position(values: dict[str, Any]) -> None:
    if (values.get("longitude") is None) != (values.get("latitude") is None):
        raise serializers.ValidationError(_("Give both longitude and latitude, or neither."))
