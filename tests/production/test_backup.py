import zipfile

import pytest

from tests.servers import Installation

pytestmark = pytest.mark.servers

# Every row of every table, as Django reads it, and every file.
CONTENTS = """
import hashlib, json
from django.apps import apps
from django.conf import settings
for model in apps.get_models(include_auto_created=True):
    rows = sorted(json.dumps(row, default=str, sort_keys=True) for row in model._base_manager.values())
    print(model._meta.label, len(rows), hashlib.sha256(str(rows).encode()).hexdigest())
for file in sorted(path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()):
    print(file.relative_to(settings.MEDIA_ROOT), hashlib.sha256(file.read_bytes()).hexdigest())
"""
AWKWARD_RECORDS = r"""
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
Slope.objects.create(code="边坡\t'1'\\N", name="a\nb", extra={"岩性": [1.5, None]}, outline=None)
default_storage.save("photos/照片.jpg", ContentFile(bytes(range(256))))
"""


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("source"))
    installation.start_migrated()
    installation.run("demo", "--slopes", 60, "--no-serve")
    installation.python(AWKWARD_RECORDS)
    installation.backup = installation.folder / "backup.zip"
    installation.run("backup", installation.backup)
    installation.contents = installation.python(CONTENTS)
    assert "slopes.Slope 61 " in installation.contents and "照片.jpg" in installation.contents
    return installation


def test_a_backup_from_sqlite_restores_whole_into_postgresql_and_back(source, installation, postgres, tmp_path):
    installation.start_migrated(postgres)
    installation.python("Slope.objects.create(code='overwritten')")
    installation.run("restore", source.backup, "--overwrite")
    assert installation.python(CONTENTS) == source.contents
    installation.run("backup", tmp_path / "again.zip")
    # New rows must not be given ids that restored rows have.
    installation.python("Slope.objects.create(code='new')")

    again = Installation(tmp_path / "again")
    assert "time zone" not in again.run("restore", tmp_path / "again.zip").stderr
    assert again.python(CONTENTS) == source.contents


def test_a_backup_that_lacks_a_file_is_written_and_says_so_when_made_and_restored(source, installation, tmp_path):
    installation.run("restore", source.backup)
    [(name,)] = installation.rows("SELECT file FROM scoring_trainedmodel LIMIT 1")
    (installation.folder / "data" / "files" / name).unlink()
    made = installation.run("backup", tmp_path / "short.zip", check=False)
    assert made.returncode and f"lacks 1 of the files that its records name, such as {name}" in made.stderr
    assert name in installation.run("restore", tmp_path / "short.zip", "--overwrite").stderr


def test_restore_refuses_to_overwrite_unasked(source):
    assert "--overwrite" in source.run("restore", source.backup, check=False).stderr


def test_a_damaged_backup_changes_nothing(source, tmp_path):
    with zipfile.ZipFile(source.backup) as whole, zipfile.ZipFile(tmp_path / "short.zip", "w") as short:
        for name in whole.namelist():
            content = whole.read(name)
            short.writestr(name, content.partition(b"\n")[2] if name == "tables/slopes.slope.jsonl" else content)
    refused = source.run("restore", tmp_path / "short.zip", "--overwrite", check=False)
    assert refused.returncode and "nothing was changed" in refused.stderr and "Traceback" not in refused.stderr
    assert source.python(CONTENTS) == source.contents


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backup_taken_while_others_write_is_of_one_moment(database, installation, request, tmp_path):
    installation.start_migrated(request.getfixturevalue("postgres") if database == "postgresql" else None)
    counts = installation.python(f"""
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from slopeasset.backup import write

write_table, number, other = write._write_table, count(), ThreadPoolExecutor(1)

def write_table_then_add_a_route(*arguments):
    table = write_table(*arguments)
    other.submit(Route.objects.create, name=str(next(number))).result(timeout=20)
    return table

write._write_table = write_table_then_add_a_route
tables = write.write_backup(Path({str(tmp_path / "backup.zip")!r}))["tables"]
print(tables["slopes.route"]["rows"], tables["slopeasset.auditentry"]["rows"], Route.objects.count() > 10)
""")
    assert counts == "0 0 True"
