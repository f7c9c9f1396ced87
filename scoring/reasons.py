"""Why a slope has its score. A reason is stored as {"code": …, its values…} and worded when shown."""

import math
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from inspections.choices import Grade
from inspections.indicators import BY_CODE
from slopes.choices import StabilityState
from slopes.models import Slope

Reason = dict[str, Any]


class Kind(StrEnum):
    MEASURES = "measures"  # known to be wrong
    ASSESSMENT = "assessment"  # cannot be told
    GAP = "gap"  # assumed, missing or old
    NOTE = "note"


class Worded(NamedTuple):
    kind: Kind
    text: str
    measure: str

    def __str__(self) -> str:
        return f"{self.text} → {self.measure}" if self.measure else self.text


STRENGTHEN = _("drain, cut back, unload or anchor")
ASSESS = _("have an engineer assess it")

# fmt: off
WORDING: dict[str, tuple[Kind, Any, Any]] = {
    "failure": (Kind.MEASURES, _("The failure of %(date)s is unresolved"), _("close off, clear and rebuild")),
    "urgent_report": (Kind.MEASURES, _("The urgent report of %(date)s is unresolved"), _("visit the slope at once")),
    "alarm": (Kind.MEASURES, _("Instrument %(instrument)s is in alarm"), _("visit the slope at once")),
    "low_fos": (Kind.MEASURES, _("Factor of safety %(fos)s is below the required %(required)s"), STRENGTHEN),
    "low_seismic_fos": (
        Kind.MEASURES, _("Seismic factor of safety %(fos)s is below the required %(required)s"), STRENGTHEN),
    "low_shallow_fos": (
        Kind.MEASURES, _("Shallow factor of safety %(fos)s, once softened, is below the required %(required)s"),
        _("non-swelling cover, flexible support")),
    "adverse_assessment": (Kind.MEASURES, _("The engineer's finding of %(date)s is: %(state)s"), STRENGTHEN),
    "rock_likelihood": (
        Kind.MEASURES, _("Failure likelihood %(likelihood)s of this rock slope is over the threshold %(threshold)s"),
        _("assess; scale, net or bolt")),
    "defect": (Kind.MEASURES, _("%(indicator)s %(name)s %(value)s is grade %(grade)s"), ""),
    "weighted_grade": (
        Kind.MEASURES, _("Together the indicators have a weighted mean of %(mean)s, which is grade %(grade)s"),
        _("repair the works")),
    "model_grade": (Kind.MEASURES, _("The health model (GS-SVM) gives grade %(grade)s"), _("repair the works")),
    "confirmed_grade": (Kind.MEASURES, _("An engineer confirmed grade %(grade)s"), _("repair the works")),
    "stability_held": (
        Kind.MEASURES, _("The stability flag stays open: nothing recorded since shows its cause removed"), ASSESS),
    "health_held": (
        Kind.MEASURES, _("The health flag stays open until a complete inspection is approved"),
        _("inspect every indicator, and review it")),

    "missing_parameters": (
        Kind.ASSESSMENT, _("Stability is not assessed, for lack of: %(fields)s"), _("survey and test the slope")),
    "assumed_shortfall": (
        Kind.ASSESSMENT,
        _("Factor of safety %(fos)s is below the required %(required)s only with assumed values for: %(fields)s"),
        _("record the missing value")),
    "assumed_shallow_shortfall": (
        Kind.ASSESSMENT,
        _("Shallow factor of safety %(fos)s is below the required %(required)s with an assumed softened strength"),
        _("test the softened strength")),
    "shallow_unchecked": (
        Kind.ASSESSMENT, _("The shallow check of expansive soil was not made, for lack of: %(fields)s"),
        _("record the missing value")),
    "witnesses_disagree": (
        Kind.ASSESSMENT,
        _("The witnesses disagree: the factor of safety is enough, but failure likelihood %(likelihood)s "
          "is over the threshold %(threshold)s"), ASSESS),
    "rock": (Kind.ASSESSMENT, _("A rock slope: a circle through soil is only indicative"), ASSESS),
    "supported": (
        Kind.ASSESSMENT, _("Its wall or anchors are not in a cross-section: a factor is only indicative"), ASSESS),
    "given_circle": (Kind.ASSESSMENT, _("Only the section's given circle was checked: another may be worse"), ASSESS),
    "search_failed": (Kind.ASSESSMENT, _("No critical slip circle could be found"), ASSESS),
    "past_failure": (Kind.ASSESSMENT, _("It failed on %(date)s and has not been assessed since"), ASSESS),
    "assessment_lapsed": (Kind.ASSESSMENT, _("The assessment of %(date)s has lapsed: %(lapse)s"), ASSESS),
    "scoring_failed": (Kind.ASSESSMENT, _("It could not be fully scored: %(error)s"), _("correct its record")),

    "assumed": (Kind.GAP, _("Assumed: %(assumptions)s"), ""),
    "dry_section": (Kind.GAP, _("The cross-section has no pore water"), ""),
    "outside_training": (Kind.GAP, _("The model has seen no slope like this, so its likelihood is not used"), ""),
    "never_inspected": (Kind.GAP, _("The works have never been inspected"), ""),
    "partial": (Kind.GAP, _("The grade is partial: no value for %(indicators)s"), ""),
    "carried": (Kind.GAP, _("Not seen at the last visit, so carried from %(date)s: %(indicators)s"), ""),
    "unapproved": (Kind.GAP, _("The inspection of %(date)s is not approved: only its bad news counts"), ""),
    "instrument_warning": (Kind.GAP, _("Instrument %(instrument)s is at its warning level"), ""),
    "instrument_silent": (Kind.GAP, _("Instrument %(instrument)s has stopped reporting"), ""),

    "fos": (Kind.NOTE, _("Factor of safety %(fos)s meets the required %(required)s"), ""),
    "assessment": (Kind.NOTE, _("Stability is from the engineer's assessment of %(date)s"), ""),
    "section": (Kind.NOTE, _("Stability is from the cross-section"), ""),
    "measured_water": (Kind.NOTE, _("Water measured %(level)s m above the toe lowers the factor of safety"), ""),
    "lesser_defect": (Kind.NOTE, _("%(indicator)s %(name)s %(value)s is grade %(grade)s"), ""),
    "engineers_grade": (Kind.NOTE, _("An engineer confirmed grade %(grade)s"), ""),
    "no_works": (Kind.NOTE, _("It has no protection works to grade"), ""),
}
# fmt: on

LAPSES = {
    "expired": _("it has expired"),
    "failure": _("the slope has failed since"),
    "alarm": _("an instrument has been in alarm since"),
    "wall": _("the wall has cracked or moved since"),
    "changed": _("the geometry or the water has changed"),
}
ASSUMPTIONS = {
    "ru": _("ru %(ru)s"),
    "safety_class": _("safety class 1"),
    "material": _("soil"),
    "temporary": _("permanent"),
    "firm_base_depth": _("firm base two heights below the toe"),
}


def factor_text(fos: float) -> str:
    # Rounded down, so that a factor just short of the required one never reads as equal to it.
    return f"{math.floor(fos * 100 + 1e-9) / 100:.2f}"


def _listed(items: Iterable[Any]) -> str:
    return gettext(", ").join(map(str, items))


FORMATS: dict[str, Callable[[Any], Any]] = {
    "fos": factor_text,
    "required": "{:.2f}".format,
    "likelihood": "{:.2f}".format,
    "threshold": "{:.2f}".format,
    "mean": "{:.2f}".format,
    "level": "{:.1f}".format,
    "grade": lambda letter: Grade(letter).label,
    "state": lambda state: StabilityState(state).label,
    "lapse": LAPSES.get,
    "indicators": _listed,
    "fields": lambda names: _listed(getattr(Slope, name).field.verbose_name for name in names),
    "assumptions": lambda names: _listed(ASSUMPTIONS[name] for name in names),
}


def word(reason: Reason) -> Worded:
    kind, template, measure = WORDING[reason["code"]]
    values = {name: FORMATS.get(name, str)(value) for name, value in reason.items()}
    if "assumptions" in values:
        values["assumptions"] %= values
    if "indicator" in reason:
        indicator = BY_CODE[reason["indicator"]]
        values |= {"name": indicator.label, "value": indicator.with_unit(reason["value"])}
        measure = indicator.measure
    text = str(template) % values
    if reason.get("earlier"):
        text = gettext("Earlier: %(reason)s") % {"reason": text}
    return Worded(kind, text, str(measure))


def as_text(reasons: Iterable[Reason]) -> str:
    return " | ".join(str(word(reason)) for reason in reasons)
