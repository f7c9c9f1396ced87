from typing import Any

from drf_spectacular import openapi
from drf_spectacular.authentication import TokenScheme

REFUSAL = {
    "description": "Refused, with `detail` or with messages by field. Nothing was stored.",
    "content": {"application/json": {"schema": {"type": "object", "additionalProperties": {}}}},
}


class AutoSchema(openapi.AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            operation["responses"]["4XX"] = REFUSAL
        return operation


class OwnTokenScheme(TokenScheme):
    target_class = "slopeasset.rest.authentication.TokenAuthentication"
    priority = 1
