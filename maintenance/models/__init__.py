from maintenance.models.measures import Measure, Sizing
from maintenance.models.orders import Programme, WorkOrder
from maintenance.models.visits import DueVisit, Round, Visit

__all__ = ["DueVisit", "Measure", "Programme", "Round", "Sizing", "Visit", "WorkOrder"]
