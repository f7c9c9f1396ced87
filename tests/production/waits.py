"""A server, and the requests that must not wait for its long work. The benchmark times what the test checks."""

import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from tests.production.site import Site


def add_crack_meters(site, slope_codes):
    site.installation.python(
        f"for slope in Slope.objects.filter(code__in={list(slope_codes)}):\n"
        "    Instrument.objects.create(code='C-' + slope.code, kind='crack', slope=slope, alarm=10)"
    )


def inspect(site: Site, slope_code):
    day = datetime.now(UTC).date() - timedelta(days=1)
    visit = {"id": str(uuid4()), "slope": slope_code, "date": str(day), "indicators": {"G1": 80}}
    status, answer = site.post("inspections", json.dumps(visit).encode())
    assert status == 201, answer


def raise_an_alarm(site: Site, slope_code):
    reading = {"instrument": f"C-{slope_code}", "time": datetime.now(UTC).isoformat(), "value": 50}
    status, answer = site.post("readings", json.dumps(reading).encode())
    assert (status, answer.get("alarms")) == (201, [f"C-{slope_code}"]), answer


def read(site: Site, path):
    """Pages are read in a session, and the API with a token."""
    headers = {"Authorization": f"Token {site.token}"} if "/api/" in path else {"Cookie": f"sessionid={site.session}"}
    status, text = site.ask(path, **headers)
    assert status == 200, (path, text[:500])
    return text
