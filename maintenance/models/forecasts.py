from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import OFFICE_STAFF, Access


class Forecast(models.Model):
    """Yearly budgets compared. It covers the districts of the person who asked for it, so only they may see it."""

    access = Access(owner="user", view=OFFICE_STAFF, add=OFFICE_STAFF)

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("user"))
    made_at = models.DateTimeField(_("made"), default=timezone.now)
    # By name, as they were then. Where no district was asked for, these are the user's own.
    district = models.TextField(_("district"), blank=True)
    route = models.TextField(_("route"), blank=True)
    asked = models.JSONField()  # the arguments of its job
    results = models.JSONField(_("results"))  # see `forecast_results.Results`

    class Meta:
        verbose_name = _("budget forecast")
        verbose_name_plural = _("budget forecasts")

    def __str__(self) -> str:
        years = self.asked["years"]
        return ngettext("The network in %(count)s year", "The network in %(count)s years", years) % {"count": years}

    def get_absolute_url(self) -> str:
        return reverse("admin:maintenance_forecast_change", args=[self.pk])

    @property
    def area(self) -> str:
        return " · ".join(filter(None, (self.district, self.route))) or gettext("All districts")
