"""What workers and beat load: `celery -A slopeasset`."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "slopeasset.project.settings")

from slopeasset.common.task_queue import app  # it reads the settings

__all__ = ["app"]
