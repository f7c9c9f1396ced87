"""The demo's example prices, work orders, recurring upkeep, assigned visits, a round and a programme."""

import io
from datetime import timedelta
from decimal import Decimal
from uuid import uuid4

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.utils import timezone
from PIL import Image, ImageDraw

from maintenance.models import Measure, MultiYearProgramme, UpkeepSchedule, Visit, WorkOrder
from maintenance.services import acceptance, ordering, orders, schedules, visit_upkeep, visits
from maintenance.services.multi_year import planning, saving
from scoring.choices import Tier
from scoring.models import Score
from slopeasset.accounts.models import User
from slopes.models import Slope

# Made up, to be of a believable size in yuan: a unit cost and a fixed cost.
EXAMPLE_PRICES = {
    "D1": (60, 1500),
    "D2": (450, 3000),
    "S1": (380, 3000),
    "S2": (45, 2000),
    "S3": (320, 3000),
    "S4": (12, 1000),
    "R1": (1800, 2000),
    "R2": (28_000, 0),
    "R3": (400, 1500),
    "R4": (180_000, 0),
    "R5": (150_000, 0),
    "G1": (25_000, 0),
    "G2": (60_000, 0),
    "G3": (120_000, 0),
    "G4": (45_000, 0),
    "G5": (18_000, 0),
    "G6": (260, 6000),
    "K1": (55_000, 0),
    "K2": (140_000, 0),
    "P1": (350, 4000),
    "P2": (6500, 8000),
    "P3": (320_000, 0),
    "works": (30_000, 0),
    "upkeep": (12_000, 0),
    "drain": (110, 20_000),
    "cut_back": (48, 30_000),
    "unload": (42, 30_000),
    "anchor": (14, 60_000),
    "strengthen": (600_000, 0),
    "shallow": (140, 20_000),
    "rock": (220, 25_000),
    "debris": (180, 4000),
    "failure": (260_000, 0),
    "alarm": (8000, 0),
    "urgent_report": (5000, 0),
}


def set_example_prices() -> None:
    for measure in Measure.objects.filter(need__in=EXAMPLE_PRICES):
        measure.unit_cost, measure.fixed_cost = map(Decimal, EXAMPLE_PRICES[measure.need])
        measure.is_example = True
        measure.save()


def add_works() -> None:
    """Call it once the slopes are scored."""
    manager, engineer, inspector = (User.objects.get(username=name) for name in ("manager", "engineer", "inspector"))
    today = timezone.localdate()
    set_example_prices()

    flagged = list(Score.objects.filter(tier=Tier.MEASURES).values_list("pk", flat=True)[:24])
    if flagged:
        ordering.raise_orders(Score.objects.filter(pk__in=flagged[::4]), engineer)
    for number, order in enumerate(WorkOrder.objects.order_by("pk")):
        if number % 4 == 0:
            orders.start(order)
            orders.amend(order, deadline=today + timedelta(days=4 * number - 6))
        elif number % 4 == 1:
            spent = order.estimated_cost and round(order.estimated_cost * Decimal("1.08"), 2)
            orders.finish(order, actual_cost=spent, notes="Simulated.")

    doubtful = list(Score.objects.filter(tier=Tier.ASSESSMENT).values_list("pk", flat=True)[:12])
    if doubtful:
        ordering.raise_orders(Score.objects.filter(pk__in=doubtful[::3]), engineer)

    _add_upkeep()

    first_due = list(Score.objects.order_by("visit_due_on", "code").values_list("pk", flat=True)[:8])
    visits.assign_visits(Score.objects.filter(pk__in=first_due), inspector)

    worst = list(Score.objects.values_list("pk", flat=True)[:40])
    name = "Before the flood season (simulated)"
    called = visits.call_round(Score.objects.filter(pk__in=worst), name, today + timedelta(days=21), manager).round
    # Dated back, so that the inspections of the last weeks count towards it.
    began = timezone.now() - timedelta(days=30)
    Visit.objects.filter(round=called).update(since=timezone.localdate(began), called_at=began)
    called.called_at = began
    called.save()
    visit_upkeep.settle(worst)


@transaction.atomic
def add_programme() -> None:
    """Five years of work, which the engineer has saved and the manager may accept. Call it after the last scoring."""
    this_year = timezone.localdate().year
    budget = Decimal(round(1500 * Slope.objects.count(), -4) or 100_000)
    must_do = Score.objects.filter(tier=Tier.MEASURES).values_list("code", flat=True)[9:11]
    programme = saving.save(
        MultiYearProgramme(),
        User.objects.get(username="engineer"),
        name="Five years of works (simulated)",
        first_year=this_year,
        budgets=[budget * 2, *[budget] * 4],
        must_do=[(code, this_year + 1) for code in must_do],
        neighbours_within=5000,
    )
    # Planned ahead of its job, by value for money alone, since the search for the very best plan takes seconds.
    assert programme.job
    planning.plan_version(programme.job, programme.pk, programme.version, seconds=0)


def _add_upkeep() -> None:
    """A contractor clears some drains each year, and has just reported the first of them done."""
    contractor = User.objects.get(username="contractor")
    schedule = UpkeepSchedule.objects.create(
        name="Drains before the wet season (simulated)",
        measure=Measure.objects.filter(need="D1").earliest("pk"),
        quantity=60,
        next_due_on=timezone.localdate() + timedelta(days=18),
        owner=contractor,
        instructions="Clear the crest and toe drains, and take the spoil away.",
    )
    schedule.slopes.set(Slope.objects.filter(retired=False).exclude(drains=False).order_by("code")[:6])
    schedules.raise_due(schedule)
    if order := WorkOrder.objects.filter(owner=contractor).order_by("pk").first():
        picture, file = Image.new("RGB", (480, 360), "slategray"), io.BytesIO()
        ImageDraw.Draw(picture).text((240, 180), "Simulated photo", anchor="mm", font_size=36)
        picture.save(file, "JPEG")
        photo = acceptance.SentPhoto(SimpleUploadedFile("drain.jpg", file.getvalue()))
        acceptance.report_done(order, contractor, uuid4(), 64, "Both drains run clear (simulated).", photos=[photo])
