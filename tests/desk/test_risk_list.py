import csv
import io
import random

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from desk import forms
from desk.forms import Selection
from desk.services import risk_list
from maintenance.models import WorkOrder
from scoring.models import Score
from slopeasset.common.admin import base
from slopes.models import Route
from tests.desk.conftest import LIST, all_codes, codes, link, unscored_slope
from tests.records import WEAK, edit, inspect, make_slope

# Each filter's values, and what it means in plain Python.
FILTERS = {
    "list": (
        ["urgent", "measures", "assessment"],
        lambda s, v: {"urgent": s.tier == 0, "measures": s.needs_measures, "assessment": s.needs_assessment}[v],
    ),
    "q": (["vh", "-01"], lambda s, v: v in s.code.lower()),
    "route": (["Ridge Road"], lambda s, v: s.slope.route.name == v),
    "km_from": ([40], lambda s, v: s.slope.chainage_end >= 1000 * v),
    "km_to": ([70.5], lambda s, v: s.slope.chainage_start <= 1000 * v),
    "cause": (["failure", "stability", "health"], lambda s, v: v in s.causes),
    "grade": (
        ["A", "C", "none"],
        lambda s, v: v == ("none" if s.partial and s.health_grade < "C" else s.health_grade or "none"),
    ),
    "state": (["stable", "not_assessed"], lambda s, v: s.stability_state == v),
    "risk": ([3, 10, 20], lambda s, v: s.risk >= v),
    "likelihood": ([1, 3, 5], lambda s, v: s.likelihood == v),
    "consequence": ([1, 4], lambda s, v: s.consequence == v),
}


def test_any_mix_of_filters_gives_just_the_matching_slopes_worst_first(network, administrator, monkeypatch):
    monkeypatch.setattr(forms, "FEW_MATCHES", 35)
    scores = list(Score.objects.select_related("slope__route"))
    for score in scores:
        score.causes = {flag.cause for flag in score.slope.flag_set.filter(cleared_at=None)}
    rng, matched = random.Random(1), 0
    for _ in range(70):
        query = {name: rng.choice(FILTERS[name][0]) for name in rng.sample(sorted(FILTERS), rng.randint(1, 3))}
        expected = [s.code for s in scores if all(FILTERS[name][1](s, value) for name, value in query.items())]
        chosen = Selection(query, administrator)
        assert [row.slope.code for row in risk_list.read_page(chosen, size=200).rows] == expected, query
        assert risk_list.bounded_count(chosen) == len(expected)
        matched += bool(expected)
    assert matched > 35


@pytest.mark.parametrize("query", ["", "risk=3"])
def test_pages_lead_forward_and_back_through_every_slope_once(client, network, administrator, large_register, query):
    if query:
        large_register()
    Score.objects.filter(risk__range=(3, 9)).update(rank=316.5)  # a tie that spans pages
    client.force_login(administrator)
    forward = [client.get(f"{LIST}?{query}")]
    while url := link(forward[-1], "next"):
        forward.append(client.get(url))
    expected = Score.objects.filter(risk__gte=3 if query else 1).values_list("code", flat=True)
    assert sum(map(codes, forward), []) == list(expected)
    for later, earlier in zip(forward[1:], forward, strict=False):
        back = client.get(link(later, "prev"))
        assert codes(back) == codes(earlier)
        assert bool(link(back, "prev")) == (earlier is not forward[0])


def test_a_row_gives_the_reason_and_its_measure(client, manager, slope):
    inspect(slope, R4=60)
    client.force_login(manager)
    text = client.get(LIST + "?list=measures").text
    assert "R4 wall sliding 60 mm is grade D – needs urgent work" in text
    assert "assess; drain, anchor or pile" in text


def test_slopes_with_no_score_or_a_stale_one_are_announced_listed_and_found(client, manager, network):
    client.force_login(manager)
    assert "2 slopes have no score, or one that is out of date" in client.get(LIST).text
    listed = all_codes(client, LIST + "?list=out_of_date")
    listed.remove("NEW-1")
    (row,) = client.get(LIST, {"q": listed[0]}).context["page"].rows
    assert row.is_out_of_date
    assert [slope.code for slope in client.get(LIST + "?q=new").context["unlisted"]] == ["NEW-1"]


def test_another_districts_slopes_are_neither_listed_nor_acted_on(client, outsider, north, south):
    theirs = make_slope("N-1", district=north, **WEAK)
    unscored_slope("N-2", north)
    make_slope("S-1", district=south, **WEAK)
    client.force_login(outsider)
    for query in ("", "q=N-", f"district={north.pk}", "list=out_of_date"):
        assert "N-1" not in (text := client.get(f"{LIST}?{query}").text) and "N-2" not in text
    order = {"action": "raise_work_orders", "confirmed": "", "owner": outsider.pk}
    client.post(LIST, order | {"_selected_action": theirs.pk})
    assert not WorkOrder.objects.exists()
    client.post(LIST, order | {"select_across": 1})
    assert {order.slope.code for order in WorkOrder.objects.all()} == {"S-1"}


def test_a_viewer_may_export_but_not_order(client, viewer, north):
    make_slope("N-1", district=north, **WEAK)
    make_slope("N-2", district=north)
    unscored_slope("N-3", north)
    client.force_login(viewer)
    assert client.post(LIST, {"action": "raise_work_orders", "select_across": 1}).status_code == 403
    for query, expected in (("list=measures", ["N-1"]), ("", ["N-1", "N-2", "N-3"]), ("list=out_of_date", ["N-3"])):
        response = client.post(f"{LIST}?{query}", {"action": "export_csv", "select_across": 1})
        rows = csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")))
        assert [row["code"] for row in rows] == expected


@pytest.mark.parametrize("query", ["grade=E", "district=x", "route=Nowhere", "km_from=nan", "q=%00", "list=x"])
def test_a_wrong_filter_is_named_and_shows_nothing(client, manager, slope, query):
    client.force_login(manager)
    for url in (LIST, LIST + "map/"):
        text = client.get(f"{url}?{query}").text
        assert "a filter is wrong" in text and slope.code not in text


def test_users_text_stays_text(client, manager, slope):
    hostile = '<i x="1">&'
    edit(slope, code=hostile, name=hostile, route=Route.objects.create(name=hostile), chainage_start=5, **WEAK)
    edit(slope.district, name=hostile)
    client.force_login(manager)
    for url in ("/admin/", LIST, LIST + "map/", slope.get_absolute_url(), f"{LIST}reports/slope/{slope.pk}/"):
        text = client.get(url, {"q": hostile, "route": hostile}).text
        assert "&lt;i x=" in text and "<i x=" not in text


def test_queries_do_not_grow_with_the_rows(client, administrator, network):
    client.force_login(administrator)
    counts = []
    for query in ("?list=urgent", "?list=urgent", ""):
        with CaptureQueriesContext(connection) as queries:
            client.get(LIST + query)
        counts.append(len(queries))
    assert counts[1] == counts[2]


def test_other_lists_count_only_so_far_ahead_yet_reach_their_end(client, administrator, network, monkeypatch):
    monkeypatch.setattr(base.BoundedPaginator, "most", 10)
    client.force_login(administrator)
    assert "60 rows or more" in client.get("/admin/slopes/slope/").text
    assert "131 rows" in client.get("/admin/slopes/slope/?p=3").text


def test_a_stretch_tells_of_the_routes_slopes_that_have_no_chainage(client, manager, north):
    road = Route.objects.create(name="G1")
    make_slope("on it", district=north, route=road, chainage_start=1500)
    make_slope("somewhere", district=north, route=road, **WEAK)
    make_slope("elsewhere", district=north, route=Route.objects.create(name="G2"))
    client.force_login(manager)
    for url in (LIST, LIST + "map/"):
        response = client.get(url, {"route": "G1", "km_from": 1, "km_to": 2})
        assert "1 slope has no chainage, so it is left out" in response.text
        assert codes(client.get(f"{LIST}?{response.context['no_chainage']['query']}")) == ["somewhere"]


def test_codes_and_routes_are_found_in_any_case(client, manager, north):
    slope = make_slope("N-1", district=north, route=Route.objects.create(name="G1"))
    visit = inspect(slope)
    client.force_login(manager)
    assert codes(client.get(LIST, {"route": "g1", "q": "n-1"})) == ["N-1"]
    assert client.get(LIST + "reports/", {"code": "n-1"}).context["slope"] == slope
    assert list(client.get("/admin/inspections/inspection/", {"q": "n-1"}).context["cl"].result_list) == [visit]
