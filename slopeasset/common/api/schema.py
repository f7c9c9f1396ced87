from typing import Any

from drf_spectacular import openapi
from drf_spectacular.authentication import TokenScheme
from drf_spectacular.plumbing import get_lib_doc_excludes

from slopeasset.common.api.serializers import ModelSerializer, Serializer
from slopeasset.common.api.views import ScopedViewSet
from slopeasset.common.types import Values

REFUSAL = {
    "description": "Refused, with `detail` or with messages by field. Nothing was stored.",
    "content": {"application/json": {"schema": {"type": "object", "additionalProperties": {}}}},
}


class AutoSchema(openapi.AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Values | None:
        if operation := super().get_operation(*args, **kwargs):
            operation["responses"]["4XX"] = REFUSAL
        return operation


class OwnTokenScheme(TokenScheme):
    target_class = "slopeasset.accounts.api.authentication.TokenAuthentication"
    priority = 1


def undescribed_classes() -> list[type]:
    """Base classes, whose docstrings are for programmers and must not describe the resources built on them."""
    return [*get_lib_doc_excludes(), ModelSerializer, Serializer, ScopedViewSet]
