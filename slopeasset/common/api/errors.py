"""Every refusal is a JSON object: `detail`, or messages by field."""

from django.conf import settings
from django.core import exceptions as django_errors
from django.utils.translation import gettext_lazy as _
from rest_framework import exceptions, status
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error
from rest_framework.views import exception_handler

from slopeasset.common.types import Context


class Conflict(exceptions.APIException):
    status_code = status.HTTP_409_CONFLICT
    default_detail = _("This conflicts with a stored record.")
    default_code = "conflict"


class ChangedMeanwhile(exceptions.APIException):
    status_code = status.HTTP_412_PRECONDITION_FAILED
    default_detail = _("This record was changed after you read it. Nothing was changed. Read it again.")
    default_code = "changed_meanwhile"


class TooLarge(exceptions.APIException):
    status_code = status.HTTP_413_REQUEST_ENTITY_TOO_LARGE
    default_code = "too_large"


def answer_error(error: Exception, context: Context) -> Response | None:
    if isinstance(error, django_errors.ValidationError | exceptions.ValidationError):
        error = exceptions.ValidationError(as_serializer_error(error))
    elif isinstance(error, django_errors.RequestDataTooBig):
        limit = {"megabytes": (settings.DATA_UPLOAD_MAX_MEMORY_SIZE or 0) // 2**20}
        error = TooLarge(_("The request is larger than %(megabytes)s MB. Send it in parts.") % limit)
    return exception_handler(error, context)
