"""Beat and the workers each leave a sign of life in the database, where the web server looks for it."""

import time
from collections.abc import Callable
from contextlib import suppress
from threading import Thread, current_thread

from celery import signals
from celery.worker.consumer import Consumer
from django.conf import settings
from django.db import Error as DatabaseFault
from django.db import connection
from django.utils import timezone

from slopeasset.common.task_queue import LONG_QUEUE, PROMPT_QUEUE, app
from slopeasset.operations.models import Pulse

WORKER_OF_QUEUE = {PROMPT_QUEUE: Pulse.Part.PROMPT_WORKER, LONG_QUEUE: Pulse.Part.LONG_WORKER}
SECONDS_APART = settings.LEASE_SECONDS / 4
SILENT_AFTER_SECONDS = 10 * SECONDS_APART


@app.task
def note_pulse(part: str) -> None:
    pulse = Pulse(part=part, at=timezone.now())
    Pulse.objects.bulk_create([pulse], update_conflicts=True, unique_fields=["part"], update_fields=["at"])


def keep_pulse(part: Pulse.Part, is_alive: Callable[[], bool]) -> None:
    """From a thread, so that a worker which is busy with a long job is not taken for dead."""

    def repeat() -> None:
        while is_alive():
            # A database that cannot be written is reported by the web server. The next pulse tries again.
            with suppress(DatabaseFault):
                note_pulse.run(part)
            connection.close()
            time.sleep(SECONDS_APART)

    Thread(target=repeat, name=f"pulse-{part}", daemon=True).start()


@signals.beat_init.connect
def _beat_started(**signal: object) -> None:
    keep_pulse(Pulse.Part.BEAT, current_thread().is_alive)


@signals.worker_ready.connect
def _worker_started(sender: Consumer, **signal: object) -> None:
    for queue in WORKER_OF_QUEUE.keys() & sender.app.amqp.queues.consume_from.keys():
        keep_pulse(WORKER_OF_QUEUE[queue], current_thread().is_alive)


app.add_periodic_task(SECONDS_APART, note_pulse.s(Pulse.Part.PERIODIC_TASKS.value), name="note-pulse")
