from django.db import models
from django.utils.translation import gettext_lazy as _


class List(models.TextChoices):
    ALL = "", _("All scored")
    URGENT = "urgent", _("Urgent")
    MEASURES = "measures", _("Needs measures")
    ASSESSMENT = "assessment", _("Needs assessment")
    OUT_OF_DATE = "out_of_date", _("Not scored or out of date")


class Only(models.TextChoices):
    WORSENED = "worsened", _("Worsened since yesterday")
    OVERDUE = "overdue", _("Visit overdue")
    UNPLACED = "unplaced", _("No position")
    NO_CHAINAGE = "no_chainage", _("No chainage")
