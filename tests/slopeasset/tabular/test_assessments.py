from datetime import timedelta

import pytest
import time_machine
from django.core.exceptions import PermissionDenied
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from scoring.models import Case
from scoring.services.training.register_cases import cases_from_register
from slopeasset.tabular.models import Import
from slopeasset.tabular.undo import undo_import
from slopes.assessment_table import ASSESSMENTS
from slopes.models import Assessment, CrossSection
from slopes.services.documents import attach
from slopes.services.withdrawal import withdraw
from tests.api.world import SECTION
from tests.records import days_ago, edit, make_slope, open_causes
from tests.slopeasset.tabular.helpers import counts, places, submit, upload, upload_of

HEADER = "slope,date,state,fos,reference,expires_on,notes\n"


def test_the_command_scores_and_its_undo_puts_things_back(slope, file):
    path = file(f"边坡编号,评估日期,稳定状态,安全系数,有效期至\nN-1,{days_ago(9)},不稳定,0.9,{days_ago(-99)}\n")
    for _time in range(2):
        call_command("import_assessments", path)
    assert list(Assessment.objects.values_list("state", "fos", "expires_on")) == [("unstable", 0.9, days_ago(-99))]
    assert open_causes(slope) == {"stability"} and cases_from_register().made == 1
    assert undo_import(Import.objects.get(), None).removed == 1
    assert not open_causes(slope) and Case.objects.get().retired
    call_command("import_assessments", path)
    assert open_causes(slope) == {"stability"}


def test_only_engineers_import_and_only_in_their_districts(slope, south, load, client, engineer, manager):
    make_slope("S-1", district=south)
    text = f"{HEADER}N-1,2020-01-01,stable,,,,\n"
    with pytest.raises(PermissionDenied):
        load(text, ASSESSMENTS, manager)
    assert places(load(text.replace("N-1", "S-1"), ASSESSMENTS, engineer)) == [(2, "slope", "S-1")]
    client.force_login(engineer)
    submit(client, upload(client, text, "assessments"), store="")
    assert Assessment.objects.get().slope == slope


def test_bad_rows_are_named(slope, load):
    rows = [
        "2020-01-01,,,,,",
        "2020-01-02,stable,,,2019-01-01,",
        f"{days_ago(-2)},stable,,,,",
        "2020-01-03,not_assessed,,,,",
    ]
    rows += ["2020-01-04,stable,,,,", "2020-01-04,unstable,,,,"]
    report = load(HEADER + "".join(f"N-1,{row}\n" for row in rows), ASSESSMENTS)
    assert [problem.column for problem in report.errors] == ["state", "expires_on", "date", "state", "date", "date"]
    assert not Assessment.objects.exists()


def test_what_an_engineer_did_since_stands(slope, load, engineer):
    text = f"{HEADER}N-1,2020-01-01,stable,,,,\nN-1,2021-01-01,,1.4,R-7,,\n"
    load(text, ASSESSMENTS)
    wrong, backed = Assessment.objects.order_by("date")
    withdraw(wrong, engineer, "Another slope's")
    attach(backed, upload_of("report"), engineer)
    assert counts(load(text, ASSESSMENTS)) == (0, 0, 1)
    assert undo_import(Import.objects.get(), None).kept_count == 2
    differing = load(text.replace("1.4", "1.1"), ASSESSMENTS)
    assert differing.new == 1 and "Row 3 differs" in differing.warnings[0]


def test_back_dated_rows_get_the_inputs_of_their_day_in_a_few_queries(slope, load):
    for ago, cohesion in ((20, 15), (10, 5)):
        with time_machine.travel(timezone.now() - timedelta(days=ago)):
            edit(slope, cohesion=cohesion)
    with time_machine.travel(timezone.now() - timedelta(days=10)):
        CrossSection.objects.create(slope=slope, geometry=SECTION)
    with CaptureQueriesContext(connection) as queries:
        load(HEADER + "".join(f"N-1,{days_ago(ago)},stable,,,,\n" for ago in range(200)), ASSESSMENTS)
    assert len(queries) < 40
    stood = [Assessment.objects.get(date=days_ago(ago)).conditions for ago in (21, 20, 11, 10)]
    assert [(one["cohesion"], one["section"]) for one in stood] == [(25, None), (15, None), (15, None), (5, SECTION)]
