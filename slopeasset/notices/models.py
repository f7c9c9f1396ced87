import secrets

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ADMINISTRATORS_ONLY, MANAGERS, Access, Shared
from slopeasset.accounts.choices import Role
from slopeasset.accounts.districts import ids_within
from slopeasset.accounts.models import User
from slopeasset.common.records import Record


class Notice(models.Model):
    """News that people must hear. It is stored first, and sent from here."""

    class Kind(models.TextChoices):
        URGENT_REPORT = "urgent_report", _("Urgent report")
        FAILURE = "failure", _("Slope failure")
        REPORT_WITHDRAWN = "report_withdrawn", _("Report withdrawn")
        ALARM = "alarm", _("Instrument alarm")
        ALARM_CORRECTED = "alarm_corrected", _("Alarm's reading corrected")
        SILENT_INSTRUMENT = "silent_instrument", _("Silent instrument")
        RAIN = "rain", _("Heavy rain")
        RAIN_CORRECTED = "rain_corrected", _("Rain corrected")
        DIGEST = "digest", _("Morning digest")
        RUN_FAILED = "run_failed", _("Scoring run failed")
        UNDELIVERED = "undelivered", _("Notices are not getting through")

    access = Access(
        district="slope__district",
        district_without_slope="districts",
        shared=Shared(Q(kind__in=(Kind.RUN_FAILED, Kind.UNDELIVERED)), MANAGERS),  # news of the system itself
    )

    kind = models.CharField(_("kind"), max_length=20, choices=Kind)
    key = models.CharField(max_length=200, unique=True)  # names the event, so that it is told once
    slope = models.ForeignKey("slopes.Slope", models.PROTECT, null=True, related_name="+", verbose_name=_("slope"))
    districts = models.ManyToManyField("slopes.District", related_name="+")  # for news of many slopes
    values = models.JSONField(default=dict)
    created_at = models.DateTimeField(_("time"), default=timezone.now)
    addressed = models.BooleanField(default=False)  # its deliveries have been stored

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(addressed=False), name="notices_to_address")]
        verbose_name = _("notice")
        verbose_name_plural = _("notices")

    def __str__(self) -> str:
        return self.get_kind_display()


def new_secret() -> str:
    return secrets.token_hex(32)


def validate_no_password(url: str) -> None:
    if "@" in url.partition("//")[2].partition("/")[0]:
        raise ValidationError(_("Leave the user name and password out of the address."))


class Webhook(Record):
    access = Access(view=ADMINISTRATORS_ONLY)
    # Chat services put their key in the address.
    secret_fields = ("url", "secret")

    name = models.CharField(_("name"), max_length=100, unique=True)
    url = models.CharField(
        _("address"), max_length=1000, validators=[URLValidator(["http", "https"]), validate_no_password]
    )
    secret = models.CharField(
        _("signing secret"),
        max_length=200,
        default=new_secret,
        help_text=_("The receiver checks each request's signature with it."),
    )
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

    class Meta:
        verbose_name = _("webhook")
        verbose_name_plural = _("webhooks")

    def __str__(self) -> str:
        return self.name

    @property
    def reader(self) -> User:
        """A stand-in, never stored. A webhook hears what its district's viewer does, or a manager of them all."""
        if self.district_id is None:
            return User(role=Role.MANAGER, all_districts=True, is_active=self.is_active, language=self.language)
        viewer = User(role=Role.VIEWER, is_active=self.is_active, language=self.language)
        viewer.district_ids = ids_within(self.district_id)
        return viewer


class Delivery(models.Model):
    """One notice on its way to one person's email, or to one webhook."""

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
    webhook = models.ForeignKey(Webhook, models.PROTECT, null=True, related_name="+", verbose_name=_("webhook"))
    status = models.CharField(_("status"), max_length=10, choices=Status, default=Status.WAITING)
    attempts = models.PositiveIntegerField(_("attempts"), default=0)
    next_try_at = models.DateTimeField(_("next try"), default=timezone.now)
    sent_at = models.DateTimeField(_("sent"), null=True)
    error = models.TextField(_("last error"), blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["notice", "user"], name="one_mail_a_notice"),
            models.UniqueConstraint(fields=["notice", "webhook"], name="one_post_a_notice"),
        ]
        indexes = [models.Index(fields=["next_try_at"], condition=Q(status="waiting"), name="deliveries_waiting")]
        verbose_name = _("delivery")
        verbose_name_plural = _("deliveries")

    def __str__(self) -> str:
        return f"{self.notice} → {self.user or self.webhook}"

    @property
    def reader(self) -> User:
        reader = self.webhook.reader if self.webhook else self.user
        assert reader is not None  # each is addressed to one or the other
        return reader
