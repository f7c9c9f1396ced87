from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SlopeassetConfig(AppConfig):
    name = "slopeasset"
    verbose_name = _("Administration")
