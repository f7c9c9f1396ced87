"""What the register measures. A range admits every real slope and catches a slip of unit or decimal point."""

from dataclasses import replace

from django.utils.translation import gettext_lazy as _

from slopeasset.common.quantities import Quantity

UNIT_WEIGHT = Quantity(
    "unit_weight", _("unit weight"), "kN/m³", 8, 35, ("γ", "gamma", "重度", "容重", "天然重度", "土体重度")
)
COHESION = Quantity("cohesion", _("cohesion"), "kPa", 0, 10_000, ("c", "黏聚力", "粘聚力", "内聚力"), worse="low")
FRICTION_ANGLE = Quantity(
    "friction_angle",
    _("friction angle"),
    "°",
    0,
    70,
    ("φ", "phi", "internal friction angle", "angle of internal friction", "内摩擦角", "摩擦角"),
    worse="low",
)
SLOPE_ANGLE = Quantity(
    "slope_angle",
    _("slope angle"),
    "°",
    1,
    90,
    ("β", "beta", "angle", "gradient", "坡度", "坡角", "边坡角", "坡率"),
)
HEIGHT = Quantity("height", _("height"), "m", 0.1, 4000, ("h", "slope height", "坡高", "高度", "边坡高度"))
RU = Quantity(
    "ru",
    _("pore-pressure ratio ru"),
    "",
    0,
    1,
    # A table that is copied from a paper loses the subscript of ru. Alone, r may as well be a unit weight.
    (
        "pore pressure ratio",
        "pore water pressure ratio",
        "孔隙压力比",
        "孔隙水压力比",
        "孔压比",
        "孔隙压力比 r",
        "孔隙水压力比 r",
    ),
    help_text=_("When blank, the rule set's value is assumed."),
)
# In the order that the solver and the models take them.
SIX_PARAMETERS = (UNIT_WEIGHT, COHESION, FRICTION_ANGLE, SLOPE_ANGLE, HEIGHT, RU)

LENGTH = Quantity(
    "length",
    _("length"),
    "m",
    0.1,
    100_000,
    ("slope length", "长度", "边坡长度"),
    help_text=_("Along the road. When blank, it is taken from the chainages."),
)
BERM_WIDTH = Quantity(
    "berm_width",
    _("berm width"),
    "m",
    0,
    200,
    ("平台宽度", "马道宽度"),
    worse="low",
    help_text=_("The level strip between two benches. When blank, none is assumed."),
)
PRIOR_LIKELIHOOD = Quantity(
    "prior_likelihood",
    _("earlier rating"),
    "",
    1,
    5,
    whole=True,
    help_text=_("The agency's own rating, as a likelihood from 1 to 5, the worst. A complete visit replaces it."),
)

KH = Quantity(
    "kh",
    _("seismic coefficient kh"),
    "",
    0,
    1,
    ("seismic coefficient", "水平地震系数", "地震系数"),
    help_text=_("When given, an earthquake load case is checked too."),
)
FIRM_BASE_DEPTH = Quantity(
    "firm_base_depth",
    _("firm base below the toe"),
    "m",
    0,
    8000,
    ("基岩埋深", "硬层埋深"),
    help_text=_("When blank, two heights are assumed."),
)
STORM_RU = replace(
    RU,
    name="storm_ru",
    label=_("ru in a storm"),
    aliases=("暴雨工况孔隙水压力比", "暴雨孔压比"),
    help_text=_("When blank, a storm is assumed, and a shortfall in it means only that the slope needs assessment."),
)
SATURATED_UNIT_WEIGHT = replace(
    UNIT_WEIGHT, name="saturated_unit_weight", label=_("saturated unit weight"), aliases=("饱和重度", "饱和容重")
)
SATURATED_COHESION = replace(
    COHESION, name="saturated_cohesion", label=_("saturated cohesion"), aliases=("饱和黏聚力", "饱和粘聚力")
)
SATURATED_FRICTION_ANGLE = replace(
    FRICTION_ANGLE, name="saturated_friction_angle", label=_("saturated friction angle"), aliases=("饱和内摩擦角",)
)
STORM_VALUES = (STORM_RU, SATURATED_UNIT_WEIGHT, SATURATED_COHESION, SATURATED_FRICTION_ANGLE)
FREE_SWELL = Quantity("free_swell", _("free swell ratio"), "%", 0, 500, ("自由膨胀率", "膨胀土自由膨胀率"))
SOFTENED_COHESION = Quantity(
    "softened_cohesion", _("softened cohesion"), "kPa", 0, 10_000, ("软化黏聚力",), worse="low"
)
SOFTENED_FRICTION_ANGLE = Quantity(
    "softened_friction_angle", _("softened friction angle"), "°", 0, 70, ("软化内摩擦角",), worse="low"
)
WEATHERED_DEPTH = Quantity(
    "weathered_depth", _("depth of the weathered zone"), "m", 0.1, 20, ("风化层深度", "大气影响深度")
)
UNIT_WEIGHT_SD = Quantity("unit_weight_sd", _("standard deviation of unit weight"), "kN/m³", 0, 10)
COHESION_SD = Quantity("cohesion_sd", _("standard deviation of cohesion"), "kPa", 0, 10_000)
FRICTION_ANGLE_SD = Quantity("friction_angle_sd", _("standard deviation of friction angle"), "°", 0, 30)
RU_SD = Quantity("ru_sd", _("standard deviation of ru"), "", 0, 0.5)

SAFETY_CLASS = Quantity(
    "safety_class",
    _("safety class"),
    "",
    1,
    3,
    ("class", "安全等级"),
    worse="low",
    whole=True,
    help_text=_("1 is the most demanding, and is assumed when blank."),
)
CONSEQUENCE = Quantity(
    "consequence",
    _("consequence"),
    "",
    1,
    5,
    ("后果", "后果等级"),
    whole=True,
    help_text=_("5 is the worst. When blank, it follows the road, or else the safety class."),
)
MILEPOST_HEADERS = ("milepost", "mp", "mile marker", "mile point")


def _milepost_headers(*ends: str) -> tuple[str, ...]:
    return tuple(header for end in ends for post in MILEPOST_HEADERS for header in (f"{end} {post}", f"{post} {end}"))


START_HEADERS = ("起点桩号", "起始桩号", "bmp", *_milepost_headers("begin", "beg", "start", "from"))
END_HEADERS = ("终点桩号", "结束桩号", "emp", *_milepost_headers("end", "to"))
CHAINAGE_START = Quantity("chainage_start", _("chainage from"), "m", 0, 20_000_000, START_HEADERS, worse=None)
CHAINAGE_END = Quantity("chainage_end", _("chainage to"), "m", 0, 20_000_000, END_HEADERS, worse=None)
LONGITUDE = Quantity("longitude", _("longitude"), "°", -180, 180, ("lon", "lng", "long", "经度"), worse=None)
LATITUDE = Quantity("latitude", _("latitude"), "°", -90, 90, ("lat", "纬度"), worse=None)

FOS = Quantity("fos", _("factor of safety"), "", 0.01, 100, ("fs", "安全系数", "稳定系数"), worse="low")
VOLUME = Quantity("volume", _("volume"), "m³", 0, 10_000_000_000, ("体积", "方量"))
CHAINAGE = Quantity("chainage", _("chainage"), "m", 0, CHAINAGE_END.high, ("station", "桩号", "里程桩号"), worse=None)
CLOSURE_HOURS = Quantity(
    "closure_hours",
    _("road closed for"),
    "h",
    0,
    100_000,
    ("closure", "closed", "hours closed", "中断时长", "阻断时长", "封闭时长", "断道时长"),
)
COST = Quantity("cost", _("cost"), "", 0, 1e13, ("repair cost", "费用", "抢修费用", "处置费用"))
CASUALTIES = Quantity(
    "casualties", _("people hurt or killed"), "", 0, 100_000, ("伤亡", "伤亡人数", "人员伤亡"), whole=True
)

AADT = Quantity(
    "aadt",
    _("vehicles a day"),
    "",
    0,
    1_000_000,
    ("adt", "traffic", "daily traffic", "annual average daily traffic", "交通量", "日交通量", "年平均日交通量"),
    help_text=_("The annual average daily traffic (AADT), both ways together."),
)
SPEED = Quantity(
    "speed", _("speed"), "km/h", 1, 400, ("speed limit", "design speed", "车速", "限速", "设计速度"), worse="low"
)
DETOUR = Quantity(
    "detour_km",
    _("detour"),
    "km",
    0,
    10_000,
    ("detour length", "detour distance", "绕行", "绕行距离", "绕行里程"),
    help_text=_("How much further traffic must go if the stretch is closed. Leave it blank if there is no way round."),
)
FACE_DIRECTION = Quantity(
    "face_direction",
    _("dip direction of the face"),
    "°",
    0,
    360,
    worse=None,
    help_text=_("The bearing in which the face looks, clockwise from north."),
)

# Hoek and Brown's strength of a rock mass.
SIGMA_CI = Quantity("sigma_ci", _("strength of the intact rock σci"), "kPa", 1, 1_000_000, worse="low")
GSI = Quantity("gsi", _("geological strength index GSI"), "", 0, 100, worse="low")
MI = Quantity("mi", _("rock constant mi"), "", 1, 50, worse="low")
DISTURBANCE = Quantity("d", _("disturbance D"), "", 0, 1)
