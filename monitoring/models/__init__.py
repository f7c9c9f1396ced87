from monitoring.models.alarms import Alarm
from monitoring.models.discarded import DiscardedReading
from monitoring.models.forecasts import RainForecast
from monitoring.models.instruments import Gauge, Instrument, InstrumentState, OwnGauge, Reading
from monitoring.models.storms import Downpour, Storm
from monitoring.models.triggers import RainTrigger

__all__ = [
    "Alarm",
    "DiscardedReading",
    "Downpour",
    "Gauge",
    "Instrument",
    "InstrumentState",
    "OwnGauge",
    "RainForecast",
    "RainTrigger",
    "Reading",
    "Storm",
]
