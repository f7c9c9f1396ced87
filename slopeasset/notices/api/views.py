from typing import Any

from django.db.models import QuerySet

from slopeasset.common.api.views import ReadViewSet
from slopeasset.notices import audience
from slopeasset.notices.api.serializers import NoticeSerializer
from slopeasset.notices.models import Notice


class NoticeViewSet(ReadViewSet):
    """The notices that you may read, newest first, in your language."""

    queryset = Notice.objects.all()
    serializer_class = NoticeSerializer
    filterset_fields = ["kind"]

    def get_queryset(self) -> QuerySet[Any]:
        if getattr(self, "swagger_fake_view", False):
            return super().get_queryset()
        return audience.notices_for(self.request.user).select_related("slope__route").order_by("-pk")
