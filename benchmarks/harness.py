"""What the benchmarks share: a scratch installation, and steps that each run in a process of their own."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from tests.servers import Installation, Postgres

DATABASES = ["sqlite", "postgresql"]


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def cpu_seconds() -> float:
    """Those of this process, and of the database's process that serves it."""
    from django.db import connection

    if connection.vendor == "sqlite":
        return time.process_time()
    nanoseconds = Path(f"/proc/{connection.connection.info.backend_pid}/schedstat").read_text().split()[0]
    return time.process_time() + int(nanoseconds) / 1e9


@contextmanager
def scratch_installation(database: str) -> Iterator[Installation]:
    with ExitStack() as stack:
        installation = stack.enter_context(Installation(stack.enter_context(tempfile.TemporaryDirectory())))
        if database == "postgresql":
            installation.env["DATABASE_URL"] = stack.enter_context(Postgres(durable=True)).new_database()
        installation.run("migrate")
        yield installation


def step_in(module: str, installation: Installation, call: str) -> Any:
    """What a call to one of the module's functions returns."""
    return json.loads(installation.python(f"import json; from {module} import *; print(json.dumps({call}))"))


def without_rescoring() -> None:
    from scoring.tasks import rescore
    from slopes.signals import slopes_changed

    slopes_changed.disconnect(rescore)
