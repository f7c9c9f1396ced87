from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from unfold.decorators import action

from scoring.forms import DeferralForm, ReasonForm
from scoring.models import Flag
from scoring.models.flags import FlagQuerySet
from scoring.services import flags
from slopeasset.accounts.access import ENGINEERS, OFFICE_STAFF, may, user_of
from slopeasset.common.admin.base import DistrictFilter, ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Words

MOST_AT_ONCE = 5000


class StatusFilter(admin.SimpleListFilter):
    """Flags that have ended are left out unless they are asked for."""

    title = _("status")
    parameter_name = "status"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, Words]]:
        return list(Flag.Status.choices)

    def choices(self, changelist: ChangeList) -> Any:
        default, *others = super().choices(changelist)
        return [default | {"display": _("Not yet cleared")}, *others]

    def queryset(self, request: HttpRequest, queryset: FlagQuerySet) -> FlagQuerySet:  # type: ignore[override]
        return queryset.filter(status=self.value()) if self.value() else queryset.open()


@admin.register(Flag)
class FlagAdmin(ReadOnlyAdmin[Flag]):
    menu = (MenuItem(MenuGroup.RISK, 40, "flag", daily_for=OFFICE_STAFF),)
    when_empty = _(
        "A flag opens when scoring finds that a slope needs measures. A slope with no flag may still need assessment."
    )
    list_display = ("code", "cause", "standing", "why", "opened_at")
    list_select_related = ("slope",)
    list_filter = (StatusFilter, DistrictFilter, "cause")
    search_fields = ("slope__code",)
    ordering = ("-pk",)
    actions = ("acknowledge_chosen",)
    actions_detail = ("acknowledge", "defer", "clear")
    offered_while = {
        "acknowledge": lambda flag: not flag.cleared_at,
        "defer": lambda flag: not flag.cleared_at,
        "clear": lambda flag: flag.is_held,
    }

    def get_fields(self, request: HttpRequest, obj: Flag | None = None) -> tuple[str, ...]:
        deferral = ("deferred_until", "deferral_reason") if obj and obj.deferred_until else ()
        ended = ("cleared_at",) if obj and obj.cleared_at else ()
        reason = ("clearing_reason",) if obj and obj.clearing_reason else ()
        return ("slope_page", "cause", "standing", "why", "likelihood", "opened_at", *deferral, *ended, *reason)

    def has_decide_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", Flag)

    @action(description=_("Acknowledge"), permissions=["decide"], icon="visibility")
    def acknowledge(self, request: HttpRequest, object_id: str) -> HttpResponse:
        flag = self.visible_object(request, object_id)
        return self.ask(
            request,
            _("Acknowledge %(flag)s") % {"flag": flag},
            lambda: _back_to_slope(request, flags.acknowledge(flag), _("The flag was acknowledged.")),
            explanation=_(
                "This records that you have seen the flag. It stays until evidence clears it. "
                "It reopens if the slope gets worse."
            ),
        )

    @action(description=_("Defer"), permissions=["decide"], icon="schedule")
    def defer(self, request: HttpRequest, object_id: str) -> HttpResponse:
        flag = self.visible_object(request, object_id)
        return self.ask(
            request,
            _("Defer %(flag)s") % {"flag": flag},
            lambda until, reason: _back_to_slope(
                request, flags.defer(flag, until, reason), _("The flag was deferred.")
            ),
            DeferralForm,
            _("The slope stays on the lists. The flag opens again on that day, or sooner if the slope gets worse."),
        )

    def has_clear_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return user_of(request).has_role(ENGINEERS)

    @action(description=_("Clear with a reason"), permissions=["clear"], icon="task_alt")
    def clear(self, request: HttpRequest, object_id: str) -> HttpResponse:
        flag = self.visible_object(request, object_id)
        return self.ask(
            request,
            _("Clear %(flag)s") % {"flag": flag},
            lambda reason: _back_to_slope(request, flags.clear(flag, reason), _("The flag was cleared.")),
            ReasonForm,
            _("It stayed open because a value was removed or a requirement eased. Clear it if that change is right."),
        )

    @admin.action(description=_("Acknowledge"), permissions=["decide"])
    def acknowledge_chosen(self, request: HttpRequest, chosen: QuerySet[Flag]) -> None:
        ids = chosen.filter(status=Flag.Status.OPEN).values_list("pk", flat=True)[: MOST_AT_ONCE + 1]
        if len(ids) > MOST_AT_ONCE:
            messages.error(request, _("Choose at most %(count)s flags at once.") % {"count": MOST_AT_ONCE})
            return
        count = flags.acknowledge_many(ids)
        text = ngettext("%(count)s open flag was acknowledged.", "%(count)s open flags were acknowledged.", count)
        messages.success(request, text % {"count": count})

    @admin.display(description=_("slope"))
    def code(self, flag: Flag) -> str:
        return flag.slope.code

    @admin.display(description=_("slope"))
    def slope_page(self, flag: Flag) -> str:
        return format_html('<a class="link" href="{}">{}</a>', flag.slope.get_absolute_url(), flag.slope)

    @admin.display(description=_("status"))
    def standing(self, flag: Flag) -> str:
        return render_to_string("scoring/_flag_status.html", {"flag": flag})

    @admin.display(description=_("reasons"))
    def why(self, flag: Flag) -> str:
        return render_to_string("scoring/_reasons.html", {"reasons": flag.worded_reasons})


def _back_to_slope(request: HttpRequest, flag: Flag, done: Words) -> HttpResponse:
    messages.success(request, done)
    return redirect(flag.slope)
