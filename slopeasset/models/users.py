from functools import cached_property
from typing import Any

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.signals import m2m_changed
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from slopeasset import audit
from slopeasset.access import ADMINISTRATORS_ONLY, Access, Role
from slopeasset.models.audit import AuditEntry, Record


class User(Record, AbstractUser):
    access = Access(view=ADMINISTRATORS_ONLY)
    unaudited_fields = ("password", "last_login")

    role = models.CharField(_("role"), max_length=10, choices=Role, default=Role.VIEWER)
    districts = models.ManyToManyField("slopes.District", blank=True, related_name="users", verbose_name=_("districts"))
    all_districts = models.BooleanField(
        _("all districts"), default=False, help_text=_("Also shows slopes that have no district.")
    )
    language = models.CharField(_("language"), max_length=10, choices=settings.LANGUAGES, blank=True)

    class Meta:
        verbose_name = _("user")
        verbose_name_plural = _("users")

    def save(self, *args: Any, **kwargs: Any) -> None:
        # The role alone decides who may open the admin.
        self.is_staff = self.is_superuser or self.role != Role.INSPECTOR
        super().save(*args, **kwargs)

    @property
    def sees_all_districts(self) -> bool:
        return self.is_superuser or self.all_districts

    @cached_property
    def district_ids(self) -> list[int]:
        return list(self.districts.values_list("pk", flat=True))

    def has_role(self, roles: frozenset[Role]) -> bool:
        return self.is_active and (self.is_superuser or self.role in roles)


@receiver(m2m_changed, sender=User.districts.through)
def log_district_change(instance: Any, action: str, model: Any, pk_set: set[int] | None, **kwargs: Any) -> None:
    if action in ("post_add", "post_remove") and pk_set:
        names = [str(other) for other in model.objects.filter(pk__in=pk_set)]
        change = [None, names] if action == "post_add" else [names, None]
        entry = (instance.pk, str(instance), None, {model._meta.model_name: change})
        audit.log_many(type(instance), AuditEntry.Action.CHANGED, [entry])
