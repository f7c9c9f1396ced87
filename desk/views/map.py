"""The map, and the marks that its script asks for."""

from csp.decorators import csp_update
from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from desk.choices import Only
from desk.forms import Colouring, MapViewForm, Selection
from desk.services import map_marks
from desk.services.figures import Figures
from desk.services.risk_list import left_out
from desk.services.route_strip import route_strip
from desk.views.risk_list import tabs_and_filters
from scoring.levels import RISK_BANDS
from slopeasset.accounts.access import user_of
from slopeasset.common.admin.base import ScopedAdmin


def map_page(model_admin: ScopedAdmin, request: HttpRequest) -> HttpResponseBase:
    selection = Selection(request.GET, user_of(request))
    figures = Figures(selection.user, selection.district_id)
    colouring = Colouring(request.GET, selection.custom_fields)
    coloured_by = colouring.custom_field
    setup = {
        "extent": map_marks.extent(selection, figures),
        "marks": f"{reverse('admin:desk_map_marks')}?{selection.query(colour=coloured_by.name if coloured_by else '')}",
        "slope": reverse("admin:scoring_score_change", args=["ID"]),
        "failure": reverse("admin:slopes_failure_change", args=["ID"]),
        "tiles": settings.TILE_URL,
        "credit": settings.TILE_CREDIT,
    }
    context = tabs_and_filters(selection, figures) | {
        "setup": setup,
        "colouring": colouring,
        "coloured_by": coloured_by,
        "strip": route_strip(selection),
        "unplaced": left_out(selection.but_only(Only.UNPLACED)) if selection.is_valid() else None,
        "bands": RISK_BANDS,
    }
    response = model_admin.page(request, "desk/map.html", _("Map"), **context)
    return csp_update({"img-src": map_marks.tile_sources()})(lambda _request: response)(request)


def marks(model_admin: ScopedAdmin, request: HttpRequest) -> HttpResponse:
    selection, view = Selection(request.GET, user_of(request)), MapViewForm(request.GET)
    if errors := selection.errors | view.errors:
        return JsonResponse({"errors": errors}, status=400)
    coloured_by = Colouring(request.GET, selection.custom_fields).custom_field
    slopes = map_marks.draw(selection, coloured_by=coloured_by, **view.cleaned_data)
    return JsonResponse(slopes | map_marks.draw_failures(selection, **view.cleaned_data))
