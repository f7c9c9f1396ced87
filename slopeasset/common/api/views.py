import hashlib
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from rest_framework import mixins, permissions, viewsets
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from slopeasset.accounts.access import may, user_of, visible
from slopeasset.accounts.choices import Role
from slopeasset.common.api.errors import ChangedMeanwhile
from slopeasset.common.records import Record

# A code may hold dots, slashes, spaces, and even the line break of a spreadsheet's cell.
ANY_CODE = r"[\s\S]+"


class RolePermission(permissions.BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        if not isinstance(view, ScopedViewSet):
            return False
        if user_of(request).is_logger:
            return view.action in view.logger_actions
        model = view.queryset.model
        if not may(request.user, "view", model):
            return False
        if view.action in view.roles:
            return user_of(request).has_role(view.roles[view.action])
        if request.method in permissions.SAFE_METHODS or view.action is None:
            return True
        return may(request.user, "change" if view.detail else "add", model)


class ScopedViewSet(viewsets.GenericViewSet):
    """Serves the rows of `queryset` that the user may see.

    Writing to the list needs the model's `add` role, and writing to one row its `change` role.
    """

    queryset: QuerySet
    permission_classes = [permissions.IsAuthenticated, RolePermission]
    roles: dict[str, frozenset[Role]] = {}  # who may take an action, where the model's rule does not fit
    other_parameters: tuple[str, ...] = ()  # what the list reads from the query, besides its filters
    readings_token_actions: tuple[str, ...] = ()  # the actions that post readings, which a `readings` token may take
    logger_actions: tuple[str, ...] = ()  # the actions open to a logger

    def get_queryset(self) -> QuerySet:
        rows = super().get_queryset()
        return rows.none() if getattr(self, "swagger_fake_view", False) else visible(rows, self.request.user)

    def get_object(self) -> Any:
        if "\0" in self.kwargs[self.lookup_url_kwarg or self.lookup_field]:  # PostgreSQL cannot even compare it
            raise Http404
        return super().get_object()


class ReadViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, ScopedViewSet):
    pass


class WriteViewSet(mixins.CreateModelMixin, mixins.UpdateModelMixin, ReadViewSet):
    # No PUT: a client that left a field out would wipe it.
    http_method_names = ["get", "head", "post", "patch"]

    def retrieve(self, request: Request, *args: str, **kwargs: str) -> Response:
        record = self.get_object()
        return Response(self.get_serializer(record).data, headers={"ETag": f'"{_version(record)}"'})

    def update(self, request: Request, *args: str, **kwargs: object) -> Response:
        # The body is read first, so that a slow client does not hold the lock.
        given = request.data
        with transaction.atomic():
            self.get_object().lock()
            # Read under the lock, so that the fields which are not given are written back as they are now.
            record = self.get_object()
            expected = request.headers.get("If-Match", "*")
            # Looked for within the header, because a proxy that compresses the answer adds to its tag.
            if expected != "*" and _version(record) not in expected:
                raise ChangedMeanwhile
            serializer = self.get_serializer(record, data=given, partial=True)
            serializer.is_valid(raise_exception=True)
            self.perform_update(serializer)
            version = _version(type(record)._base_manager.get(pk=record.pk))
        return Response(serializer.data, headers={"ETag": f'"{version}"'})


def _version(record: Record) -> str:
    """Changes with whatever the audit log would note, and so not with scoring."""
    values = [field.value_from_object(record) for field in record.audited_fields()]
    return hashlib.sha256(repr(values).encode()).hexdigest()[:32]


@csrf_exempt
@login_not_required
def no_such_address(request: HttpRequest, unknown: str) -> JsonResponse:
    return JsonResponse({"detail": _("The API has no such address. Each one ends with a slash.")}, status=404)
