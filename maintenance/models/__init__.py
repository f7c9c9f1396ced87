from maintenance.models.losses import FailureCount, LossRules
from maintenance.models.measures import Measure, Sizing
from maintenance.models.orders import Programme, WorkOrder
from maintenance.models.storms import Closure, Patrol, WetVerdict
from maintenance.models.visits import DueVisit, Round, Visit

__all__ = [
    "Closure",
    "DueVisit",
    "FailureCount",
    "LossRules",
    "Measure",
    "Patrol",
    "Programme",
    "Round",
    "Sizing",
    "Visit",
    "WetVerdict",
    "WorkOrder",
]
