from django.db import models
from django.utils.translation import gettext_lazy as _


class Kind(models.TextChoices):
    RAIN = "rain", _("Rain gauge")
    DISPLACEMENT = "displacement", _("Displacement")
    CRACK = "crack", _("Crack")
    WATER_LEVEL = "water_level", _("Water level")
