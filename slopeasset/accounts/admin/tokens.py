from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from slopeasset.accounts.access import user_of
from slopeasset.accounts.forms import AnybodysTokenForm, TokenForm
from slopeasset.accounts.models import Token, User
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem


@admin.register(Token)
class TokenAdmin(ReadOnlyAdmin):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 20, "key"),)
    when_empty = _("Press “New token” to let a program, such as a GIS, use the API.")
    list_display = fields = (
        "starts_with",
        "name",
        "user",
        "scope",
        "state",
        "expires_at",
        "last_used_at",
        "last_refused_at",
    )
    list_select_related = ("user",)
    search_fields = ("starts_with", "name", "user__username")
    actions_list = ("new_token",)
    actions = ("revoke",)

    @action(description=_("New token"), icon="add")
    def new_token(self, request: HttpRequest) -> HttpResponse:
        def act(name: str, scope: str, days: int | None, user: User | None = None) -> HttpResponse:
            token, secret = Token.issue(user or user_of(request), name, scope, days)
            return self.page(request, "slopeasset/new_token.html", _("New token"), token=token, secret=secret)

        explanation = _("A token lets a program use the API with its user's role and districts.")
        form = AnybodysTokenForm if request.user.is_superuser else TokenForm
        advice = _("A token is shown only once. If you did not copy it, revoke it and make another.")
        return self.ask(request, _("New token"), act, form, explanation, if_repeated=advice)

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
        if token.stops_at <= timezone.now():
            return format_html('<span class="badge">{}</span>', _("Paused until its user signs in"))
        return format_html('<span class="badge level-1">{}</span>', _("Active"))
