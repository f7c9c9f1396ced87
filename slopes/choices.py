from django.db import models
from django.utils.translation import gettext_lazy as _


class StabilityState(models.TextChoices):
    STABLE = "stable", _("Stable")
    BASICALLY_STABLE = "basically_stable", _("Basically stable")
    UNDER_STABLE = "under_stable", _("Under-stable")
    UNSTABLE = "unstable", _("Unstable")
    NOT_ASSESSED = "not_assessed", _("Not assessed")


class Side(models.TextChoices):
    LEFT = "left", _("Left")
    RIGHT = "right", _("Right")
    BOTH = "both", _("Both sides")


class Material(models.TextChoices):
    SOIL = "soil", _("Soil")
    EXPANSIVE_SOIL = "expansive_soil", _("Expansive soil")
    ROCK = "rock", _("Rock")
    MIXED = "mixed", _("Soil and rock")


WITH_ROCK = (Material.ROCK, Material.MIXED)


class SlopeType(models.TextChoices):
    CUT = "cut", _("Cutting")
    FILL = "fill", _("Embankment")
    NATURAL = "natural", _("Natural slope")
    WALL = "wall", _("Retaining wall")


class RoadClass(models.TextChoices):
    EXPRESSWAY = "expressway", _("Expressway")
    CLASS_1 = "class_1", _("Class 1 road")
    TRUNK = "trunk", _("Trunk road")
    CLASS_2 = "class_2", _("Class 2 road")
    CLASS_3 = "class_3", _("Class 3 road")
    CLASS_4 = "class_4", _("Class 4 road")
    LOCAL = "local", _("Local road")
    FARM = "farm", _("Farm road")
