import hashlib
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar, Self

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import AbstractUser, UserManager
from django.contrib.auth.password_validation import validate_password
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models, transaction
from django.db.models import Exists, F, OuterRef, Q
from django.db.models.signals import m2m_changed
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ADMINISTRATORS_ONLY, EVERYONE, OFFICE_STAFF, READING_POSTERS, Access, Shared
from slopeasset.accounts.choices import Role
from slopeasset.common import audit
from slopeasset.common.locks import only_if_convenient
from slopeasset.common.models import AuditEntry
from slopeasset.common.records import Record


class UserQuerySet(models.QuerySet["User"]):
    def update(self, **values: object) -> int:
        if "is_active" not in values:
            return super().update(**values)
        with _ending_access_of_those_switched(self):
            return super().update(**values)


class Users(UserManager["User"]):
    use_in_migrations = False

    def get_queryset(self) -> UserQuerySet:
        return UserQuerySet(self.model, using=self._db)

    def create_superuser(
        self, username: str, email: str | None = None, password: str | None = None, **fields: object
    ) -> "User":
        # `createsuperuser` offers to skip this check, and never makes it of a password in the environment.
        if password is not None:
            validate_password(password, self.model(username=username, email=email or ""))
        return super().create_superuser(username, email, password, **fields)


class User(Record, AbstractUser):
    # Work is handed to those who share a district with the giver, as somebody with all districts always does.
    access = Access(
        district="districts__inner", shared=Shared(Q(all_districts=True)), view=ADMINISTRATORS_ONLY, assign=OFFICE_STAFF
    )
    unaudited_fields = ("last_login", "password_reset_at")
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
    password_reset_at = models.DateTimeField(null=True, editable=False)
    sso_issuer = models.CharField(_("single sign-on provider"), max_length=255, blank=True, editable=False)
    sso_subject = models.CharField(
        _("single sign-on id"),
        max_length=255,
        blank=True,
        help_text=_(
            "The provider's id for this person, which it calls the subject. Whoever has it signs in as this user, "
            "and their groups set the role and districts each time."
        ),
    )
    is_logger = models.BooleanField(_("logger"), default=False, editable=False)
    instruments = models.ManyToManyField(  # only of a logger
        "monitoring.Instrument", blank=True, related_name="loggers", verbose_name=_("instruments")
    )

    objects: ClassVar[Users] = Users()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["sso_issuer", "sso_subject"], condition=~Q(sso_subject=""), name="one_user_a_subject"
            )
        ]
        verbose_name = _("user")
        verbose_name_plural = _("users")

    def save(self, *args: Any, **kwargs: Any) -> None:
        # The role alone decides who may open the admin.
        self.is_staff = self.is_superuser or self.role in (Role.ENGINEER, Role.MANAGER, Role.VIEWER)
        if self._state.adding:
            super().save(*args, **kwargs)
        elif kwargs.get("update_fields") == ["password"] and self._password is None:
            # This is a sign-in, at which Django hashes the same password more strongly. Nobody changed anything.
            User.objects.filter(pk=self.pk).update(password=self.password)
        else:
            if self._password is not None:
                self._lift_sign_in_lock()
            with _ending_access_of_those_switched(User.objects.filter(pk=self.pk)):
                super().save(*args, **kwargs)

    def _lift_sign_in_lock(self) -> None:
        """The wrong guesses were at a password that is now replaced. See also lockout.py."""
        AccessAttempt.objects.filter(username=self.username).delete()
        self.password_reset_at = timezone.now()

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
    def uses_single_sign_on(self) -> bool:
        return bool(self.sso_subject) and self.sso_issuer == settings.OIDC_ISSUER

    @property
    def may_use_password(self) -> bool:
        """A password would get round the provider's groups. An administrator keeps one, for when it is down."""
        return not self.is_logger and (self.is_superuser or not self.uses_single_sign_on)

    @property
    def may_send_readings(self) -> bool:
        return (self.is_logger and self.is_active) or self.has_role(READING_POSTERS)

    def tokens_sending_readings(self) -> str:
        """Their names, for a warning."""
        return ", ".join(map(str, self.tokens.in_use().filter(sends_readings=True)))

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


@contextmanager
def _ending_access_of_those_switched(users: models.QuerySet[User]) -> Iterator[None]:
    """Enabling ends old sessions and tokens as disabling does, since the disabling may have been done in SQL."""
    with transaction.atomic():
        before = dict(users.values_list("pk", "is_active"))
        yield
        after = User.objects.filter(pk__in=before).values_list("pk", "is_active")
        if switched := [pk for pk, is_active in after if is_active != before[pk]]:
            end_access(switched)


def end_access(user_ids: Collection[int]) -> None:
    """End these users' sessions and revoke their tokens, for good."""
    for token in Token.objects.filter(user__in=user_ids, revoked_at=None):
        token.revoke()
    # A session names its user only inside its signed data.
    wanted, live = set(map(str, user_ids)), Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [session.pk for session in live.iterator() if session.get_decoded().get(SESSION_KEY) in wanted]
    Session.objects.filter(pk__in=theirs).delete()


class Loggers(Users):
    def get_queryset(self) -> UserQuerySet:
        return super().get_queryset().filter(is_logger=True)


class Logger(User):
    """A device or program that sends readings. It has no role, so no model's `access` allows it anything."""

    objects: ClassVar[Loggers] = Loggers()

    class Meta:
        proxy = True
        verbose_name = _("logger")
        verbose_name_plural = _("loggers")

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding:
            self.is_logger, self.role = True, ""
            self.set_unusable_password()
        super().save(*args, **kwargs)


@receiver(m2m_changed, sender=User.instruments.through)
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
OVERLAP = timedelta(days=14)  # the least time that there is to put a logger's new token in place
IN_USE_WITHIN = timedelta(days=35)  # long enough for a program that runs monthly
# Only a sign-in tells us that somebody is still in their groups, so their tokens wait for one after this long.
TRUSTED_SINCE_SIGN_ON = timedelta(days=30)
REFUSALS_COUNTED = 3


def digest_of(secret: str) -> str:
    # A secret is 256 random bits, so a slow, salted hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


class TokenQuerySet(models.QuerySet["Token"]):
    def in_use(self) -> "TokenQuerySet":
        """Those that are valid and were used lately, unless a newer one of the same name has clearly taken over."""
        now = timezone.now()
        successors = Token.objects.filter(
            user=OuterRef("user"),
            name=OuterRef("name"),
            pk__gt=OuterRef("pk"),
            last_used_at__gt=OuterRef("last_used_at") + timedelta(days=2),
        )
        valid = self.filter(revoked_at=None, expires_at__gt=now, user__is_active=True)
        return valid.filter(~Exists(successors), last_used_at__gt=now - IN_USE_WITHIN)

    def refused_within(self, time: timedelta) -> "TokenQuerySet":
        """Those that keep calling. Where readings are being lost, one call is enough."""
        persistent = Q(refusals__gte=REFUSALS_COUNTED) | Q(refusals__gt=0, sends_readings=True)
        return self.filter(persistent, last_refused_at__gt=timezone.now() - time)


class Token(Record):
    """Lets a program act as a user. Only the hash of its secret is kept."""

    class Scope(models.TextChoices):
        FULL = "full", _("All that its user may do")
        READINGS = "readings", _("Only posting readings")
        MAP = "map", _("Only reading the map layers, as a GIS does")

    # A logger stands on a hillside, where a token is hard to change.
    USUAL_DAYS = {Scope.FULL: 90, Scope.READINGS: 365, Scope.MAP: 365}

    access = Access(owner="user", add=EVERYONE, change=EVERYONE)
    unaudited_fields = ("digest", "last_used_at", "sends_readings", "refusals", "last_refused_at")

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="tokens", verbose_name=_("user"))
    name = models.CharField(_("name"), max_length=100, blank=True, help_text=_("What will use this token."))
    scope = models.CharField(_("allows"), max_length=10, choices=Scope, default=Scope.FULL)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    starts_with = models.CharField(_("starts with"), max_length=8, editable=False)
    created_at = models.DateTimeField(_("created"), default=timezone.now, editable=False)
    expires_at = models.DateTimeField(_("expires"), editable=False)
    last_used_at = models.DateTimeField(_("last used"), null=True, editable=False)
    revoked_at = models.DateTimeField(_("revoked"), null=True, editable=False)
    sends_readings = models.BooleanField(default=False, editable=False)  # it was made to, or has been seen to
    refusals = models.PositiveSmallIntegerField(default=0, editable=False)  # in a row; only the first few count
    last_refused_at = models.DateTimeField(_("last refused"), null=True, editable=False)

    objects = TokenQuerySet.as_manager()

    class Meta:
        verbose_name = _("API token")
        verbose_name_plural = _("API tokens")

    def __str__(self) -> str:
        return f"{self.starts_with}… {self.name}".strip()

    @classmethod
    @transaction.atomic
    def issue(cls, user: User, name: str = "", scope: str = "", days: int | None = None) -> tuple["Token", str]:
        """A new token and its secret, which cannot be read again. Older tokens go on working."""
        scope = scope or (cls.Scope.READINGS if user.is_logger else cls.Scope.FULL)
        if not user.is_active:
            raise ValidationError(_("%(name)s is not active, so can have no token.") % {"name": user})
        if user.is_logger and scope != cls.Scope.READINGS:
            raise ValidationError(_("A logger's token can only post readings."))
        if days is not None and not 1 <= days <= MAX_DAYS:
            raise ValidationError(_("A token lasts from 1 to %(most)s days.") % {"most": MAX_DAYS})
        if scope == cls.Scope.READINGS and not user.may_send_readings:
            raise ValidationError(_("This user's role may not post readings, so neither could the token."))
        secret = secrets.token_hex(32)
        expires_at = timezone.now() + timedelta(days=days or cls.USUAL_DAYS[cls.Scope(scope)])
        token = cls(
            user=user, name=name, scope=scope, expires_at=expires_at, sends_readings=scope == cls.Scope.READINGS
        )
        token.digest, token.starts_with = digest_of(secret), secret[:8]
        token.full_clean()
        token.save()
        if user.is_logger:
            token._leave_time_to_change_over()
        return token, secret

    def _leave_time_to_change_over(self) -> None:
        """The tokens that the logger is using must last until somebody has been out to it."""
        until = timezone.now() + OVERLAP
        for older in Token.objects.in_use().filter(user=self.user, expires_at__lt=until):
            older.expires_at = until
            older.save(update_fields=["expires_at"])

    @property
    def stops_at(self) -> datetime:
        """When it expires, or sooner if its user must sign in again by then."""
        if self.user.may_use_password or self.user.is_logger:
            return self.expires_at
        return min(self.expires_at, (self.user.last_login or self.created_at) + TRUSTED_SINCE_SIGN_ON)

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()

    def revoke(self) -> None:
        self.revoked_at = self.revoked_at or timezone.now()
        self.save(update_fields=["revoked_at"])

    def note_use(self, sends_readings: bool = False) -> None:
        if sends_readings and not self.sends_readings:
            Token.objects.filter(pk=self.pk).update(sends_readings=True)
        if self.refusals or _is_worth_renewing(self.last_used_at):
            with only_if_convenient():
                Token.objects.filter(pk=self.pk).update(last_used_at=timezone.now(), refusals=0)

    def note_refusal(self) -> None:
        row = Token.objects.filter(pk=self.pk)
        with only_if_convenient():
            if self.refusals < REFUSALS_COUNTED:
                row.update(last_refused_at=timezone.now(), refusals=F("refusals") + 1)
            elif _is_worth_renewing(self.last_refused_at):
                row.update(last_refused_at=timezone.now())


def _is_worth_renewing(noted: datetime | None) -> bool:
    # Only to the hour, so that reading seldom writes.
    return noted is None or timezone.now() - noted > timedelta(hours=1)
