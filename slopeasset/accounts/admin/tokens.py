from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold import widgets
from unfold.decorators import action

from slopeasset.accounts.models import MAX_DAYS, Token, User
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What will use it"), max_length=100, widget=widgets.UnfoldAdminTextInputWidget)
    scope = forms.ChoiceField(label=_("It allows"), choices=Token.Scope, widget=widgets.UnfoldAdminSelectWidget)
    days = forms.IntegerField(
        label=_("Days until it expires"),
        required=False,
        min_value=1,
        max_value=MAX_DAYS,
        help_text=_("When blank, 90, or 365 for a token that only posts readings."),
        widget=widgets.UnfoldAdminIntegerFieldWidget,
    )


class AnybodysTokenForm(TokenForm):
    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("username"),
        label=_("It acts as"),
        widget=widgets.UnfoldAdminSelectWidget,
    )


@admin.register(Token)
class TokenAdmin(ReadOnlyAdmin):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 20, "key"),)
    list_display = fields = ("starts_with", "name", "user", "scope", "state", "expires_at", "last_used_at")
    list_select_related = ("user",)
    search_fields = ("starts_with", "name", "user__username")
    actions_list = ("new_token",)
    actions = ("revoke",)

    @action(description=_("New token"), icon="add")
    def new_token(self, request: Any) -> HttpResponse:
        def act(user: User = request.user, **options: Any) -> HttpResponse:
            token, secret = Token.issue(user, **options)
            return self.page(request, "slopeasset/new_token.html", _("New token"), token=token, secret=secret)

        explanation = _("A token lets a program use the API with its user's role and districts.")
        form = AnybodysTokenForm if request.user.is_superuser else TokenForm
        return self.ask(request, _("New token"), act, form, explanation)

    @admin.action(description=_("Revoke"))
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> HttpResponse:
        def act() -> HttpResponse:
            for token in tokens:
                token.revoke()
            return self.back_to_list(request, _("Revoked."))

        explanation = _("These stop working at once, and for good: %(tokens)s") % {
            "tokens": ", ".join(map(str, tokens))
        }
        return self.ask(request, _("Revoke"), act, explanation=explanation)

    @admin.display(description=_("state"))
    def state(self, token: Token) -> str:
        if token.revoked_at or token.has_expired:
            return format_html('<span class="badge">{}</span>', _("Revoked") if token.revoked_at else _("Expired"))
        return format_html('<span class="badge level-1">{}</span>', _("Active"))
