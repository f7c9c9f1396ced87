from monitoring.models.alarms import Alarm
from monitoring.models.instruments import Gauge, Instrument, InstrumentState, Kind, OwnGauge, Reading
from monitoring.models.storms import Downpour, Storm

__all__ = ["Alarm", "Downpour", "Gauge", "Instrument", "InstrumentState", "Kind", "OwnGauge", "Reading", "Storm"]
