"""A slope's printable marker. Its QR code opens the slope in the field app."""

from urllib.parse import urlencode, urlsplit

import segno
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from slopeasset.accounts.access import visible
from slopes.models import Slope


@require_safe
def marker(request: HttpRequest, slope_id: int) -> HttpResponse:
    slope = get_object_or_404(visible(Slope.objects.all(), request.user), pk=slope_id)
    # In the query, not the fragment, so that it survives a sign-in on the way.
    address = request.build_absolute_uri(f"{reverse('field:app')}?{urlencode({'slope': slope.code})}")
    # Level Q still reads with a quarter of the code under mud.
    qr_code = segno.make(address, error="q", micro=False).svg_data_uri(omitsize=True, light="white")
    is_loopback = urlsplit(address).hostname in ("localhost", "127.0.0.1", "::1")
    context = {"slope": slope, "address": address, "qr_code": qr_code, "is_loopback": is_loopback}
    return render(request, "inspections/marker.html", context)
