from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from inspections.models import UrgentReport
from slopeasset.accounts.access import ENGINEERS
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopes.admin.evidence import IncidentAdmin


@admin.register(UrgentReport)
class UrgentReportAdmin(IncidentAdmin):
    menu = (MenuItem(MenuGroup.FIELD, 30, "emergency_home", daily_for=ENGINEERS),)
    when_empty = _("Inspectors send an urgent report from the field app when a danger cannot wait.")
