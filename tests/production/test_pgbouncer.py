"""The product behind a connection pooler in transaction mode."""

import pytest

from tests.conftest import require
from tests.servers import PgBouncer

pytestmark = [pytest.mark.servers, pytest.mark.any_database]

STORY = """
import tracemalloc
from pathlib import Path
from django.core.management import call_command
from django.db import connection
from slopes.models import Slope

folder = Path({folder!r})
(folder / "in.csv").write_text("code,owner\\n" + "".join(f"S{{number}},County\\n" for number in range(30)))
for _time in range(2):
    call_command("import_slopes", folder / "in.csv")
call_command("backup", folder / "backup.zip")
for name in ("slopes.csv", "slopes.xlsx", "slopes.geojson"):
    call_command("export_slopes", folder / name)
call_command("export_scores", folder / "scores.csv")

tracemalloc.start()
wide = Slope.objects.extra(select=dict(wide="repeat('x', 1000) || generate_series(1, 2000)")).values_list("wide")
rows = sum(1 for _row in wide.iterator())
print(rows, tracemalloc.get_traced_memory()[1] // 1_000_000, connection.in_atomic_block)
"""


def test_imports_exports_and_backups_work_and_long_results_are_not_held_in_memory(installation, postgres, tmp_path):
    require("pgbouncer")
    installation.start_migrated(postgres)
    with PgBouncer(postgres) as pooler:
        installation.env["DATABASE_URL"] = pooler.url(installation.env["DATABASE_URL"])
        rows, megabytes, in_transaction = installation.python(STORY.format(folder=str(tmp_path))).split()[-3:]
    assert (rows, in_transaction) == ("60000", "False") and int(megabytes) < 20  # of 60 MB
    assert (tmp_path / "slopes.csv").read_text().count("County") == 30
    assert len((tmp_path / "scores.csv").read_text().splitlines()) == 31
    assert (tmp_path / "backup.zip").stat().st_size
