from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from monitoring.models import Alarm, Instrument, InstrumentState
from monitoring.services.checks import report_silence
from slopeasset.notices.models import Notice
from slopeasset.tabular.models import Import
from tests.conftest import sign_in
from tests.monitoring.records import notices
from tests.records import edit, open_causes


def surveys(*movements):
    """A survey a week up to today. The ground above 6 m slides by each of these."""
    return "instrument,date,depth (m),displacement (mm)\n" + "".join(
        f"D-1,{timezone.localdate() - timedelta(weeks=weeks)},{depth},{moved - depth / 5 if depth < 6 else 0.1}\n"
        for weeks, moved in enumerate(reversed(movements))
        for depth in range(2, 11, 2)
    )


def test_depths_follow_their_boreholes_levels_and_make_one_notice(load, slope):
    assert "10 new" in load(surveys(1, 20), "--dry-run") and not Instrument.objects.filter(depth=2).exists()
    load(surveys(1, 20))
    assert not open_causes(slope)
    edit(Instrument.objects.get(code="D-1"), alarm=19.5)
    assert Alarm.objects.get().instrument.code == "D-1@2m" and open_causes(slope) == {"alarm"}
    InstrumentState.objects.filter(instrument__depth__gt=0).update(silent_from=timezone.now())
    report_silence()
    assert notices(Notice.Kind.SILENT_INSTRUMENT).get().values["instrument"] == "D-1"


def test_a_borehole_is_waited_for_only_while_no_depth_is_read(load):
    def awaited():
        return set(
            Instrument.objects.filter(code__startswith="D-1", state__silent_from__isnull=False).values_list("depth")
        )

    load(surveys(1))
    assert awaited() == {(2,), (4,), (6,), (8,), (10,)}
    call_command("undo_import", Import.objects.get().pk, "--yes")
    assert awaited() == {(None,)}


@pytest.mark.browser
def test_its_page_draws_the_surveys_and_clears_their_alarms_together(live_server, browser, load, engineer):
    load(surveys(2, 20, 40, 60), "--zone UTC --missing -99")
    assert Alarm.objects.count() == 2 and notices(Notice.Kind.ALARM).count() == 1
    page = browser.new_page()
    sign_in(page, live_server.url + Instrument.objects.get(code="D-1").get_absolute_url(), engineer)
    chart = "Chart.getChart(document.querySelector('.profile canvas'))"
    drawn = page.wait_for_function(f"() => {chart}?.data.datasets.map(set => set.data[0].x)").json_value()
    assert drawn == [1.6, 19.6, 39.6, 59.6, 50]
    page.locator(".clear-alarm").first.click()
    page.fill("[name=note]", "Seen")
    page.check("[name=with_other_depths]")
    page.click("[name=confirmed]")
    page.wait_for_selector(".profile")
    assert not Alarm.objects.filter(cleared_at=None).exists()
