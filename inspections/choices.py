from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy


class Grade(models.TextChoices):
    # The words always go with the letter: in some agencies A is the worst.
    A = "A", _("A – sound")
    B = "B", _("B – minor defects")
    C = "C", _("C – needs repair")
    D = "D", _("D – needs urgent work")


# Its colour, on the scale of five that risk uses.
LEVEL_OF_GRADE = {"A": 1, "B": 2, "C": 3, "D": 5}


class Group(models.TextChoices):
    """The groups whose names ship in both languages. An agency may name others."""

    GROUND = "ground", pgettext_lazy("of a slope", "Ground")
    ROCK = "rock", _("Rock face")
    DRAINS = "drains", _("Drains")
    SURFACE = "surface", _("Surface")
    WALL = "wall", _("Walls")
    SUPPORT = "support", _("Nets, anchors and piles")
    SCREENING = "screening", pgettext_lazy("checklist group", "Screening")
    SITE = "site", _("Site")


class Role(models.TextChoices):
    """What an item counts towards."""

    WEIGHTED = "weighted", _("Health of the works, by its weight")
    SEVERE = "severe", _("Health of the works, only at C or D")
    GROUND = "ground", _("Ground grade")
    SCREENING = "screening", _("Screening only")


class Works(models.TextChoices):
    """Each is the slope's field that says whether it has such works."""

    DRAINS = "drains", _("drains")
    SURFACE = "surface", _("surface protection")
    WALL = "wall", _("retaining wall or piles")
    ANCHORS = "anchors", _("anchors")


class Direction(models.TextChoices):
    HIGH = "high", _("Higher is worse")
    LOW = "low", _("Lower is worse")


class Extent(models.TextChoices):
    """How the quantity of an item's measure is found."""

    SLOPE = "slope", _("One for the slope")
    MEASURED = "measured", _("The value measured")
    SHARE_OF_FACE = "share_of_face", _("That percentage of the face's area")
    FACE = "face", _("The face's area")
    LENGTH = "length", _("The slope's length")


class Source(models.TextChoices):
    """Where an item's limits come from."""

    OURS = "ours", _("Ours")
    GB_50112 = "gb_50112", _("Quoted: GB 50112-2013")
    USMP = "usmp", _("Quoted: FHWA's Unstable Slope Management Program")
    USMP_C_AND_D = "usmp_c_and_d", _("C and D quoted from FHWA's Unstable Slope Management Program; B is ours")
    SUBGRADE_INDEX = "subgrade_index", _("B quoted from China's subgrade condition index; C and D are ours")


class Sketch(models.TextChoices):
    """The drawings that the phone can show beside an item."""

    CRACK = "crack", _("Ground crack")
    STEP = "step", _("Step or settlement")
    BULGE = "bulge", _("Bulge")
    SEEPAGE = "seepage", _("Seepage")
    GULLY = "gully", _("Gully")
    DEBRIS = "debris", _("Slip debris")
    BLOCK = "block", _("Loose block")
    FALL = "fall", _("Rockfall")
    DITCH = "ditch", _("Catch ditch")
    JOINTS = "joints", _("Rock joints")
    NET = "net", _("Net or fence")
    ANCHOR = "anchor", _("Anchor head")
    PILE = "pile", _("Pile")
