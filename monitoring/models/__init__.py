from monitoring.models.alarms import Alarm
from monitoring.models.instruments import Gauge, Instrument, InstrumentState, OwnGauge, Reading
from monitoring.models.storms import Downpour, Storm

__all__ = ["Alarm", "Downpour", "Gauge", "Instrument", "InstrumentState", "OwnGauge", "Reading", "Storm"]
