"""The phone pages on which a contractor, or any other owner, starts their orders and reports them done."""

from uuid import uuid4

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from maintenance.models import OwnOrder
from maintenance.services import acceptance
from slopeasset.accounts.access import require, user_of, visible

PAGE_SIZE = 50


def _own(request: HttpRequest) -> QuerySet[OwnOrder]:
    require(request.user, "view", OwnOrder)
    # An administrator could see everybody's.
    return visible(OwnOrder.objects.for_owner(), request.user).filter(owner=user_of(request))


@require_safe
@never_cache
def order_list(request: HttpRequest) -> HttpResponse:
    own, shows_closed = _own(request), "closed" in request.GET
    if shows_closed:
        own = own.exclude(status__in=OwnOrder.UNFINISHED).order_by("-closed_at", "-pk")
    else:
        own = own.filter(status__in=OwnOrder.UNFINISHED)
    page = Paginator(own, PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "maintenance/own/list.html", {"page": page, "shows_closed": shows_closed})


@require_safe
@never_cache
def order_page(request: HttpRequest, pk: int) -> HttpResponse:
    context = {
        "order": get_object_or_404(_own(request), pk=pk),
        "report_id": uuid4(),
        "today": timezone.localdate(),
        "most_photos": acceptance.MOST_PHOTOS,
    }
    return render(request, "maintenance/own/order.html", context)


@require_POST
def start(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        acceptance.start_own(get_object_or_404(_own(request), pk=pk), user_of(request))
    except ValidationError as refusal:
        messages.error(request, " ".join(refusal.messages))
    return redirect("own_orders:order", pk)


app_name = "own_orders"
urlpatterns = [
    path("", order_list, name="list"),
    path("<int:pk>/", order_page, name="order"),
    path("<int:pk>/start/", start, name="start"),
]
