"""A slope's page. Its printed record shows the same things."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from desk.services import health
from desk.services.consequence import explain_consequence
from desk.services.timeline import timeline
from inspections.models import Inspection
from scoring.choices import Evidence
from scoring.models import Flag, Score
from scoring.services.basis import out_of_date_among
from scoring.wording import Kind
from slopeasset.accounts.access import ENGINEERS, may, user_of, visible
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.types import Context
from slopes.models import Assessment, CustomField, RuleSet, Slope

REGISTER_FIELDS = (
    *("slope_type", "material", "length", "safety_class", "consequence", "temporary"),
    *("height", "slope_angle", "unit_weight", "cohesion", "friction_angle", "ru"),
    *("drains", "surface", "wall", "anchors"),
)
PHOTOS_SHOWN = 8
SHOWN_IF_GIVEN = (
    "prior_likelihood",
    "prior_rated_on",
    "stabilised_on",
    "benches",
    "berm_width",
    "kh",
    "firm_base_depth",
    "free_swell",
    "softened_cohesion",
    "longitude",
    "latitude",
)


def slope_page(model_admin: ScopedAdmin, request: HttpRequest, object_id: str) -> HttpResponse:
    if not (object_id.isascii() and object_id.isdigit() and len(object_id) < 19):
        raise Http404
    slope, user = visible_slope(request, int(object_id)), request.user
    allowed = {
        "edit": may(user, "change", Slope),
        "assess": may(user, "add", Assessment),
        "inspect": may(user, "add", Inspection),
        "flag": may(user, "change", Flag),
        "clear_flag": user_of(request).has_role(ENGINEERS),
    }
    return model_admin.page(request, "desk/slope.html", slope.code, may=allowed, **describe(slope))


def visible_slope(request: HttpRequest, pk: int) -> Slope:
    return get_object_or_404(visible(Slope.objects.select_related("district", "route"), request.user), pk=pk)


def describe(slope: Slope) -> Context:
    scores = Score.objects.filter(slope=slope, slope__retired=False)
    score = scores.select_related("basis__rule_set", "inspection").first()
    is_current = score is not None and not out_of_date_among([slope.pk])
    worded = score.worded_reasons if score else []
    return {
        "slope": slope,
        "score": score,
        "is_current": is_current,
        "consequence": explain_consequence(slope),
        "rests_on_screening": score is not None and score.evidence in (Evidence.SCREENING, Evidence.NONE),
        "reasons": {kind.value: [reason for reason in worded if reason.kind == kind] for kind in Kind},
        "visit_is_overdue": score is not None and score.visit_due_on < timezone.localdate(),
        "flags": Flag.objects.open().filter(slope=slope).order_by("pk"),
        "computed_grades": health.computed_grades(slope, score) if score and is_current else None,
        "trends": health.trends(slope, score.basis.rule_set if score else RuleSet.in_use()),
        "has_instruments": slope.instruments.filter(retired=False).exists(),
        "register": register_entries(slope),
        "photos": slope.photos.standing().order_by("-received_at")[:PHOTOS_SHOWN],
        "timeline": timeline(slope),
    }


def register_entries(slope: Slope) -> list[tuple[str, str, str]]:
    """Names, labels and values. A value that is not known is blank."""
    entries = []
    for name in (*REGISTER_FIELDS, *(name for name in SHOWN_IF_GIVEN if getattr(slope, name) is not None)):
        field, value = getattr(Slope, name).field, getattr(slope, name)
        if isinstance(value, bool):
            text = _("Yes") if value else _("No")
        elif isinstance(value, float):
            text = f"{value:.10g}"
        else:
            text = dict(field.flatchoices).get(value, value or "")
        entries.append((name, capfirst(field.verbose_name), str(text)))
    return entries + [("", capfirst(field.title), field.in_words(slope)) for field in CustomField.in_use()]
