import secrets
from datetime import timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, URLValidator
from django.db import models
from django.db.models import Q
from django.db.models.signals import m2m_changed
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ADMINISTRATORS_ONLY, MANAGERS, OFFICE_STAFF, Access, Shared, visible
from slopeasset.accounts.choices import Role
from slopeasset.accounts.districts import ids_within
from slopeasset.accounts.models import User, log_link_change
from slopeasset.common.records import Record


class NoticeQuerySet(models.QuerySet["Notice"]):
    def for_wording(self) -> "NoticeQuerySet":
        return self.select_related("slope__route", "original__slope__route")

    def sendable_to(self, reader: User) -> models.QuerySet["Notice"]:
        """A contractor may read no notice, and is sent only the news of their own orders."""
        if reader.is_contractor and reader.is_active:
            return self.filter(kind=Notice.Kind.OWN_ORDER, values__to__0=reader.pk)
        return visible(self, reader)

    def unacknowledged(self) -> "NoticeQuerySet":
        return self.filter(escalates_at__isnull=False)


class Notice(models.Model):
    """News that people must hear. It is stored first, and sent from here."""

    class Kind(models.TextChoices):
        URGENT_REPORT = "urgent_report", _("Urgent report")
        FAILURE = "failure", _("Slope failure")
        REPORT_WITHDRAWN = "report_withdrawn", _("Report withdrawn")
        NEW_SLOPE = "new_slope", _("New slope")
        ALARM = "alarm", _("Instrument alarm")
        ALARM_CORRECTED = "alarm_corrected", _("Alarm's reading corrected")
        SILENT_INSTRUMENT = "silent_instrument", _("Silent instrument")
        RAIN = "rain", _("Heavy rain")
        RAIN_CORRECTED = "rain_corrected", _("Rain corrected")
        ROAD_ADVICE = "road_advice", _("Storm advice")
        ROAD_CLOSED = "road_closed", _("Road closed")
        ROAD_REOPENED = "road_reopened", _("Road reopened")
        CLOSURE_CORRECTED = "closure_corrected", _("Closure corrected")
        PATROL = "patrol", _("Patrol")
        DIGEST = "digest", _("Morning digest")
        RUN_FAILED = "run_failed", _("Scoring run failed")
        UNDELIVERED = "undelivered", _("Notices are not getting through")
        SYSTEM = "system", _("The system needs attention")
        ESCALATION = "escalation", _("Not acknowledged")
        URGENT_VISIT = "urgent_visit", _("Urgent visit assigned")
        WORK_REPORTED = "work_reported", _("Work reported done")
        OWN_ORDER = "own_order", _("News for an order's owner")
        PROGRAMME = "programme", _("Programme of several years")
        TOKEN_EXPIRING = "token_expiring", _("A token will stop soon")
        TOKEN_REFUSED = "token_refused", _("A token is being refused")

    access = Access(
        district="slope__district",
        district_without_slope="districts",
        # News of the system itself.
        shared=Shared(Q(kind__in=(Kind.RUN_FAILED, Kind.UNDELIVERED, Kind.SYSTEM)), MANAGERS),
        change=OFFICE_STAFF,  # by acknowledging it
    )

    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    key = models.CharField(max_length=200, unique=True)  # names the event, so that it is told once
    slope = models.ForeignKey("slopes.Slope", models.PROTECT, null=True, related_name="+", verbose_name=_("slope"))
    districts = models.ManyToManyField("slopes.District", related_name="+")  # for news of many slopes
    values = models.JSONField(default=dict)
    created_at = models.DateTimeField(_("time"), default=timezone.now)
    addressed = models.BooleanField(default=False)  # its deliveries have been stored
    is_urgent = models.BooleanField(_("urgent"), default=False)  # somebody must acknowledge it
    acknowledged_at = models.DateTimeField(_("acknowledged"), null=True)
    # Nobody, if it was found to have been dealt with.
    acknowledged_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("acknowledged by")
    )
    escalates_at = models.DateTimeField(null=True)  # when it is next looked at, unless it is acknowledged
    escalations = models.PositiveSmallIntegerField(default=0)
    original = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")  # what an escalation repeats

    objects = NoticeQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=Q(addressed=False), name="notices_to_address"),
            models.Index(fields=["escalates_at"], condition=Q(escalates_at__isnull=False), name="notices_to_escalate"),
        ]
        verbose_name = _("notice")
        verbose_name_plural = _("notices")

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def record_id(self) -> str:
        """The id of the report, failure or alarm that it tells of, with which its event begins."""
        return self.key.split(":")[1]

    @property
    def acknowledge_path(self) -> str:
        return reverse("admin:slopeasset_notice_change", args=[self.original_id or self.pk])


class Escalation(Record):
    """The agency's one rule for urgent notices that nobody acknowledges."""

    access = Access(view=ADMINISTRATORS_ONLY)

    minutes = models.PositiveSmallIntegerField(
        _("minutes to wait"),
        default=15,
        validators=[MinValueValidator(1), MaxValueValidator(24 * 60)],
        help_text=_(
            "An urgent notice that nobody has acknowledged or dealt with by then is sent again, up to three times."
        ),
    )
    people = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        blank=True,
        related_name="+",
        limit_choices_to=Q(role__in=sorted(OFFICE_STAFF)) | Q(is_superuser=True),
        verbose_name=_("tell first"),
        help_text=_(
            "Each hears only of their own districts. Where none of them can, its managers and the administrators do. "
            "The second and third time, all its engineers and managers hear."
        ),
    )

    class Meta:
        verbose_name = _("escalation")
        verbose_name_plural = _("escalation")

    def __str__(self) -> str:
        return str(self._meta.verbose_name)

    @classmethod
    def in_force(cls) -> "Escalation":
        return cls.objects.order_by("pk").first() or cls()

    @property
    def wait(self) -> timedelta:
        return timedelta(minutes=self.minutes)


m2m_changed.connect(log_link_change, sender=Escalation.people.through)


def new_secret() -> str:
    return secrets.token_hex(32)


def validate_no_password(url: str) -> None:
    if "@" in url.partition("//")[2].partition("/")[0]:
        raise ValidationError(_("Leave the user name and password out of the address."))


class Webhook(Record):
    """An address that notices are posted to: a program's, a chat group's or an SMS gateway's."""

    class Service(models.TextChoices):
        WEBHOOK = "webhook", _("Webhook")
        WECOM = "wecom", _("WeCom")
        DINGTALK = "dingtalk", _("DingTalk")
        FEISHU = "feishu", _("Feishu")
        TEAMS = "teams", "Teams"
        SLACK = "slack", "Slack"
        ALIBABA_SMS = "alibaba_sms", _("SMS by Alibaba Cloud")
        TWILIO = "twilio", _("SMS by Twilio")

    SMS_NEEDS: dict[str, tuple[str, ...]] = {
        Service.ALIBABA_SMS: ("secret", "account", "sender", "template"),
        Service.TWILIO: ("secret", "account", "sender"),
    }
    access = Access(view=ADMINISTRATORS_ONLY)
    # Chat services put their key in the address.
    secret_fields = ("url", "secret", "account")
    unaudited_fields = ("next_send_at",)

    name = models.CharField(_("name"), max_length=100, unique=True)
    service = models.CharField(_("service"), max_length=20, choices=Service, default=Service.WEBHOOK)
    url = models.CharField(
        _("address"),
        max_length=1000,
        validators=[URLValidator(["http", "https"]), validate_no_password],
        help_text=_("Paste the whole address that the service gives you."),
    )
    secret = models.CharField(
        _("signing secret"),
        max_length=200,
        default=new_secret,
        blank=True,
        help_text=_(
            "A DingTalk or Feishu robot's secret, if it has one, or an SMS gateway's key. "
            "For a webhook, one is made if you leave this blank."
        ),
    )
    account = models.CharField(
        _("account"), max_length=100, blank=True, help_text=_("The gateway's id for the key or account.")
    )
    sender = models.CharField(
        _("sender"), max_length=100, blank=True, help_text=_("The approved signature name, or the sending number.")
    )
    template = models.CharField(_("template code"), max_length=100, blank=True, help_text=_("Only for Alibaba Cloud."))
    district = models.ForeignKey(
        "slopes.District",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("district"),
        help_text=_("When blank, it is told of every district."),
    )
    language = models.CharField(_("language"), max_length=10, choices=settings.LANGUAGES, blank=True)
    is_active = models.BooleanField(_("active"), default=True)
    next_send_at = models.DateTimeField(null=True, editable=False)  # keeps all workers within its rate limit

    class Meta:
        verbose_name = _("channel")
        verbose_name_plural = _("chat, SMS and webhooks")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.service == self.Service.WEBHOOK and not self.secret:
            self.secret = new_secret()
        if missing := [name for name in self.SMS_NEEDS.get(self.service, ()) if not getattr(self, name)]:
            raise ValidationError(dict.fromkeys(missing, _("This gateway needs it.")))

    @property
    def is_sms(self) -> bool:
        return self.service in self.SMS_NEEDS

    @property
    def reader(self) -> User:
        """A stand-in, never stored. A webhook hears what its district's viewer does, or a manager of them all."""
        if self.district_id is None:
            return User(role=Role.MANAGER, all_districts=True, is_active=self.is_active, language=self.language)
        viewer = User(role=Role.VIEWER, is_active=self.is_active, language=self.language)
        viewer.district_ids = ids_within(self.district_id)
        return viewer


class Delivery(models.Model):
    """One notice on its way to a person's email, to a webhook, or to a person's phone through an SMS gateway."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        SENT = "sent", _("Sent")
        FAILED = "failed", _("Given up")
        WITHDRAWN = "withdrawn", _("No longer meant for them")

    access = Access(view=ADMINISTRATORS_ONLY)

    notice = models.ForeignKey(Notice, models.PROTECT, related_name="deliveries", verbose_name=_("notice"))
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("user")
    )
    webhook = models.ForeignKey(Webhook, models.PROTECT, null=True, related_name="+", verbose_name=_("channel"))
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.WAITING)
    attempts = models.PositiveIntegerField(_("attempts"), default=0)
    next_try_at = models.DateTimeField(_("next try"), default=timezone.now)
    sent_at = models.DateTimeField(_("sent"), null=True)
    error = models.TextField(_("last error"), blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["notice", "user"], condition=Q(webhook=None), name="one_mail_a_notice"),
            models.UniqueConstraint(fields=["notice", "webhook"], condition=Q(user=None), name="one_post_a_notice"),
            models.UniqueConstraint(fields=["notice", "user", "webhook"], name="one_sms_a_notice"),
        ]
        indexes = [models.Index(fields=["next_try_at"], condition=Q(status="waiting"), name="deliveries_waiting")]
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")

    def __str__(self) -> str:
        return f"{self.notice} → {self.user or self.webhook}"

    @property
    def reader(self) -> User:
        reader = self.user or (self.webhook.reader if self.webhook else None)
        assert reader is not None  # each is addressed to one or both
        return reader


class ResetRequest(models.Model):
    """Somebody asked for a link to reset a password. It is kept for an hour, to limit how often they may."""

    name_digest = models.CharField(max_length=64)  # of what they typed, which may be nobody's name
    address = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name_digest
