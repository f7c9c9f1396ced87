import shlex
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import call_command

from monitoring.models import Instrument
from monitoring.services.series import moment, read_series
from slopeasset.common import commands
from tests.monitoring.records import make_instrument

FILES = Path(__file__).parent / "files"


@pytest.fixture
def instruments(slope, north, settings):
    settings.TIME_ZONE = "UTC"
    make_instrument("D-1", "displacement", slope=slope, alarm=50)
    make_instrument("D-2", "displacement", slope=slope)
    make_instrument("W-1", "water_level", slope=slope)
    make_instrument("RG-1", "rain", longitude=110.2, latitude=30.95, district=north)


@pytest.fixture
def run(db, tmp_path, monkeypatch):
    """Run a command on a file's text, or on the file of that number. It returns all that was printed."""
    monkeypatch.setattr(commands, "require_migrated_database", lambda: None)  # it would take most of the time

    def run(command, content, options=""):
        if content.isdigit():
            [path] = FILES.glob(f"{content}_*")
        else:
            (path := tmp_path / "table.csv").write_text(content)
        output = StringIO()
        call_command(command, str(path), *shlex.split(options), stdout=output, stderr=output)
        return output.getvalue()

    return run


@pytest.fixture
def load(run, instruments):
    return lambda content, options="": run("import_readings", content, options)


def readings():
    """Each instrument's values, by their time in UTC."""
    series = {one.code: read_series(one.pk) for one in Instrument.objects.all()}
    return {
        code: {f"{moment(time):%m-%d %H:%M}": value for time, value in zip(times, values.tolist(), strict=True)}
        for code, (times, values) in series.items()
        if len(times)
    }


def values_of(code):
    return list(readings().get(code, {}).values())
