"""The `slopeasset` command, which is also `manage.py`."""

import atexit
import gc
import os
import sys
from importlib.metadata import version
from io import TextIOWrapper

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from platformdirs import user_data_dir

from slopeasset.common.call_stack import call_with_room

# Written out, so that it needs no settings and loads no command. A test checks that none is missing.
HELP = """\
Usage: slopeasset COMMAND [OPTIONS]

Set up and run
  demo                   Build a simulated network, and serve it
  migrate                Create the database, or bring it up to date
  createsuperuser        Add an administrator
  create_token           Print a new API token
  serve                  Serve the site, with its tasks and their schedule
  backup                 Copy the database, photos and models into one file
  restore                Restore a backup
  set_time_zone          Print or change the time zone that is kept with the data

Import a table
  sample_ledger          Print a small ledger of made-up slopes, to try an import on
  import_slopes          Add or update slopes
  import_stretches       Add or update stretches of road
  import_inspections     Add inspections
  import_assessments     Add engineers' assessments
  import_failures        Add slope failures
  import_instruments     Add or update rain gauges and instruments
  import_readings        Add readings, and check them for alarms
  import_rain_forecasts  Add forecast rain
  import_checklist       Make a draft rule set with a changed checklist
  import_cases           Add cases to train on
  undo_import            List the latest imports, or undo one

Score and plan
  score                  Score every slope, as the nightly task does
  assess                 Print the stability of a file's slopes or sections
  replay_readings        Print the warnings and alarms that past readings would have raised
  fit_rain_triggers      Fit rain triggers to past rain and failures
  backtest               Print the list as it stood on a past date, and what failed later
  plan                   Print the works that remove the most risk within a budget
  forecast               Print what the network would come to at each yearly budget
  train                  Train models
  evaluate               Compare methods on the stored cases

Export
  export_slopes          Write the register
  export_stretches       Write the stretches of road
  export_failures        Write the failures
  export_inspections     Write the inspections
  export_checklist       Write the checklist
  export_scores          Write every slope's score, worst first

`slopeasset help COMMAND` gives a command's options, and `slopeasset --version` the version.
Django's other commands also run. `slopeasset help --commands` lists them all.
"""


def main() -> None:
    # Results are UTF-8 wherever they go. Windows would write a redirected file in a code page that lacks most letters.
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "slopeasset.project.settings")
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            sys.stdout.write(HELP)
            return
        # Django gives each command a --version, which would print Django's own.
        case arguments if arguments == ["version"] or "--version" in arguments:
            sys.stdout.write(f"slopeasset {version('slopeasset')}\n")
            return
        case ["demo", *_options]:
            # Settings fix the data folder before any command runs.
            os.environ.setdefault("SLOPEASSET_DATA_DIR", user_data_dir("slopeasset-demo"))
    # Otherwise Python spends half a second on its way out collecting memory that the system is about to take back.
    atexit.register(gc.freeze)
    try:
        call_with_room(execute_from_command_line)
    except ImproperlyConfigured as error:
        sys.exit(f"Bad setting: {error}")
