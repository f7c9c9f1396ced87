"""Each kind of request has threads of its own, so that those which wait or work long hold up only their own kind."""

import re
from enum import Enum, auto

from waitress.channel import HTTPChannel
from waitress.task import ThreadedTaskDispatcher


class Lane(Enum):
    HEALTH = auto()
    READS = auto()
    LOGGERS = auto()
    FIELD = auto()
    OTHER_WRITES = auto()
    LONG_WORK = auto()


# Each thread keeps a connection to the database. More for long work would only share the one interpreter.
THREADS = {Lane.HEALTH: 1, Lane.READS: 8, Lane.LOGGERS: 3, Lane.FIELD: 4, Lane.OTHER_WRITES: 4, Lane.LONG_WORK: 2}
OF_PROGRAMMES = re.compile(r"/admin/maintenance/programme/(plan|accept|csv)/|/api/v1/programmes/")
OF_THE_FIELD = re.compile(r"/api/v1/(inspections|inspections/bulk|urgent-reports|failures|photos|new-slopes)/")


def lane_of(method: str, path: str) -> Lane:
    if path == "/healthz":
        return Lane.HEALTH
    if OF_PROGRAMMES.match(path):
        return Lane.LONG_WORK
    if method in ("GET", "HEAD"):
        return Lane.READS
    if path == "/api/v1/readings/":
        return Lane.LOGGERS
    return Lane.FIELD if OF_THE_FIELD.fullmatch(path) else Lane.OTHER_WRITES


class Lanes:
    """Takes the place of waitress's one pool. A request that is waiting for its turn holds no thread."""

    def __init__(self) -> None:
        self._pools = {lane: ThreadedTaskDispatcher() for lane in Lane}
        for lane, pool in self._pools.items():
            pool.set_thread_count(THREADS[lane])

    def add_task(self, channel: HTTPChannel) -> None:
        request = channel.requests[0]
        # One that could not be parsed may have no path. Waitress answers it with an error.
        lane = Lane.READS if request.error else lane_of(request.command, request.path)
        self._pools[lane].add_task(channel)

    def shutdown(self) -> None:
        for pool in self._pools.values():
            pool.shutdown()
