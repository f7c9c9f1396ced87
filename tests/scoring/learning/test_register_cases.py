from django.urls import reverse

from scoring.models import Case
from scoring.services.training.register_cases import cases_from_register
from slopes.models import Assessment, Failure
from tests.records import edit, make_slope


def test_failures_and_assessments_become_cases(client, chief):
    Failure.objects.create(slope=make_slope("failed", height=1, ru=None))
    Assessment.objects.create(slope=make_slope("sound", height=2), fos=1.6)
    Assessment.objects.create(slope=make_slope("marginal", height=3), fos=1.1)
    Assessment.objects.create(slope=make_slope("walled", height=4, wall=True), fos=1.6)
    Failure.objects.create(slope=make_slope("untested", height=5, cohesion=None))
    client.force_login(chief)

    done = client.post(reverse("admin:scoring_case_from_register"), {"confirmed": ""}, follow=True)

    assert "Cases from the register: 3. Slopes left out for want of parameters: 1." in done.text
    assert list(Case.objects.order_by("height").values_list("height", "status", "reported_fos", "ru")) == [
        (1, "failed", None, 0.25),
        (2, "stable", 1.6, 0.1),
        (3, "", 1.1, 0.1),
    ]


def test_a_failed_slope_keeps_the_angle_it_failed_at_and_gains_strengths_found_later(db):
    slope = make_slope(slope_angle=55, cohesion=None)
    Failure.objects.create(slope=slope)
    edit(slope, slope_angle=40, cohesion=12)
    edit(slope, slope_angle=30)
    cases_from_register()
    assert Case.objects.values_list("slope_angle", "cohesion").get() == (55, 12)


def test_a_slope_that_fails_after_its_assessment_stays_one_case(slope):
    Assessment.objects.create(slope=slope, fos=1.6)
    cases_from_register()
    Failure.objects.create(slope=slope)
    cases_from_register()
    assert Case.objects.values_list("status", "reported_fos").get() == ("failed", None)
