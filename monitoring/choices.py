from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy


class Kind(models.TextChoices):
    RAIN = "rain", _("Rain gauge")
    DISPLACEMENT = "displacement", _("Displacement")
    CRACK = "crack", _("Crack")
    WATER_LEVEL = "water_level", _("Water level")


class RainLevel(models.TextChoices):
    WATCH = "watch", pgettext_lazy("rain level", "Watch")
    PATROL = "patrol", pgettext_lazy("rain level", "Patrol")
    CLOSE = "close", pgettext_lazy("rain level", "Close")

    @property
    def rank(self) -> int:
        """Higher is worse. Downpours and notices store it. In those of the first release, 2 is a patrol too."""
        return {RainLevel.WATCH: 1, RainLevel.PATROL: 3, RainLevel.CLOSE: 4}[self]

    @classmethod
    def of_rank(cls, rank: int) -> "RainLevel":
        return next(level for level in cls if level.rank >= rank)
