from operator import attrgetter
from typing import Any

from django.core import signing
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.views import View
from rest_framework import pagination, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from slopeasset.accounts.access import user_of
from slopeasset.common.pagination import after, first_rows, read_by_slope
from slopeasset.common.types import Json, Values

PAGE_SIZE = 100
MAX_PAGE_SIZE = 1000


class PageRequest(serializers.Serializer):
    cursor = serializers.CharField(required=False)
    page_size = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=PAGE_SIZE)


class CursorPagination(pagination.BasePagination):
    """Pages in the queryset's own order, whose columns must not be null. The primary key breaks ties.

    DRF's cursor holds one column and an offset, so it repeats rows once more than 1,000 of them tie.
    """

    def paginate_queryset(self, queryset: Any, request: Request, view: View | None = None) -> list:
        asked = PageRequest(data=request.query_params)
        asked.is_valid(raise_exception=True)
        size, order = asked.validated_data["page_size"], _total_order(queryset)
        signer = signing.Signer(salt=f"{request.path} {order}")
        if cursor := asked.validated_data.get("cursor"):
            try:
                queryset = queryset.filter(after(dict(zip(order, signer.unsign_object(cursor), strict=True))))
            except signing.BadSignature as error:
                raise serializers.ValidationError({"cursor": [_("This is not a cursor of this list.")]}) from error
        rows, has_more = first_rows([read_by_slope(queryset, user_of(request)).order_by(*order)], size)
        self.next = None
        if has_more:
            last = [str(attrgetter(name.lstrip("-").replace("__", "."))(rows[-1])) for name in order]
            self.next = replace_query_param(request.build_absolute_uri(), "cursor", signer.sign_object(last))
        return rows

    def get_paginated_response(self, data: Json) -> Response:
        return Response({"next": self.next, "results": data})

    def get_paginated_response_schema(self, schema: Values) -> Values:
        link = {"type": "string", "nullable": True, "description": "The next page's URL, or null on the last."}
        return {"type": "object", "required": ["next", "results"], "properties": {"next": link, "results": schema}}

    def get_schema_operation_parameters(self, view: View) -> list[Values]:
        size = {"type": "integer", "minimum": 1, "maximum": MAX_PAGE_SIZE, "default": PAGE_SIZE}
        return [
            {"name": "cursor", "in": "query", "description": "Comes with `next`.", "schema": {"type": "string"}},
            {"name": "page_size", "in": "query", "schema": size},
        ]


def _total_order(queryset: QuerySet) -> list[str]:
    order = [str(name) for name in queryset.query.order_by or queryset.model._meta.ordering]
    return order if order and order[-1].lstrip("-") in ("pk", "id") else [*order, "pk"]
