"""An add form that vouches for a slope's values notices that they changed while it was open."""

from collections.abc import Collection
from typing import TypeVar

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from slopeasset.accounts.access import user_of
from slopeasset.accounts.models import User
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.admin.edits import OPENED
from slopeasset.common.audit_wording import word_changes
from slopeasset.common.models import AuditEntry
from slopeasset.common.types import Context, Values
from slopes.models import CrossSection, JointSurvey, Slope, SlopeRecord

R = TypeVar("R", bound=SlopeRecord)


class VouchingAdmin(ScopedAdmin[R]):
    """The slope may be chosen only after the page has opened, so the page notes where the audit log then ended."""

    vouches_for: Collection[str] = ()  # fields of the slope

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Context | None = None) -> HttpResponse:
        last_entry = AuditEntry.objects.aggregate(last=Max("pk"))["last"] or 0
        return super().add_view(request, form_url, {**(extra_context or {}), "opened": str(last_entry)})

    def get_form(
        self, request: HttpRequest, obj: R | None = None, change: bool = False, **options: object
    ) -> type[forms.ModelForm]:
        form_class = super().get_form(request, obj, change, **options)
        if obj or OPENED not in request.POST:
            return form_class

        def clean(form: forms.ModelForm) -> Values | None:
            if slope := form.cleaned_data.get("slope"):
                last_seen = forms.IntegerField(min_value=0, max_value=2**62).clean(request.POST[OPENED])
                _refuse_if_changed(slope.lock(), self.vouches_for, last_seen, user_of(request))
            return form_class.clean(form)

        return type(form_class.__name__, (form_class,), {"clean": clean})


def _refuse_if_changed(slope: Slope, fields: Collection[str], last_seen: int, reader: User) -> None:
    since = AuditEntry.objects.filter(slope=slope.pk, pk__gt=last_seen).select_related("user").order_by("pk")
    edits = list(since.filter(kind=Slope._meta.label_lower, action=AuditEntry.Action.CHANGED))
    for entry in edits:
        entry.changes = {name: change for name, change in entry.changes.items() if name in fields}
    word_changes(edits, reader)
    news = [(entry, f"{capfirst(label)}: {change}") for entry in edits for label, change in entry.worded_changes]
    news += [(entry, _("The cross-section was saved")) for entry in since.filter(kind=CrossSection._meta.label_lower)]
    news += [(entry, _("The joint sets were saved")) for entry in since.filter(kind=JointSurvey._meta.label_lower)]
    if news:
        headline = _("Nothing was saved, because the slope changed after you opened this form. Check, and save again.")
        no_person = _("The system")
        changes = " · ".join(f"{text} ({entry.user or no_person})" for entry, text in news)
        raise ValidationError([headline, changes])
