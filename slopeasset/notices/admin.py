from django.conf import settings
from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import user_of
from slopeasset.common.admin.base import ReadOnlyAdmin, ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context
from slopeasset.notices.delivery import try_again
from slopeasset.notices.models import Delivery, Notice, Webhook
from slopeasset.notices.wording import word

PAGE_SIZE = 30


@admin.register(Notice)
class NoticeAdmin(ReadOnlyAdmin[Notice]):
    menu = (MenuItem(MenuGroup.RISK, 80, "notifications"),)

    def changelist_view(self, request: HttpRequest, extra_context: Context | None = None) -> HttpResponse:
        notices = self.get_queryset(request).select_related("slope__route").order_by("-pk")
        kind = request.GET.get("kind")
        if kind in Notice.Kind.values:
            notices = notices.filter(kind=kind)
        page = Paginator(notices, PAGE_SIZE).get_page(request.GET.get("page"))
        return self.page(
            request,
            "slopeasset/notices.html",
            _("Notices"),
            page=page,
            notices=[(notice, word(notice, user_of(request))) for notice in page],
            kinds=Notice.Kind.choices,
            kind=kind,
            has_mail_server=bool(settings.EMAIL_URL),
        )

    def change_view(self, request: HttpRequest, object_id: str, **kwargs: object) -> HttpResponse:
        return redirect(word(self.visible_object(request, object_id), user_of(request)).path)


@admin.register(Webhook)
class WebhookAdmin(ScopedAdmin):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 60, "webhook"),)
    list_display = ("name", "district", "language", "is_active")
    list_select_related = ("district",)


@admin.register(Delivery)
class DeliveryAdmin(ReadOnlyAdmin):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 61, "outgoing_mail"),)
    list_display = ("notice", "user", "webhook", "status", "attempts", "sent_at", "error")
    list_select_related = ("notice", "user", "webhook")
    list_filter = ("status",)
    actions = ("try_again",)

    @admin.action(description=_("Try again now"))
    def try_again(self, request: HttpRequest, deliveries: QuerySet) -> HttpResponse:
        return self.back_to_list(
            request, _("Deliveries to be tried again: %(count)s") % {"count": try_again(deliveries)}
        )
