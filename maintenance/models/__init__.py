from maintenance.models.forecasts import Forecast
from maintenance.models.losses import FailureCount, LossRules
from maintenance.models.measures import Measure, Sizing
from maintenance.models.multi_year import MultiYearProgramme, ProgrammeItem
from maintenance.models.orders import OwnOrder, Programme, WorkOrder
from maintenance.models.reports import WorkPhoto, WorkReport
from maintenance.models.schedules import UpkeepRound, UpkeepSchedule
from maintenance.models.storms import Closure, Patrol, WetVerdict
from maintenance.models.visits import DueVisit, Round, Visit

__all__ = [
    "Closure",
    "DueVisit",
    "Forecast",
    "FailureCount",
    "LossRules",
    "Measure",
    "MultiYearProgramme",
    "OwnOrder",
    "Patrol",
    "Programme",
    "ProgrammeItem",
    "Round",
    "Sizing",
    "UpkeepRound",
    "UpkeepSchedule",
    "Visit",
    "WetVerdict",
    "WorkOrder",
    "WorkPhoto",
    "WorkReport",
]
