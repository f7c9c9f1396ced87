from django.db import models
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    INSPECTOR = "inspector", _("Inspector")
    ENGINEER = "engineer", _("Engineer")
    MANAGER = "manager", _("Manager")
    VIEWER = "viewer", _("Viewer")
    CONTRACTOR = "contractor", _("Contractor")
