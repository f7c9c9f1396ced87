from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from slopeasset.accounts.models import MAX_DAYS, Token, User
from slopeasset.common.api.serializers import ModelSerializer


@extend_schema_serializer(many=False)
class MeSerializer(ModelSerializer):
    name = serializers.CharField(source="get_full_name", read_only=True)
    administrator = serializers.BooleanField(source="is_superuser", read_only=True)
    districts: serializers.Field = serializers.SlugRelatedField(slug_field="path", many=True, read_only=True)
    all_districts = serializers.BooleanField(source="sees_all_districts", read_only=True)

    class Meta:
        model = User
        fields = ["username", "name", "role", "administrator", "districts", "all_districts", "language"]


class TokenSerializer(ModelSerializer):
    user = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Token
        exclude = ["digest", "sends_readings", "refusals"]


class NewTokenSerializer(TokenSerializer):
    days = serializers.IntegerField(min_value=1, max_value=MAX_DAYS, required=False, write_only=True)
    secret = serializers.CharField(read_only=True, help_text="Shown only this once.")
