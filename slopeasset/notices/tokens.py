"""Telling people of a token in use that will soon stop, and of one that is refused and still calls."""

from collections.abc import Callable
from datetime import timedelta
from typing import TYPE_CHECKING

from django.utils import timezone

from slopeasset.accounts.access import ADMINISTRATORS_ONLY
from slopeasset.accounts.models import Token, User
from slopeasset.common.task_queue import app
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice

if TYPE_CHECKING:
    from prometheus_client import Gauge

DAYS_BEFORE_EXPIRY = (30, 7, 1)
DAYS_BEFORE_PAUSE = (7, 1)  # a sign-in is all that it takes
STILL_NEWS = timedelta(days=7)


@app.task
def warn_of_tokens() -> None:
    tokens = Token.objects.select_related("user")
    for token in tokens.in_use():
        _warn_if_stopping(token)
    for token in tokens.refused_within(STILL_NEWS):
        day = timezone.localdate(token.last_refused_at)
        # Lost readings are told of each day, and anything else each week.
        occasion = day if token.sends_readings else day - timedelta(days=day.weekday())
        _tell(Notice.Kind.TOKEN_REFUSED, token, str(occasion), date=str(day))


def measure_tokens(gauge: Callable[..., "Gauge"]) -> None:
    """`gauge` makes one from a name, a description and the names of its labels."""
    left = gauge("token_seconds_left", "Time until each token in use expires or is paused.", "id", "holder")
    for token in Token.objects.in_use().select_related("user"):
        left.labels(token.pk, token.user.username).set((token.stops_at - timezone.now()).total_seconds())
    refused = Token.objects.refused_within(timedelta(days=1))
    gauge("tokens_refused", "Refused tokens that were still calling in the last day.").set(refused.count())


def _warn_if_stopping(token: Token) -> None:
    left, day = token.stops_at - timezone.now(), str(timezone.localdate(token.stops_at))
    expires = token.stops_at == token.expires_at
    stages = DAYS_BEFORE_EXPIRY if expires else DAYS_BEFORE_PAUSE
    if reached := [days for days in stages if timedelta() < left <= timedelta(days=days)]:
        when = {"expires_on": day} if expires else {"paused_on": day}
        _tell(Notice.Kind.TOKEN_EXPIRING, token, f"{day}:{min(reached)}", **when)


def _tell(kind: Notice.Kind, token: Token, occasion: str, **when: str) -> None:
    """Readings concern the districts' engineers and managers. Another token concerns its user, and administrators."""
    event, holder = f"{token.pk}:{occasion}", token.user
    if Notice.objects.filter(key=f"{kind}:{event}").exists():
        return  # as for most, on most passes, and `notify` would wait for SQLite's one writer to find that out
    values: dict[str, object] = {"token": str(token), "holder": str(holder), **when}
    if token.sends_readings:
        values["sender"] = str(token)
    else:
        values["to"] = [holder.pk, *User.with_role(ADMINISTRATORS_ONLY).values_list("pk", flat=True)]
    if holder.is_logger:
        values["logger"] = str(holder)
    homes = holder.instruments.values_list("slope__district", "district")
    districts = [*holder.district_ids, *(of_slope or own for of_slope, own in homes)]
    notify(kind, event, None, districts, **values)


app.add_periodic_task(300, warn_of_tokens.s(), name="warn-of-tokens")
