import re
from importlib.metadata import version

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command, get_commands

from slopeasset.project import cli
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


@pytest.mark.parametrize("arguments", [[], ["help"], ["--help"], ["-h"]])
def test_the_help_gives_a_line_to_each_of_our_commands(monkeypatch, capsys, arguments):
    monkeypatch.setattr("sys.argv", ["slopeasset", *arguments])
    cli.main()
    listed = re.findall(r"^  (\w+) +\w", capsys.readouterr().out, re.MULTILINE)
    root = settings.PACKAGE_DIR.parent
    ours = [name for name, app in get_commands().items() if (root / app.replace(".", "/")).is_dir()]
    assert sorted(listed) == sorted([*ours, "migrate", "createsuperuser"])


def test_the_version_is_ours_and_djangos_commands_can_still_be_found(installation):
    for command in ([], ["score"], ["migrate"]):
        assert installation.run(*command, "--version").stdout == f"slopeasset {version('slopeasset')}\n"
    assert "changepassword" in installation.run("help", "--commands").stdout.split()
