"""One cell at a time, through a whole file."""

import csv
import io
import math
from contextlib import suppress
from datetime import date

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from inspections.checklist import NOT_PRESENT
from inspections.tables import INSPECTIONS
from slopeasset.tabular.readers.sheet import Origin
from slopeasset.tabular.table import all_tables
from slopeasset.tabular.values import coordinates, dates
from slopeasset.tabular.values.columns import Source
from slopeasset.tabular.values.numbers import Marks


def table(header, *cells, first="code", key="S{}"):
    text = io.StringIO()
    csv.writer(text).writerows([[*first.split(","), header]])
    csv.writer(text).writerows([*key.format(number).split(","), cell] for number, cell in enumerate(cells))
    return text.getvalue()


def visits(header, *cells):
    return table(header, *cells, first="slope,date", key="S{},2026-01-01")


def days(*cells):
    return table("date", *cells, first="slope,D1", key="S{},0")


@pytest.mark.parametrize(
    ("header", "cell", "name", "value"),
    [
        ("坡高(m)", "１２．５", "height", 12.5),
        ("坡高H（米）", "约50", "height", 50),
        ("HEIGHT", "40-65", "height", 65),
        ("Height (ft)", "100", "height", 30.48),
        ("height_ft", "100", "height", 30.48),
        ("Height, in feet", "100", "height", 30.48),
        ("height", "30～40 ft", "height", 12.192),
        ("height", "12 m", "height", 12),
        ("height", "<5", "height", 5),
        ("height", "1,234.5", "height", 1234.5),
        ("height", "1.234,5", "height", 1234.5),
        ("height", "1 234,5", "height", 1234.5),
        ("height", "1.5E+01", "height", 15),
        ("height", "—", "height", None),
        ("黏聚力/kPa", "20~30", "cohesion", 20),
        ("c (MPa)", "0.07", "cohesion", 70),
        ("c'", "12", "cohesion", 12),
        ("γ", "19.5", "unit_weight", 19.5),
        ("重度γ/(kN·m⁻³)", "19.5", "unit_weight", 19.5),
        ("Unit weight (pcf)", "120", "unit_weight", 18.8505),
        ("密度(g/cm3)", "2", "unit_weight", 19.6133),
        ("φ (rad)", "0.5", "friction_angle", 28.6479),
        ("坡度", "63-72°", "slope_angle", 72),
        ("坡度", "1:1.5", "slope_angle", 33.6901),
        ("坡率", "1：0.5～1：1", "slope_angle", 63.4349),
        ("坡率(1:n)", "1.5", "slope_angle", 33.6901),
        ("angle", "2H:1V", "slope_angle", 26.5651),
        ("gradient (%)", "100", "slope_angle", 45),
        ("angle", "Vertical", "slope_angle", 90),
        ("angle", "35°30′", "slope_angle", 35.5),
        ("r_u", "25%", "ru", 0.25),
        ("安全等级", "二级", "safety_class", 2),
        ("Safety class (1-3)", "2.0", "safety_class", 2),
        ("位置", "右侧", "side", "right"),
        ("Side", "LHS", "side", "left"),
        ("material", "Expansive Soil", "material", "expansive_soil"),
        ("岩性", "泥质粉砂岩", "material", "rock"),
        ("岩性", "碎石土", "material", "soil"),
        ("岩性", "非膨胀土", "material", "soil"),
        ("lithology", "sandstone", "material", "rock"),
        ("挡墙", "有", "wall", True),
        ("drains", "No", "drains", False),
        ("drains", "unknown", "drains", None),
        ("起点桩号", "K12+300", "chainage_start", 12300),
        ("chainage_start (km)", "12.3", "chainage_start", 12300),
        ("桩号", "ＺＫ１２＋３００．５", "chainage_start", 12300.5),
        ("起止桩号", "K7+950~K8+040", "chainage_end", 8040),
        ("起止桩号", "K7+950-040", "chainage_end", 8040),
        ("起止桩号", "K7+100～+180左侧", "side", "left"),
    ],
)
def test_a_cell_is_read_as_its_writer_meant(read, header, cell, name, value):
    assert read(table(header, cell))[0][name] == (pytest.approx(value, abs=1e-4) if type(value) is float else value)


@pytest.mark.parametrize(
    ("header", "cell", "cause"),
    [
        ("ru", "45", "from 0 to 1"),
        ("unit_weight", "0.66", "from 8 to 35"),
        ("height", "inf", "not a number"),
        ("height", "1_0", "not a number"),
        ("height", "1e999", "from 0.1"),
        ("height", "#DIV/0!", "not a number"),
        ("height", "2026-03-05", "not a number"),
        ("height", "12 kPa", "cannot be converted"),
        ("height", ">50", "worse end"),
        ("height", "1,234", "--decimal"),
        ("Height (cubits)", "12", "--map"),
        ("坡率", "1.5", "1:n"),
        ("angle", "2:1", "2H:1V"),
        ("safety_class", "1.5", "whole"),
        ("side", "up", "left, right"),
        ("chainage", "12+30", "K12\\+300"),
        ("name", "x" * 201, "200 characters"),
        ("name", "a\0b", "null character"),
    ],
)
def test_a_cell_that_cannot_be_trusted_is_refused_with_its_cause(read, header, cell, cause):
    with pytest.raises(ValidationError, match=cause):
        read(table(header, cell), encoding="utf-8")


def test_the_named_option_settles_a_doubt(read):
    assert read(table("height", "1,234"), decimal="comma")[0]["height"] == 1.234
    assert read(table("height", "1,234"), decimal="point")[0]["height"] == 1234
    assert read(table("坡率", "1"), mapping={"坡率": "slope_angle:1:n"})[0]["slope_angle"] == 45
    assert read(table("H (est.)", "10"), mapping={"H (est.)": "height:ft"})[0]["height"] == 3.048


def test_other_cells_settle_the_decimal_mark(read):
    assert read("code;height;ru\nA;1,234;0,25\n")[0]["height"] == 1.234
    assert read('code,height,ru\nA,"1,234",0.25\n')[0]["height"] == 1234
    with pytest.raises(ValidationError, match="--decimal"):
        read("code;height;ru\nA;1.234;0,25\n")


def test_codes_keep_their_digits(read):
    rows = read('code\n007\n5318000077\nＳ－１２\n"=""0042"""\n')
    assert [row["code"] for row in rows] == ["007", "5318000077", "S-12", "0042"]
    assert [row["code"] for row in read("code\n11.0\n12.0\n") + read("code\n1.0\n1.1\n")] == ["11", "12", "1.0", "1.1"]
    with pytest.raises(ValidationError, match="damaged this code"):
        read("code\n4.272E+09\n")


@pytest.mark.parametrize("header", ["r4", "R4 (cm)", "墙体相对水平滑移/cm", "R4 step at joint (cm)", "Slide (R4) (cm)"])
@pytest.mark.usefixtures("db")
def test_an_indicator_is_known_by_its_code_or_its_name(read, header):
    assert read(visits(header, "6"), INSPECTIONS)[0]["R4"] == (60 if "cm" in header else 6)


@pytest.mark.usefixtures("db")
def test_zero_not_present_and_not_seen_stay_apart(read):
    rows = read(visits("R4", "0", "n/a", "不适用", "N/A", "", "-"), INSPECTIONS)
    assert [row["R4"] for row in rows] == [0, NOT_PRESENT, NOT_PRESENT, NOT_PRESENT, None, None]


@pytest.mark.parametrize("cell", ["-1", "NA", "无"])
@pytest.mark.usefixtures("db")
def test_no_other_mark_passes_for_not_present(read, cell):
    with pytest.raises(ValidationError, match="row 2"):
        read(visits("R4", cell), INSPECTIONS)


@pytest.mark.usefixtures("db")
def test_percentages_that_may_be_fractions_need_a_word(read):
    def values(header, *cells, **options):
        return [row["S2"] for row in read(visits(header, *cells), INSPECTIONS, **options)]

    with pytest.raises(ValidationError, match="--percent"):
        values("S2", "0.25", "0.5")
    assert values("S2", "0.25", "0.07", "5%", percent="fraction") == [25, 7, 5]
    assert values("S2", "0.25", percent="whole") == values("S2 (%)", "0.25") == [0.25]
    assert values("S2", "0.5", "25 %", "30") == [0.5, 25, 30]


@pytest.mark.parametrize(
    "cell",
    [
        "2026-05-01",
        "2026/5/1",
        "2026.5.1",
        "2026年5月1日",
        "２０２６年０５月０１日 星期五",
        "20260501",
        "46143",
        "1 May 2026",
        "01-May-26",
        "Friday, May 1st, 2026",
        "2026-05-01 23:59:59",
        "2026/5/1 2:30 PM",
        "2026-04-30T18:00:00Z",
    ],
)
@pytest.mark.usefixtures("db")
def test_dates_are_read_in_their_usual_forms(read, cell):
    assert read(days(cell), INSPECTIONS)[0]["date"] == date(2026, 5, 1)


@pytest.mark.usefixtures("db")
def test_day_and_month_are_never_guessed(read):
    with pytest.raises(ValidationError, match="2026-03-04 / 2026-04-03.*--date-order"):
        read(days("3/4/2026"), INSPECTIONS, skip_bad=True)
    with pytest.raises(ValidationError, match="--date-order"):
        read(days("3/4/2026", "13/4/2026", "4/13/2026"), INSPECTIONS)
    assert read(days("3/4/2026", "13/4/2026"), INSPECTIONS)[0]["date"] == date(2026, 4, 3)
    assert read(days("3/4/2026", "4/13/2026"), INSPECTIONS)[0]["date"] == date(2026, 3, 4)
    assert read(days("3/4/2026"), INSPECTIONS, date_order="mdy")[0]["date"] == date(2026, 3, 4)


@pytest.mark.parametrize("cell", ["1900-02-29", "2026", "2026-05", "2999-01-01", "0001-01-01", "soon", ""])
@pytest.mark.usefixtures("db")
def test_a_day_that_cannot_be_is_refused(read, cell):
    with pytest.raises(ValidationError, match="row 2, column “date”"):
        read(days(cell), INSPECTIONS)


@given(st.lists(st.dates(date(1970, 1, 1), date(2026, 1, 1)), min_size=1), st.sampled_from(["%d/%m/%Y", "%m.%d.%Y"]))
def test_a_column_of_dates_is_right_or_refused(written, layout):
    texts = [day.strftime(layout) for day in written]
    orders = dates.settle_order(texts, "")
    for text, day in zip(texts, written, strict=True):
        try:
            assert dates.read_moment(text, orders).date() == day
        except ValidationError:
            assert all(one.day <= 12 for one in written)


@given(st.integers(0, 10**9), st.integers(0, 4), st.sampled_from([",.", ".,", " ,", "'."]), st.booleans())
def test_any_style_of_number_is_read_once_its_mark_is_named(digits, places, marks, grouped):
    text = f"{digits / 10**places:{',' * grouped}.{places}f}".translate(str.maketrans(",.", marks))
    assert Marks.of([], {".": "point", ",": "comma"}[marks[1]], Origin()).read(text) == digits / 10**places


@settings(max_examples=150)
@given(
    st.lists(
        st.sampled_from([*"0123456789.,-+:/ eK~°%′约年月日TNv²١", "2026", "12", "may", "1:"]), min_size=1, max_size=9
    )
)
@pytest.mark.usefixtures("db")
def test_no_text_crashes_a_parser(pieces):
    text = "".join(pieces).strip() or "x"
    for column in {(type(one), one.name): one for each in all_tables().values() for one in each.columns}.values():
        if column.name in ("height", "slope_angle", "S2", "R1", "chainage", "latitude", "date", "outline", "code"):
            with suppress(ValidationError):
                value = column.parser(Source([text]))(text)
                assert type(value) is not float or math.isfinite(value)


@pytest.mark.parametrize("cell", ["110°30′18″", "110 30 18", "E110°30.3'", "东经110度30分18秒", "110,505", "110.505°E"])
def test_a_longitude_is_read_in_its_usual_forms(cell):
    assert coordinates.read_degrees(cell, "ew") == pytest.approx(110.505)


def test_west_and_south_are_negative():
    assert coordinates.read_degrees("0°30′W", "ew") == coordinates.read_degrees("-0°30′", "ns") == -0.5


def test_gcj02_matches_a_published_pair():
    # The pair that the coordtransform libraries test against.
    assert coordinates.wgs84_to_gcj02(116.404, 39.915) == pytest.approx((116.4102445, 39.9164043), abs=1e-7)
    assert coordinates.wgs84_to_gcj02(2.35, 48.85) == (2.35, 48.85)


@given(st.floats(75, 135), st.floats(18, 53))
def test_gcj02_goes_there_and_back_within_a_centimetre(longitude, latitude):
    shifted = coordinates.wgs84_to_gcj02(longitude, latitude)
    assert coordinates.gcj02_to_wgs84(*shifted) == pytest.approx((longitude, latitude), abs=1e-7)
