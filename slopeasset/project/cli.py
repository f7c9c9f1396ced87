"""The `slopeasset` command, which is also `manage.py`."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from platformdirs import user_data_dir


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "slopeasset.project.settings")
    if sys.argv[1:2] == ["demo"]:
        # Settings fix the data folder before any command runs.
        os.environ.setdefault("SLOPEASSET_DATA_DIR", user_data_dir("slopeasset-demo"))
    try:
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(f"Bad setting: {error}")
