"""What one person finds on their lists."""

from typing import NamedTuple

from maintenance.choices import Whose
from maintenance.models import WorkOrder
from maintenance.services.agenda import Stop, my_visits
from slopeasset.accounts.access import FIELD_STAFF, visible
from slopeasset.accounts.models import User
from slopes.models import Slope


class Work(NamedTuple):
    stops: list[Stop]
    orders: list[WorkOrder]


def whole_list(user: User) -> Work:
    """All that the user is to do, with no pages. Somebody who cannot do work has none."""
    if not user.has_role(FIELD_STAFF):
        return Work([], [])
    orders = visible(WorkOrder.objects.held(Whose.MINE, user), user).order_by("deadline", "pk")
    return Work(my_visits(user, Slope.objects.count()), list(orders))
