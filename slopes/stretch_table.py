"""The table of stretches of road."""

from dataclasses import replace

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slopeasset.common.types import Words
from slopeasset.tabular.exporter import Export
from slopeasset.tabular.table import Rows, Table
from slopeasset.tabular.values.chainage import Chainage
from slopeasset.tabular.values.columns import Choice, Code, Number
from slopes import quantities
from slopes.choices import RoadClass
from slopes.models import Stretch
from slopes.services.stretches import store_stretches, undo_stretches
from slopes.tables import SLOPE_COLUMN, STRETCH, split_chainage


def _numbered(digit: str, roman: str, ordinal: str, chinese: str) -> list[str]:
    forms = ("{}", "class {}", "grade {}", "{}级", "{}级路", "{}级公路")
    return [f"{ordinal} class", *(form.format(number) for form in forms for number in (digit, roman, chinese))]


ROAD_CLASSES: dict[str, tuple[Words, ...]] = {
    RoadClass.EXPRESSWAY.value: (RoadClass.EXPRESSWAY.label, "motorway", "freeway", "interstate", "高速", "快速路"),
    RoadClass.CLASS_1.value: (RoadClass.CLASS_1.label, *_numbered("1", "i", "first", "一")),
    RoadClass.CLASS_2.value: (RoadClass.CLASS_2.label, *_numbered("2", "ii", "second", "二")),
    RoadClass.CLASS_3.value: (RoadClass.CLASS_3.label, *_numbered("3", "iii", "third", "三")),
    RoadClass.CLASS_4.value: (RoadClass.CLASS_4.label, *_numbered("4", "iv", "fourth", "四")),
    RoadClass.TRUNK.value: (
        *(RoadClass.TRUNK.label, "primary", "arterial", "main", "main road", "highway", "national", "national road"),
        *("national highway", "provincial", "provincial road", "secondary", "干线", "国道", "省道", "国省道", "主干路"),
    ),
    RoadClass.LOCAL.value: (
        *(RoadClass.LOCAL.label, "county", "county road", "township road", "rural", "rural road", "minor", "collector"),
        *("tertiary", "residential", "县道", "乡道", "农村公路", "支路"),
    ),
    RoadClass.FARM.value: (
        *(RoadClass.FARM.label, "farm track", "track", "village road", "forest road", "unclassified"),
        *("村道", "机耕路", "机耕道", "农道", "等外", "等外公路"),
    ),
}
STRETCH_COLUMNS = (
    replace(SLOPE_COLUMN["route"], required=True),
    replace(SLOPE_COLUMN["chainage_start"], guesses=("from", "start", "起点")),
    replace(SLOPE_COLUMN["chainage_end"], guesses=("to", "end", "终点")),
    Choice(
        "road_class", _("road class"), ("技术等级", "道路等级"), ("class", "road type", "等级"), spellings=ROAD_CLASSES
    ),
    *map(Number.of, (quantities.AADT, quantities.SPEED, quantities.DETOUR)),
    Code("gauge", _("rain gauge"), ("gauge code", "雨量站", "雨量计编号")),
)


def prepare_stretches(rows: Rows) -> None:
    split_chainage(rows)
    rows.values.pop("side", None)
    starts, ends = rows.column("chainage_start"), rows.column("chainage_end")
    for index in rows.good():
        if ends[index] == (starts[index] or 0):
            rows.refuse(index, "chainage_end", gettext("A stretch must end after it starts."))
        elif ends[index] is not None and ends[index] < (starts[index] or 0):  # listed in the direction of travel
            starts[index], ends[index] = ends[index], starts[index]
    if open_ended := sum(ends[index] is None for index in rows.good()):
        warning = gettext("Rows with no end chainage, which run to the end of their route: %(count)s.")
        rows.report.warn(warning % {"count": open_ended})


STRETCHES = Table(
    "stretches",
    _("stretches"),
    Stretch,
    (*STRETCH_COLUMNS, Chainage.of(STRETCH)),
    store_stretches,
    prepare_stretches,
    undo=undo_stretches,
    template=tuple(column.name for column in STRETCH_COLUMNS),
    fillable=("route",),
)
STRETCHES_EXPORT = Export(
    "stretches",
    {column.name: column.name for column in STRETCH_COLUMNS} | {"route": "route__name"},
    table=STRETCHES,
    narrow=lambda stretches: stretches.filter(retired=False),
)
