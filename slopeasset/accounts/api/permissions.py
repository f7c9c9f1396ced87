from typing import TYPE_CHECKING

from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request

from slopeasset.accounts.access import user_of

if TYPE_CHECKING:
    from rest_framework.views import APIView


class IsOfTheAgency(IsAuthenticated):
    """The rule of a resource that states none, so that a new one is closed to contractors."""

    def has_permission(self, request: Request, view: "APIView") -> bool:
        return super().has_permission(request, view) and not user_of(request).is_contractor
