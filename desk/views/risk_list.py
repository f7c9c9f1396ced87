"""The risk list, and the tabs and filters that the map shares with it."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from desk.choices import List, Only
from desk.forms import Selection
from desk.services import digest, risk_list
from desk.services.figures import Figures
from desk.services.run_state import state_of_runs
from maintenance.services.yearly_losses import slope_losses
from slopeasset.accounts.access import user_of, visible
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.types import Context
from slopes.models import Route, Slope

ROUTES_SUGGESTED = 200
UNLISTED_SHOWN = 10


def list_page(model_admin: ScopedAdmin, request: HttpRequest) -> HttpResponse:
    selection = Selection(request.GET, user_of(request))
    if request.method == "POST":
        return _act(model_admin, request, selection)
    page = risk_list.read_page(selection, request.GET)
    figures = Figures(selection.user, selection.district_id)
    context = tabs_and_filters(selection, figures)
    if not (page.earlier or page.later or "code" in request.GET):
        count, is_exact = len(page.rows), True
    elif selection.is_narrowed:
        count = risk_list.bounded_count(selection)
        count, is_exact = min(count, risk_list.MOST_COUNTED), count <= risk_list.MOST_COUNTED
    else:
        count, is_exact = figures.counts[f"list={selection.listed}"], True
    if selection.chosen.keys() & {"q", "digest"} and selection.listed != List.OUT_OF_DATE:
        context["unlisted"] = risk_list.unlisted(selection)[:UNLISTED_SHOWN]
    losses = slope_losses([row.slope.pk for row in page.rows])
    context["rows"] = [(row, losses[row.slope.pk]) for row in page.rows]
    context["offered"] = [(name, label) for _function, name, label in model_admin.get_actions(request).values()]
    return model_admin.page(
        request, "desk/risk_list.html", _("Risk list"), page=page, count=count, is_exact=is_exact, **context
    )


def tabs_and_filters(selection: Selection, figures: Figures) -> Context:
    tabs = [
        {
            "label": listed.label,
            "query": selection.query(list=listed.value),
            "is_current": listed == selection.listed,
            "count": None if selection.is_narrowed else figures.counts[f"list={listed}"],
        }
        for listed in List
    ]
    routes = visible(Route.objects.all(), selection.user).values_list("name", flat=True)[:ROUTES_SUGGESTED]
    context: Context = {
        "selection": selection,
        "figures": figures,
        "runs": state_of_runs(),
        "tabs": tabs,
        "routes": routes,
        "only_choices": Only.choices,
    }
    if selection.is_valid() and selection.chosen.keys() & {"km_from", "km_to"}:
        context["no_chainage"] = risk_list.left_out(selection.but_only(Only.NO_CHAINAGE, km_from="", km_to=""))
    if selection.is_valid() and selection.told_in:
        context["digest"] = digest.what_became_of(selection.told_in, selection.user)
    return context


def exported_slopes(request: HttpRequest, listed: QuerySet[Slope]) -> QuerySet[Slope]:
    """A whole list that asks nothing about scores also exports the slopes that have none."""
    selection = Selection(request.GET, user_of(request))
    return selection.slopes if _is_for_whole_list(request) and not selection.asks_about_scores else listed


def _is_for_whole_list(request: HttpRequest) -> bool:
    return request.POST.get("select_across") == "1"


def _act(model_admin: ScopedAdmin, request: HttpRequest, selection: Selection) -> HttpResponse:
    if (action := model_admin.get_actions(request).get(request.POST.get("action"))) is None:
        raise PermissionDenied
    slopes = risk_list.listed_slopes(selection)
    if not _is_for_whole_list(request):
        try:
            slopes = forms.ModelMultipleChoiceField(slopes).clean(request.POST.getlist("_selected_action"))
        except forms.ValidationError:
            messages.warning(request, _("Nothing was done. Tick slopes that are on this list, and try again."))
            return redirect(request.get_full_path())
    perform, _name, _label = action
    return perform(model_admin, request, slopes) or redirect(request.get_full_path())
