from monitoring.models import Gauge
from slopeasset.tabular.models import Import
from slopeasset.tabular.undo import undo_import
from slopes.models import Stretch
from slopes.stretch_table import STRETCHES, STRETCHES_EXPORT
from tests.records import make_slope, score_of
from tests.slopeasset.tabular.helpers import counts

HEADER = "route,chainage_start,chainage_end,road_class,aadt,speed,detour_km,gauge\n"
FARM = {"route": "G1", "road_class": "farm", "aadt": 100, "speed": 30, "detour_km": 2}


def beside(road, code, start, end, district=None):
    return make_slope(code, route=road, chainage_start=start, chainage_end=end, district=district)


def consequences(*slopes):
    return [score_of(slope).consequence for slope in slopes]


def test_a_file_of_stretches_rescores_its_slopes_imports_once_and_is_undone(load, road):
    ends = {
        "farm": (920, 1000),
        "both": (1040, 960),
        "trunk": (1500, 1580),
        "beyond": (5000, 5080),
        "lost": (None, None),
    }
    slopes = [beside(road, code, *pair) for code, pair in ends.items()]
    file = HEADER + "G1,K0+000,K1+000,机耕路,100,30,2,\nG1,K2+000,K1+000,Trunk road,6000,60,12,\n"
    first = load(file, STRETCHES)
    assert counts(first) == (2, 0, 0) and consequences(*slopes) == [1, 3, 3, 5, 5]
    covered = [set(one.slopes().values_list("code", flat=True)) for one in Stretch.objects.order_by("pk")]
    assert covered == [{"farm", "both", "lost"}, {"both", "trunk", "lost"}]
    assert counts(load("".join(STRETCHES_EXPORT.text(Stretch.objects.all(), "csv")), STRETCHES)) == (0, 0, 2)

    busier = load(file.replace("6000", "60000"), STRETCHES)
    assert counts(busier) == (0, 1, 1) and consequences(*slopes[:3]) == [1, 4, 4]
    undo_import(Import.objects.get(pk=busier.import_id), None)
    assert consequences(*slopes[:3]) == [1, 3, 3]
    undo_import(Import.objects.get(pk=first.import_id), None)
    assert consequences(*slopes) == [5] * 5 and not Stretch.objects.in_use().exists()


def test_an_unknown_gauge_is_refused_and_an_overlap_is_told(load, road):
    file = HEADER + "G1,0,1000,二级,,,,RG-1\nG1,500,900,class IV,,,,\n"
    assert not load(file, STRETCHES).stored
    Gauge.objects.create(code="RG-1", longitude=108, latitude=22)
    report = load(file, STRETCHES)
    assert report.stored and len(report.warnings) == 1 and "overlaps" in report.warnings[0]
    assert set(Stretch.objects.values_list("road_class", flat=True)) == {"class_2", "class_4"}


def test_people_write_only_stretches_whose_slopes_are_all_theirs(api_of, load, road, engineer, inspector, north, south):
    first, second, _theirs = (
        beside(road, f"S-{start}", start, start + 80, district)
        for start, district in ((100, north), (1100, north), (3000, south))
    )
    api, own = api_of(engineer), FARM | {"chainage_start": 0, "chainage_end": "K1+000"}
    assert api_of(inspector).post("/api/v1/stretches/", own, format="json").status_code == 403
    url = f"/api/v1/stretches/{api.post('/api/v1/stretches/', own, format='json').json()['id']}/"
    assert consequences(first, second) == [1, 5]
    assert api.patch(url, {"chainage_start": 1000, "chainage_end": 2000}, format="json").status_code == 200
    assert consequences(first, second) == [5, 1]
    for change in ({"chainage_end": 4000}, {"chainage_end": 10}, {"gauge": "none such"}):
        assert api.patch(url, change, format="json").status_code == 400
    assert not load(HEADER + "G1,2000,4000,farm,1,30,1,\n", STRETCHES, engineer).stored
    wide = Stretch.objects.create(route=road)
    assert api.patch(f"/api/v1/stretches/{wide.pk}/", {"chainage_end": 50}, format="json").status_code == 400
