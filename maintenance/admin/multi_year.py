from collections.abc import Callable
from datetime import date
from functools import partial

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from maintenance.choices import Funding
from maintenance.models import MultiYearProgramme, Programme, ProgrammeItem
from maintenance.multi_year_forms import AcceptYearForm, MultiYearForm
from maintenance.services.forecasts import DISCOUNT
from maintenance.services.multi_year import saving
from maintenance.services.multi_year.summary import Summary, Totals, Wording
from slopeasset.accounts.access import MANAGERS, may, require, user_of
from slopeasset.accounts.models import User
from slopeasset.common.admin.base import DistrictFilter, ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context, Words

ITEMS_SHOWN = 50
State = MultiYearProgramme.State


@admin.register(MultiYearProgramme)
class MultiYearAdmin(ReadOnlyAdmin[MultiYearProgramme]):
    menu = (MenuItem(MenuGroup.WORKS, 11, "calendar_month", _("Several years' programmes"), daily_for=MANAGERS),)
    list_display = ("name", "where", "years", "standing", "made_by", "planned_at")
    list_filter = ("is_withdrawn", DistrictFilter)
    list_select_related = ("district", "route", "made_by", "job")
    search_fields = ("name",)
    ordering = ("is_withdrawn", "-pk")
    list_before_template = "maintenance/multi_year/_about.html"
    when_empty = _(
        "Press “New programme”, and give a budget for each year. The programmes of your districts are kept here."
    )
    actions_list = ("new",)

    def get_urls(self) -> list[URLPattern]:
        views = {
            "edit": self.edit_view,
            "plan": self.plan_view,
            "accept": self.accept_view,
            "withdraw": partial(self.withdraw_view, is_withdrawn=True),
            "restore": partial(self.withdraw_view, is_withdrawn=False),
            "csv": self.csv_view,
        }
        ours = [
            path(f"<int:pk>/{name}/", self.admin_site.admin_view(view), name=f"maintenance_multiyearprogramme_{name}")
            for name, view in views.items()
        ]
        return ours + super().get_urls()

    @admin.display(description=_("area covered"))
    def where(self, programme: MultiYearProgramme) -> str:
        return programme.area

    @admin.display(description=_("years"), ordering="first_year")
    def years(self, programme: MultiYearProgramme) -> str:
        return f"{programme.first_year}–{programme.last_year}"

    @admin.display(description=_("status"))
    def standing(self, programme: MultiYearProgramme) -> Words:
        return programme.state.label

    def has_new_permission(self, request: HttpRequest) -> bool:
        return may(request.user, "add", MultiYearProgramme)

    @action(description=_("New programme"), permissions=["new"], icon="add")
    def new(self, request: HttpRequest) -> HttpResponse:
        return self._edit(request, MultiYearProgramme(), _("New programme of several years"))

    def edit_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return self._edit(request, self._to_change(request, pk), _("Change the programme"))

    def _edit(self, request: HttpRequest, programme: MultiYearProgramme, title: Words) -> HttpResponse:
        user = user_of(request)
        return self.ask(
            request,
            title,
            lambda **values: redirect(saving.save(programme, user, **values)),
            partial(MultiYearForm, user=user, programme=programme),
            template="maintenance/multi_year/form.html",
        )

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        from maintenance.services.multi_year.accepting import next_year  # late, as it loads the solver

        programme, user = self.visible_object(request, object_id), user_of(request)
        summary = Summary(programme, user)
        can_accept = programme.state == State.PLANNED and not summary.changed
        page = self.page(
            request,
            "maintenance/multi_year/programme.html",
            programme.name,
            programme=programme,
            summary=summary,
            parts=_parts(summary),
            next_year=next_year(programme) if can_accept else None,
            may_accept=may(user, "add", Programme),
            discount=DISCOUNT,
        )
        if programme.state == State.PLANNING:
            page["Refresh"] = "2"
        return page

    def plan_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        why = _("The years that are not yet accepted are planned again, from today's flags, prices and orders.")
        return self._step(request, pk, _("Plan it again"), saving.plan_again, why)

    def withdraw_view(self, request: HttpRequest, pk: int, is_withdrawn: bool) -> HttpResponse:
        step = partial(saving.set_withdrawn, is_withdrawn=is_withdrawn)
        if is_withdrawn:
            why = _("No more of its years can be accepted. The orders already raised stay open.")
            return self._step(request, pk, _("Withdraw the programme"), step, why)
        return self._step(request, pk, _("Bring the programme back"), step, _("Its years can be accepted again."))

    def _step(
        self, request: HttpRequest, pk: int, title: Words, step: Callable[[MultiYearProgramme, User], None], why: Words
    ) -> HttpResponse:
        programme = self._to_change(request, pk)

        def act() -> HttpResponse:
            step(programme, user_of(request))
            return redirect(programme)

        return self.ask(request, title, act, explanation=f"{programme}: {why}")

    def accept_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        from maintenance.services.multi_year.accepting import accept

        require(request.user, "add", Programme)
        programme, user = self._to_change(request, pk), user_of(request)
        summary = Summary(programme, user)
        try:
            year = {one.year: one for one in summary.years}[int(request.GET["year"])]
            version = int(request.GET["version"])
        except (KeyError, ValueError):
            raise Http404 from None

        def act(owner: User, deadline: date | None) -> HttpResponse:
            accepted, is_new = accept(programme, year.year, version, user, owner, deadline)
            if is_new:
                text = _("%(year)s is accepted, and these are its work orders.")
            else:
                text = _("%(person)s has already accepted %(year)s, and nothing more was ordered.")
            messages.success(request, text % {"year": year.year, "person": accepted.accepted_by})
            return redirect(accepted.orders_url)

        return self.ask(
            request,
            _("Accept %(year)s") % {"year": year.year},
            act,
            partial(AcceptYearForm, user=user),
            template="maintenance/multi_year/accept.html",
            programme=programme,
            summary=summary,
            year=year,
        )

    def csv_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return Summary(self.visible_object(request, str(pk)), user_of(request)).csv_download()

    def _to_change(self, request: HttpRequest, pk: int) -> MultiYearProgramme:
        require(request.user, "change", MultiYearProgramme)
        return self.visible_object(request, str(pk))


def _parts(summary: Summary) -> list[Context]:
    """A table for each year, and for each kind of item that is left out."""
    wording = Wording(summary.user, summary.items)

    def part(anchor: object, title: str, totals: Totals, items: QuerySet[ProgrammeItem]) -> Context:
        shown = items.select_related("slope").order_by("-must_do", "pk")[:ITEMS_SHOWN]
        rows = [(item, wording.lines(item), wording.together_with(item)) for item in shown]
        return {"anchor": anchor, "title": title, "totals": totals, "rows": rows}

    years = [
        part(year, gettext("Items of %(year)s") % {"year": year}, totals, summary.items.filter(year=year))
        for year, _budget, totals, _accepted in summary.years
        if totals.items
    ]
    return years + [
        part(outcome, str(Funding(outcome).label), totals, summary.items.filter(year=None, outcome=outcome))
        for outcome, totals in summary.left_out.items()
        if totals.items
    ]
