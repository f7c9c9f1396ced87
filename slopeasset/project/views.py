from django.contrib.auth.decorators import login_not_required
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import Error as DatabaseFault
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache

from slopeasset.accounts.access import visible
from slopeasset.common.models import Job


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Whether this process can take an inspection. It can without the broker, so only the database is asked."""
    try:
        Job.objects.exists()
    except DatabaseFault:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


def view_on_site(request: HttpRequest, content_type_id: int, object_id: str) -> HttpResponse:
    """Stands in for the admin's own, which tells anybody whether a record exists."""
    model = get_object_or_404(ContentType, pk=content_type_id).model_class()
    if model is None or not hasattr(model, "get_absolute_url"):
        raise Http404
    try:
        rows: QuerySet = visible(model._default_manager.all(), request.user)
        return redirect(get_object_or_404(rows, pk=object_id))
    except (ValueError, ValidationError):
        raise Http404 from None


def home(request: HttpRequest) -> HttpResponse:
    return redirect("admin:index" if request.user.is_staff else "/field/")
