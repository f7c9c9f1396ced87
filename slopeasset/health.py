from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseFault
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from slopeasset.models import Job


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Whether this process can take an inspection. It can without the broker, so only the database is asked."""
    try:
        Job.objects.exists()
    except DatabaseFault:
        return JsonResponse({"status": "the database does not answer"}, status=503)
    return JsonResponse({"status": "ok"})
