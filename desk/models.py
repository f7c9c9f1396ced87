"""What each digest told, and the figures of a register too large to count for each page."""

from django.db import models

from scoring.services.history import Period
from slopeasset.accounts.access import Access
from slopes.models import District, Slope


class Digest(models.Model):
    """One morning's look at what got worse. It is kept even if nothing did, as the next one starts where it ended."""

    day = models.DateField(unique=True)
    since = models.DateTimeField()
    until = models.DateTimeField()
    # The clock went back past it. Its day is then looked at again, when that really comes.
    is_premature = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"digest of {self.day}"

    @property
    def period(self) -> Period:
        return Period(self.since, self.until)


class DigestEntry(models.Model):
    """A slope that a digest counted, in the district that it then belonged to."""

    access = Access(district="district")

    digest = models.ForeignKey(Digest, models.CASCADE, related_name="entries")
    slope = models.ForeignKey(Slope, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    district = models.ForeignKey(
        District, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )

    def __str__(self) -> str:
        return f"slope {self.slope_id} in {self.digest}"


class Recount(models.Model):
    """The one row that tells of the last recount, and holds the whole agency's figures.

    It, the tallies and the map's cells are derived, and replaced whole at each recount.
    """

    state = models.CharField(max_length=200, blank=True)  # of the records that were counted
    counted_at = models.DateTimeField(null=True)
    checked_at = models.DateTimeField(null=True)  # when the figures were last known to be right
    not_before = models.DateTimeField()
    counts = models.JSONField(default=dict)
    grade_steps = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"recount of {self.counted_at}"


class DistrictTally(models.Model):
    access = Access(district="district")

    district = models.OneToOneField(District, models.CASCADE, primary_key=True, related_name="+")
    counts = models.JSONField()
    grade_steps = models.JSONField()

    def __str__(self) -> str:
        return f"tally of district {self.district_id}"


class MapCell(models.Model):
    """The slopes of one district and list in one square of the map."""

    access = Access(district="district")

    zoom = models.PositiveSmallIntegerField()
    x = models.IntegerField()
    y = models.IntegerField()
    district = models.ForeignKey(
        District, models.DO_NOTHING, null=True, related_name="+", db_index=False, db_constraint=False
    )
    tier = models.PositiveSmallIntegerField(null=True)  # NULL for slopes with no score
    needs_assessment = models.BooleanField(null=True)
    slopes = models.PositiveIntegerField()
    risk = models.PositiveSmallIntegerField(null=True)  # the highest
    longitudes = models.FloatField()  # summed, so that cells can be merged
    latitudes = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["zoom", "x", "y"], name="cell_in_view")]

    def __str__(self) -> str:
        return f"cell {self.zoom}/{self.x}/{self.y}"


class YearRecount(models.Model):
    """The last count of one year for its report, with the whole agency's figures. It and its tallies are derived."""

    year = models.PositiveSmallIntegerField(primary_key=True)
    state = models.CharField(max_length=200, blank=True)  # of the records that were counted
    counted_at = models.DateTimeField(null=True)
    not_before = models.DateTimeField()
    counts = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"recount of {self.year}"


class YearTally(models.Model):
    access = Access(district="district")

    year = models.PositiveSmallIntegerField()
    district = models.ForeignKey(District, models.CASCADE, related_name="+", db_index=False)
    counts = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["year", "district"], name="one_tally_a_year")]

    def __str__(self) -> str:
        return f"tally of district {self.district_id} in {self.year}"
