from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from slopeasset.accounts.access import user_of
from slopeasset.common.api.views import ReadViewSet
from slopeasset.notices.api.serializers import NoticeSerializer
from slopeasset.notices.escalation import acknowledge
from slopeasset.notices.models import Notice


class NoticeViewSet(ReadViewSet):
    """The notices that you may read, newest first, in your language."""

    queryset = Notice.objects.for_wording().select_related("acknowledged_by").order_by("-pk")
    serializer_class = NoticeSerializer
    filterset_fields = ["kind", "is_urgent"]

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def acknowledge(self, request: Request, pk: str) -> Response:
        """Say that you are seeing to an urgent notice, so that it escalates no further. The first to do so is kept."""
        return Response(self.get_serializer(acknowledge(self.get_object(), user_of(request))).data)
