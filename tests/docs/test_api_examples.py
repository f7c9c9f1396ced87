import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import require
from tests.docs import markdown
from tests.servers import ROOT

SEED = """
User.objects.create_user("engineer", role="engineer", all_districts=True)
Instrument.objects.create(code="D-1", kind="displacement", slope=Slope.objects.create(code="N-1"))
"""


@pytest.mark.servers
def test_the_examples_of_the_api_work_as_written(installation):
    installation.start_migrated()
    installation.python(SEED)
    (installation.folder / "ledger.csv").write_text("Ref,height\nN-2,12\n")
    script = "".join(markdown.shell_blocks(markdown.DOCS / "api.md"))
    script = script.replace("http://127.0.0.1:8000", installation.serve())
    one_answer_a_line = f'curl() {{ {require("curl")} --silent --fail-with-body --noproxy "*" "$@"; echo; }}\n'
    activated = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}

    shown = subprocess.check_output(
        ["bash", "-ec", one_answer_a_line + script], cwd=installation.folder, env=installation.env | activated
    )

    scores, readings, _import = map(json.loads, shown.splitlines())
    assert (scores["results"], readings["created"]) == ([], 1)
    assert installation.rows("SELECT height FROM slopes_slope WHERE code = 'N-2'") == [(12,)]
