"""What the add and change forms of every admin do besides saving."""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from operator import or_
from typing import Any, Generic, TypeVar

from django import forms
from django.contrib.admin.utils import flatten_fieldsets, unquote
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from unfold.admin import ModelAdmin

from slopeasset.accounts.access import may, user_of, visible
from slopeasset.common.admin.edits import HELD, OPENED, HeldForm, Input, Opened, inputs_behind, inputs_of
from slopeasset.common.admin.repeats import once
from slopeasset.common.audit_wording import word_changes
from slopeasset.common.models import AuditEntry
from slopeasset.common.records import Record
from slopeasset.common.types import Context, Values

CHANGES_NAMED = 10
M = TypeVar("M", bound=Model)


class GuardedFormAdmin(ModelAdmin, Generic[M]):
    """A form acts once however often it is posted, and never undoes what was changed after it was opened.

    If the record was changed meanwhile, nothing is saved. The form comes back with what the user typed laid over the
    record as it is now, under a note of who changed what, and saving it again goes through.
    """

    # By relation, fields of another record that saving this one vouches for, so that a change to them counts too.
    relied_on: Mapping[str, Sequence[str]] = {}

    @property
    def list_url(self) -> str:
        return reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Context | None = None,
    ) -> HttpResponse:
        view = partial(super().changeform_view, request, object_id, form_url)

        def save() -> HttpResponse:
            record = self.get_object(request, unquote(object_id)) if object_id else None
            if record is None or not may(request.user, "change", self.model):
                return view(extra_context)
            record.lock()
            meanwhile = self._catch_up(request, record) if OPENED in request.POST else {}
            if meanwhile and not self.has_change_permission(request, record):
                context = self.admin_site.each_context(request) | meanwhile | {"title": str(record), "form": None}
                return TemplateResponse(request, "slopeasset/closed_meanwhile.html", context)
            return view((extra_context or {}) | meanwhile)

        return once(request, save, self.list_url) if request.method == "POST" else view(extra_context)

    def get_form(
        self, request: HttpRequest, obj: M | None = None, change: bool = False, **options: Any
    ) -> type[forms.ModelForm]:
        form = super().get_form(request, obj, change, **options)
        return type(form.__name__, (HeldForm, form), {}) if HELD in request.POST else form

    def render_change_form(self, request: HttpRequest, context: Values, **options: Any) -> HttpResponse:
        if (record := options.get("obj")) and self.has_change_permission(request, record):
            formsets = [inline.formset for inline in context["inline_admin_formsets"]]
            inputs = inputs_of(context["adminform"].form, formsets) | inputs_behind(record, self.relied_on)
            context["opened"] = Opened.now(inputs).note(record)
        if HELD in request.POST and len(context["errors"]) == 1:
            context["errors"] = ()  # being held is no mistake for the user to correct
        return super().render_change_form(request, context, **options)

    def _catch_up(self, request: HttpRequest, record: M) -> Context:
        """Bring the posted values up to date with the locked record. Returns what to tell the user, if anything."""
        opened = Opened.from_note(request.POST[OPENED], record)
        is_open = self.has_change_permission(request, record)
        merged, differences = opened.merge(request.POST, self._inputs(request, record) if is_open else {})
        request.POST = merged  # type: ignore[assignment]  # the only way to hand Django's view other values
        if is_open and not differences:
            return {}
        watched = [record, *(getattr(record, relation) for relation in self.relied_on)]
        history = reduce(or_, (each.history_of(each.pk) for each in watched if isinstance(each, Record)))
        entries = visible(AuditEntry.objects.filter(history), request.user).select_related("user").order_by("-pk")
        # An import that was under way when the form was opened has dated its entry before that.
        newest = (
            entries.filter(at__gte=opened.at)[:CHANGES_NAMED] or entries.filter(action=AuditEntry.Action.CHANGED)[:1]
        )
        word_changes(newest, user_of(request))
        return {"overtaken": True, "differences": differences, "entries": newest}

    def _inputs(self, request: HttpRequest, record: M) -> dict[str, Input]:
        fields = flatten_fieldsets(self.get_fieldsets(request, record))
        form = self.get_form(request, record, change=True, fields=fields)(instance=record)
        formsets = [
            formset(instance=record, queryset=inline.get_queryset(request))
            for formset, inline in self.get_formsets_with_inlines(request, record)
        ]
        return inputs_of(form, formsets) | inputs_behind(record, self.relied_on)
