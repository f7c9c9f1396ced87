"""The Withdraw and Reinstate buttons, for every kind of evidence."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action
from unfold.widgets import UnfoldAdminTextareaWidget

from slopeasset.accounts.access import ENGINEERS, user_of
from slopeasset.common.admin.base import ScopedAdmin
from slopeasset.common.types import Words
from slopes.models.withdrawal import Withdrawable
from slopes.services import withdrawal

W = TypeVar("W", bound=Withdrawable)
OFFERED_WHILE: Mapping[str, Callable[[Withdrawable], bool]] = {
    "withdraw": lambda record: not record.withdrawn_at,
    "reinstate": lambda record: bool(record.withdrawn_at),
}


class WithdrawalForm(forms.Form):
    reason = forms.CharField(label=_("Why it is wrong"), max_length=10_000, widget=UnfoldAdminTextareaWidget)


class WithdrawableAdmin(ScopedAdmin[W]):
    """Its records are never edited. A wrong one is withdrawn."""

    actions_detail: tuple[str, ...] = ("withdraw", "reinstate")
    offered_while: Mapping[str, Callable[[W], bool]] = OFFERED_WHILE
    change_form_before_template = "slopes/_withdrawn.html"

    def has_change_permission(self, request: HttpRequest, obj: W | None = None) -> bool:
        return False

    def has_withdraw_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return user_of(request).has_role(ENGINEERS)

    def effects_of_withdrawing(self, record: W) -> list[Words]:
        """What an engineer should know before confirming."""
        return [_("It is kept, but counts for nothing, and the slope is scored again. You can reinstate it later.")]

    @action(description=_("Withdraw"), permissions=["withdraw"], icon="block")
    def withdraw(self, request: HttpRequest, object_id: str) -> HttpResponse:
        record = self.visible_object(request, object_id)

        def act(reason: str) -> HttpResponse:
            withdrawal.withdraw(record, user_of(request), reason)
            return self._back_to(request, record, _("Withdrawn: %(record)s."))

        title = _("Withdraw: %(record)s") % {"record": self._name(record)}
        return self.ask(request, title, act, WithdrawalForm, " ".join(map(str, self.effects_of_withdrawing(record))))

    @action(description=_("Reinstate"), permissions=["withdraw"], icon="undo")
    def reinstate(self, request: HttpRequest, object_id: str) -> HttpResponse:
        record = self.visible_object(request, object_id)

        def act() -> HttpResponse:
            withdrawal.reinstate(record, user_of(request))
            return self._back_to(request, record, _("Reinstated: %(record)s."))

        title = _("Reinstate: %(record)s") % {"record": self._name(record)}
        return self.ask(request, title, act, explanation=_("It will count again as it did before it was withdrawn."))

    def _name(self, record: W) -> str:
        return f"{self.opts.verbose_name} {record}"

    def _back_to(self, request: HttpRequest, record: W, message: Words) -> HttpResponse:
        messages.success(request, str(message) % {"record": self._name(record)})
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", record.pk)
