import re
from html import unescape

import numpy as np
import pytest

from demo.inspections import simulate_visits
from demo.network import simulate_slopes, store_frame, store_slopes
from desk.services import figures
from desk.tasks import recount_if_due
from inspections.models import Inspection
from scoring.services.scores import score_slopes
from slopeasset.common import bulk
from slopes.models import Failure, Slope
from slopes.models.register import new_revision

LIST = "/admin/scoring/score/"


@pytest.fixture
def network(north, south):
    """Simulated slopes in two districts, with one each that has failed, is retired, is stale and has no score."""
    rng = np.random.default_rng(7)
    slopes = simulate_slopes(130, rng).assign(district=rng.choice(["North", "South"], 130, p=[0.7, 0.3]))
    slopes.loc[::25, ["longitude", "latitude"]] = np.nan
    slopes = store_slopes(slopes)
    for visits in simulate_visits(slopes, 2, rng):
        visits.loc[::9, "answers"] = visits.answers[::9].str.replace(r'"D1":[^,]*,', "", regex=True)
        store_frame(Inspection, visits, status="approved")
        score_slopes(slopes.id.tolist())
    failed, retired, stale = Slope.objects.filter(district=north).order_by("pk")[5:8]
    Failure.objects.create(slope=failed)
    retired.retired = True
    retired.save()
    Slope.objects.filter(pk=stale.pk).update(revision=new_revision())
    unscored_slope("NEW-1", north, longitude=110.5, latitude=31)


@pytest.fixture
def large_register(monkeypatch):
    """Call it to have the register treated as too large to count for a page, and recounted."""

    def recount():
        monkeypatch.setattr(figures, "MOST_COUNTED_LIVE", 0)
        recount_if_due()

    return recount


def unscored_slope(code, district, **fields):
    bulk.insert(Slope, ["code"], [(code,)], district=district, **fields)
    return Slope.objects.get(code=code)


def codes(response):
    return [row.slope.code for row in response.context["page"].rows]


def link(response, rel):
    found = re.search(rf'rel="{rel}" href="([^"]*)"', response.text)
    return found and LIST + unescape(found[1])


def all_codes(client, url):
    """Every slope on a list, found by following its Next links."""
    found = []
    while url:
        response = client.get(url)
        found += codes(response)
        url = link(response, "next")
    return found
