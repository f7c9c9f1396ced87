"""The model of the agency's own failures in words: its card, and what drove one slope's chance."""

from math import isnan
from typing import NamedTuple

from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from inspections.choices import Direction
from inspections.models.checklist import checklist_of, known_items
from scoring.engine.learning.catalogue import Card
from scoring.models import TrainedModel
from scoring.services.backtests import results
from scoring.services.rules import rule_set_in_use
from scoring.services.state import load_state
from scoring.services.training.in_use import load
from scoring.verdicts.chance import ITEM, KINDS, LACKS, SIGN_OF_NUMBER, inputs_of, table_of
from scoring.verdicts.state import Rain
from scoring.wording import chance_text
from slopeasset.common.types import Context, Words
from slopes import quantities
from slopes.models import Slope

LABELS: dict[str, Words] = {
    "no_drains": _("no drains"),
    "no_surface": _("no surface protection"),
    "failures_1": _("failures in the last year"),
    "failures_3": _("failures in the last 3 years"),
    "failures_10": _("failures in the last 10 years"),
    "failures_ever": _("failures on record"),
    "minor_falls_10": _("minor falls in the last 10 years"),
    "rain_last_year": _("rain last year"),
    "rain_a_year": _("rain a year, over 5 years"),
    "wettest_day": _("wettest day in 5 years"),
}
LEAST_EFFECT = 1.05  # a smaller one, either way, is not shown
LEAST_SHARE = 0.01


class Driver(NamedTuple):
    label: str
    value: str  # blank if it is not known
    typical: str
    effect: float


class Explained(NamedTuple):
    model: TrainedModel
    chance: str
    drivers: list[Driver]


def explain_chance(slope: Slope, trained: TrainedModel) -> Explained:
    model = load(trained)
    states = load_state([slope.pk], timezone.localdate())
    table = table_of(inputs_of(states, checklist_of(rule_set_in_use())), model.inputs)
    drivers = []
    for name, value, typical, effect in zip(
        model.inputs, table[0], model.typical, model.effects(table[0]), strict=True
    ):
        if not 1 / LEAST_EFFECT < effect < LEAST_EFFECT:
            is_known = not isnan(value) and (name not in KINDS or getattr(slope, KINDS[name].field))
            drivers.append(Driver(label(name), _text(name, value) if is_known else "", _text(name, typical), effect))
    drivers.sort(key=lambda driver: driver.effect, reverse=True)
    return Explained(trained, chance_text(model.chances(table)[0]), drivers)


def label(name: str) -> str:
    if name.startswith(ITEM):
        item = known_items()[name.removeprefix(ITEM)]
        return f"{item.code} {item.label}"
    if name in KINDS:
        return str(dict(getattr(Slope, KINDS[name].field).field.flatchoices)[KINDS[name].value])
    return str(LABELS.get(name) or getattr(quantities, name.upper()).label)


def _text(name: str, value: float) -> str:
    value = round(value, 3)  # a model holds its values in single precision
    if name.startswith(ITEM):
        item = known_items()[name.removeprefix(ITEM)]
        if item.options:
            return item.text(item.options[min(int(value), len(item.options) - 1)].word)
        return item.text(item.high - value if item.worse == Direction.LOW else value)
    if name in KINDS or name in LACKS:
        return gettext("Yes") if value else gettext("No")
    if name in SIGN_OF_NUMBER:
        return getattr(quantities, name.upper()).with_unit(abs(value))
    return f"{value:.0f} mm" if name in Rain._fields else f"{value:g}"


def card_context(card: Card) -> Context:
    """As scoring/learning/_failures_card.html takes it."""
    from scoring.services.training.plots import shown

    strongest = sorted(card["importance"].items(), key=lambda pair: pair[1], reverse=True)
    drivers = {
        "columns": [gettext("Input"), gettext("Share of what it learned")],
        "rows": [[capfirst(label(name)), f"{100 * share:.0f} %"] for name, share in strongest if share >= LEAST_SHARE],
    }
    calibration = {
        "columns": [
            gettext("Yearly chance up to"),
            gettext("Slope-years"),
            gettext("Failures expected"),
            gettext("Failures seen"),
        ],
        "rows": [
            [
                chance_text(band["highest_chance"]),
                *(f"{band[name]:.0f}" for name in ("slope_years", "expected", "failed")),
            ]
            for band in card["bands"]
        ],
    }
    exhibits = [
        *shown([results.curve(card["orders"])]),
        {"title": gettext("Its chances against what happened in the later years"), "table": calibration},
        {"title": gettext("What it goes by"), "table": drivers},
    ]
    return {"results": results.table(card["orders"]), "exhibits": exhibits, "is_of_failures": True}
