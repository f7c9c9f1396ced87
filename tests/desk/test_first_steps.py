from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from desk.services.first_steps import first_steps
from scoring.models import Run
from scoring.tasks import start_run
from slopeasset.accounts.models import User
from slopes.models import District
from tests.pages import signed_in
from tests.records import make_slope

pytestmark = pytest.mark.any_database


def ticks(user):
    return [step.is_done for step in first_steps(user)]


def test_each_step_is_linked_and_ticked_from_what_is_stored_until_all_are_done(administrator):
    client = signed_in(administrator)
    assert "First steps" in client.get("/admin/").text
    for step in first_steps(administrator):
        assert all(client.get(url).status_code == 200 for _label, url in step.links)

    start_run(Run.Trigger.NIGHTLY)
    User.objects.create_user("rain logger", is_logger=True)
    assert ticks(administrator) == [False, False, False, False]
    north = District.objects.create(name="North")
    assert ticks(administrator) == [True, False, False, False]
    make_slope(district=north)
    assert ticks(administrator) == [True, True, False, True]
    assert first_steps(User.objects.create_user("manager", role="manager")) == []
    assert "First steps" not in client.get("/admin/").text


def test_somebody_who_works_alone_is_not_asked_for_ever(administrator):
    make_slope()
    assert ticks(administrator) == [False, True, False, True]
    with time_machine.travel(timezone.now() + timedelta(days=15)):
        assert first_steps(administrator) == []


def test_the_steps_begin_again_once_a_trial_is_undone(administrator):
    sample = make_slope(district=District.objects.create(name="Sample district"))
    start_run(Run.Trigger.ON_DEMAND)
    sample.retired = True
    sample.save()
    with time_machine.travel(timezone.now() + timedelta(days=15)):
        assert ticks(administrator) == [False, False, False, False]
