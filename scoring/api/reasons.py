from typing import Any

from rest_framework import serializers

from scoring.reasons import Kind, Reason, word


class ReasonSerializer(serializers.Serializer):
    """`code` and `values` are for programs. `text` and `measure` are for people, in their language."""

    code = serializers.CharField()
    values = serializers.DictField()
    kind = serializers.ChoiceField([kind.value for kind in Kind])
    text = serializers.CharField()
    measure = serializers.CharField(allow_blank=True)

    def to_representation(self, instance: Reason) -> dict[str, Any]:
        values = dict(instance)
        return {"code": values.pop("code"), "values": values} | word(instance)._asdict()
