"""The tables of slopes and failures: their columns, and the rules that need no database."""

from django.db.models.functions import Coalesce
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slopeasset.common.quantities import Quantity
from slopeasset.tabular.exporter import Export
from slopeasset.tabular.readers.sheet import cell_text
from slopeasset.tabular.reshape import join_date_parts
from slopeasset.tabular.table import Rows, Table
from slopeasset.tabular.values.chainage import Chainage, Stretch
from slopeasset.tabular.values.columns import Choice, Code, Day, Money, Number, Text, YesNo
from slopeasset.tabular.values.positions import GRID_AND_OUTLINE, degree_columns, locate
from slopes import quantities
from slopes.bench_column import BenchesColumn
from slopes.choices import Material, Side, SlopeType
from slopes.models import Failure, Slope
from slopes.models.districts import LONGEST_PATH
from slopes.models.incidents import RESOLVED_TOO_EARLY
from slopes.models.register import chainage_text, code_of_position
from slopes.services.custom_fields import columns_of_fields
from slopes.services.failure_imports import store_failures
from slopes.services.imports import store_slopes
from slopes.services.undo import undo_failures, undo_slopes

CODE_HEADERS = ("slope code", "slope id", "slope no", "slope number", "asset id", "边坡编号", "边坡编码", "边坡代码")
DEGREES = degree_columns(quantities.LONGITUDE, quantities.LATITUDE)

SIDES = {
    Side.LEFT.value: (Side.LEFT.label, "l", "lhs", "left side", "左", "左侧", "左边", "左幅", "路左"),
    Side.RIGHT.value: (Side.RIGHT.label, "r", "rhs", "right side", "右", "右侧", "右边", "右幅", "路右"),
    Side.BOTH.value: (Side.BOTH.label, "两侧", "双侧", "左右", "左右侧"),
}
MATERIALS = {
    Material.SOIL.value: (Material.SOIL.label, "earth", "土", "土质", "土质边坡", "土坡"),
    Material.EXPANSIVE_SOIL.value: (Material.EXPANSIVE_SOIL.label, "expansive", "膨胀土", "膨胀土边坡"),
    Material.ROCK.value: (Material.ROCK.label, "岩", "岩质", "岩石", "石质", "岩质边坡"),
    Material.MIXED.value: (
        Material.MIXED.label,
        "soil over rock",
        "土石混合",
        "岩土混合",
        "土岩混合",
        "岩土质",
        "混合",
    ),
}
SLOPE_TYPES = {
    SlopeType.CUT.value: (SlopeType.CUT.label, "cut slope", "rock cut", "soil cut", "路堑", "挖方", "挖方边坡"),
    SlopeType.FILL.value: (SlopeType.FILL.label, "fill slope", "路堤", "填方", "填方边坡"),
    SlopeType.NATURAL.value: (SlopeType.NATURAL.label, "natural hillside", "cliff", "自然", "自然斜坡"),
    SlopeType.WALL.value: (SlopeType.WALL.label, "挡墙"),
}
# For a description of the ground. Any rock in it counts as rock, which sends the slope to an engineer.
GROUND = {
    Material.ROCK.value: r"岩|石质|土石|rock|stone\b|shale|granite|basalt|gneiss|schist|slate|dolomite|tuff|marl|chalk",
    Material.EXPANSIVE_SOIL.value: r"(?<!非)膨胀|(?<!non[- ])\b(?:expansive|swelling)",
    Material.SOIL.value: r"土|[粉细中粗]砂|砂砾|\b(?:soil|clay|silt|sand|gravel|loess|loam|fill|till|colluvium)",
}
# For the name of a kind of wall. Any other words, as in "wall proposed", leave it to the user.
WALLS = {
    False: r"^(?:no|without) (?:retaining )?walls?$|^(?:无|未设)(?:挡土?墙|支挡)$",
    True: r"^(?!.*(?:\b(?:no|not|without|new|former)\b|propos|plan|remov|demol|[无未没拟需拆]|建议))"
    r".*(?:walls?|\bpiles?|gabions?|挡土?墙|抗滑桩|桩板墙)$",
}
CLASSES = {
    word: number
    for number, (chinese, roman) in enumerate((("一", "i"), ("二", "ii"), ("三", "iii")), 1)
    for word in (chinese, f"{chinese}级", roman, f"{roman}级", f"class {number}", f"class {roman}")
}
PARAMETERS = (
    Number.of(quantities.HEIGHT, "最大坡高"),
    Number.of(quantities.SLOPE_ANGLE, "边坡坡度", "边坡角度", "坡比", "slope gradient", "slope ratio", "inclination"),
    Number.of(quantities.UNIT_WEIGHT, "density", "密度", "天然密度", "bulk unit weight"),
    Number.of(quantities.COHESION),
    Number.of(quantities.FRICTION_ANGLE),
    Number.of(quantities.RU),
)
USUAL_MEASUREMENTS = (
    *PARAMETERS,
    *map(Number.of, (quantities.KH, quantities.FIRM_BASE_DEPTH, quantities.FREE_SWELL)),
)
RARE_MEASUREMENTS = tuple(
    map(
        Number.of,
        (
            quantities.SOFTENED_COHESION,
            quantities.SOFTENED_FRICTION_ANGLE,
            quantities.WEATHERED_DEPTH,
            quantities.UNIT_WEIGHT_SD,
            quantities.COHESION_SD,
            quantities.FRICTION_ANGLE_SD,
            quantities.RU_SD,
            *quantities.STORM_VALUES,
        ),
    )
)
STRETCH = Quantity(
    "chainage",
    _("chainage"),
    "m",
    0,
    quantities.CHAINAGE_END.high,
    ("chainage range", "station", "桩号", "起止桩号", "起讫桩号", "里程桩号", "桩号范围", "里程")
    + quantities.MILEPOST_HEADERS,
    worse=None,
)
USUAL_COLUMNS = (
    Code("code", _("code"), (*CODE_HEADERS, "编号", "编码"), guesses=("id",)),
    Text("name", _("name"), ("slope name", "名称", "边坡名称")),
    Code(
        "district",
        _("district"),
        ("管养单位", "辖区", "工区", "养护单位"),
        guesses=("区域", "区县"),
        longest=LONGEST_PATH,
    ),
    Code("route", _("route"), ("路线", "线路", "路线编号"), guesses=("road", "highway", "路线名称")),
    Chainage.of(quantities.CHAINAGE_START, "start chainage", "桩号起点", "桩号起"),
    Chainage.of(quantities.CHAINAGE_END, "end chainage", "桩号终点", "桩号止", "止点桩号", "终止桩号"),
    Choice("side", _("side"), ("侧别", "左右侧", "左右"), ("位置", "方位", "position"), spellings=SIDES),
    *DEGREES,
    Choice(
        "material",
        _("material"),
        ("材料", "材质", "岩土类型", "岩土性质"),
        ("岩性", "地层岩性", "lithology", "geology", "soil type", "边坡类型", "土质"),
        spellings=MATERIALS,
        patterns=GROUND,
    ),
    # Registers also use this header for what lies below the slope.
    Choice(
        "slope_type", _("kind of slope"), (), ("边坡类型", "边坡形式", "type"), is_guess=True, spellings=SLOPE_TYPES
    ),
    Number.of(quantities.LENGTH),
    Number.of(quantities.SAFETY_CLASS, "边坡安全等级", words=CLASSES),
    Number.of(quantities.CONSEQUENCE),
    Number.of(quantities.PRIOR_LIKELIHOOD),
    Day("prior_rated_on", _("earlier rating made on")),
    *USUAL_MEASUREMENTS,
    BenchesColumn("benches", _("benches"), ("边坡分级", "分级坡率")),
    Number.of(quantities.BERM_WIDTH),
    YesNo("temporary", _("temporary"), ("临时", "临时边坡", "是否临时")),
    YesNo("drains", _("drains"), ("drain",), ("drainage", "截排水沟", "排水沟", "排水设施", "排水")),
    YesNo("surface", _("surface protection"), (), ("坡面防护", "护面")),
    YesNo("wall", _("retaining wall or piles"), ("retaining wall",), ("挡墙", "挡土墙", "支挡"), patterns=WALLS),
    YesNo("anchors", _("anchors"), ("anchor",), ("锚杆", "锚索", "锚固")),
    Day("stabilised_on", _("stabilised on"), ("stabilized on", "治理完成日期")),
)
# Together they give a district's path.
DISTRICT_LEVELS = (
    Code("province", _("province"), guesses=("省", "省份", "省名", "所在省", "所属省份", "省区市"), is_guess=True),
    Code(
        "city",
        _("city"),
        guesses=("prefecture", "市", "城市", "地市", "地级市", "市州", "州市", "所在市"),
        is_guess=True,
    ),
    Code("county", _("county"), guesses=("县", "县区", "县市", "县市区", "县名", "所在县"), is_guess=True),
)


def prepare_slopes(rows: Rows) -> None:
    locate(rows)
    stretches = split_chainage(rows)
    if not rows.report.blocked and not all(rows.column("code")):
        _give_codes(rows, stretches)
    if not rows.report.blocked:
        rows.refuse_repeats("code", rows.values["code"], allow_copies=True)


def split_chainage(rows: Rows) -> list[Stretch | None]:
    """Turn the chainage columns into metres from and to, and a side if they name one."""
    if not {"chainage", "chainage_start", "chainage_end"} & rows.values.keys():
        return [None] * len(rows)
    pairs = zip(rows.column("chainage_start"), rows.column("chainage"), strict=True)
    stretches = [start or whole for start, whole in pairs]
    pairs = zip(rows.column("chainage_end"), stretches, strict=True)
    ends = [end.start if end else stretch and stretch.end for end, stretch in pairs]
    if rows.values.pop("chainage", None) or "chainage_start" in rows.values:
        rows.values["chainage_start"] = [stretch and stretch.start for stretch in stretches]
    if "chainage_end" in rows.values or any(ends):
        rows.values["chainage_end"] = ends
    if any(stretch and stretch.side for stretch in stretches):
        sides = zip(rows.column("side"), stretches, strict=True)
        rows.values["side"] = [side or (stretch and stretch.side) for side, stretch in sides]
    return stretches


def _give_codes(rows: Rows, stretches: list[Stretch | None]) -> None:
    """A row with no code gets one that the same row will get again."""
    codes = rows.values["code"] = rows.column("code")
    routes, sides, ends = rows.column("route"), rows.column("side"), rows.column("chainage_end")
    longitudes, latitudes = rows.column("longitude"), rows.column("latitude")
    if "code" not in rows.headers and not any(stretches) and not any(longitudes) and not rows.dropped:
        message = gettext("No header means the code, a chainage or a position. Map one (--map 'HEADER=code').")
        rows.stop("code", message)
        return
    lacking = [index for index in rows.good() if not codes[index]]
    for index in lacking:
        if stretch := stretches[index]:
            # With no route to tell them apart, two roads' slopes are less likely to share both ends.
            end = chainage_text(ends[index]) if ends[index] and not routes[index] else ""
            start = stretch.line + chainage_text(stretch.start)
            parts = ((routes[index] or "")[:70], start, end, (sides[index] or "")[:1].upper())
            codes[index] = "-".join(filter(None, parts))
        elif (east := longitudes[index]) is not None:
            codes[index] = code_of_position(east, latitudes[index])
        else:
            rows.refuse(index, "code", gettext("Give a code, a chainage or a position."))
    if made := [codes[index] for index in lacking if codes[index]]:
        note = gettext("Rows given a code, such as %(code)s: %(count)s. To use the file's own, map it to code.")
        rows.report.notes.append(note % {"code": made[0], "count": len(made)})


SLOPES = Table(
    "slopes",
    _("slopes"),
    Slope,
    (
        *USUAL_COLUMNS,
        *RARE_MEASUREMENTS,
        *DISTRICT_LEVELS,
        Chainage.of(STRETCH),
        *GRID_AND_OUTLINE,
        YesNo("retired", _("retired"), is_guess=True),
    ),
    store_slopes,
    prepare_slopes,
    undo=undo_slopes,
    find_custom=columns_of_fields,
    finds_duplicates=True,
    template=tuple(column.name for column in USUAL_COLUMNS),
    fillable=("district", "route"),
)
SLOPES_EXPORT = Export(
    "slopes",
    {column.name: column.name for column in (*USUAL_COLUMNS, *RARE_MEASUREMENTS)}
    | {"district": "district__path", "route": "route__name", "retired": "retired", "outline": "outline"}
    | {"free_swell": ("free_swell", Number.of(quantities.FREE_SWELL).written)},
    slope="",
    table=SLOPES,
)


SLOPE_COLUMN = {column.name: column for column in USUAL_COLUMNS}


def prepare_failures(rows: Rows) -> None:
    locate(rows)
    rows.values.pop("outline", None)
    if "chainage" in rows.values:
        places = rows.values["chainage"]
        rows.values["side"] = [place and place.side for place in places]
        rows.values["chainage"] = [place and (place.start + (place.end or place.start)) / 2 for place in places]
    if rows.report.blocked:
        return
    if not {"slope", "longitude", "chainage"} & rows.values.keys():
        message = gettext("No header means the slope's code, a chainage or a position. Map one (--map 'HEADER=slope').")
        rows.stop("slope", message)
    _settle_dates(rows)


def _settle_dates(rows: Rows) -> None:
    """Many landslides are found some days later, and then the day of the report is the nearest date that is known."""
    if not {"date", "reported_on"} & rows.values.keys():
        rows.stop("date", gettext("No header means the date. Map one (--map 'HEADER=date')."))
        return
    dates, reports = rows.column("date"), rows.values.pop("reported_on", None)
    rows.values["date"], resolved, borrowed = dates, rows.column("resolved_on"), 0
    if reports:
        rows.extra[rows.headers.get("reported_on", "reported_on")] = list(map(cell_text, reports))
    for index in rows.good():
        if dates[index] is None and reports and reports[index]:
            dates[index], borrowed = reports[index], borrowed + 1
        if dates[index] is None and reports:
            rows.leave_out(index, gettext("It has no date."))
        elif dates[index] is None:
            rows.refuse(index, "date", gettext("Give the date."))
        elif resolved[index] and resolved[index] < dates[index]:
            rows.refuse(index, "resolved_on", str(RESOLVED_TOO_EARLY))
    if borrowed:
        note = gettext("Failures with no date of their own, dated by their report: %(count)s.")
        rows.report.notes.append(note % {"count": borrowed})


FAILURE_COLUMNS = (
    Code("slope", _("slope"), ("slope code", *CODE_HEADERS, "边坡"), guesses=("code",)),
    Day("date", _("date"), ("failure date", "failed", "failed on", "日期", "发生日期", "发生时间"), ("time", "时间")),
    Text("kind", _("type"), ("failure type", "类型", "灾害类型", "破坏类型"), longest=100),
    Number.of(quantities.VOLUME),
    Text("description", _("description"), ("描述", "灾情"), ("notes", "remarks", "备注"), longest=10_000),
    *DEGREES,
    SLOPE_COLUMN["route"],
    Chainage.of(quantities.CHAINAGE),
    SLOPE_COLUMN["district"],
    YesNo("reached_road", _("reached the road"), ("on road", "是否上路", "是否侵入路面")),
    Number.of(quantities.CLOSURE_HOURS),
    Money.of(quantities.COST),
    Number.of(quantities.CASUALTIES, words={"none": 0, "无": 0}),
    Day("resolved_on", _("resolved on"), ("处置完成日期", "恢复日期"), ("resolved", "cleared on")),
)
FAILURES = Table(
    "failures",
    _("failures"),
    Failure,
    (
        *FAILURE_COLUMNS,
        Day("reported_on", _("reported on"), ("report date", "date reported", "上报日期", "报告日期"), ("reported",)),
        *GRID_AND_OUTLINE,
    ),
    store_failures,
    prepare_failures,
    lambda sheet, options: join_date_parts(sheet, "date"),
    undo=undo_failures,
    template=tuple(column.name for column in FAILURE_COLUMNS),
    fillable=("district", "route"),
    finds_nearest=True,
    keeps_copies=True,
)
FAILURES_EXPORT = Export(
    "failures",
    {column.name: column.name for column in FAILURE_COLUMNS}
    | {"slope": "slope_code", "route": "route__name", "district": "district_name"},
    table=FAILURES,
    # A withdrawn one would come back to life if the file were imported elsewhere.
    narrow=lambda failures: failures.filter(withdrawn_at=None).annotate(
        slope_code=Coalesce("slope__code", "named_slope"),
        district_name=Coalesce("slope__district__path", "district__path"),
    ),
)
