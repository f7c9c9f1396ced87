"""Two short lists that go with slopes' revisions. Rows are only added and deleted, so no writer waits for another."""

from collections.abc import Iterable

from django.db import models

from slopeasset.common import bulk


class SlopeNote(models.Model):
    # A constraint would make the note wait for whoever holds the slope.
    slope = models.ForeignKey("slopes.Slope", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"note on slope {self.slope_id}"

    @classmethod
    def add(cls, slope_ids: Iterable[int]) -> None:
        bulk.insert(cls, ["slope_id"], ((pk,) for pk in slope_ids))


class NewRevision(SlopeNote):
    """The slope has a revision that may not be scored yet. A large register's out-of-date list starts from these."""


class OwedRevision(SlopeNote):
    """News came while an import held the slope. It is out of date, and gets its new revision once it is free."""


def is_owed_a_revision() -> models.Q:
    """Whatever was worked out from such a slope is out of date, though the revisions still match."""
    return models.Q(pk__in=OwedRevision.objects.values("slope"))
