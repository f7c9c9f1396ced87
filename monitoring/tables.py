"""The tables of instruments, readings and rain forecasts."""

from dataclasses import replace

from django.utils.translation import gettext_lazy as _

from monitoring.choices import Kind
from monitoring.models import Instrument, RainForecast, Reading
from monitoring.quantities import READING, SETTINGS
from monitoring.services import forecasts
from monitoring.services.imports.columns import MISSING_MARKS, TRACE, Seconds, Values
from monitoring.services.imports.instruments import prepare_instruments, store_instruments
from monitoring.services.imports.layouts import to_long
from monitoring.services.imports.memory import recall_choices
from monitoring.services.imports.readings import store_readings
from monitoring.services.imports.undo import undo_instruments, undo_readings
from slopeasset.accounts.models import User
from slopeasset.common.quantities import Quantity
from slopeasset.tabular.mapping import Mapper
from slopeasset.tabular.options import Options
from slopeasset.tabular.readers.sheet import Sheet
from slopeasset.tabular.table import Table
from slopeasset.tabular.values.columns import Choice, Code, Number, Text, Time, YesNo
from slopeasset.tabular.values.positions import GRID_AND_OUTLINE, degree_columns
from slopes.quantities import LATITUDE, LONGITUDE
from slopes.tables import SLOPE_COLUMN

INSTRUMENT_HEADERS = (
    *(
        "instrument code",
        "instrument id",
        "sensor",
        "sensor id",
        "station",
        "station id",
        "station id c",
        "borehole",
        "孔号",
        "gauge",
        "point",
    ),
    *("仪器编号", "设备编号", "测点", "测点编号", "监测点", "监测点编号", "站号"),
)
KINDS = {
    Kind.RAIN.value: (Kind.RAIN.label, "rainfall", "雨量", "雨量计", "雨量站", "降雨"),
    Kind.DISPLACEMENT.value: (Kind.DISPLACEMENT.label, "gnss", "extensometer", "位移", "位移计", "地表位移"),
    Kind.CRACK.value: (Kind.CRACK.label, "crackmeter", "crack gauge", "裂缝", "裂缝计"),
    Kind.WATER_LEVEL.value: (Kind.WATER_LEVEL.label, "piezometer", "水位", "水位计", "地下水位"),
}
# Its unit and range are those of each row's instrument, so they are checked with the database at hand.
VALUE = Quantity("value", _("value"), "", -1e9, 1e9, ("reading", "數值", "数值", "读数", "测值", "监测值"), worse=None)
DEPTH = Quantity(
    "depth", _("depth"), "m", -1000, 1000, ("深度", "孔深", "测点深度", "tiefe", "profundidad"), worse=None
)
TIME_HEADERS = (
    *("date", "datetime", "timestamp", "时间", "日期", "监测时间", "采集时间", "观测时间"),
    *("時間", "日時", "年月日", "年月日時", "일시", "datum", "zeit", "fecha"),
)


def recall_for_readings(sheet: Sheet, options: Options, user: User | None) -> Options:
    return recall_choices(sheet, Mapper(READINGS, options), user)


def reshape_readings(sheet: Sheet, options: Options) -> Sheet:
    return to_long(sheet, Mapper(READINGS, options))


INSTRUMENTS = Table(
    "instruments",
    _("instruments"),
    Instrument,
    (
        Code("code", _("code"), ("instrument", "编号", *INSTRUMENT_HEADERS), guesses=("id",), required=True),
        Text("name", _("name"), ("名称",)),
        Choice("kind", _("kind"), ("type", "类型", "仪器类型", "监测类型"), required=True, spellings=KINDS),
        Code("slope", _("slope"), ("slope code", "边坡编号")),
        SLOPE_COLUMN["district"],
        *degree_columns(LONGITUDE, LATITUDE),
        *GRID_AND_OUTLINE,
        *map(Number.of, SETTINGS),
        YesNo("retired", _("retired")),
    ),
    store_instruments,
    prepare_instruments,
    undo=undo_instruments,
    template=("code", "name", "kind", "slope", "district", "longitude", "latitude", *(one.name for one in SETTINGS)),
    fillable=("district",),
    keeps_other_columns=False,
)
READINGS: Table = Table(
    "readings",
    _("readings"),
    Reading,
    (
        Code("instrument", _("instrument"), ("code", "编号", *INSTRUMENT_HEADERS), required=True),
        Seconds("time", _("time"), TIME_HEADERS),
        Values.of(VALUE, words=TRACE, blanks=MISSING_MARKS),
        Text("unit", _("unit"), ("units", "单位"), longest=30),
        Number.of(DEPTH),
    ),
    store_readings,
    recall=recall_for_readings,
    reshape=reshape_readings,
    undo=undo_readings,
    template=("instrument", "time", "value"),
    fillable=("instrument",),
    holds_readings=True,
    keeps_other_columns=False,
)
FORECASTS = Table(
    "rain_forecasts",
    _("rain forecasts"),
    RainForecast,
    (
        Code("instrument", _("rain gauge"), ("code", "编号", *INSTRUMENT_HEADERS), required=True),
        Time("time", _("time"), ("valid time", *TIME_HEADERS), required=True),
        Number.of(
            replace(READING[Kind.RAIN], name="value"), "rain", "rainfall", "precipitation", "雨量", required=True
        ),
        Time("issued", _("issued"), ("issued at", "issue time", "发布时间")),
    ),
    forecasts.store_rows,
    undo=forecasts.undo_rows,
    fillable=("instrument",),
    keeps_other_columns=False,
)
