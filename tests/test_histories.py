"""Random histories of a slope, made through the API by people in each role.

Every step is taken on two slopes. RIGHT gets it without fault. TYPED often gets a mistake first, then its correction.
`HISTORIES=500 pytest tests/test_histories.py` tries more of them.
"""

import os
from dataclasses import dataclass
from datetime import timedelta
from operator import attrgetter
from uuid import uuid4

import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from maintenance.models import Visit, WorkOrder
from monitoring.models import Alarm, Instrument
from scoring.engine.stability.analysis import simple_fos
from scoring.models import Flag, Score
from slopeasset.accounts.models import User
from slopes.models import District, Slope
from tests.conftest import member
from tests.inspections.posts import as_user, body
from tests.maintenance.lists import whole_list
from tests.records import FIRM, NO_DEFECTS, days_ago, edit, make_slope

RIGHT, TYPED = SLOPES = ("right", "typed")
# Sound; short only of class 1; short only when shaken; and failing.
STARTS = [{"cohesion": 40}, {"cohesion": 6, "slope_angle": 33}, {"cohesion": 10, "kh": 0.3}, {"cohesion": 2, "ru": 0.5}]
WARNING, ALARM = 10, 20
INCIDENTS = ("failures", "urgent-reports")

# Each runs from the worst value to the best.
PARAMETERS = {
    "cohesion": (2, 6, 10, 25, 40),
    "height": (30, 12, 5),
    "slope_angle": (50, 33, 30, 20),
    "ru": (0.5, 0.1, 0),
}
DEMANDS = {"safety_class": (1, 3), "temporary": (False, True), "kh": (0.3, 0), "wall": (False, True)}

office = st.sampled_from(["engineer", "manager"])
field = st.sampled_from(["inspector", "engineer", "manager"])
findings = st.sampled_from([{}, {"R4": 60}, {"R2": 6}, {"D1": 2}, {"D1": 20}, {"R4": None}, {"D1": None}])
clock = st.sampled_from([None, "09:00", "15:00"])
hours = st.integers(1, 6)
millimetres = st.sampled_from([0, 4, 12, 25])


def one_of_each(choices):
    """A name with two of its values: the one that is meant, and one that may be typed first."""
    pairs = [(name, st.sampled_from(values)) for name, values in choices.items()]
    return st.one_of(*(st.tuples(st.just(name), value, st.none() | value) for name, value in pairs))


@dataclass
class MadeVisit:
    ago: int
    time: str | None
    found: dict
    ids: dict  # of its latest version, by slope
    approved: bool = False
    grade: str = ""

    def post(self, code, revises=None, **other):
        return body(code, self.ago, revises, **self.found | other) | {"time": self.time}


class History(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        cache.clear()
        self.savepoint, self.began = transaction.savepoint(), timezone.now().replace(microsecond=0)
        self.north, south = (District.objects.create(name=name) for name in ("North", "South"))
        for role in ("inspector", "engineer", "manager", "viewer"):
            member(role, role, self.north).districts.add(south)
        member("helper", "inspector", self.north)
        self.values, self.visits, self.readings, self.vouched_for = {}, [], {}, False

    @initialize(start=st.sampled_from(STARTS))
    def register_the_slopes(self, start):
        self.values = FIRM | {"kh": 0, "wall": False} | start
        for code in (*SLOPES, "elsewhere"):
            self.register(code)
        self.flags_before, self.evidence_of = self.flags(RIGHT), set()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def register(self, code):
        slope = make_slope(code, district=self.north, **self.values)
        Instrument.objects.create(code=code, kind="displacement", slope=slope, warning=WARNING, alarm=ALARM)

    def ask(self, who, path, data=None, method="post", expect=(200, 201), **options):
        answer = getattr(as_user(User.objects.get(username=who)), method)(f"/api/v1/{path}/", data, **options)
        assert answer.status_code in expect, answer.data
        return answer.data

    def upload(self, who, table, *rows):
        text = "\n".join(",".join(map(str, row)) for row in rows)
        data = {"table": table, "file": SimpleUploadedFile("rows.csv", text.encode())}
        return self.ask(who, "imports", data, format="multipart", expect=(201, 400))

    def send_readings(self, code, readings):
        rows = [{"instrument": code, "time": self.hours_ago(ago), "value": value} for ago, value in readings]
        self.ask("engineer", "readings", rows)

    def hours_ago(self, count):
        return (self.began - timedelta(hours=count)).isoformat()

    def flags(self, code):
        return {flag.cause: flag for flag in Flag.objects.open().filter(slope__code=code)}

    def health_and_warnings(self, code):
        score = Score.objects.get(code=code)
        flag = self.flags(code).get("health")
        warned = any(reason["code"] in ("instrument_warning", "alarm") for reason in score.reasons)
        return score.health_grade, score.partial, flag and (flag.likelihood, flag.reasons), warned

    # The register

    @rule(who=office, change=one_of_each(PARAMETERS), by_import=st.booleans())
    def measure(self, who, change, by_import):
        name, value, typo = change
        for code, given in ((RIGHT, value), (TYPED, typo), (TYPED, value)):
            if given is not None and by_import:
                assert self.upload(who, "slopes", ("code", name), (code, given))["state"] == "stored"
            elif given is not None:
                self.ask(who, f"slopes/{code}", {name: given}, "patch")
        if self.values[name] is None or PARAMETERS[name].index(value) > PARAMETERS[name].index(self.values[name]):
            self.evidence_of.add("stability")
        self.values[name] = value

    @rule(who=office, change=one_of_each(PARAMETERS))
    def import_the_wrong_file_and_undo_it(self, who, change):
        name, value, _ = change
        self.ask(who, f"imports/{self.upload(who, 'slopes', ('code', name), (TYPED, value))['id']}/undo")

    @rule(who=office, change=one_of_each(DEMANDS) | st.sampled_from([("cohesion", None, None), ("ru", None, None)]))
    def ask_more_or_less(self, who, change):
        name, value, _ = change
        for code in SLOPES:
            self.ask(who, f"slopes/{code}", {name: value}, "patch")
        # Taking such a change back lets earlier evidence count.
        if name in DEMANDS and value == DEMANDS[name][0]:
            self.evidence_of.add("stability")
        self.values[name] = value

    @rule(who=office)
    def ask_the_least(self, who):
        least = {"safety_class": 3, "temporary": True, "kh": 0}
        for code in SLOPES:
            self.ask(who, f"slopes/{code}", least, "patch")
        self.values |= least

    @rule(who=st.sampled_from(["inspector", "viewer"]))
    def try_what_the_role_does_not_allow(self, who):
        self.ask(who, f"slopes/{RIGHT}", {"cohesion": 40}, "patch", expect=(403,))
        self.ask(who, "assessments", {"slope": RIGHT, "state": "stable"}, expect=(403,))

    @rule(state=st.sampled_from(["stable", "under_stable"]), reference=st.sampled_from(["", "R7"]), wrong=st.booleans())
    def assess(self, state, reference, wrong):
        for code in (TYPED,) if wrong else SLOPES:
            made = self.ask("engineer", "assessments", {"slope": code, "state": state, "reference": reference})
        if wrong:
            self.ask("engineer", f"assessments/{made['id']}/withdraw", {"reason": "Of another slope"})
        elif state == "stable":
            self.evidence_of.add("stability")
            self.vouched_for |= bool(reference)

    @rule()
    def clear_held_flags(self):
        for flag in Flag.objects.open().filter(cause="stability", slope__code__in=SLOPES):
            self.ask(
                "engineer", f"flags/{flag.pk}/clear", {"reason": "Checked"}, expect=(200 if flag.is_held else 400,)
            )
        self.evidence_of.add("stability")

    @rule(who=office)
    def acknowledge(self, who):
        for flag in Flag.objects.open():
            self.ask(who, f"flags/{flag.pk}/acknowledge")

    # Inspections

    @rule(who=field, ago=st.integers(0, 2), time=clock, found=findings)
    def inspect(self, who, ago, time, found):
        visit = MadeVisit(ago + 1, time, found, {})
        visit.ids = {code: self.ask(who, "inspections", visit.post(code))["id"] for code in SLOPES}
        self.visits.append(visit)

    @rule(data=st.data(), times=st.tuples(clock, clock), found=st.permutations([{}, {"R4": 60}]))
    def inspect_twice_in_a_day(self, data, times, found):
        for time, seen in zip(times, found, strict=True):
            self.inspect("inspector", 0, time, seen)
            self.review(self.visits[-1], "")
        self.the_order_of_arrival_does_not_matter(data)

    @precondition(lambda self: self.visits)
    @rule(data=st.data(), grade=st.sampled_from(["", "A", "D"]))
    def approve(self, data, grade):
        self.review(data.draw(st.sampled_from(self.visits)), grade)

    def review(self, visit, grade):
        for uuid in visit.ids.values():
            self.ask("engineer", f"inspections/{uuid}/approve", {"grade": grade})
        visit.approved, visit.grade = True, grade
        self.evidence_of.add("health")

    @rule(
        ago=st.integers(1, 3),
        found=findings,
        mistake=st.sampled_from([{"R4": 600}, {"R4": 0}, {"slope": "elsewhere"}, {"date": str(days_ago(0))}]),
        approved_by_mistake=st.booleans(),
    )
    def inspect_wrongly_then_revise(self, ago, found, mistake, approved_by_mistake):
        visit = MadeVisit(ago, None, found, {}, approved=True)
        wrong = visit.post(TYPED, **mistake) if "R4" in mistake else visit.post(TYPED) | mistake
        self.ask("inspector", "inspections", wrong)
        if approved_by_mistake:
            self.ask("engineer", f"inspections/{wrong['id']}/approve")
        for code, revises in ((RIGHT, None), (TYPED, wrong["id"])):
            visit.ids[code] = self.ask("inspector", "inspections", visit.post(code, revises))["id"]
            self.ask("engineer", f"inspections/{visit.ids[code]}/approve")
        self.visits.append(visit)
        self.evidence_of.add("health")

    @rule(found=findings, approved=st.booleans())
    def inspect_the_wrong_slope_then_withdraw(self, found, approved):
        uuid = self.ask("inspector", "inspections", body(TYPED, **found))["id"]
        if approved:
            self.ask("engineer", f"inspections/{uuid}/approve")
        self.ask("engineer", f"inspections/{uuid}/withdraw", {"reason": "Of another slope"})

    @precondition(lambda self: self.visits)
    @rule(data=st.data(), who=st.sampled_from(["inspector", "manager"]))
    def import_good_news_with_no_engineer(self, data, who):
        """It may add to what awaits review, so it is undone afterwards."""
        day = days_ago(data.draw(st.sampled_from([0, *(visit.ago for visit in self.visits)])))
        before = self.flags(TYPED).keys()
        stored = self.upload(who, "inspections", ("slope", "date", *NO_DEFECTS), (TYPED, day, *NO_DEFECTS.values()))
        assert self.flags(TYPED).keys() >= before
        if stored["state"] == "stored":
            self.ask(who, f"imports/{stored['id']}/undo", expect=(200, 409))

    @rule(who=field, kind=st.sampled_from(INCIDENTS), resolved=st.booleans())
    def report(self, who, kind, resolved):
        for code in SLOPES:
            address = self.send_report(who, kind, code)
            if resolved:
                self.ask("engineer", f"{address}/resolve", {"resolution": "Cleared"})

    @rule(who=field)
    def report_the_wrong_slope_then_withdraw(self, who):
        for kind in INCIDENTS:
            self.ask("engineer", f"{self.send_report(who, kind, TYPED)}/withdraw", {"reason": "Of another slope"})

    def send_report(self, who, kind, code):
        return f"{kind}/{self.ask(who, kind, {'id': str(uuid4()), 'slope': code, 'description': 'Cracks'})['id']}"

    # Readings

    @rule(ago=hours, value=millimetres, typo=st.none() | millimetres, withdrawn=st.booleans())
    def read(self, ago, value, typo, withdrawn):
        if ago in self.readings:
            return
        had_alarm = "alarm" in self.flags(TYPED)
        if typo is not None and typo != value:
            self.send_readings(TYPED, [(ago, typo)])
            if withdrawn:
                span = {"instrument": TYPED, "time": self.hours_ago(ago), "reason": "A spike"}
                self.ask("manager", "readings/withdraw", span)
        for code in SLOPES:
            self.send_readings(code, [(ago, value)])
        self.readings[ago] = value
        if "alarm" in self.flags(TYPED).keys() - self.flags(RIGHT).keys():
            # Only an alarm stays for a person to clear.
            assert not had_alarm and typo >= ALARM
            self.ask(
                "engineer", f"alarms/{Alarm.objects.get(slope__code=TYPED, cleared_at=None).pk}/clear", {"note": "Typo"}
            )

    # Work

    @rule(who=office, assignee=st.sampled_from([None, "helper"]))
    def call_a_round(self, who, assignee):
        call = {"slopes": list(SLOPES), "name": "Spring", "due_on": str(days_ago(-3)), "assignee": assignee}
        self.ask(who, "rounds", call, expect=(200, 201, 400))

    @rule(change=st.sampled_from([{"is_active": False}, {"role": "viewer"}]))
    def lose_the_person_who_has_a_round(self, change):
        self.call_a_round("manager", "helper")
        self.change_the_helper(change)

    @rule(who=office)
    def order_works(self, who):
        self.ask(who, "work-orders", {"slopes": [RIGHT], "owner": "helper"}, expect=(200, 201, 400))

    @rule(change=st.sampled_from([{"is_active": False}, {"role": "viewer"}, {"is_active": True, "role": "inspector"}]))
    def change_the_helper(self, change):
        edit(User.objects.get(username="helper"), **change)

    @rule(district=st.sampled_from(["North", "South"]))
    def move(self, district):
        self.ask("manager", f"slopes/{RIGHT}", {"district": district}, "patch")

    # What must hold

    @invariant()
    def no_flag_clears_without_evidence(self):
        flags = self.flags(RIGHT)
        assert self.flags_before.keys() - flags.keys() <= self.evidence_of
        self.flags_before, self.evidence_of = flags, set()

    @invariant()
    def a_failing_slope_is_flagged_unless_an_engineer_has_vouched_for_it(self):
        row = [
            self.values[name] for name in ("unit_weight", "cohesion", "friction_angle", "slope_angle", "height", "ru")
        ]
        if None not in row and simple_fos([row])[0] < 1 and not (self.values["wall"] or self.vouched_for):
            assert "stability" in self.flags(RIGHT)

    @invariant()
    def a_corrected_history_ends_as_the_right_one(self):
        assert self.health_and_warnings(TYPED) == self.health_and_warnings(RIGHT)
        right, typed = (Score.objects.get(code=code) for code in SLOPES)
        assert typed.fos == right.fos
        if (flag := self.flags(TYPED).get("stability")) and flag.is_held:
            # Where nothing shows the slope to be sound, a typo's flag waits for an engineer.
            assert typed.risk >= right.risk and typed.tier <= right.tier
        else:
            verdict = attrgetter("stability_state", "risk", "tier", "visit_due_on")
            assert verdict(typed) == verdict(right)

    @invariant()
    def called_work_is_on_an_active_persons_list(self):
        slopes = set(Visit.objects.open().values_list("slope", flat=True))
        orders = set(WorkOrder.objects.filter(closed_at=None))
        for user in User.objects.filter(is_active=True).order_by("username"):
            # A list is costly to read, so none is read once all the work has been found.
            if slopes or orders:
                work = whole_list(user)
                slopes -= {stop.slope.pk for stop in work.stops if stop.visit.pk}
                orders -= set(work.orders)
        assert not slopes and not orders

    @precondition(lambda self: self.visits or self.readings)
    @rule(data=st.data())
    def the_order_of_arrival_does_not_matter(self, data):
        code = f"shuffled-{Slope.objects.count()}"
        self.register(code)
        for visit in data.draw(st.permutations(self.visits[::-1])):
            uuid = self.ask("inspector", "inspections", visit.post(code))["id"]
            if visit.approved:
                self.ask("engineer", f"inspections/{uuid}/approve", {"grade": visit.grade})
        for reading in data.draw(st.permutations(list(self.readings.items()))):
            self.send_readings(code, [reading])
        assert self.health_and_warnings(code) == self.health_and_warnings(RIGHT)


@pytest.mark.usefixtures("db")
@pytest.mark.slow
def test_random_histories_keep_every_rule_of_evidence():
    examples = int(os.environ.get("HISTORIES", 15))
    # Shrinking a history takes minutes, and twenty steps can be read as they are.
    options = settings(
        max_examples=examples, stateful_step_count=20, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(History, settings=options)
