"""The printed reports, and the page that offers them."""

from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _

from desk.forms import YearForm
from desk.services import reports
from desk.services.health import newest_inspections
from desk.views.slope import describe, visible_slope
from inspections.models import Inspection
from scoring.services.long_answers import StillWorking
from slopeasset.accounts.access import user_of, visible
from slopeasset.accounts.models import User
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.types import Context
from slopes.models import RuleSet, Slope

INSPECTIONS_OFFERED = 10


def reports_page(model_admin: ScopedAdmin, request: HttpRequest) -> HttpResponse:
    form = YearForm(request.GET if "year" in request.GET else None, user_of(request))
    if form.is_valid():
        district = form.cleaned_data["district"]
        year = reports.district_year(user_of(request), **form.cleaned_data)
        title = _("%(district)s in %(year)s") % (year | {"district": district or _("All my districts")})
        return model_admin.page(request, "desk/reports/year.html", title, **year)
    code = request.GET.get("code", "").replace("\0", "").strip()
    found = visible(Slope.objects.filter(code__iexact=code), request.user) if code else ()
    slope = max(found, key=lambda one: one.code == code, default=None)  # of S1 and s1, the one that was typed
    inspections = newest_inspections(slope)[:INSPECTIONS_OFFERED] if slope else ()
    return model_admin.page(
        request, "desk/reports.html", _("Reports"), form=form, code=code, slope=slope, inspections=inspections
    )


def slope_report(model_admin: ScopedAdmin, request: HttpRequest, pk: int) -> HttpResponse:
    slope = visible_slope(request, pk)
    title = _("Record of slope %(code)s") % {"code": slope.code}
    content = describe(slope) | _section_drawing(slope, user_of(request))
    return model_admin.page(request, "desk/reports/slope.html", title, **content)


def inspection_report(model_admin: ScopedAdmin, request: HttpRequest, pk: int) -> HttpResponse:
    inspection = get_object_or_404(visible(Inspection.objects.all(), request.user), pk=pk)
    rule_set = RuleSet.in_use()
    return model_admin.page(
        request,
        "desk/reports/inspection.html",
        _("Inspection of slope %(code)s") % {"code": inspection.slope.code},
        inspection=inspection,
        slope=inspection.slope,
        rule_set=rule_set,
        lines=reports.inspection_lines(inspection),
    )


def _section_drawing(slope: Slope, user: User) -> Context:
    """The section with its critical circle, for print. A slope that lacks parameters has none."""
    from scoring.services.questions import solved
    from scoring.services.study import Study

    try:
        study = solved(Study.of(slope), user)
        return {"drawing": study.static.svg, "caveats": study.caveats()}
    except ValidationError as refusal:
        return {"caveats": refusal.messages}
    except StillWorking:
        return {
            "caveats": [_("The cross-section is still being solved. Reload this page in a minute to have its drawing.")]
        }
