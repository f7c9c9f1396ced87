from django.db import models
from django.utils.translation import gettext_lazy as _


class Pulse(models.Model):
    """When a part of the system last showed that it is alive. Several workers of one queue share a row."""

    class Part(models.TextChoices):
        BEAT = "beat", _("Scheduler (beat)")
        PROMPT_WORKER = "prompt_worker", _("Worker for notices and checks")
        LONG_WORKER = "long_worker", _("Worker for scoring, imports and backups")
        PERIODIC_TASKS = "periodic_tasks", _("Periodic tasks")  # from beat, through the broker, to a worker

    part = models.CharField(max_length=20, primary_key=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"pulse of {self.part}"
