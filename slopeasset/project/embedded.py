"""Celery's own workers and beat, as threads of the serving process, for when there is no broker."""

from threading import Thread

from celery.beat import EmbeddedService

from slopeasset.common.task_queue import LONG_QUEUE, PROMPT_QUEUE, app, create_app
from slopeasset.operations.pulses import WORKER_OF_QUEUE, keep_pulse


def start_workers_and_beat() -> None:
    app.conf.task_always_eager = False
    app.set_default()
    app.loader.import_default_modules()
    for queue in (PROMPT_QUEUE, LONG_QUEUE):
        # A worker's choice of queues is kept on its app, so each needs an app of its own.
        worker = create_app(set_as_current=False).WorkController(
            hostname=queue,
            queues=[queue],
            pool_cls="solo",
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        thread = Thread(target=worker.start, name=f"worker-{queue}", daemon=True)
        thread.start()
        keep_pulse(WORKER_OF_QUEUE[queue], thread.is_alive)
    EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler).start()
