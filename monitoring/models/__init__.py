from monitoring.models.alarms import Alarm
from monitoring.models.discarded import DiscardedReading
from monitoring.models.instruments import Gauge, Instrument, InstrumentState, OwnGauge, Reading
from monitoring.models.storms import Downpour, Storm

__all__ = [
    "Alarm",
    "DiscardedReading",
    "Downpour",
    "Gauge",
    "Instrument",
    "InstrumentState",
    "OwnGauge",
    "Reading",
    "Storm",
]
