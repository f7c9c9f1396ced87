"""What instruments measure, and how they are set. A range admits every real value and catches a logger's error code."""

from django.utils.translation import gettext_lazy as _

from slopeasset.common.quantities import Quantity

# One reading, by kind of instrument.
READING = {
    "rain": Quantity("rain", _("rain"), "mm", 0, 3000),
    "displacement": Quantity("displacement", _("displacement"), "mm", -1e6, 1e6),
    "crack": Quantity("crack", _("crack width"), "mm", -1e4, 1e4),
    "water_level": Quantity("water_level", _("water level"), "m", -500, 9000),
}
# What loggers and weather services write in place of a value.
MISSING_CODES = frozenset(
    {-999999, -99999.9, -99999, -32768, -32767, -9999.99, -9999.9, -9999, -8888, -7999, -6999, -999.99, -999.9, -999}
    | {9999, 9999.9, 9999.99, 32766, 32767, 65535, 99999, 99999.9, 999998, 999999}
)
# These are used so too, but a real record may pass through them.
DOUBTFUL_CODES = (
    -9998,
    -9997,
    -9996,
    -888.8,
    -888,
    -99.999,
    -99.99,
    -99.9,
    -99,
    -88.88,
    888.8,
    999.9,
    999.99,
    6999,
    7999,
    8888,
)
# And these for rain, where they come to more than nearly any day has had, as 99.99 inches do.
DOUBTFUL_RAIN_CODES, RECORD_RAIN = (99, 99.9, 99.99, 999), 900
TRACE_CODES = (32700.0, 999990.0)
# Changes smaller than this are not taken as movement.
RESOLUTION = {"displacement": 0.1, "crack": 0.02, "water_level": 0.01}

IN_ITS_UNIT = _("Movement in mm, either way from the datum; water in m above the toe; rain in mm in 24 hours.")
A_DAY = _("Movement in mm a day; rising water in m a day.")
WARNING = Quantity(
    "warning", _("warning level"), "", -500, 1e6, ("warning value", "预警值", "预警阈值"), "low", help_text=IN_ITS_UNIT
)
ALARM = Quantity(
    "alarm", _("alarm level"), "", -500, 1e6, ("alarm value", "报警值", "报警阈值"), "low", help_text=IN_ITS_UNIT
)
RATE_WARNING = Quantity(
    "rate_warning", _("warning rate"), "", 0.001, 1e6, ("速率预警值", "预警速率"), "low", help_text=A_DAY
)
RATE_ALARM = Quantity("rate_alarm", _("alarm rate"), "", 0.001, 1e6, ("速率报警值", "报警速率"), "low", help_text=A_DAY)
DATUM = Quantity(
    "datum",
    _("datum"),
    "",
    -1e6,
    1e6,
    ("初始值", "基准值"),
    None,
    help_text=_("Taken off each reading: the starting value, or for water the level of the toe. Blank is 0."),
)
REACH = Quantity(
    "reach",
    _("serves slopes within"),
    "km",
    0,
    200,
    ("radius", "distance", "服务半径"),
    help_text=_("When blank, 10 km."),
)
INTERVAL = Quantity(
    "interval",
    _("time between readings"),
    "min",
    0.1,
    600_000,
    ("采样间隔",),
    help_text=_("When blank, it is judged from the readings."),
)
SILENT_AFTER = Quantity(
    "silent_after",
    _("silent after"),
    "h",
    0.25,
    30_000,
    ("离线判定时长",),
    "low",
    help_text=_("When blank, three times the time between readings, and at least a day."),
)
SETTINGS = (WARNING, ALARM, RATE_WARNING, RATE_ALARM, DATUM, REACH, INTERVAL, SILENT_AFTER)

# A rain trigger.
WINDOW = Quantity(
    "hours",
    _("window"),
    "h",
    1,
    720,
    whole=True,
    help_text=_("When blank, continuous rain: the total since the last three hours of 2 mm an hour or less."),
)
TRIGGER_RAIN = Quantity("millimetres", _("rain"), "mm", 1, 5000)
EARLIER_SHARE = Quantity(
    "share",
    _("share of earlier rain"),
    "",
    0.01,
    1,
    help_text=_("Wet ground fails sooner. With 0.3, three tenths of the rain before the window counts too."),
)
EARLIER_HOURS = Quantity("earlier_hours", _("earlier rain counts for"), "h", 1, 2160, whole=True)
HOURLY_RAIN = Quantity(
    "hourly", _("and in the last hour"), "mm", 1, 500, help_text=_("When given, the last hour must have this much too.")
)
