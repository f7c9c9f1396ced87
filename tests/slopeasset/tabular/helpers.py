import io

import openpyxl
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse


def workbook(*rows, formats=None, merged=(), **other_sheets):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, code in (formats or {}).items():
        book.active[cell].number_format = code
    for area in merged:
        book.active.merge_cells(area)
    for name, other_rows in other_sheets.items():
        sheet = book.create_sheet(name)
        for row in other_rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def sheet_rows(data, index=0):
    return list(openpyxl.load_workbook(io.BytesIO(data)).worksheets[index].values)


def counts(report):
    assert not report.errors
    return report.new, report.changed, report.unchanged


def places(report):
    return [(problem.row, problem.column, problem.value) for problem in report.errors]


def upload_of(content, name="台账.csv"):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def upload(client, content, table="slopes", name="台账.csv"):
    given = {"table": table, "file": upload_of(content, name)}
    return client.post(reverse("admin:slopeasset_import_add"), given, follow=True)


def submit(client, page, **changes):
    shown = {field.name: field.value() or "" for field in page.context["form"]}
    return client.post(page.context["record"].get_absolute_url(), shown | changes, follow=True)
