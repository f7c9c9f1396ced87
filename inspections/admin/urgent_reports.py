from django.contrib import admin

from inspections.models import UrgentReport
from slopeasset.accounts.access import ENGINEERS
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopes.admin.evidence import IncidentAdmin


@admin.register(UrgentReport)
class UrgentReportAdmin(IncidentAdmin):
    menu = (MenuItem(MenuGroup.FIELD, 30, "emergency_home", daily_for=ENGINEERS),)
