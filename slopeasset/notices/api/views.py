from slopeasset.common.api.views import ReadViewSet
from slopeasset.notices.api.serializers import NoticeSerializer
from slopeasset.notices.models import Notice


class NoticeViewSet(ReadViewSet):
    """The notices that you may read, newest first, in your language."""

    queryset = Notice.objects.select_related("slope__route").order_by("-pk")
    serializer_class = NoticeSerializer
    filterset_fields = ["kind"]
