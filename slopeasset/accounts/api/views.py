from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from rest_framework import status, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from slopeasset.accounts.access import user_of
from slopeasset.accounts.api.serializers import MeSerializer, NewTokenSerializer, TokenSerializer
from slopeasset.accounts.models import Token
from slopeasset.common.api.serializers import validated
from slopeasset.common.api.views import ReadViewSet


class MeViewSet(viewsets.ViewSet):
    """Who you are signed in as."""

    permission_classes = [IsAuthenticated]

    @extend_schema(responses=MeSerializer)
    def list(self, request: Request) -> Response:
        return Response(MeSerializer(request.user).data)


class TokenViewSet(ReadViewSet):
    """Your API tokens. An administrator sees everybody's."""

    queryset = Token.objects.select_related("user").order_by("-pk")
    serializer_class = TokenSerializer

    @extend_schema(request=NewTokenSerializer, responses={201: NewTokenSerializer})
    def create(self, request: Request) -> Response:
        """Needs a browser's sign-in: a token that could make another would never really expire."""
        if request.auth:
            raise PermissionDenied(_("A token cannot make another token. Sign in with your password."))
        token, secret = Token.issue(user_of(request), **validated(NewTokenSerializer, request))
        return Response(TokenSerializer(token).data | {"secret": secret}, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def revoke(self, request: Request, pk: str) -> Response:
        """Stop a token at once, and for good."""
        token = self.get_object()
        token.revoke()
        return Response(TokenSerializer(token).data)
