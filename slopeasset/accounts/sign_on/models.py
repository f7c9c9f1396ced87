from django.db import models
from django.db.models.signals import m2m_changed
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import ADMINISTRATORS_ONLY, Access
from slopeasset.accounts.choices import Role
from slopeasset.accounts.models import log_link_change
from slopeasset.common.records import Record


class SignOnGroup(Record):
    """What the members of one group at the single sign-on provider are given."""

    # Somebody whose groups give several roles gets the first of these. A group of everybody must not let a
    # contractor read the register, so the viewer comes last.
    ROLES = (Role.ENGINEER, Role.MANAGER, Role.INSPECTOR, Role.CONTRACTOR, Role.VIEWER)

    access = Access(view=ADMINISTRATORS_ONLY)

    name = models.CharField(
        _("group name"), max_length=255, unique=True, help_text=_("Its name or id, exactly as the provider sends it.")
    )
    role = models.CharField(
        _("role"),
        max_length=10,
        choices=[(role.value, role.label) for role in ROLES],
        blank=True,
        help_text=_("When blank, the group only adds districts to the role that another group gives."),
    )
    districts = models.ManyToManyField("slopes.District", blank=True, related_name="+", verbose_name=_("districts"))
    all_districts = models.BooleanField(
        _("all districts"), default=False, help_text=_("Also shows slopes that have no district.")
    )
    is_active = models.BooleanField(_("active"), default=True)

    class Meta:
        verbose_name = _("sign-on group")
        verbose_name_plural = _("sign-on groups")

    def __str__(self) -> str:
        return self.name


m2m_changed.connect(log_link_change, sender=SignOnGroup.districts.through)
