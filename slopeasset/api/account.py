from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema, extend_schema_serializer
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.response import Response

from slopeasset.models import User
from slopeasset.models.tokens import MAX_DAYS, Token
from slopeasset.rest.routing import router
from slopeasset.rest.serializers import ModelSerializer, validated
from slopeasset.rest.views import ReadViewSet


@extend_schema_serializer(many=False)
class MeSerializer(ModelSerializer):
    name = serializers.CharField(source="get_full_name", read_only=True)
    administrator = serializers.BooleanField(source="is_superuser", read_only=True)
    districts: Any = serializers.SlugRelatedField(slug_field="name", many=True, read_only=True)
    all_districts = serializers.BooleanField(source="sees_all_districts", read_only=True)

    class Meta:
        model = User
        fields = ["username", "name", "role", "administrator", "districts", "all_districts", "language"]


class MeViewSet(viewsets.ViewSet):
    """Who you are signed in as."""

    @extend_schema(responses=MeSerializer)
    def list(self, request: Any) -> Response:
        return Response(MeSerializer(request.user).data)


class TokenSerializer(ModelSerializer):
    user = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Token
        exclude = ["digest"]


class NewTokenSerializer(TokenSerializer):
    days = serializers.IntegerField(min_value=1, max_value=MAX_DAYS, required=False, write_only=True)
    secret = serializers.CharField(read_only=True, help_text="Shown only this once.")


class TokenViewSet(ReadViewSet):
    """Your API tokens. An administrator sees everybody's."""

    queryset = Token.objects.select_related("user").order_by("-pk")
    serializer_class = TokenSerializer

    @extend_schema(request=NewTokenSerializer, responses={201: NewTokenSerializer})
    def create(self, request: Any) -> Response:
        """Needs a browser's sign-in: a token that could make another would never really expire."""
        if request.auth:
            raise PermissionDenied(_("A token cannot make another token. Sign in with your password."))
        token, secret = Token.issue(request.user, **validated(NewTokenSerializer, request))
        return Response(TokenSerializer(token).data | {"secret": secret}, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def revoke(self, request: Any, pk: str) -> Response:
        """Stop a token at once, and for good."""
        token = self.get_object()
        token.revoke()
        return Response(TokenSerializer(token).data)


router.register("me", MeViewSet, basename="me")
router.register("tokens", TokenViewSet)
