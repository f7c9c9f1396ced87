"""Files and bodies that would cost far more memory than their size."""

import io
import json
import os
import time
from pathlib import Path

import billiard
import psutil
import pytest
import xlwt
from django.core.exceptions import ValidationError
from django.utils import translation

from slopeasset.common import confined, jobs
from slopeasset.common.models import Job
from slopeasset.tabular import limits, uploads
from slopeasset.tabular.readers.copies import temporary_copy
from tests.slopeasset.tabular import costly_files as costly
from tests.slopeasset.tabular.helpers import counts, upload, upload_of, workbook

pytestmark = pytest.mark.any_database
SMALL = confined.Allowance(megabytes=100, seconds=30)


def old_workbook_of_one_long_text():
    sheet = (book := xlwt.Workbook()).add_sheet("A")
    text = "x" * 32_000
    for row in range(3000):
        sheet.write(row, 0, text)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (old_workbook_of_one_long_text, r"expand to more than \d+ MB.*row 1 has 32,000 characters"),
        (lambda: costly.ods_of(f"<row>[code]</row><row rows=99999>[{'x' * 9000}]</row>"), "row 2 has 9,000"),
        (lambda: costly.with_a_stray_cell("XFD7"), "500 columns. It reaches cell XFD7"),
        (lambda: "code\n" + "A," * 3_000_001, "Row 2 is longer than the limit of 6,000,000"),
        (lambda: "code" + ",x" * 499 + "\nA" * 70_000, "far wider than the rest"),
    ],
)
def test_a_costly_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(ValidationError, match=cause):
        read(content())


def test_long_headers_that_would_be_stored_with_every_row_are_refused(load):
    headers = "".join(f",{number}{'坡' * 190}" for number in range(499))
    report = load(f"code{headers}" + "".join(f"\nS{row}" + ",x" * 499 for row in range(300)))
    assert "Shorten them" in report.errors[0].message and not report.stored


def test_a_stray_cell_far_below_the_table_is_left_out_and_named(load):
    rows = "<row>[code][height]</row><row>[S1][12]</row><row rows=1048573><cell/></row>"
    report = load(costly.ods_of(rows + "<row><cell columns=25/>[x]</row><row rows=5000><cell/></row>"))
    assert counts(report) == (1, 0, 0) and "Row 1048576" in report.notes[0]


def test_rows_below_long_gaps_keep_their_numbers_formats_and_merges(load, read):
    rows = [["code", "district", "height"], *[[]] * 1500, [7, "North", 5], ["B", None, 6], *[[]] * 1500, ["C", "x", 9]]
    formats = {"A1502": "000", "A700": "0%"}
    found = read(workbook(*rows, formats=formats, merged=["B1502:B1503"]))
    assert [(row["code"], row["district"]) for row in found] == [("007", "North"), ("B", "North"), ("C", "x")]
    assert [problem.row for problem in load(workbook(*rows, ["D", "x", "tall"])).errors] == [3005]


def test_a_file_that_stopped_its_reader_is_not_read_again(read, monkeypatch):
    monkeypatch.setattr(limits, "allowance", lambda size: SMALL)
    content = costly.millions_of_styles()
    for _attempt in range(2):
        with pytest.raises(ValidationError, match="limit of 100 MB of memory"):
            read(content)
        monkeypatch.setattr(confined, "call", None)


def test_a_job_whose_process_died_while_reading_is_not_tried_again(office, monkeypatch):
    monkeypatch.setattr(uploads, "READ_AT_ONCE_BYTES", 1)
    monkeypatch.setattr(jobs, "enqueue", lambda task, job_id: None)
    upload(office, "code\nA\n")
    Job.objects.update(attempts=1)
    jobs.run_job(Job.objects.get().pk)
    assert "not tried again" in Job.objects.get().error


def test_a_child_is_kept_until_it_overruns_or_dies():
    first = confined.call(SMALL, os.getpid)
    assert confined.call(SMALL, os.getpid) == first != os.getpid()
    with pytest.raises(ValidationError, match="longer than the limit of 0.1 seconds"):
        confined.call(confined.Allowance(100, 0.1), time.sleep, 30)
    with pytest.raises(ValidationError, match="damaged"):
        confined.call(SMALL, os._exit, 1)
    assert confined.call(SMALL, os.getpid) != first


def cause_of_stop():
    try:
        return confined.call(SMALL, costly.fill_memory_and_wait)
    except confined.ReaderStopped as stop:
        return stop.cause


def test_a_worker_of_celerys_prefork_pool_can_confine_a_reader():
    own = confined.call(SMALL, os.getpid)
    with billiard.Pool(1) as pool:
        assert pool.apply(cause_of_stop) == confined.Cause.MEMORY
    assert confined.call(SMALL, os.getpid) == own


def test_a_childs_refusal_is_in_the_readers_language(read):
    with translation.override("zh-hans"), pytest.raises(ValidationError, match="JSON") as refusal:
        read("{")
    assert "not valid" not in refusal.value.messages[0]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (lambda: [{}] * 800_000, "1,500,000 values"),
        (lambda: [0] * 100_001, "100,000 items"),
        (lambda: [dict.fromkeys(map(str, range(500)), 0)] * 100, "20,000 errors"),
    ],
)
def test_a_costly_body_is_refused_with_its_cause(api, body, cause):
    answer = api.post("/api/v1/bulk/slopes/", json.dumps(body()), content_type="application/json")
    assert answer.status_code == 400 and cause in answer.data["detail"]


def test_a_costly_option_in_a_form_is_refused(api):
    given = {"table": "slopes", "file": upload_of("code\nA\n"), "mapping": json.dumps([[]] * 100_000)}
    assert "200000" in api.post("/api/v1/imports/", given, format="multipart").data["mapping"][0]


def test_a_copy_of_a_stream_is_closed_before_it_is_read():
    with temporary_copy(io.BytesIO(b"code")) as path:
        open_files = {Path(file.path) for file in psutil.Process().open_files()}
        assert path.resolve() not in open_files and path.read_bytes() == b"code"
    assert not path.exists()
