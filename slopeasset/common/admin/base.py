"""What every admin page stands on: scoping, filters, and a page that asks before it acts."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeVar

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.db.models.fields.related import RelatedField
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _
from unfold.contrib.filters.admin import DropdownFilter
from unfold.dataclasses import UnfoldAction

from slopeasset.accounts.access import in_districts, may, user_of, visible
from slopeasset.accounts.districts import district_choices, ids_within
from slopeasset.common.admin.guarded import GuardedFormAdmin
from slopeasset.common.admin.navigation import MenuItem
from slopeasset.common.admin.repeats import once
from slopeasset.common.pagination import read_by_slope
from slopeasset.common.types import Context, Words

ROWS_COUNTED_AHEAD = 10_000
M = TypeVar("M", bound=Model)


class BoundedPaginator(Paginator):
    """Counts only so far past the page that is asked for, because counting a large table is slow."""

    template_name = "admin/bounded_pagination.html"
    most = ROWS_COUNTED_AHEAD

    @cached_property
    def count(self) -> int:
        return self.object_list.order_by().values("pk")[: self.most].count()  # type: ignore[attr-defined]

    @property
    def has_more(self) -> bool:
        return self.count == self.most


class ScopedAdmin(GuardedFormAdmin[M]):
    """Shows, and offers as choices, only what the user may see. Nothing is deleted.

    A role decides what is allowed, and a record's state only what is offered. So a button's `has_…_permission` looks
    at the user alone, and `offered_while` says when the button is shown. If somebody presses it on an old page,
    its service refuses with a ValidationError that says why, and `ask` shows that.

    Whatever is posted through `ask`, or an add or change form, acts once however often it is sent.
    A page with a form of its own gets the same from `repeats.once`.
    """

    menu: tuple[MenuItem, ...] = ()
    when_empty: Words = ""  # what would fill the list
    # By name in `actions_detail`, each a test of the record. Other buttons are always offered.
    offered_while: Mapping[str, Callable[..., bool]] = {}
    list_filter_submit = True
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def get_paginator(self, request: HttpRequest, queryset: QuerySet[M], per_page: int, **options: Any) -> Paginator:
        paginator = BoundedPaginator(read_by_slope(queryset, user_of(request)), per_page, **options)
        if (page := request.GET.get("p", "1")).isdecimal() and len(page) < 9:
            paginator.most += per_page * int(page)
        return paginator

    def get_changelist_instance(self, request: HttpRequest) -> ChangeList:
        listing = super().get_changelist_instance(request)
        if not listing.multi_page:  # Django then passes over the paginator, and its quicker way to the rows
            listing.result_list = listing.paginator.object_list
        return listing

    def get_queryset(self, request: HttpRequest) -> QuerySet[M]:
        return visible(super().get_queryset(request), request.user)

    def get_field_queryset(self, db: str | None, db_field: RelatedField, request: HttpRequest) -> QuerySet:
        ordered = super().get_field_queryset(db, db_field, request)
        return visible(db_field.related_model._default_manager.all() if ordered is None else ordered, request.user)

    def has_delete_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False

    def has_import_permission(self, request: HttpRequest) -> bool:
        return may(request.user, "add", self.model)

    def get_actions_detail(self, request: HttpRequest, object_id: str) -> list[UnfoldAction]:
        allowed = super().get_actions_detail(request, object_id)
        if not self.offered_while or (record := self.get_object(request, object_id)) is None:
            return allowed
        idle = {
            self.get_unfold_action(name).action_name for name, fits in self.offered_while.items() if not fits(record)
        }
        return [button for button in allowed if button.action_name not in idle]

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Context | None = None) -> HttpResponse:
        record = self.visible_object(request, object_id)
        query = urlencode({"of": f"{self.opts.label_lower}:{record.pk}"})
        return redirect(f"{reverse('admin:slopeasset_auditentry_changelist')}?{query}")

    def visible_object(self, request: HttpRequest, object_id: str) -> M:
        if (record := self.get_object(request, object_id)) is None:
            raise Http404
        return record

    def page(self, request: HttpRequest, template: str, title: Words, **context: object) -> TemplateResponse:
        """A page of our own, inside the admin's frame."""
        return TemplateResponse(request, template, self.admin_site.each_context(request) | {"title": title} | context)

    def ask(
        self,
        request: HttpRequest,
        title: Words,
        act: Callable[..., HttpResponse],
        form_class: Callable[..., forms.Form] = forms.Form,
        explanation: Words = "",
        template: str = "slopeasset/ask.html",
        if_repeated: Words = "",
        **context: object,
    ) -> HttpResponse:
        """Show a form, and once it is posted and valid, call `act` with its values.

        It serves a button, whose link must change nothing, and a list action, whose selection it carries along.
        `act` runs in a transaction, and a ValidationError from it is shown on the form. If the same form is posted
        again, `act` is not called: the user gets the first answer, is told when it was done, and `if_repeated`.
        """
        form = form_class(request.POST if "confirmed" in request.POST else None)
        carried = [
            (name, value)
            for name in ("action", "select_across", "_selected_action")
            for value in request.POST.getlist(name)
        ]

        def show() -> HttpResponse:
            return self.page(request, template, title, form=form, explanation=explanation, carried=carried, **context)

        def respond() -> HttpResponse:
            # Checked only once it is known to be no repeat, because the first post may have made it invalid.
            return act(**form.cleaned_data) if form.is_valid() else show()

        if not form.is_bound:
            return show()
        try:
            return once(request, respond, self.list_url, if_repeated)
        except ValidationError as refusal:
            form.add_error(None, refusal.messages)
            return show()

    def back_to_list(self, request: HttpRequest, message: Words) -> HttpResponse:
        messages.success(request, message)
        return redirect(self.list_url)


class ReadOnlyAdmin(ScopedAdmin[M]):
    """For rows that only a workflow may write."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: M | None = None) -> bool:
        return False


class DistrictFilter(DropdownFilter):
    """Offers only the user's own districts, on any model whose access goes by district."""

    title = _("district")
    parameter_name = "district"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[int, str]]:
        return list(district_choices(user_of(request)))

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (chosen := self.value()):
            return queryset
        if chosen not in {str(pk) for pk, _name in self.lookup_choices}:
            return queryset.none()
        return queryset.filter(in_districts(queryset.model, ids_within(int(chosen))))
