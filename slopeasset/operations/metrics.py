from collections.abc import Callable

from django.conf import settings
from prometheus_client import Gauge

from slopeasset.common.clock import seconds_since
from slopeasset.common.disk import Space, data_space
from slopeasset.operations.models import Pulse
from slopeasset.operations.status import SystemStatus


def measure_system(gauge: Callable[..., Gauge]) -> None:
    """`gauge` makes one from a name, a description and the names of its labels."""
    status = SystemStatus()
    wrong = gauge("trouble", "1 for each part that the status page shows as wrong.", "part")
    for finding in status.findings:
        wrong.labels(finding.part).set(finding.is_wrong)
    free = gauge("disk_free_bytes", "Free space on the disk of each folder.", "folder")
    free.labels("data").set(data_space().free)
    free.labels("backups").set(Space.at(settings.BACKUP_DIR).free)
    ages = gauge("last_heard_age_seconds", "Time since beat, each kind of worker, or a periodic task ran.", "part")
    for part in Pulse.Part.values:
        ages.labels(part).set(seconds_since(status.pulses.get(part)))
    gauge("last_backup_age_seconds", "Time since the last scheduled backup.").set(seconds_since(status.backed_up_at))
