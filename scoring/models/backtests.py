from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import formats, timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopes.models import RuleSet


class Backtest(models.Model):
    """The list as it would have stood on a past day, against the failures that followed.

    It covers the districts of the person who asked for it, so only they may see it.
    """

    access = Access(owner="user", view=OFFICE_STAFF, add=OFFICE_STAFF)

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("user"))
    made_at = models.DateTimeField(_("made"), default=timezone.now)
    as_of = models.DateField(_("list as of"))
    until = models.DateField(_("failures until"))
    rule_set = models.ForeignKey(RuleSet, models.PROTECT, related_name="+", verbose_name=_("rule set"))
    draft = models.ForeignKey(RuleSet, models.PROTECT, null=True, related_name="+", verbose_name=_("compared with"))
    results = models.JSONField(_("results"))
    file = models.FileField(_("file"), upload_to="backtests")

    class Meta:
        verbose_name = _("back-test")
        verbose_name_plural = _("back-tests")

    def __str__(self) -> str:
        return gettext("Back-test as of %(date)s") % {"date": formats.date_format(self.as_of)}

    def get_absolute_url(self) -> str:
        return reverse("admin:scoring_backtest_change", args=[self.pk])
