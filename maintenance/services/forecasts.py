"""Asking for a forecast of yearly budgets, which is made in the background."""

from collections.abc import Collection, Sequence
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from maintenance.models import Forecast
from maintenance.models.measures import MOST_MONEY
from maintenance.services import selection
from slopeasset.accounts.models import User
from slopeasset.common.jobs import start_job
from slopeasset.common.models import Job
from slopes.models import District, Route

MOST_YEARS, USUAL_YEARS, MOST_BUDGETS = 30, 10, 20
DISCOUNT, MOST_DISCOUNT = 4.0, 20  # per cent a year. The first is ours


def check(budgets: Collection[Decimal], years: int, hold_steady: bool, discount: float) -> None:
    if not 1 <= years <= MOST_YEARS:
        raise ValidationError(_("Give from 1 to %(most)s years.") % {"most": MOST_YEARS})
    if not budgets and not hold_steady:
        raise ValidationError(_("Give a budget, or ask for the one that holds the network steady."))
    if len(budgets) > MOST_BUDGETS:
        raise ValidationError(_("Give at most %(most)s budgets.") % {"most": MOST_BUDGETS})
    if not all(budget.is_finite() and 0 <= budget <= MOST_MONEY for budget in budgets):
        raise ValidationError(_("The budget must be from 0 to %(most)s.") % {"most": f"{MOST_MONEY:,}"})
    if not 0 <= discount <= MOST_DISCOUNT:
        raise ValidationError(_("The discount rate must be from 0 to %(most)s per cent.") % {"most": MOST_DISCOUNT})


def start_forecast(
    user: User,
    budgets: Sequence[Decimal] = (),
    years: int = USUAL_YEARS,
    hold_steady: bool = False,
    discount: float = DISCOUNT,
    district: District | None = None,
    route: Route | None = None,
) -> Job:
    check(budgets, years, hold_steady, discount)
    return start_job(
        gettext_noop("Compare budgets"),
        "forecast",
        user,
        budgets=sorted(set(map(float, budgets))),
        years=years,
        hold_steady=hold_steady,
        discount=discount,
        district_id=district and district.pk,
        route_id=route and route.pk,
    )


def forecast_in_job(
    job: Job,
    budgets: list[float],
    years: int,
    hold_steady: bool = False,
    discount: float = DISCOUNT,
    district_id: int | None = None,
    route_id: int | None = None,
) -> str:
    from maintenance.services.scenarios import forecast  # late, as it loads the solver

    assert job.user
    district = District.objects.get(pk=district_id) if district_id else None
    route = Route.objects.get(pk=route_id) if route_id else None
    results = forecast(selection.in_area(job.user, district, route), budgets, years, hold_steady, discount, job.report)
    districts = [district] if district else [] if job.user.sees_all_districts else job.user.districts.all()
    asked = {"budgets": budgets, "years": years, "hold_steady": hold_steady, "discount": discount}
    return Forecast.objects.create(
        user=job.user,
        district=", ".join(map(str, districts)),
        route=str(route or ""),
        asked=asked | {"district": district_id, "route": route_id},
        results=results,
    ).get_absolute_url()
