from django import forms
from django.conf import settings
from django.contrib import admin, messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from slopeasset.accounts.access import EVERYONE, may, require, user_of, visible
from slopeasset.common.admin.base import ReadOnlyAdmin, ScopedAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context, Values, Words
from slopeasset.notices.channels import send_test
from slopeasset.notices.delivery import try_again, try_mended
from slopeasset.notices.escalation import acknowledge, dealt_with
from slopeasset.notices.models import Delivery, Escalation, Notice, Webhook
from slopeasset.notices.wording import word

PAGE_SIZE = 30


@admin.register(Notice)
class NoticeAdmin(ReadOnlyAdmin[Notice]):
    menu = (MenuItem(MenuGroup.RISK, 80, "notifications", daily_for=EVERYONE, daily_for_administrators=True),)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Notice]:
        return visible(Notice.objects.for_wording().select_related("acknowledged_by"), request.user)

    def changelist_view(self, request: HttpRequest, extra_context: Context | None = None) -> HttpResponse:
        notices = self.get_queryset(request).order_by("-pk")
        kind, only_waiting = request.GET.get("kind"), "waiting" in request.GET
        if kind in Notice.Kind.values:
            notices = notices.filter(kind=kind)
        if only_waiting:
            notices = notices.filter(escalates_at__isnull=False)
            notices = notices.exclude(pk__in=[notice.pk for notice in dealt_with(notices)])
        page = Paginator(notices, PAGE_SIZE).get_page(request.GET.get("page"))
        return self.page(
            request,
            "slopeasset/notices.html",
            _("Notices"),
            page=page,
            kinds=Notice.Kind.choices,
            kind=kind,
            only_waiting=only_waiting,
            has_mail_server=bool(settings.EMAIL_URL),
            **self._cards(request, list(page)),
        )

    def change_view(self, request: HttpRequest, object_id: str, **kwargs: object) -> HttpResponse:
        """Where a message's link leads. Only a post acknowledges, because mail scanners follow links."""
        notice, user = self.visible_object(request, object_id), user_of(request)
        notice = notice.original or notice
        if notice.is_urgent and request.method != "POST":
            return self.page(request, "slopeasset/notice.html", _("Urgent notice"), **self._cards(request, [notice]))
        if notice.is_urgent:
            require(user, "change", Notice)
            if first := acknowledge(notice, user).acknowledged_by:
                messages.success(request, _("Acknowledged by %(person)s.") % {"person": first})
        return redirect(word(notice, user).path)

    def _cards(self, request: HttpRequest, notices: list[Notice]) -> Context:
        return {
            "notices": [(notice, word(notice, user_of(request))) for notice in notices],
            "dealt_with": dealt_with(notices),
            "may_acknowledge": may(request.user, "change", Notice),
        }


@admin.register(Webhook)
class WebhookAdmin(ScopedAdmin[Webhook]):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 60, "webhook"),)
    when_empty = _("Add a chat group, an SMS gateway or another program's address, to have notices sent there.")
    list_display = ("name", "service", "district", "language", "is_active")
    list_select_related = ("district",)
    fieldsets = (
        (None, {"fields": ("name", "service", "url", "secret", "district", "language", "is_active")}),
        (_("Only for an SMS gateway"), {"fields": ("account", "sender", "template")}),
    )
    actions_list = ("test_mail",)
    actions_detail = ("test",)

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, str]:
        return {"secret": ""}  # only a plain webhook takes one of our making

    def save_model(self, request: HttpRequest, obj: Webhook, form: forms.ModelForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if change and form.has_changed() and (count := try_mended(obj)):
            messages.info(request, _("Deliveries to be tried again: %(count)s") % {"count": count})

    def has_test_permission(self, request: HttpRequest, object_id: str | None = None) -> bool:
        return may(request.user, "change", Webhook)

    @action(description=_("Send a test"), permissions=["test"], icon="send")
    def test(self, request: HttpRequest, object_id: str) -> HttpResponse:
        webhook = self.visible_object(request, object_id)
        receiver = f"{webhook} {user_of(request).mobile}" if webhook.is_sms else str(webhook)
        return self._test(request, _("Send a test"), webhook, receiver)

    @action(description=_("Send a test email"), permissions=["test"], icon="mail")
    def test_mail(self, request: HttpRequest) -> HttpResponse:
        return self._test(request, _("Send a test email"), None, user_of(request).email)

    def _test(self, request: HttpRequest, title: Words, webhook: Webhook | None, receiver: str) -> HttpResponse:
        # Not through `ask`, whose transaction would keep SQLite's other writers waiting for a slow receiver.
        form = forms.Form(request.POST if "confirmed" in request.POST else None)
        if form.is_valid():
            try:
                send_test(webhook, user_of(request))
            except ValidationError as refusal:
                form.add_error(None, refusal.messages)
            else:
                return self.back_to_list(request, _("The test was accepted. Check that it has arrived."))
        explanation = _("It goes to: %(receiver)s") % {"receiver": receiver} if receiver else ""
        return self.page(request, "slopeasset/ask.html", title, form=form, explanation=explanation)


@admin.register(Escalation)
class EscalationAdmin(ScopedAdmin[Escalation]):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 62, "campaign"),)
    autocomplete_fields = ("people",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return super().has_add_permission(request) and not Escalation.objects.exists()

    def render_change_form(self, request: HttpRequest, context: Values, **options: object) -> HttpResponse:
        return super().render_change_form(request, context | {"show_save_and_add_another": False}, **options)

    def changelist_view(self, request: HttpRequest, extra_context: Context | None = None) -> HttpResponse:
        """There is only one, so its form stands in for the list."""
        require(request.user, "view", Escalation)
        if pk := Escalation.in_force().pk:
            return redirect("admin:slopeasset_escalation_change", pk)
        return redirect("admin:slopeasset_escalation_add")


@admin.register(Delivery)
class DeliveryAdmin(ReadOnlyAdmin):
    menu = (MenuItem(MenuGroup.ADMINISTRATION, 61, "outgoing_mail"),)
    when_empty = _("Each notice that is sent by email, chat or SMS is listed here, once one of those is set up.")
    list_display = ("notice", "user", "webhook", "status", "attempts", "sent_at", "error")
    list_select_related = ("notice", "user", "webhook")
    list_filter = ("status",)
    actions = ("try_again",)

    @admin.action(description=_("Try again now"))
    def try_again(self, request: HttpRequest, deliveries: QuerySet) -> HttpResponse:
        return self.back_to_list(
            request, _("Deliveries to be tried again: %(count)s") % {"count": try_again(deliveries)}
        )
