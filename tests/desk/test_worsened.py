"""A slope has worsened if its score is worse than at the start of the period, and every page says how."""

from datetime import timedelta

import numpy as np
import pytest
import time_machine
from django.utils import timezone, translation

from desk.services.digest import store_digest
from inspections.models import ChecklistItem
from monitoring.models import Instrument
from monitoring.services.readings import receive
from monitoring.services.series import seconds
from scoring.services.rules import copy_as_draft, put_in_use, rule_set_in_use
from scoring.services.scores import score_slopes
from slopeasset.notices.models import Notice
from slopeasset.notices.wording import word
from slopes.models import Failure
from tests.desk.conftest import LIST, codes
from tests.records import FIRM, WEAK, days_ago, edit, inspect, make_slope, score_of

BLANK = dict.fromkeys(FIRM)


@pytest.fixture
def clock():
    with time_machine.travel("2026-05-01 04:00Z") as clock:
        yield clock


@pytest.fixture
def worsened(client, manager, clock):
    """Call it for what the list says of each worsened slope, which the dashboard must count."""

    def said():
        client.force_login(manager)
        response = client.get(LIST + "?only=worsened")
        rows = response.context["page"].rows
        assert client.get("/admin/").context["figures"].counts["only=worsened"] == len(rows)
        return {row.slope.code: [str(change) for change in row.worsening] for row in rows}

    return said


@pytest.fixture
def settled(north, clock):
    """Call it for a slope that was registered and inspected ten days ago."""

    def make(code="N-1", defects=None, **fields):
        slope = make_slope(code, district=north, **fields)
        inspect(slope, **defects or {})
        clock.shift(timedelta(days=10))
        return slope

    return make


def test_a_factor_that_falls_within_one_state_counts_and_every_page_shows_it(client, worsened, settled):
    slope = settled(**WEAK)
    before = score_of(slope)
    edit(slope, cohesion=2)
    assert score_of(slope).risk == before.risk
    change = f"Factor of safety: {int(before.fos * 100) / 100:.2f} → {int(score_of(slope).fos * 100) / 100:.2f}"
    assert worsened() == {"N-1": [change]}
    for url in ("/admin/", LIST + "?only=worsened", slope.get_absolute_url()):
        assert change in client.get(url).text


def test_scatter_does_not_count_but_small_falls_add_up(worsened, settled):
    slope = settled()
    edit(slope, cohesion=24.9)
    assert worsened() == {}
    for cohesion in (24.8, 24.7, 24.6, 24.5, 24.4):
        edit(slope, cohesion=cohesion)
    assert not slope.score_changes.filter(worsened=True).exists()
    assert list(worsened()) == ["N-1"]


def test_a_typo_that_was_put_right_does_not_count(worsened, settled):
    slope = settled()
    edit(slope, cohesion=2.5)
    assert list(worsened()) == ["N-1"]
    edit(slope, cohesion=25)
    assert worsened() == {}


def test_a_first_import_does_not_count_but_what_follows_it_does(worsened, north, clock):
    make_slope("N-1", district=north, **WEAK)
    bare = make_slope("N-2", district=north, **BLANK)
    clock.shift(timedelta(days=3))
    edit(bare, **WEAK)
    inspect(bare, ago=40, R4=60)
    assert worsened() == {}
    inspect(bare, R4=80)
    assert worsened() == {"N-2": ["R4 wall sliding: 60 mm → 80 mm"]}


def test_past_failures_imported_with_the_register_do_not_count(worsened, north):
    slope = make_slope(district=north)
    Failure.objects.create(slope=slope, date=days_ago(900), is_history=True)
    assert score_of(slope).needs_assessment and worsened() == {}


def test_a_first_visit_made_after_registering_counts(worsened, north, clock):
    slope = make_slope(district=north)
    clock.shift(timedelta(days=3))
    inspect(slope, R4=60)
    assert worsened()["N-1"] == [
        "New: R4 wall sliding 60 mm is grade D – needs urgent work",
        "Health: No grade → D – needs urgent work",
        "List: Not flagged → Needs measures",
        "Risk: 10 → 25",
    ]


def test_a_first_import_does_not_hide_a_failure_that_came_before_it(worsened, north):
    slope = make_slope(district=north)
    Failure.objects.create(slope=slope)
    inspect(slope, ago=40)
    assert "New: The failure of 2026-05-01 is unresolved" in worsened()["N-1"]


def test_a_second_failure_counts_though_no_figure_moves(worsened, settled, clock):
    slope = settled()
    Failure.objects.create(slope=slope)
    clock.shift(timedelta(days=5))
    assert worsened() == {}
    Failure.objects.create(slope=slope)
    assert worsened() == {"N-1": ["New: The failure of 2026-05-16 is unresolved"]}


def test_a_defect_that_shrinks_or_is_confirmed_does_not_count(worsened, settled):
    slope = settled(defects={"R4": 80})
    inspect(slope, R4=60, grade="D")
    assert worsened() == {}


def test_a_higher_risk_names_what_raised_it(worsened, settled):
    watched, busier = settled("N-1"), settled("N-2", consequence=2)
    meter = Instrument.objects.create(code="C-1", kind="crack", slope=watched, warning=5, alarm=50)
    times = seconds(timezone.now()) - 600 * np.arange(4)[::-1]
    receive(np.full(4, meter.pk), times, np.full(4, 8.0))
    edit(busier, consequence=4)
    assert worsened() == {
        "N-1": ["New: Instrument C-1 is at its warning level", "Risk: 5 → 15"],
        "N-2": ["Consequence: 2 → 4", "Risk: 2 → 4"],
    }


def test_a_grade_that_falls_with_no_new_inspection_says_so_and_calls_no_old_defect_new(worsened, settled, clock):
    slope = settled(defects={"D1": 6})
    visit = inspect(slope, D1=9)
    clock.shift(timedelta(days=5))
    edit(visit, grade="C")
    said = " ".join(worsened()["N-1"])
    assert "confirmed grade C" in said and "graded afresh" in said and "D1" not in said


def morning_digest(clock, reader):
    clock.shift(timedelta(days=1))
    store_digest()
    notice = Notice.objects.filter(kind="digest", values__date=str(timezone.localdate())).first()
    return notice and word(notice, reader)


def test_a_digests_number_opens_its_own_list_days_later(client, manager, settled, south, clock):
    mended, worse, retired, moved, later = (settled(f"N-{number}") for number in range(5))
    for slope in (mended, worse, retired, moved):
        edit(slope, cohesion=5)
    message = morning_digest(clock, manager)
    assert message.subject.startswith("4 slopes") and "Factor of safety: 2.0" in message.lines[0]

    clock.shift(timedelta(days=5))
    edit(mended, cohesion=25)
    edit(later, cohesion=5)
    client.force_login(manager)
    response = client.get(message.path)
    assert sorted(codes(response)) == ["N-0", "N-1", "N-2", "N-3"]
    assert all(str(row.worsening[0]) in message.lines[0] for row in response.context["page"].rows)

    edit(retired, retired=True)
    edit(moved, district=south)
    text = client.get(message.path).text
    assert "counted 4 slopes" in text and "Retired since: 1" in text and "out of your districts since: 1" in text
    assert "N-3" not in text
    assert "There was no digest on this day" in client.get(LIST + "?digest=2020-01-01").text


def test_a_digest_starts_where_a_quiet_morning_ended(manager, settled, clock):
    slope = settled(**WEAK)
    edit(slope, **FIRM)
    assert morning_digest(clock, manager) is None
    edit(slope, **WEAK)
    assert morning_digest(clock, manager).subject.startswith("1 slope got worse")
    with translation.override("zh-hans"):
        assert "Factor" not in word(Notice.objects.get(kind="digest"), manager).lines[0]


def test_a_digest_leaves_out_a_typo_put_right_since_its_period_ended(manager, settled, clock):
    slope = settled()
    edit(slope, cohesion=2.5)
    clock.shift(timedelta(days=1))
    edit(slope, cohesion=25)
    store_digest()
    assert not Notice.objects.filter(kind="digest").exists()


def test_a_digest_of_the_first_release_is_still_worded_and_not_told_again(manager, settled, clock):
    edit(settled(), cohesion=5)
    clock.shift(timedelta(hours=1))
    worst = [
        {"code": "N-1", "risk": 25, "order": [1, "N-1"], "reason": {"code": "alarm", "instrument": "X"}, "grade": ""},
        {"code": "N-2", "risk": 10, "order": [2, "N-2"], "reason": None, "grade": "B"},
    ]
    parts = [{"district": manager.district_ids[0], "count": 2, "worst": worst}]
    values = {"date": "2026-05-11", "until": timezone.now().isoformat(), "parts": parts}
    message = word(Notice.objects.create(kind="digest", key="digest:2026-05-11", values=values), manager)
    assert message.lines == [
        "N-1, risk 25 of 25: Instrument X is in alarm → visit the slope at once",
        "N-2, risk 10 of 25: Not flagged; its works are at grade B – minor defects",
    ]
    assert morning_digest(clock, manager) is None


def test_a_grade_that_falls_by_a_new_rule_set_says_so_though_history_names_an_older_inspection(
    worsened, settled, clock
):
    slope = settled(defects={"R4": 4})
    inspect(slope, R4=4)
    clock.shift(timedelta(days=5))
    stricter = copy_as_draft(rule_set_in_use(), "Stricter")
    ChecklistItem.objects.filter(rule_set=stricter, code="R4").update(b_from=1, c_from=2)
    put_in_use(stricter)
    score_slopes([slope.pk])
    assert "Scored afresh by a new rule set" in worsened()["N-1"]


def test_a_grade_that_falls_by_a_new_inspection_does_not_blame_rules_that_changed_nothing(worsened, settled):
    slope = settled()
    put_in_use(copy_as_draft(rule_set_in_use(), "The same"))
    score_slopes([slope.pk])
    inspect(slope, D1=2, D2=1, R1=1, R2=2, R4=6, R5=6)
    assert worsened()["N-1"][:2] == ["Another inspection now counts", "Health: A – sound → B – minor defects"]
