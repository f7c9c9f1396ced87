from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from slopeasset.models import Notice
from slopeasset.notices import audience
from slopeasset.notices.wording import Message, word
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, SlopeField
from slopeasset.rest.views import ReadViewSet


class NoticeSerializer(ModelSerializer):
    slope = SlopeField(read_only=True, allow_null=True)
    subject = serializers.SerializerMethodField()
    text = serializers.SerializerMethodField()

    class Meta:
        model = Notice
        fields = ["id", "kind", "created_at", "slope", "subject", "text"]

    def get_subject(self, notice: Notice) -> str:
        return self._worded(notice).subject

    def get_text(self, notice: Notice) -> str:
        return "\n".join(self._worded(notice).lines)

    def _worded(self, notice: Notice) -> Message:
        return word(notice, audience.districts_of(self.context["request"].user))


class NoticeViewSet(ReadViewSet):
    """The notices that you may read, newest first, in your language."""

    queryset = Notice.objects.all()
    serializer_class = NoticeSerializer
    filterset_fields = ["kind"]

    def get_queryset(self) -> QuerySet[Any]:
        if getattr(self, "swagger_fake_view", False):
            return super().get_queryset()
        return audience.notices_for(self.request.user).select_related("slope__route").order_by("-pk")


router.register("notices", NoticeViewSet)
