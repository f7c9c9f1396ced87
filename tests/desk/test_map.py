import pytest

from desk.services import map_marks
from scoring.models import Score
from slopeasset.tabular.values.coordinates import wgs84_to_gcj02
from slopes.models import Route, Slope
from tests.desk.conftest import LIST, codes, unscored_slope
from tests.records import WEAK, edit, make_slope

MAP = LIST + "map/"
VIEW = {"west": 109, "south": 30, "east": 112, "north": 32, "zoom": 8}


def marks(client, **query):
    return client.get(MAP + "marks/", VIEW | query).json()


def test_the_map_shows_a_users_slopes_the_unscored_and_stale_among_them(client, manager, north, network):
    client.force_login(manager)
    drawn = {mark["code"]: mark for mark in marks(client)["slopes"]}
    placed = Slope.objects.filter(district=north, retired=False).exclude(longitude=None)
    assert drawn.keys() == set(placed.values_list("code", flat=True))
    assert drawn["NEW-1"]["tier"] is None
    assert sum(mark["stale"] for mark in drawn.values()) == 2
    assert "have no position" in client.get(MAP).text


@pytest.mark.parametrize("listed", ["", "measures", "assessment"])
def test_stored_squares_equal_those_counted_now(client, manager, network, large_register, monkeypatch, listed):
    client.force_login(manager)
    slopes = marks(client, list=listed)["slopes"]
    monkeypatch.setattr(map_marks, "MOST_POINTS", 1)

    def squares_by_zoom():
        return [
            sorted(
                (round(square.pop("at")[0], 6), *square.items())
                for square in marks(client, list=listed, zoom=zoom)["squares"]
            )
            for zoom in (2, 7, 8, 11)
        ]

    live = squares_by_zoom()
    for squares in live:
        assert sum(dict(square[1:])["slopes"] for square in squares) == len(slopes)
        assert max(dict(square[1:])["risk"] for square in squares) == max(mark["risk"] or 0 for mark in slopes)
    large_register()
    assert squares_by_zoom() == live


def test_when_too_many_match_the_worst_are_drawn_and_the_map_says_so(
    client, administrator, network, large_register, monkeypatch
):
    monkeypatch.setattr(map_marks, "MOST_POINTS", 3)
    large_register()
    client.force_login(administrator)
    drawn = marks(client, risk=3)
    worst = Score.objects.filter(risk__gte=3).exclude(slope__longitude=None)[:3]
    assert {mark["code"] for mark in drawn["slopes"]} == {score.code for score in worst}
    assert "first 3" in drawn["notice"]


def test_positions_and_outlines_are_shifted_onto_gcj02_tiles(client, manager, slope, settings):
    edit(slope, longitude=110.5, latitude=31, outline={"type": "LineString", "coordinates": [[110.5, 31], [110.6, 31]]})
    client.force_login(manager)
    assert marks(client)["slopes"][0]["at"] == [110.5, 31]
    settings.TILES_ARE_GCJ02 = True
    (mark,) = marks(client, zoom=14)["slopes"]
    assert mark["at"] == mark["outline"]["coordinates"][0] == list(wgs84_to_gcj02(110.5, 31)) != [110.5, 31]


def test_only_the_map_may_load_tiles_and_only_from_their_host(client, manager, slope, settings):
    client.force_login(manager)
    assert "http" not in client.get(MAP)["Content-Security-Policy"]
    settings.TILE_URL = "https://t{s}.tiles.example.org/{z}/{x}/{y}.png"
    assert "https://*.tiles.example.org" in client.get(MAP)["Content-Security-Policy"]
    assert "http" not in client.get(LIST)["Content-Security-Policy"]


@pytest.mark.parametrize("query", [{"zoom": 99}, {"west": "nan"}, {"north": ""}, {"grade": "E"}])
def test_a_wrong_view_is_refused(client, manager, query):
    client.force_login(manager)
    assert client.get(MAP + "marks/", VIEW | query).status_code == 400


def test_a_strip_places_slopes_by_chainage_and_side_and_owns_up_to_the_rest(client, manager, north, south):
    road = Route.objects.create(name="G1")
    make_slope("A", district=north, route=road, chainage_start=1000, chainage_end=1500, side="left", **WEAK)
    make_slope("B", district=north, route=road, chainage_start=1001, side="left")
    last = unscored_slope("C", north, route=road, chainage_start=10_000, chainage_end=11_000, side="right")
    make_slope("D", district=north, route=road)
    make_slope("E", district=south, route=road, chainage_start=5000)
    client.force_login(manager)
    strip = client.get(MAP + "?route=G1").context["strip"]
    pair, single = sorted(strip["bars"], key=lambda bar: bar["left"])
    assert (pair["left"], pair["width"], pair["lane"], pair["slopes"], pair["risk"]) == (0, 5, "left", 2, 25)
    assert (single["left"], single["lane"], single["unknown"]) == (90, "right", 1)
    assert single["url"] == last.get_absolute_url()
    assert strip["left_out"]["count"] == 1
    assert {bar["label"] for bar in client.get(pair["url"]).context["strip"]["bars"]} == {"A"}


def test_a_worse_bar_is_drawn_over_a_milder_one(client, manager, north):
    place = {"district": north, "route": Route.objects.create(name="G1"), "side": "left", "chainage_end": 2000}
    make_slope("mild", chainage_start=1000, **place)
    make_slope("weak", chainage_start=1200, **place, **WEAK)
    unscored_slope("unknown", chainage_start=1400, **place)
    client.force_login(manager)
    bars = client.get(MAP + "?route=G1").context["strip"]["bars"]
    assert [bar["label"] for bar in bars] == ["mild", "unknown", "weak"]


def test_the_count_of_slopes_with_no_position_follows_the_filter_and_opens_them(client, manager, north):
    edit(make_slope("N-1", district=north), **WEAK)
    make_slope("N-2", district=north, **WEAK)
    make_slope("N-3", district=north)
    client.force_login(manager)
    for query, expected in (
        ("", ["N-1", "N-2", "N-3"]),
        ("list=measures&only=", ["N-1", "N-2"]),
        ("only=worsened", ["N-1"]),
    ):
        unplaced = client.get(f"{MAP}?{query}").context["unplaced"]
        assert codes(client.get(f"{LIST}?{unplaced['query']}")) == expected
        assert unplaced["count"] == len(expected)
    assert "no position, and" not in client.get(MAP + "?list=urgent").text
