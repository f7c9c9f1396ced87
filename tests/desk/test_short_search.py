import pytest

from slopes.models import Slope
from slopes.services.search import lead_to_short, mentions
from tests.records import make_slope


@pytest.mark.django_db
def test_the_index_for_one_or_two_characters_loses_no_match():
    make_slope("Ab-10%", name="滑坡 é_", extra={"note": 'x\\y "q"'}, original_text={"height": "about 9"})
    for text in ("A", "ab", "b-", "10", "0", "0%", "%", "滑", "滑坡", "é_", "x\\", '"q', "t ", "9"):
        found = Slope.objects.filter(mentions(text))
        assert list(found.filter(lead_to_short(text))) == list(found), text
    assert Slope.objects.filter(mentions("滑坡"), lead_to_short("滑坡")).exists()
