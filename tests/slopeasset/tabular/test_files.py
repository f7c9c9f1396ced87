"""Whole files, as people and programs save them."""

import io
import json
import re
import struct
import zipfile
from datetime import date

import numpy as np
import pytest
import xlsxwriter
import xlwt
from django.core.exceptions import ValidationError
from pyogrio import raw

from inspections.tables import INSPECTIONS
from slopeasset.tabular import limits
from slopeasset.tabular.readers.sheet import Sheet
from slopeasset.tabular.reshape import join_date_parts, wide_to_long
from tests.slopeasset.tabular.helpers import workbook

LEDGER = "编号,名称,坡高(m),坡度\n007,北山隧道口左侧高边坡,12.5,35\nS-2,河口大桥桥头路堑边坡,8,40\n"
CLEAN = [
    {"code": "007", "name": "北山隧道口左侧高边坡", "height": 12.5, "slope_angle": 35},
    {"code": "S-2", "name": "河口大桥桥头路堑边坡", "height": 8, "slope_angle": 40},
]
ROWS = [list(row.values()) for row in CLEAN]
HEADER, _, BODY = LEDGER.partition("\n")
LINE = [[121.5, 25.1, 0.0], [121.502, 25.102, 0.0]]


def archive(**members):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
    return saved.getvalue()


def features(*shapes, **more):
    listed = [{"type": "Feature", "properties": {"level": "第一类"}, "geometry": shape} for shape in shapes]
    return json.dumps({"type": "FeatureCollection", "features": listed, **more})


VARIANTS = {
    **{name: LEDGER.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "gbk")},
    "tabs": LEDGER.replace(",", "\t"),
    "semicolons": LEDGER.replace(",", ";").replace(".", ","),
    "semicolons under a title": "台账, 2026\n" + LEDGER.replace(",", ";").replace(".", ",") + "注：估计值\n",
    "separator hint": "sep=;\r\n" + LEDGER.replace(",", ";"),
    "old mac lines": LEDGER.replace("\n", "\r"),
    "spaces": LEDGER.replace(",", " , "),
    "titles": "某某公路边坡台账,,,\n单位：某某养护段,,,日期：2026年\n\n" + LEDGER,
    "blank rows and columns": "\n" + "".join(f",{line},\n,,,,,\n" for line in LEDGER.splitlines()),
    "footers": LEDGER + "合计,,20.5,\n\n注：坡高为估计值\n制表人：某某,审核人：某某\nPrinted by the ledger system\n",
    "header again": LEDGER.replace("S-2", HEADER + "\nS-2"),
    "row of units": "Code,Name,Height,Angle\n,,(m),deg\n" + BODY,
    "unit given twice": HEADER + "\n,,m,-\n" + BODY,
    "two languages": "编号,名称,坡高,坡度\ncode,name,height,slope angle\n" + BODY,
    "two-row header": "编号,名称,几何尺寸,\n,,坡高(m),坡度\n" + BODY,
    "workbook": workbook(HEADER.split(","), [7, *ROWS[0][1:]], ROWS[1], formats={"A2": "000"}),
    "merged header": workbook(
        ["边坡台账"],
        ["编号", "名称", "几何尺寸"],
        [None, None, "坡高(m)", "坡度"],
        *ROWS,
        merged=["A1:D1", "A2:A3", "B2:B3", "C2:D2"],
    ),
    "second sheet": workbook(["Read me first"], Ledger=[HEADER.split(","), *ROWS]),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_ledger_gives_the_clean_result_however_it_is_saved(read, name):
    assert read(VARIANTS[name]) == CLEAN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("code,height\n", "no rows"),
        ("a,b\n1,2\n", "--map"),
        ("code,height\nA,1,5\n", "more cells than the header"),
        ('code,name\nA,ok\nB,"open\nC,lost\n', "Row 3 has a quotation mark"),
        ("code,坡高,高度\nA,1,2\n", "means height too"),
        ("code,height,height\nA,1,2\n", "means height too"),
        ("<html><table></table></html>", "web page"),
        ('{"features": 3}', "FeatureCollection"),
        ('{"a":' * 5000, "not valid JSON"),
        (bytes(range(256)) * 9, "not a table"),
        (workbook(["code"], ["A"])[:900], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (archive(notes="hello"), "Unpack"),
        (archive(**{"xl/workbook.xml": "<a/>"}), "damaged"),
        (workbook(["code"], ["A"], South=[["code"], ["B"]]), "--sheet.*Sheet, South"),
        (workbook(["code", "height"], ["A", "=1+1"]), "#FORMULA"),
        (workbook(["code", "height"], ["A", "#REF!"]), "#REF"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_file_that_cannot_be_read_names_the_cause(read, content, cause):
    with pytest.raises(ValidationError, match=cause):
        read(content)


def test_options_name_the_sheet_the_encoding_and_the_header(read):
    assert read(workbook(["code"], ["A"], South=[["code"], ["B"]]), sheet="south") == [{"code": "B"}]
    assert read("code,name\nA,砂\n".encode("big5"), encoding="big5")[0]["name"] == "砂"
    assert read("code,name\nold,x\ncode\nA\n", header_row=3) == [{"code": "A"}]
    for encoding in ("utf-8", "no-such", "hex", "unicode_escape"):
        with pytest.raises(ValidationError, match="encoding"):
            read(LEDGER.encode("gbk"), encoding=encoding)


def test_a_last_row_with_only_a_code_is_a_slope(read):
    assert [row["code"] for row in read("code,height\nA,5\n\nB 2/a\n".replace("\n\n", "\n"))] == ["A", "B 2/a"]


def test_a_column_with_no_header_is_kept_and_not_taken_for_cohesion(read):
    assert read("code,height,\nA,5,12\n") == [{"code": "A", "height": 5}]


def test_a_workbooks_numbers_are_certain_though_its_text_may_not_be(read):
    rows = ["code", "height", "ru"], ["A", 1.234, "0,25"]
    assert read(workbook(*rows))[0] == {"code": "A", "height": 1.234, "ru": 0.25}
    mixed = workbook(*rows, ["B", "2.345", "0,25"])
    with pytest.raises(ValidationError, match="row 3.*--decimal"):
        read(mixed)
    assert [row["height"] for row in read(mixed, decimal="comma")] == [1.234, 2345]


def test_a_walls_height_is_not_the_slopes(read):
    assert read("编号,挡墙,\n,长度,高度\nA,30,4\n") == [{"code": "A"}]


def test_a_cell_merged_down_belongs_to_each_row(read):
    rows = read(workbook(["district", "code"], ["North", "A"], [None, "B"], merged=["A2:A3"]))
    assert [row["district"] for row in rows] == ["North", "North"]


def test_rows_keep_their_numbers_and_cells_from_batch_to_batch(load):
    lines = [f"S{number},n,5" for number in range(1, 1200)]
    for number, line in {70: "", 80: "S80,n,tall", 90: ",,", 100: "S100", 1150: 'S150,"a\nb",tall'}.items():
        lines[number - 2] = line
    report = load(
        "code,name,height\r\n" + "\r\n".join(line.replace("S", "T", "tall" in line or line == "S100") for line in lines)
    )
    assert ([problem.row for problem in report.errors], report.new) == ([80, 1150], 1195)


def xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("Visits")
    for column, header in enumerate(("slope", "date", "S2")):
        sheet.write(0, column, header)
    for column, (value, code) in enumerate(((12, "General"), (date(2026, 5, 1), "m/d/yy"), (0.25, "0%"))):
        sheet.write(1, column, value, xlwt.easyxf(num_format_str=code))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods(repeats=1):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    cell = '<table:table-cell office:value-type="{}" {}><text:p>{}</text:p></table:table-cell>'.format
    header = "".join(cell("string", "", name) for name in ("slope", "date", "S2"))
    row = cell("float", 'office:value="12"', 12) + cell("date", 'office:date-value="2026-05-01"', "1/5/26")
    row += cell("percentage", 'office:value="0.25"', "25%")
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Visits">'
        f'<table:table-row>{header}</table:table-row><table:table-row table:number-rows-repeated="{repeats}">{row}'
        "</table:table-row></table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return archive(**{"mimetype": kind, "content.xml": content, "META-INF/manifest.xml": "<manifest/>"})


@pytest.mark.parametrize(
    "content",
    [workbook(["slope", "date", "S2"], [12, date(2026, 5, 1), 0.25], formats={"C2": "0.0%"}), xls(), ods()],
    ids=["xlsx", "xls", "ods"],
)
@pytest.mark.usefixtures("db")
def test_typed_cells_are_read_as_they_are_shown(read, content):
    assert read(content, INSPECTIONS) == [{"slope": "12", "date": date(2026, 5, 1), "S2": 25}]


def test_an_old_workbook_has_merged_cells_padded_codes_and_hidden_sheets(read):
    book = xlwt.Workbook()
    sheet, hidden = book.add_sheet("Ledger"), book.add_sheet("Old")
    hidden.visibility = 1
    for page in (sheet, hidden):
        page.write(0, 0, "code")
        page.write(0, 1, "district")
        for row in (1, 2):
            page.write(row, 0, row, xlwt.easyxf(num_format_str="000"))
    sheet.write_merge(1, 2, 1, 1, "North")
    book.save(saved := io.BytesIO())
    assert read(saved.getvalue()) == [{"code": "001", "district": "North"}, {"code": "002", "district": "North"}]


def test_a_formula_is_read_as_its_saved_result(read):
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["code", "height", "name"])
        sheet.write_row(1, 0, ["A", None, "two\rlines"])
        sheet.write_formula(1, 1, "=6*2", value=12)
    assert read(saved.getvalue()) == [{"code": "A", "height": 12, "name": "two\rlines"}]


def test_files_past_a_limit_are_refused(read, monkeypatch):
    parts = zipfile.ZipFile(io.BytesIO(workbook(["code"], ["A"])))
    far = {name: parts.read(name).replace(b'r="A2"', b'r="RA999999"') for name in parts.namelist()}
    with pytest.raises(ValidationError, match="40,000,000 cells.*RA999999"):
        read(archive(**far))
    with pytest.raises(ValidationError, match="2,000,000 rows"):
        read(ods(repeats=10**9))
    with pytest.raises(ValidationError, match="2,000,000 rows"):
        read("code\n" + "A\n" * 2_000_001)
    with pytest.raises(ValidationError, match="500 columns"):
        read("code" + ",x" * 500 + "\nA\n")
    small = archive(**{"content.xml": "x"})
    size_at = small.index(b"PK\x01\x02") + 24  # where the archive's directory gives the member's unpacked size
    with pytest.raises(ValidationError, match="unpacks to more than the limit of 500 MB"):
        read(small[:size_at] + struct.pack("<I", 600_000_000) + small[size_at + 4 :])
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)
    with pytest.raises(ValidationError, match="larger than"):
        read(LEDGER)


def position(row):
    return pytest.approx((row["longitude"], row["latitude"]), abs=1e-5)


def test_grid_coordinates_need_their_system_and_may_come_either_way_round(read):
    # On the central meridian of the zone, where the meridian's arc to 30° N is 3,320,113.4 m.
    with pytest.raises(ValidationError, match="--crs"):
        read("code,X,Y\nA,500000,3320113.4\n")
    for cells in ("500000,3320113.4", "3320113.4,500000"):
        assert position(read(f"code,X,Y\nA,{cells}\n", crs="EPSG:4546")[0]) == (111, 30)
    for crs, cause in (("EPSG:27700", "outside the area"), ("4326", "outside the area"), ("Mars", "not a known")):
        with pytest.raises(ValidationError, match=cause):
            read("code,X,Y\nA,500000,3320113.4\n", crs=crs)


def test_degrees_are_shifted_checked_and_never_half_given(read):
    assert position(read("code,lng,lat\nA,116.4102445,39.9164043\n", crs="GCJ-02")[0]) == (116.404, 39.915)
    assert read("code,lng,lat\nA,0,0\n")[0]["longitude"] is None
    for cells, cause in (("30,110", "swapped"), ("110,", "both"), ("110°70′,30", "110°30′15″")):
        with pytest.raises(ValidationError, match=cause):
            read(f"code,lng,lat\nA,{cells}\n")
    with pytest.raises(ValidationError, match="--crs"):
        read("code,经度(GCJ-02),纬度(GCJ-02)\nA,116,39\n")


def test_a_line_with_no_code_is_kept_and_named_for_its_position(read):
    (row,) = read(features({"type": "LineString", "coordinates": LINE}))
    assert row["code"] == "N25.10100-E121.50100"
    assert row["outline"] == {"type": "LineString", "coordinates": [[121.5, 25.1], [121.502, 25.102]]}


def test_geojson_in_a_grid_is_converted_or_refused(read):
    point = {"type": "Point", "coordinates": [500000, 3320113.4]}
    named = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::4546"}}
    assert position(read(features(point, crs=named))[0]) == (111, 30)
    with pytest.raises(ValidationError, match="--crs"):
        read(features(point))
    with pytest.raises(ValidationError, match="row 1.*not a GeoJSON"):
        read(features({"type": "Point", "coordinates": ["110", "30"]}))
    with pytest.raises(ValidationError, match="row 2.*not a GeoJSON"):
        read(features({"type": "Point", "coordinates": [1, 2]}, {"type": "Polygon", "coordinates": [1, 2]}))


def test_kml_is_read_plain_or_zipped(read, file):
    kml = """<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder><Placemark><name>北山</name>
        <ExtendedData><Data name="code"><value>007</value></Data></ExtendedData><Polygon><outerBoundaryIs><LinearRing>
        <coordinates>110,30,0 110.2,30,0 110.2,30.2,0 110,30.2,0 110,30,0</coordinates>
        </LinearRing></outerBoundaryIs></Polygon></Placemark></Folder></Document></kml>"""
    for path in (file(kml, "a.kml"), file(archive(**{"doc.kml": kml}), "a.kmz")):
        (row,) = read(path)
        assert (row["code"], row["name"], row["outline"]["type"]) == ("007", "北山", "Polygon")
        assert position(row) == (110.1, 30.1)


@pytest.mark.parametrize("name", ["layer.shp", "layer.gpkg"])
def test_gis_files_are_read_in_their_own_coordinate_system(read, tmp_path, name):
    line = struct.pack("<BII4d", 1, 2, 2, 500000, 3320013.4, 500000, 3320213.4)
    columns = [np.array([5318000077]), np.array(["北山"], object), np.array([np.nan])]
    path = tmp_path / name
    raw.write(
        path, np.array([line], object), columns, ["code", "名称", "height"], geometry_type="LineString", crs="EPSG:4546"
    )
    if name.endswith("shp"):
        path = archive(**{f"export/{part.name}": part.read_bytes() for part in tmp_path.glob("layer.*")})
    (row,) = read(path)
    assert (row["code"], row["name"], row["outline"]["type"], row.get("height")) == (
        "5318000077",
        "北山",
        "LineString",
        None,
    )
    assert position(row) == (111, 30)


@pytest.mark.usefixtures("db")
def test_split_dates_are_joined_and_a_wide_sheet_is_stacked(read):
    assert read("slope,年/Year,月,Day,D1\nA,2026,5,1,0\n", INSPECTIONS)[0]["date"] == date(2026, 5, 1)
    wide = Sheet(["date", "hour", "P1", "P2"], [["2026-05-01"], ["7"], ["1"], ["2"]], [2])
    long = wide_to_long(join_date_parts(wide, "time"), {"P1": "P1", "P2": "P2"}, "instrument", "value")
    assert (long.headers, long.numbers) == (["time", "instrument", "value"], [2, 2])
    assert long.row(1) == ["2026-05-01 7:00", "P2", "2"]


@pytest.mark.parametrize(
    ("part", "pattern", "replacement"),
    [
        ("styles", r"<fill>.*?</fill>", "<fill/>"),
        ("styles", r'<family val="2"', '<family val="34"'),
        ("styles", r"<cellStyleXfs.*?</cellStyleXfs>", ""),
        ("styles", r"<fonts.*?</borders>", ""),
        ("sheet1", r'<pageMargins left="[\d.]+"', '<pageMargins left=""'),
        ("sheet1", r' r="[A-Z]*\d+"', ""),
        ("sheet1", r'<c r="A1"', '<c r="A1" s="99"'),
        ("core", r"\d{4}-\d\d-\d\dT[\d:]+Z", "yesterday"),
        ("sheet1", "schemas.openxmlformats.org/spreadsheetml/2006/main", "purl.oclc.org/ooxml/spreadsheetml/main"),
    ],
)
def test_a_workbook_is_read_whatever_its_program_made_of_the_styles(read, part, pattern, replacement):
    book = workbook(["code", "free_swell"], [7, 0.4], formats={"A2": "000", "B2": "0%"})
    with zipfile.ZipFile(io.BytesIO(book)) as source, zipfile.ZipFile(odd := io.BytesIO(), "w") as altered:
        for name in source.namelist():
            xml = source.read(name).decode()
            assert part not in name or re.search(pattern, xml)
            altered.writestr(name, re.sub(pattern, replacement, xml) if part in name else xml)
    assert read(odd.getvalue()) == [{"code": "007", "free_swell": 40}]
