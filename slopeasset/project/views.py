import sys

from django.contrib.auth.decorators import login_not_required
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db import Error as DatabaseFault
from django.db import OperationalError
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from slopeasset.accounts.access import user_of, visible
from slopeasset.common import disk
from slopeasset.common.installation import database_is_read_only
from slopeasset.common.models import Job


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Whether this process can take an inspection. It can without the broker, so that is not asked."""
    if disk.is_full():
        return JsonResponse({"status": "the disk is full"}, status=503)
    try:
        Job.objects.exists()
        if database_is_read_only():
            return JsonResponse({"status": "the database is read-only"}, status=503)
    except DatabaseFault:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})


def server_error(request: HttpRequest) -> HttpResponse:
    """Any fault that nothing caught. It uses no database, which may be what failed."""
    error = sys.exception()
    is_of_database = isinstance(error, OperationalError)
    # SQLite may report a full disk as any failure to read or write.
    if disk.note_if_out_of_space(error) or (is_of_database and disk.is_full()):
        status, page, detail = 507, "507.html", _("The server’s disk is full. Send this again later.")
    elif is_of_database:
        status, page, detail = 503, "500.html", _("The database is busy or does not answer. Send this again later.")
    else:
        status, page, detail = 500, "500.html", _("Something went wrong on the server")
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    return HttpResponse(render_to_string(page), status=status)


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
    if user_of(request).is_contractor:
        return redirect("own_orders:list")
    return redirect("admin:index" if request.user.is_staff else "/field/")
