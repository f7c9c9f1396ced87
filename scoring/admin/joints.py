from functools import partial
from typing import TYPE_CHECKING

from django.contrib import admin
from django.core.exceptions import PermissionDenied, ValidationError
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from scoring.admin.sections import fragment, refusal_page
from scoring.forms import JointsPreviewForm, JointSurveyForm
from scoring.services.long_answers import answer
from scoring.verdicts.state import JointSurveyFacts
from slopeasset.accounts.access import user_of, visible
from slopeasset.common.admin import navigation
from slopeasset.common.admin.base import DistrictFilter, ScopedAdmin
from slopeasset.common.types import Context
from slopes.models import JointSurvey, Slope

if TYPE_CHECKING:
    from scoring.services.study import Study


@admin.register(JointSurvey)
class JointSurveyAdmin(ScopedAdmin[JointSurvey]):
    menu = (navigation.MenuItem(navigation.MenuGroup.REGISTER, 25, "texture"),)
    when_empty = gettext_lazy("An engineer records the joint sets of a rock slope from its page.")
    form = JointSurveyForm
    change_form_template = "scoring/joints/change_form.html"
    autocomplete_fields = ("slope",)
    list_display = ("slope", "face_direction", "retired")
    list_filter = (DistrictFilter, "retired")
    list_select_related = ("slope",)
    search_fields = ("slope__code",)
    ordering = ("-pk",)
    fields = ("slope", "face_direction", "retired")  # the template gives the sets the page's full width

    def get_urls(self) -> list[URLPattern]:
        preview = self.admin_site.admin_view(require_POST(self.preview))
        return [path("preview/", preview, name="joints_preview"), *super().get_urls()]

    def get_form(
        self, request: HttpRequest, obj: JointSurvey | None = None, change: bool = False, **options: object
    ) -> type[ModelForm]:
        return super().get_form(request, obj, change, **options | {"fields": JointSurveyForm.Meta.fields})

    def get_readonly_fields(self, request: HttpRequest, obj: JointSurvey | None = None) -> tuple[str, ...]:
        # Moving a survey to another slope would leave the first one scored by it.
        return ("slope",) if obj else ()

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Context | None = None
    ) -> HttpResponse:
        if request.method == "GET" and not self.has_change_permission(request):
            return redirect(self.visible_object(request, object_id).slope)
        return super().change_view(request, object_id, form_url, extra_context)

    def response_post_save_add(self, request: HttpRequest, obj: JointSurvey) -> HttpResponse:
        return redirect(obj.slope)

    response_post_save_change = response_post_save_add

    def preview(self, request: HttpRequest) -> HttpResponse:
        """The stereonet and the factors that the slope would have, or the reason that there can be none."""
        from scoring.services.study import Study

        if not self.has_change_permission(request):
            raise PermissionDenied
        form = JointsPreviewForm(request.POST, visible(Slope.objects.all(), request.user))
        if errors := form.errors.as_data():
            ask = ValidationError(_("Choose the slope, and give the dip direction of its face, from 0° to 360°."))
            return refusal_page(request, errors["joints"][0] if errors.keys() == {"joints"} else ask)
        study = Study.of(form.cleaned_data["slope"])
        return fragment(request, "_mechanisms", partial(_with_joints, study, form.survey))


def _with_joints(study: "Study", survey: JointSurveyFacts, request: HttpRequest) -> Context:
    from scoring.services.questions import joint_solutions

    jointed = study.with_joints(survey)
    if not jointed.may_have_mechanisms:
        return {"mechanisms": None}
    return {"mechanisms": jointed.with_solutions(answer(joint_solutions(study, survey), user_of(request))).mechanisms}
