from collections.abc import Sequence
from typing import Self

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from slopes.models.register import SlopeRecord


class StandingQuerySet(models.QuerySet):
    def standing(self) -> Self:
        """Those that count."""
        return self.filter(withdrawn_at=None)


class Withdrawable(SlopeRecord):
    """Evidence that may turn out to be wrong. Once withdrawn it is kept, and counts for nothing."""

    withdrawn_at = models.DateTimeField(_("withdrawn"), null=True, editable=False)
    withdrawn_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        editable=False,
        related_name="+",
        verbose_name=_("withdrawn by"),
        db_index=False,
    )
    withdrawal_reason = models.TextField(_("why it was withdrawn"), blank=True, editable=False)

    objects = StandingQuerySet.as_manager()

    class Meta:
        abstract = True

    def versions(self) -> Sequence[Self]:
        """The original and all its revisions, oldest first. Only inspections are revised."""
        return [self]

    def with_revisions(self) -> Sequence[Self]:
        """This version, its revisions, and theirs."""
        return [self]
