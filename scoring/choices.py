from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

DOUBTFUL = 3  # the likelihood of a slope of which too little is known


class Cause(models.TextChoices):
    FAILURE = "failure", _("Failure")
    ALARM = "alarm", _("Instrument alarm")
    URGENT_REPORT = "urgent_report", _("Urgent report")
    STABILITY = "stability", _("Stability")
    HEALTH = "health", _("Health of the works")
    GROUND = "ground", pgettext_lazy("of a slope", "Ground")


class Tier(models.IntegerChoices):
    """The parts of the risk list, in its order."""

    URGENT = 0, _("Urgent")
    MEASURES = 1, _("Needs measures")
    ASSESSMENT = 2, _("Needs assessment")
    REST = 3, _("Not flagged")


class Evidence(models.TextChoices):
    """What a verdict on stability rests on."""

    ASSESSMENT = "assessment", _("An engineer's assessment")
    ANALYSIS = "analysis", _("Analysis")
    SCREENING = "screening", _("Screening")
    NONE = "none", _("Nothing known")


class ScreeningSource(models.TextChoices):
    """What screening can read, besides the items of the checklist."""

    HEIGHT = "height", _("height")
    SLOPE_ANGLE = "slope_angle", _("slope angle")
    LENGTH = "length", _("length")
    FAILURES = "failures", _("failures a year")


class Roads(models.TextChoices):
    """The kinds of road that a required factor may be for."""

    MAJOR = "major", _("Expressway or class 1 road")
    OTHER = "other", _("Any lesser road")


class FactorSource(models.TextChoices):
    GB_50330_QUOTED = "gb_50330_quoted", _("Quoted: GB 50330-2013, read second-hand.")
    GB_50330_RECALLED = "gb_50330_recalled", _("Recalled: GB 50330, not checked against its text.")
    JTG_D30_RECALLED = "jtg_d30_recalled", _("Recalled: JTG D30, not checked against its text.")
    OURS = "ours", _("Ours: a starting value for an engineer to confirm.")
    AGENCY = "agency", _("The agency's own.")
