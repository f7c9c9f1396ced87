"""What workers and beat load: `celery -A slopeasset`."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "slopeasset.project.settings")

from slopeasset.common.task_queue import app  # it reads the settings

# Named, not imported: Celery sets Django up first.
app.conf.imports = (
    "slopeasset.common.jobs",
    "slopeasset.notices.delivery",
    "monitoring.tasks",
    "scoring.tasks",
    "maintenance.tasks",
    "desk.tasks",
)
