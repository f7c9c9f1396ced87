"""The Celery app. With no broker set, a task runs where it is called, or inside `slopeasset serve`."""

import logging

from celery import Celery, Task
from django.conf import settings
from django.db import transaction
from kombu.exceptions import OperationalError

logger = logging.getLogger(__name__)

# Slow work has a queue of its own, so that it never holds up a notice or an alarm.
PROMPT_QUEUE = "prompt"
LONG_QUEUE = "long"


def create_app(**options: object) -> Celery:
    created = Celery("slopeasset", **options)
    created.conf.update(
        broker_url=settings.REDIS_URL or "memory://localhost/",
        broker_transport_options={"socket_connect_timeout": 2} if settings.REDIS_URL else {"polling_interval": 0.1},
        task_always_eager=not settings.REDIS_URL,
        task_default_queue=PROMPT_QUEUE,
        task_queues={queue: {"exchange": queue, "routing_key": queue} for queue in (PROMPT_QUEUE, LONG_QUEUE)},
        imports=settings.TASK_MODULES,
        task_routes=dict.fromkeys(settings.LONG_TASKS, {"queue": LONG_QUEUE}),
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        timezone=settings.TIME_ZONE,
        # The database knows which nights were missed, so beat needs no file of its own.
        beat_scheduler="celery.beat:Scheduler",
    )
    return created


app = create_app()


def enqueue(task: Task, *arguments: object) -> None:
    """Queue a task after the commit. Its work must be a stored row that a periodic task also finds."""

    def send() -> None:
        try:
            task.delay(*arguments)
        except OperationalError as error:
            logger.warning("The broker is down, so %s will be started later: %s", task.name, error)

    transaction.on_commit(send)
