import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from django.contrib import admin
from django.core.exceptions import PermissionDenied, ValidationError
from django.forms import ModelForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_GET, require_POST

from scoring.admin.section_tools import TOOLS, TemplatesForm, bench_rows
from scoring.engine.stability import lines
from scoring.engine.stability.load_cases import LoadCase
from scoring.engine.stability.parser import parse_section
from scoring.forms import GeometryField, SectionForm
from scoring.services.long_answers import StillWorking
from scoring.study_panel import ANSWERS
from scoring.verdicts.inputs import changed_since
from slopeasset.accounts.access import user_of, visible
from slopeasset.common.admin import navigation
from slopeasset.common.admin.base import DistrictFilter
from slopeasset.common.types import Context, Values, Words
from slopeasset.tabular.readers.sheet import cell_text
from slopes.admin.vouching import VouchingAdmin
from slopes.models import CrossSection, LibraryMaterial, Slope
from slopes.models.evidence import SECTION_INPUTS


@admin.register(CrossSection)
class CrossSectionAdmin(VouchingAdmin[CrossSection]):
    menu = (navigation.MenuItem(navigation.MenuGroup.REGISTER, 20, "stacked_line_chart"),)
    when_empty = _(
        "An engineer draws a cross-section from a slope's page, to calculate with its layers, water and supports."
    )
    form = SectionForm
    change_form_template = "scoring/sections/change_form.html"
    relied_on = {"slope": SECTION_INPUTS}
    vouches_for = SECTION_INPUTS
    autocomplete_fields = ("slope",)
    list_display = ("slope", "includes_supports", "retired")
    list_filter = (DistrictFilter, "retired")
    list_select_related = ("slope",)
    search_fields = ("slope__code",)
    ordering = ("-pk",)
    fields = ("slope", "includes_supports", "retired")  # the template gives the geometry the page's full width

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("preview/", guarded(require_POST(self.preview)), name="section_preview"),
            path("tool/<slug:tool>/", guarded(require_POST(self.tool)), name="section_tool"),
            path("slope/<int:slope_id>/<slug:question>/", guarded(require_GET(self.answer)), name="stability_answer"),
            *super().get_urls(),
        ]

    def get_form(
        self, request: HttpRequest, obj: CrossSection | None = None, change: bool = False, **options: object
    ) -> type[ModelForm]:
        return super().get_form(request, obj, change, **options | {"fields": SectionForm.Meta.fields})

    def get_readonly_fields(self, request: HttpRequest, obj: CrossSection | None = None) -> tuple[str, ...]:
        # Moving a section to another slope would leave the first one scored by it.
        return ("slope",) if obj else ()

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Context | None = None
    ) -> HttpResponse:
        section = self.visible_object(request, object_id)
        if request.method == "GET" and not self.has_change_permission(request):
            return redirect(section.slope)
        return super().change_view(request, object_id, form_url, {"register_changes": _register_changes(section)})

    def render_change_form(self, request: HttpRequest, context: Values, **options: object) -> HttpResponse:
        section = options.get("obj")
        slope = section.slope if isinstance(section, CrossSection) else _slope_asked_for(request)
        in_use = visible(LibraryMaterial.objects.filter(retired=False), request.user)
        context["adminform"].form.fields["geometry"].widget.context = {
            "is_new": section is None,
            "slope": slope,
            "benches": bench_rows(slope) or [{}],
            "templates": TemplatesForm(),
            "library": {material.name: material.as_layer() for material in in_use},
        }
        return super().render_change_form(request, context, **options)

    def get_changeform_initial_data(self, request: HttpRequest) -> Context:
        """A new section starts as the slope's six parameters draw it."""
        from scoring.services.study import Study

        if (slope := _slope_asked_for(request)) is None:
            return {}
        try:
            section = Study.of(slope).as_recorded
        except ValidationError:
            return {"slope": slope.pk}
        ground = lines.simplified((round(x, 2), y) for x, y in section.ground)
        return {
            "slope": slope.pk,
            "geometry": replace(section, ground=ground, joints=(), face_direction=None).to_dict(),
        }

    def response_post_save_add(self, request: HttpRequest, obj: CrossSection) -> HttpResponse:
        return redirect(obj.slope)

    response_post_save_change = response_post_save_add

    def preview(self, request: HttpRequest) -> HttpResponse:
        """The editor's drawing, or the reason that there can be none."""
        if not self.has_change_permission(request):
            raise PermissionDenied
        return fragment(request, "_preview", _preview)

    def tool(self, request: HttpRequest, tool: str) -> HttpResponse:
        if not self.has_change_permission(request):
            raise PermissionDenied
        if tool not in TOOLS:
            raise Http404
        return fragment(request, f"_{tool}", TOOLS[tool])

    def answer(self, request: HttpRequest, slope_id: int, question: str) -> HttpResponse:
        """A piece of the slope page's stability panel."""
        from scoring.services.study import Study

        if question not in ANSWERS:
            raise Http404
        slope = get_object_or_404(visible(Slope.objects.all(), request.user), pk=slope_id)
        return fragment(request, f"_{question}", partial(ANSWERS[question], Study.of(slope)))


def fragment(request: HttpRequest, template: str, context_for: Callable[[HttpRequest], Context]) -> HttpResponse:
    """A piece of a page, or else the reason that there is none, or how far its job has come."""
    try:
        return render(request, f"scoring/sections/{template}.html", context_for(request))
    except ValidationError as refusal:
        return refusal_page(request, refusal)
    except StillWorking as working:
        return render(request, "scoring/sections/_working.html", {"percent": working.percent})


def _preview(request: HttpRequest) -> Context:
    from scoring.engine.stability.checks import slips_among
    from scoring.engine.stability.drawing import Frame
    from scoring.engine.stability.walls.layers import over_walls
    from scoring.services.mechanisms import Mechanisms
    from scoring.services.questions import draft_checks
    from scoring.services.study import drawn

    section = parse_section(GeometryField().clean(request.POST.get("geometry")))
    checks = draft_checks(section, user_of(request))
    pictures = {case: drawn(section, check.analysis) for case, check in slips_among(checks).items()}
    static = pictures[LoadCase.NORMAL]
    return {
        "static": static,
        "seismic": pictures.get(LoadCase.SEISMIC),
        "mechanisms": Mechanisms(section, checks) if section.walls else None,
        "frame": json.dumps(Frame(over_walls(section), static.analysis.slip).placement),
    }


def _slope_asked_for(request: HttpRequest) -> Slope | None:
    try:
        return visible(Slope.objects.all(), request.user).get(pk=int(request.GET.get("slope", "")))
    except (ValueError, Slope.DoesNotExist):
        return None


def refusal_page(request: HttpRequest, refusal: ValidationError) -> HttpResponse:
    """It tells an editor which input is at fault."""
    where = (getattr(refusal, "params", None) or {}).get("path", "")
    return render(request, "scoring/sections/_refusals.html", {"refusals": refusal.messages, "where": where})


def _register_changes(section: CrossSection) -> list[tuple[Words, ...]]:
    """Each value that has worsened or been filled in since the section was saved, as it was and as it is."""
    earlier, slope = section.register_when_saved, section.slope
    changed = changed_since(earlier, vars(slope))
    return [
        (
            getattr(Slope, name).field.verbose_name,
            *(cell_text(value) or "–" for value in (earlier.get(name), getattr(slope, name))),
        )
        for name in changed.worse + changed.filled_in
    ]
