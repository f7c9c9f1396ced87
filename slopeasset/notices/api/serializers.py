from rest_framework import serializers

from slopeasset.common.api.serializers import ModelSerializer
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import Message, word


class NoticeSerializer(ModelSerializer):
    slope = serializers.CharField(source="slope.code", read_only=True, allow_null=True)
    acknowledged_by = serializers.CharField(source="acknowledged_by.username", read_only=True, allow_null=True)
    subject = serializers.SerializerMethodField()
    text = serializers.SerializerMethodField()

    class Meta:
        model = Notice
        fields = [
            "id",
            "kind",
            "created_at",
            "slope",
            "subject",
            "text",
            "is_urgent",
            "acknowledged_at",
            "acknowledged_by",
            "original",
        ]

    def get_subject(self, notice: Notice) -> str:
        return self._worded(notice).subject

    def get_text(self, notice: Notice) -> str:
        return "\n".join(self._worded(notice).lines)

    def _worded(self, notice: Notice) -> Message:
        return word(notice, self.context["request"].user)
