"""Saving, changing and withdrawing a programme, and telling those who share it."""

from collections.abc import Sequence
from decimal import Decimal
from uuid import uuid4

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from maintenance.choices import ProgrammeNews
from maintenance.models import MultiYearProgramme
from maintenance.models.multi_year import MOST_YEARS
from slopeasset.accounts.access import MANAGERS, visible
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.common.jobs import start_job
from slopeasset.common.models import Job
from slopeasset.notices.delivery import notify
from slopeasset.notices.models import Notice
from slopes.models import Slope

MOST_MUST_DO = 1000
MustDo = tuple[str, int | None]  # a slope's code, and the year by which it must be done


@transaction.atomic
def save(
    programme: MultiYearProgramme,
    user: User,
    version: int | None = None,
    budgets: Sequence[Decimal] | None = None,
    must_do: Sequence[MustDo] | None = None,
    **fields: object,
) -> MultiYearProgramme:
    """Store a new programme, or what is given of a stored one, and have it planned. `version` is the one last seen."""
    is_new = programme.pk is None
    if is_new:
        programme.made_by = user
    else:
        lock_standing(programme, version)
    fixed = _fixed_part(programme)
    for name, value in fields.items():
        setattr(programme, name, value)
    if budgets is not None:
        programme.budgets = [f"{budget:.2f}" for budget in budgets]
    if _fixed_part(programme) != fixed:
        raise ValidationError(_("Once a year is accepted, the area and the budgets up to that year cannot change."))
    _check(programme, user)
    if must_do is not None:
        programme.must_do = _by_id(programme, must_do)
    _start_planning(programme, user)
    tell(programme, ProgrammeNews.SAVED if is_new else ProgrammeNews.CHANGED, user)
    return programme


@transaction.atomic
def plan_again(programme: MultiYearProgramme, user: User) -> None:
    lock_standing(programme)
    _start_planning(programme, user)


@transaction.atomic
def set_withdrawn(programme: MultiYearProgramme, user: User, is_withdrawn: bool) -> None:
    """Withdraw it, or bring it back. The orders of its accepted years stay as they are."""
    if programme.lock().is_withdrawn != is_withdrawn:
        programme.is_withdrawn = is_withdrawn
        programme.save()
        tell(programme, ProgrammeNews.WITHDRAWN if is_withdrawn else ProgrammeNews.BROUGHT_BACK, user)


def lock_standing(programme: MultiYearProgramme, version: int | None = None) -> None:
    if programme.lock().is_withdrawn:
        raise ValidationError(_("This programme is withdrawn."))
    if version is not None and version != programme.version:
        raise ValidationError(_("This programme was changed or planned again after you opened it. Open it again."))


def must_do_seen_by(programme: MultiYearProgramme, user: User) -> list[MustDo]:
    """Without any slope that has since been retired or has left the area."""
    by_year = dict(programme.must_do)
    slopes = visible(programme.slopes, user).filter(pk__in=among(by_year)).order_by("code")
    return [(code, by_year[pk]) for pk, code in slopes.values_list("pk", "code")]


def tell(programme: MultiYearProgramme, news: ProgrammeNews, person: User, year: int | None = None) -> None:
    """It goes to the programme's maker, and to the managers who can open it. It holds no sums."""
    people = User.with_role(MANAGERS) | User.objects.filter(pk=programme.made_by_id, is_active=True)
    to = [one.pk for one in people.exclude(pk=person.pk) if one.works_in(programme.district_id)]
    facts = {"programme": programme.pk, "name": programme.name, "person": str(person), "year": year}
    notify(Notice.Kind.PROGRAMME, uuid4(), None, [programme.district_id], to=to, news=news.value, **facts)


def plan_in_job(job: Job, programme_id: int, version: int) -> str:
    from maintenance.services.multi_year.planning import plan_version  # late, as it loads the solver

    plan_version(job, programme_id, version)
    return MultiYearProgramme(pk=programme_id).get_absolute_url()


def _start_planning(programme: MultiYearProgramme, user: User) -> None:
    programme.version += 1
    programme.planned_at = None
    programme.save()
    programme.items.exclude(year__lte=programme.last_fixed_year).delete()
    title = gettext_noop("Plan a programme of several years")
    programme.job = start_job(title, "plan_years", user, programme_id=programme.pk, version=programme.version)
    MultiYearProgramme.objects.filter(pk=programme.pk).update(job=programme.job)


def _fixed_part(programme: MultiYearProgramme) -> tuple[object, ...]:
    if not (last := programme.pk and programme.last_fixed_year):
        return ()
    budgets = {year: budget for year, budget in programme.budget_by_year.items() if year <= last}
    return programme.district_id, programme.route_id, budgets


def _check(programme: MultiYearProgramme, user: User) -> None:
    if not user.works_in(programme.district_id):
        raise ValidationError(_("Choose one of your districts."))
    if not 1 <= len(programme.budgets) <= MOST_YEARS:
        raise ValidationError(_("Give a budget for each of 1 to %(most)s years.") % {"most": MOST_YEARS})
    this_year = timezone.localdate().year
    is_kept = MultiYearProgramme.objects.filter(pk=programme.pk, first_year=programme.first_year).exists()
    if not is_kept and not this_year <= programme.first_year <= this_year + MOST_YEARS:
        years = {"first": this_year, "last": this_year + MOST_YEARS}
        raise ValidationError(_("The first year must be from %(first)s to %(last)s.") % years)


def _by_id(programme: MultiYearProgramme, must_do: Sequence[MustDo]) -> list[tuple[int, int | None]]:
    if len(must_do) > MOST_MUST_DO:
        raise ValidationError(_("Choose at most %(most)s slopes at a time.") % {"most": f"{MOST_MUST_DO:,}"})
    by_year = dict(must_do)
    slopes: dict[str, Slope] = programme.slopes.only("code").in_bulk(by_year, field_name="code")
    for code, year in by_year.items():
        if code not in slopes:
            raise ValidationError(_("There is no slope “%(code)s” in this programme's area.") % {"code": code[:100]})
        if year is not None and year not in programme.budget_by_year:
            raise ValidationError(_("%(year)s is not a year of this programme.") % {"year": year})
    return [(slopes[code].pk, year) for code, year in by_year.items()]
