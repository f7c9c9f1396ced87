import pytest
from django.core.management import CommandError, call_command

from slopes.models import Slope


def test_the_demo_refuses_real_data(slope):
    with pytest.raises(CommandError, match="holds real data"):
        call_command("demo", "--no-serve")
    assert Slope.objects.count() == 1


@pytest.mark.parametrize(
    ("settings_given", "advice"),
    [
        ({}, "slopeasset migrate"),
        ({"SLOPEASSET_TIME_ZONE": "Beijing"}, "Asia/Shanghai"),
        ({"SLOPEASSET_NIGHTLY_AT": "2am"}, "02:00"),
    ],
)
def test_a_bad_start_names_the_fix(installation, settings_given, advice):
    installation.env |= settings_given
    result = installation.run("score", check=False)
    assert result.returncode and advice in result.stderr and "Traceback" not in result.stderr


def test_starting_loads_no_heavy_library(installation):
    heavy = {"pandas", "numba", "sklearn", "xgboost", "scipy", "matplotlib", "pyproj"}
    assert installation.python(f"import sys, slopeasset.project.urls; print({heavy} & sys.modules.keys())") == "set()"
