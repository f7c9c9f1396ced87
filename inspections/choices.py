from typing import TYPE_CHECKING

from django.db import models
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    pass


class Grade(models.TextChoices):
    # The words always go with the letter: in some agencies A is the worst.
    A = "A", _("A – sound")
    B = "B", _("B – minor defects")
    C = "C", _("C – needs repair")
    D = "D", _("D – needs urgent work")


# Its colour, on the scale of five that risk uses.
LEVEL_OF_GRADE = {"A": 1, "B": 2, "C": 3, "D": 5}


class Group(models.TextChoices):
    """The first three are named after the slope's field that says whether it has such works."""

    DRAINS = "drains", _("Drains")
    SURFACE = "surface", _("Surface")
    WALL = "wall", _("Walls")
    SITE = "site", _("Site")
