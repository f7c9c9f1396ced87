import hashlib
import secrets
from datetime import timedelta
from functools import cached_property
from typing import Any, Self

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import AbstractUser
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q
from django.db.models.signals import m2m_changed
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ADMINISTRATORS_ONLY, EVERYONE, OFFICE_STAFF, READING_POSTERS, Access, Shared
from slopeasset.accounts.choices import Role
from slopeasset.common import audit
from slopeasset.common.models import AuditEntry
from slopeasset.common.records import Record


class User(Record, AbstractUser):
    # Work is handed to those who share a district with the giver, as somebody with all districts always does.
    access = Access(
        district="districts__inner", shared=Shared(Q(all_districts=True)), view=ADMINISTRATORS_ONLY, assign=OFFICE_STAFF
    )
    unaudited_fields = ("last_login",)
    secret_fields = ("password",)
    _password: str | None  # Django keeps a new password here until it is saved

    role = models.CharField(_("role"), max_length=10, choices=Role, default=Role.VIEWER)
    districts = models.ManyToManyField("slopes.District", blank=True, related_name="users", verbose_name=_("districts"))
    all_districts = models.BooleanField(
        _("all districts"), default=False, help_text=_("Also shows slopes that have no district.")
    )
    language = models.CharField(_("language"), max_length=10, choices=settings.LANGUAGES, blank=True)
    mobile = models.CharField(
        _("mobile number"),
        max_length=16,
        blank=True,
        validators=[RegexValidator(r"\A\+[1-9][0-9]{6,14}\Z", _("Write it as +8613800138000, with no spaces."))],
        help_text=_("With its country code. Urgent notices are sent to it, if an SMS gateway is set."),
    )

    class Meta:
        verbose_name = _("user")
        verbose_name_plural = _("users")

    def save(self, *args: Any, **kwargs: Any) -> None:
        # The role alone decides who may open the admin.
        self.is_staff = self.is_superuser or self.role not in (Role.INSPECTOR, Role.CONTRACTOR)
        if kwargs.get("update_fields") == ["password"] and self._password is None:
            # This is a sign-in, at which Django hashes the same password more strongly. Nobody changed anything.
            User.objects.filter(pk=self.pk).update(password=self.password)
        else:
            super().save(*args, **kwargs)

    def clean(self) -> None:
        super().clean()
        if not (self.is_superuser and self.is_active) and self._is_last_administrator():
            raise ValidationError(_("This is the last active administrator. Make somebody else one first."))

    def lock(self) -> Self:
        # Otherwise two administrators could each remove the other, or themselves, at the same moment.
        both = User.objects.filter(Q(is_superuser=True) | Q(pk=self.pk))
        list(both.order_by("pk").select_for_update(no_key=True).values_list("pk"))
        return super().lock()

    def _is_last_administrator(self) -> bool:
        """Whether, as things are stored, nobody else could sign in and manage users."""
        active = User.objects.filter(is_superuser=True, is_active=True)
        others = active.exclude(pk=self.pk).exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
        return active.filter(pk=self.pk).exists() and not others.exists()

    @property
    def sees_all_districts(self) -> bool:
        return self.is_superuser or self.all_districts

    @property
    def is_contractor(self) -> bool:
        return self.role == Role.CONTRACTOR and not self.is_superuser

    @cached_property
    def district_ids(self) -> list[int]:
        """Those that they were given, and all that lie in them."""
        return list(self.districts.order_by().values_list("inner", flat=True).distinct())

    def forget_districts(self) -> None:
        """Have `district_ids` read again, after districts were added or moved."""
        vars(self).pop("district_ids", None)

    def works_in(self, district_id: int | None) -> bool:
        return self.sees_all_districts or district_id in self.district_ids

    def has_role(self, roles: frozenset[Role]) -> bool:
        return self.is_active and (self.is_superuser or self.role in roles)

    @classmethod
    def with_role(cls, roles: frozenset[Role]) -> models.QuerySet["User"]:
        return User.objects.filter(Q(role__in=roles) | Q(is_superuser=True), is_active=True).order_by("username")

    @classmethod
    def command_line(cls) -> "User":
        """A stand-in, never stored, for whoever runs a command: they hold the database, and so may do anything."""
        return cls(is_superuser=True)


@receiver(m2m_changed, sender=User.districts.through)
def log_link_change(
    instance: models.Model, action: str, model: type[models.Model], pk_set: set[int] | None, **kwargs: object
) -> None:
    if action in ("post_add", "post_remove") and pk_set:
        names = [str(other) for other in model._default_manager.filter(pk__in=pk_set)]
        change = [None, names] if action == "post_add" else [names, None]
        entry = (instance.pk, str(instance), None, {str(model._meta.model_name): change})
        audit.log_many(type(instance), AuditEntry.Action.CHANGED, [entry])


MAX_DAYS = 730


def digest_of(secret: str) -> str:
    # A secret is 256 random bits, so a slow, salted hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


class Token(Record):
    """Lets a program act as a user. Only the hash of its secret is kept."""

    class Scope(models.TextChoices):
        FULL = "full", _("All that its user may do")
        READINGS = "readings", _("Only posting readings")

    # A logger stands on a hillside, where a token is hard to change.
    USUAL_DAYS = {Scope.FULL: 90, Scope.READINGS: 365}

    access = Access(owner="user", add=EVERYONE, change=EVERYONE)
    unaudited_fields = ("digest", "last_used_at")

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="tokens", verbose_name=_("user"))
    name = models.CharField(_("name"), max_length=100, blank=True, help_text=_("What will use this token."))
    scope = models.CharField(_("allows"), max_length=10, choices=Scope, default=Scope.FULL)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    starts_with = models.CharField(_("starts with"), max_length=8, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    expires_at = models.DateTimeField(_("expires"), editable=False)
    last_used_at = models.DateTimeField(_("last used"), null=True, editable=False)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return f"{self.starts_with}… {self.name}".strip()

    @classmethod
    def issue(cls, user: User, name: str = "", scope: str = "full", days: int | None = None) -> tuple["Token", str]:
        """A new token and its secret, which cannot be read again."""
        if days is not None and not 1 <= days <= MAX_DAYS:
            raise ValidationError(_("A token lasts from 1 to %(most)s days.") % {"most": MAX_DAYS})
        if scope == cls.Scope.READINGS and not user.has_role(READING_POSTERS):
            raise ValidationError(_("This user's role may not post readings, so neither could the token."))
        secret = secrets.token_hex(32)
        expires_at = timezone.now() + timedelta(days=days or cls.USUAL_DAYS[cls.Scope(scope)])
        token = cls(user=user, name=name, scope=scope, expires_at=expires_at)
        token.digest, token.starts_with = digest_of(secret), secret[:8]
        token.full_clean()
        token.save()
        return token, secret

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()

    def revoke(self) -> None:
        self.revoked_at = self.revoked_at or timezone.now()
        self.save(update_fields=["revoked_at"])

    def note_use(self) -> None:
        # Only to the hour, so that reading seldom waits for SQLite's one writer.
        now = timezone.now()
        if self.last_used_at is None or now - self.last_used_at > timedelta(hours=1):
            Token.objects.filter(pk=self.pk).update(last_used_at=now)
