"""What the header of a column of readings says of its numbers."""

import re

from monitoring.choices import Kind
from slopeasset.tabular.headers import GROUP_MARK, REPEAT_MARK, SERIAL_NUMBERS, key, unit_of
from slopeasset.tabular.values import units
from slopeasset.tabular.values.numbers import plain

MOVEMENT = (
    r"displ|\bdisp\b|movement|deflect|deform|extens|settle|位移|变形|沉降|変位|변위|verschieb|desplaz|d[ée]plac|spost"
)
WORDS_OF = {
    Kind.RAIN: r"\brain|pr[eé]cip|\bpre\b|\bprcp\b|\bppt\b|\bevent\b|"
    r"雨|降水|강수|강우|regen|niederschl|lluvia|pluie|chuva|piogg",
    Kind.WATER_LEVEL: r"level|\blvl\b|\bhead\b|piezo|\bstage\b|depth|\bdtw\b|"
    r"水位|水头|埋深|수위|wasserst|pegel|nivel|niveau",
    Kind.DISPLACEMENT: rf"{MOVEMENT}|crack|裂缝",
    Kind.CRACK: rf"{MOVEMENT}|crack|width|裂缝|缝宽",
}
# Numbers that stand beside readings: the logger's own state, other weather, quality codes, rates and changes.
NOT_A_READING = re.compile(
    r"batt|volt|temp|humid|\brh\b|wind|signal|rssi|quality|flag|\bqc\b|\brate\b|intensit|veloc|speed|\bchange\b"
    r"|电压|电量|温度|湿度|风|品質|均質|情報|速率|速度|强度|雨强|本次|单次|增量"
)
BOOKKEEPING = {"", "record", "no", "id", "index", "序号"}
DEPTH = re.compile(r"depth|\bdtw\b|\bm?b(?:gl|gs|toc)\b|below|埋深|深度|\bgl-|tiefe|abstich|profond|profund")
RUNNING_TOTAL = re.compile(
    r"cumul|\b(?:ac)?cum\b|kumul|running|counter|since|to date|\bytd\b|累计|累积|累計|累積|積算|누적"
)
# "Daily accumulated rain" is a running total in an hourly file, and is not in a daily one.
PERIOD = re.compile(r"daily|hourly|\bday\b|\d ?(?:h|min)|[日时時分]")
HOURS = re.compile(r"(?<![\d.:])(\d+) ?(?:h\b|hrs?\b|hours?\b|小时|時間)")
RATE = re.compile(r"\b(?:mm|cm|in|inch|inches|m|ft)(?:/| per | )(?:h|hr|hour|d|day|min|s|yr?)\b")
# "mm×10" may be tenths, or tens.
MULTIPLE = re.compile(r"tenths?|hundredths?|(?:\bx|mm ?x?|[×*/]) ?10+\b(?! ?(?:min|h|s))|\b0 ?1 ?mm")
RAW_UNIT = re.compile(r"\b(?:tips|counts|pulses|k?hz|mv|digits)\b")
# Chinese puts no space before a unit.
BEFORE_UNIT = re.compile(r"(?<=[一-鿿])(?=[a-z\d]|[毫厘微]米|英[寸尺])")
TITLE_UNIT = re.compile(
    r"(?:\bunits?|单位|單位|単位)\s*[:=]\s*([\d./]* ?[^\s,;)]+)|\(((?:0\.\d+ ?)?(?:mm|cm|in|inches|ft|毫米))\)"
)
TITLE_ZONE = re.compile(r"(?:time ?zone|时区)\s*[:=]\s*([^\s,;]+(?: ?[+-] ?[\d:]+)?)")


def _words(header: str) -> str:
    """`RainCum_Tot` as "rain cum tot"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_", " ", header.partition(REPEAT_MARK)[0])
    return SERIAL_NUMBERS.sub("", plain(spaced))


def kinds_named(header: str) -> set[str]:
    return {kind for kind, pattern in WORDS_OF.items() if re.search(pattern, _words(header))}


def is_beside_readings(header: str) -> bool:
    return key(header) in BOOKKEEPING or bool(NOT_A_READING.search(_words(header)))


def is_depth(header: str) -> bool:
    return bool(DEPTH.search(_words(header)))


def is_running_total(header: str) -> bool:
    # A HOBO event logger counts its bucket's tips from its launch.
    return bool(RUNNING_TOTAL.search(_words(header))) or (is_hobo(header) and _words(header).startswith("event"))


def is_hobo(header: str) -> bool:
    return bool(SERIAL_NUMBERS.search(plain(header)))


def names_period(header: str) -> bool:
    return bool(PERIOD.search(_words(header)))


def hours_named(header: str) -> int:
    found = HOURS.search(_words(header))
    return int(found[1]) if found else 0


def unit_stated(header: str, title: str) -> str:
    """The unit in a header, or else in the rows above it. Whatever stands in a unit's place is given, known or not."""
    words = BEFORE_UNIT.sub(" ", _words(header))
    if rate := RATE.search(words):
        return rate[0]
    if depth := re.search(r"[\d.]+ (?:m|ft)$", words):
        return f"{depth[0]}?"  # in "Movement at 5 m" it is where the sensor is, and in "Sensor 2 m" it is the unit
    remarks = [unit_of(part) for part in (header, *header.split(GROUP_MARK))]
    # As in Level_ft_Avg. "In" is inches only where it cannot be a word of a sentence, and CM-1 is a code.
    bare = re.sub(r" in (?=\w)|^\w+(?= \d)", " ", words)
    tokens = re.findall(r"\b(?:0\.\d+ ?)?[^\W\d]{2,}\b(?!-?\d)|(?<=[ (])m\b", bare)
    tokens += ["in"] * ("_in_" in plain(header)) + ["in"] * words.endswith('"')
    lengths = [unit for unit in remarks + tokens if unit and units.converter(unit, "m")]
    after_comma = words.partition(",")[2].strip()
    # Campbell loggers number the members of an array, as in Disp(2).
    others = [remark for remark in (*remarks, after_comma) if remark and not remark.isdigit()]
    in_title = TITLE_UNIT.search(plain(title))
    # In Chinese, "单位" also names the office that made the table.
    titled = (
        [unit for unit in in_title.groups() if unit and (unit.isascii() or units.converter(unit, "m"))]
        if in_title
        else []
    )
    scaled = [remark for remark in others if remark[0].isdigit() and any(map(remark.endswith, lengths))]
    unit = next(iter(scaled + lengths + others + RAW_UNIT.findall(words) + titled), "")
    return words if MULTIPLE.search(words) and not units.is_part_of_unit(unit) else unit


def zone_in_title(title: str) -> str:
    found = TITLE_ZONE.search(plain(title))
    return found[1] if found else ""
