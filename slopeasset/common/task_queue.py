"""The Celery app. With no broker set, a task runs where it is called, or inside `slopeasset serve`."""

import logging
from contextvars import ContextVar

from celery import Celery, Task
from django.conf import settings
from django.db import transaction
from kombu.exceptions import OperationalError

from slopeasset.common.call_stack import call_with_room
from slopeasset.common.outages import Outage

logger = logging.getLogger(__name__)

# Slow work has a queue of its own, so that it never holds up a notice or an alarm.
PROMPT_QUEUE = "prompt"
LONG_QUEUE = "long"
REDIS_OPTIONS = {
    # A Redis that hangs keeps its connections open, so only a timeout ends the wait. A sender does not try twice.
    "socket_connect_timeout": 2,
    "socket_timeout": 2,
    "max_retries": 0,
    # If an acknowledgement times out, Kombu never frees the worker's slot, and the worker lives on but takes no tasks.
    # We need none, since a lost message only delays its work.
    "ack_emulation": False,
}
_broker_down = Outage(seconds=10)
HeldTasks = list[tuple[str, tuple[object, ...]]]  # each task's name and arguments
_held: ContextVar[HeldTasks | None] = ContextVar("held tasks", default=None)


class TaskWithRoom(Task):
    def __call__(self, *args: object, **kwargs: object) -> object:
        return call_with_room(self.run, *args, **kwargs)


def create_app(**options: object) -> Celery:
    created = Celery("slopeasset", task_cls=TaskWithRoom, **options)
    created.conf.update(
        broker_url=settings.REDIS_URL or "memory://localhost/",
        broker_transport_options=REDIS_OPTIONS if settings.REDIS_URL else {"polling_interval": 0.1},
        broker_connection_max_retries=None,  # workers and beat wait for it, however long it is away
        task_always_eager=not settings.REDIS_URL,
        task_default_queue=PROMPT_QUEUE,
        task_queues={queue: {"exchange": queue, "routing_key": queue} for queue in (PROMPT_QUEUE, LONG_QUEUE)},
        imports=settings.TASK_MODULES,
        task_routes=dict.fromkeys(settings.LONG_TASKS, {"queue": LONG_QUEUE}),
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        beat_scheduler="slopeasset.common.schedule:RestartingScheduler",
    )
    return created


app = create_app()


def is_worker() -> bool:
    """Whether a task that is running came from a queue. If not, it runs where it was called, as in a command."""
    return not app.conf.task_always_eager


def broker_takes_tasks() -> bool:
    """Declaring a queue again changes nothing. But it is a write, which a replica left by a failover refuses."""
    if _broker_down.is_recent:
        return False
    with app.connection_for_write() as broker:
        try:
            app.amqp.queues[PROMPT_QUEUE].declare(channel=broker.default_channel)
        except (OperationalError, *broker.connection_errors, *broker.channel_errors) as error:
            _broker_down.note()
            logger.warning("The broker takes no tasks: %s", error)
            return False
    return True


def hold_tasks() -> HeldTasks:
    """From now on, list tasks instead of queueing them. A child of `serve` cannot reach the queues in its memory."""
    held: HeldTasks = []
    _held.set(held)
    return held


def enqueue(task: Task, *arguments: object) -> None:
    """Queue a task after the commit. Its work must be a stored row that a periodic task also finds."""

    def send() -> None:
        if (held := _held.get()) is not None:
            held.append((task.name, arguments))
            return
        if _broker_down.is_recent:
            return
        try:
            task.delay(*arguments)
        except OperationalError as error:
            _broker_down.note()
            logger.warning("The broker is down, so %s will be started later: %s", task.name, error)

    transaction.on_commit(send)
