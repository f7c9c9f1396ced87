from maintenance.models.measures import Measure, Need, Sizing
from maintenance.models.orders import Programme, WorkOrder
from maintenance.models.visits import DueVisit, Round, Visit

__all__ = ["DueVisit", "Measure", "Need", "Programme", "Round", "Sizing", "Visit", "WorkOrder"]
