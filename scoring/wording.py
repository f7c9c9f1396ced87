"""Reasons in the reader's language, each with the measure that it usually calls for."""

import math
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any, NamedTuple

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from inspections.choices import Grade
from inspections.models.checklist import known_items
from scoring.engine.stability.load_cases import LoadCase
from scoring.engine.stability.method import OF_JOINTS, OF_WALLS, Mechanism
from scoring.verdicts.reasons import Advice, Code, Reason, StoredReason
from slopeasset.common.types import Words
from slopes.choices import StabilityState
from slopes.models import Slope, Stretch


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
WORDING: dict[Code, tuple[Kind, Words, Words]] = {
    Code.FAILURE: (Kind.MEASURES, _("The failure of %(date)s is unresolved"), _("close off, clear and rebuild")),
    Code.URGENT_REPORT: (Kind.MEASURES, _("The urgent report of %(date)s is unresolved"), _("visit the slope at once")),
    Code.ALARM: (Kind.MEASURES, _("Instrument %(instrument)s is in alarm"), _("visit the slope at once")),
    Code.LOW_FOS: (Kind.MEASURES, _("Factor of safety %(fos)s is below the required %(required)s"), STRENGTHEN),
    Code.LOW_SEISMIC_FOS: (
        Kind.MEASURES, _("Seismic factor of safety %(fos)s is below the required %(required)s"), STRENGTHEN),
    Code.LOW_STORM_FOS: (
        Kind.MEASURES, _("Storm factor of safety %(fos)s is below the required %(required)s"), STRENGTHEN),
    Code.LOW_SHALLOW_FOS: (
        Kind.MEASURES, _("Shallow factor of safety %(fos)s, once softened, is below the required %(required)s"),
        _("non-swelling cover, flexible support")),
    Code.ADVERSE_ASSESSMENT: (Kind.MEASURES, _("The engineer's finding of %(date)s is: %(state)s"), STRENGTHEN),
    Code.ROCK_LIKELIHOOD: (
        Kind.MEASURES, _("Failure likelihood %(likelihood)s of this rock slope is over the threshold %(threshold)s"),
        _("assess; scale, net or bolt")),
    Code.DEFECT: (Kind.MEASURES, _("%(indicator)s %(name)s %(value)s is grade %(grade)s"), ""),
    Code.WEIGHTED_GRADE: (
        Kind.MEASURES, _("Together the checklist items have a weighted mean of %(mean)s, which is grade %(grade)s"),
        _("repair the works")),
    Code.MODEL_GRADE: (Kind.MEASURES, _("The health model (GS-SVM) gives grade %(grade)s"), _("repair the works")),
    Code.CONFIRMED_GRADE: (Kind.MEASURES, _("An engineer confirmed grade %(grade)s"), _("repair the works")),
    Code.STABILITY_HELD: (
        Kind.MEASURES, _("The stability flag stays open: no later record shows that its cause has gone"),
        _("have an engineer assess it, or clear it with a reason")),
    Code.HEALTH_HELD: (
        Kind.MEASURES, _("The health flag stays open until a complete inspection is approved"),
        _("inspect every item, and review it")),
    Code.GROUND_HELD: (
        Kind.MEASURES, _("The ground's flag stays open until a complete inspection of the ground is approved"),
        _("inspect every item, and review it")),

    Code.MISSING_PARAMETERS: (
        Kind.ASSESSMENT, _("Stability is not assessed, for lack of: %(fields)s"), _("survey and test the slope")),
    Code.ASSUMED_SHORTFALL: (
        Kind.ASSESSMENT,
        _("Factor of safety %(fos)s is below the required %(required)s only with assumed values for: %(fields)s"),
        _("record the missing value")),
    Code.ASSUMED_SHALLOW_SHORTFALL: (
        Kind.ASSESSMENT,
        _("Shallow factor of safety %(fos)s is below the required %(required)s with an assumed softened strength"),
        _("test the softened strength")),
    Code.ASSUMED_STORM_SHORTFALL: (
        Kind.ASSESSMENT,
        _("In an assumed storm its factor of safety falls to %(fos)s, below the required %(required)s"),
        _("measure its water in a storm, and test its saturated strength")),
    Code.SHALLOW_UNCHECKED: (
        Kind.ASSESSMENT, _("The shallow check of expansive soil was not made, for lack of: %(fields)s"),
        _("record the missing value")),
    Code.MODEL_DISAGREES: (
        Kind.ASSESSMENT,
        _("The factor of safety is enough, but the model's failure likelihood %(likelihood)s "
          "is over the threshold %(threshold)s"), ASSESS),
    Code.ROCK: (
        Kind.ASSESSMENT, _("A rock slope with no joint sets recorded has no reliable factor of safety"),
        _("have an engineer record its joint sets, or assess it")),
    Code.TOPPLING: (Kind.ASSESSMENT, _("Toppling is possible on joint set %(sets)s, and has no factor"), ASSESS),
    Code.SUPPORTED: (
        Kind.ASSESSMENT,
        _("Its wall or anchors are not in a cross-section, so it has no reliable factor of safety"), ASSESS),
    Code.GIVEN_CIRCLE: (
        Kind.ASSESSMENT, _("Only the section's given slip was checked: another may be worse"), ASSESS),
    Code.CIRCLES_ONLY: (
        Kind.ASSESSMENT, _("Only circles were searched: a slip along a layer may be worse"),
        _("search the section for slips of any shape")),
    Code.DEEP_SLIPS_ONLY: (
        Kind.ASSESSMENT, _("Slips under %(depth)s m deep were passed over: one of them may be worse"), ASSESS),
    Code.SEARCH_FAILED: (Kind.ASSESSMENT, _("No critical slip could be found"), ASSESS),
    Code.PAST_FAILURE: (Kind.ASSESSMENT, _("It failed on %(date)s and has not been assessed since"), ASSESS),
    Code.ASSESSMENT_LAPSED: (Kind.ASSESSMENT, _("The assessment of %(date)s has lapsed: %(lapse)s"), ASSESS),
    Code.UNREFERENCED_ASSESSMENT: (
        Kind.ASSESSMENT,
        _("The assessment of %(date)s names no author or report, so it does not overrule the calculation"),
        _("attach its report, or record it again with its reference")),
    Code.UNREFERENCED_AFTER_ADVERSE: (
        Kind.ASSESSMENT,
        _("The assessment of %(date)s names no author or report, so it does not supersede the adverse one"),
        _("attach its report, or record it again with its reference")),
    Code.SECTION_OUTDATED: (
        Kind.ASSESSMENT,
        _("The register has worsened since the cross-section was saved, so the lower factor counts: %(fields)s"),
        _("have an engineer check the cross-section and save it again")),
    Code.GROUND_MOVED: (Kind.ASSESSMENT, _("The ground has moved: %(indicators)s"), ASSESS),
    Code.RETIRED_DEFECT: (
        Kind.ASSESSMENT,
        _("%(indicator)s %(name)s %(value)s was grade %(grade)s on %(date)s, and has since left the checklist"),
        _("make a complete visit, or have an engineer assess it")),
    Code.PROVISIONAL_SCREENING: (
        Kind.ASSESSMENT,
        _("Screening %(screening)s is provisional, and could be from %(best)s to %(worst)s. Find out first: %(item)s"),
        ""),
    Code.HIGH_SCREENING: (
        Kind.ASSESSMENT, _("Screening %(screening)s gives likelihood %(rating)s. Its worst item: %(item)s"), ""),
    Code.GROUND_NOT_SOUND: (
        Kind.ASSESSMENT,
        _("Screening %(screening)s is not enough, as its ground was not seen in full, "
          "or has defects or a poor history"), ""),
    Code.SUPPORTS_NOT_SOUND: (
        Kind.ASSESSMENT,
        _("Screening %(screening)s is not enough, as the works that hold it up have not been seen to be sound"), ""),
    Code.HIGH_SLOPE: (
        Kind.ASSESSMENT, _("Screening %(screening)s is not enough for a slope over %(limit)s m high"), ""),
    Code.HIGH_CONSEQUENCE: (Kind.ASSESSMENT, _("Screening %(screening)s is not enough at consequence 5"), ""),
    Code.HIGH_CHANCE: (
        Kind.ASSESSMENT, _("The model of your own failures gives it a high yearly chance of failure: %(chance)s"), ""),
    Code.HIGH_PRIOR: (
        Kind.ASSESSMENT, _("The agency rated its likelihood %(rating)s, and no complete visit has followed"), ""),
    Code.SCORING_FAILED: (Kind.ASSESSMENT, _("It could not be fully scored: %(error)s"), _("correct its record")),

    Code.ASSUMED: (Kind.GAP, _("Assumed: %(assumptions)s"), ""),
    Code.BERMS_ASSUMED: (Kind.GAP, _("The berm width is blank, so the worst is assumed: no berms"), ""),
    Code.BENCHES_DISAGREE: (
        Kind.GAP,
        _("Its benches are %(height)s m high at %(angle)s° overall. The worse counts where the register differs: "
          "%(fields)s"), ""),
    Code.JOINTS_UNCHECKED: (Kind.GAP, _("No joint sets are recorded, so sliding within its rock is not checked"), ""),
    Code.DRY_SECTION: (Kind.GAP, _("The cross-section has no pore water"), ""),
    Code.SECTION_OMITS_WATER: (Kind.GAP, _("The cross-section has less water than the register's ru %(ru)s"), ""),
    Code.OUTSIDE_TRAINING: (Kind.GAP, _("The model has seen no slope like this, so its likelihood is not used"), ""),
    Code.SCREENED: (Kind.GAP, _("Screened from what can be seen, at %(screening)s. It has not been analysed"), ""),
    Code.HISTORY: (
        Kind.GAP, _("Failures that raise its likelihood: %(count)s (%(minor)s minor), the last on %(date)s"), ""),
    Code.PRIOR: (Kind.GAP, _("The agency rated its likelihood %(rating)s, which is used until a complete visit"), ""),
    Code.NEVER_INSPECTED: (Kind.GAP, _("The works have never been inspected"), ""),
    Code.PARTIAL: (Kind.GAP, _("The grade is partial: no value for %(indicators)s"), ""),
    Code.GROUND_UNSEEN: (Kind.GAP, _("The state of the slope itself is unknown: ground not yet inspected"), ""),
    Code.GROUND_PARTIAL: (Kind.GAP, _("The ground's grade is partial: no value for %(indicators)s"), ""),
    Code.AWAITED: (Kind.GAP, _("Not yet inspected, and asked for at the next visit: %(indicators)s"), ""),
    Code.CARRIED: (Kind.GAP, _("Not seen at the last visit, so the values of %(date)s are used: %(indicators)s"), ""),
    Code.UNAPPROVED: (
        Kind.GAP, _("The inspection of %(date)s is not approved: it can worsen the score, but not improve it"), ""),
    Code.INSTRUMENT_WARNING: (Kind.GAP, _("Instrument %(instrument)s is at its warning level"), ""),
    Code.INSTRUMENT_SILENT: (Kind.GAP, _("Instrument %(instrument)s has stopped reporting"), ""),

    Code.FOS: (Kind.NOTE, _("Factor of safety %(fos)s meets the required %(required)s"), ""),
    Code.ASSESSMENT: (Kind.NOTE, _("Stability is from the engineer's assessment of %(date)s"), ""),
    Code.OVERRULED_FOS: (
        Kind.NOTE, _("The assessment overrules a calculated factor of %(fos)s, below the required %(required)s"), ""),
    Code.BENCHES: (Kind.NOTE, _("Its benches are %(height)s m high at %(angle)s° overall"), ""),
    Code.SECTION: (Kind.NOTE, _("Stability is from the cross-section"), ""),
    Code.MEASURED_WATER: (Kind.NOTE, _("Water measured %(level)s m above the toe lowers the factor of safety"), ""),
    Code.LESSER_DEFECT: (Kind.NOTE, _("%(indicator)s %(name)s %(value)s is grade %(grade)s"), ""),
    Code.ENGINEERS_GRADE: (Kind.NOTE, _("An engineer confirmed grade %(grade)s for the protection works"), ""),
    Code.SCREENING: (Kind.NOTE, _("Screening %(screening)s gives likelihood %(rating)s"), ""),
    Code.CHANCE: (Kind.NOTE, _("The model of your own failures gives it a yearly chance of %(chance)s"), ""),
    Code.HISTORY_ENDED: (
        Kind.NOTE,
        _("Failures too old to count, or followed by works or an assessment: %(count)s, the last on %(date)s"), ""),
    Code.NO_WORKS: (Kind.NOTE, _("It has no protection works to grade"), ""),
}
# fmt: on

ADVICE: dict[str, Words] = {
    Advice.REGISTER: _("measure it, and add it to the register"),
    Advice.VISIT: _("make a screening visit"),
    Advice.SOIL: _("investigate the ground, and test the soil"),
    Advice.ROCK: _("map the joints and loose blocks"),
    Advice.MIXED: _("investigate the ground, and map any rock"),
    Advice.WALL: _("survey the wall and what it holds up"),
}
LAPSES = {
    "expired": _("it has expired"),
    "failure": _("the slope has failed since"),
    "alarm": _("an instrument has been in alarm since"),
    "wall": _("the wall has cracked or moved since"),
    "works": _("its works have been severely damaged since"),
    "ground": _("the ground has moved since"),
    "section": _("the cross-section has changed since"),
    "joints": _("the joint sets have changed since"),
    "water": _("measured water is above that which was assessed"),
    "changed": _("its record has worsened since"),
}
MECHANISMS: dict[str, Words] = {
    Mechanism.SLIP: _("slip through the ground"),
    Mechanism.PLANAR: _("slab sliding on a joint"),
    Mechanism.WEDGE: _("wedge sliding between joints"),
    Mechanism.SLIDING: _("wall sliding on its base"),
    Mechanism.OVERTURNING: _("wall overturning"),
    Mechanism.BEARING: _("ground failing under the wall's base"),
}
LOAD_CASES: dict[str, Words] = {
    LoadCase.NORMAL: _("normal conditions"),
    LoadCase.STORM: _("in a storm"),
    LoadCase.ASSUMED_STORM: _("in an assumed storm"),
    LoadCase.SEISMIC: _("in an earthquake"),
}
METHODS: dict[str, Words] = {
    "bishop": _("Bishop's method"),
    "spencer": _("Spencer's method"),
    "morgenstern_price": _("Morgenstern–Price method"),
    "janbu": _("Janbu's method"),
    "janbu_corrected": _("Janbu's corrected method"),
    "transfer_implicit": _("implicit transfer-coefficient method"),
    "transfer_explicit": _("explicit transfer-coefficient method"),
    "infinite_slope": _("shallow slip on an infinite slope"),
    # The methods of joints and walls are named after their mechanisms.
    **{name: words for name, words in MECHANISMS.items() if name != Mechanism.SLIP},
}
ASSUMPTIONS = {
    "ru": _("ru %(ru)s"),
    "safety_class": _("safety class 1"),
    "material": _("soil"),
    "temporary": _("permanent"),
    "firm_base_depth": _("firm base two heights below the toe"),
    "road_class": _("an expressway or class 1 road"),
    "storm_ru": _("the water in a storm"),
    "saturated_cohesion": _("no loss of strength in a storm"),
}


def factor_text(fos: float) -> str:
    # Rounded down, so that a factor just short of the required one never reads as equal to it.
    return f"{math.floor(fos * 100 + 1e-9) / 100:.2f}"


def chance_text(chance: float) -> str:
    return "< 0.1 %" if chance < 0.001 else f"{100 * chance:.1f} %"


def screening_text(screening: float) -> str:
    # Rounded down, so that it is never shown at a limit that it has not reached.
    return f"{math.floor(screening * 10 + 1e-9) / 10:.1f}"


def _listed(items: Iterable[Words]) -> str:
    return gettext(", ").join(map(str, items))


def _field_label(name: str) -> Words:
    return getattr(Stretch if name == "road_class" else Slope, name).field.verbose_name


FORMATS: dict[str, Callable[[Any], object]] = {
    "fos": factor_text,
    "required": "{:.2f}".format,
    "likelihood": "{:.2f}".format,
    "threshold": "{:.2f}".format,
    "mean": "{:.2f}".format,
    **dict.fromkeys(("screening", "best", "worst"), screening_text),
    "chance": chance_text,
    **dict.fromkeys(("limit", "height", "angle"), "{:g}".format),
    "item": gettext,
    "level": "{:.1f}".format,
    "grade": lambda letter: Grade(letter).label,
    "state": lambda state: StabilityState(state).label,
    "lapse": LAPSES.get,
    "indicators": _listed,
    "sets": _listed,
    "mechanism": MECHANISMS.get,
    "load_case": LOAD_CASES.get,
    "fields": lambda names: _listed(map(_field_label, names)),
    "assumptions": lambda names: _listed(ASSUMPTIONS[name] for name in names),
}


def word(reason: Reason) -> Worded:
    kind, template, measure = WORDING[reason.code]
    values = {name: FORMATS.get(name, str)(value) for name, value in reason.values.items()}
    if "assumptions" in values:
        values["assumptions"] = str(values["assumptions"]) % values
    if "indicator" in reason.values:
        item = known_items()[reason.values["indicator"]]
        value = item.text(reason.values["value"])
        values |= {"name": item.label, "value": f"“{value}”" if item.options else value}
        measure = measure or item.advice_label
    if "debris" in reason.values:
        measure = gettext("clear %(volume)s m³ of debris and make the face good") % {
            "volume": f"{reason.values['debris']:g}"
        }
    if "advice" in reason.values:
        measure = ADVICE[reason.values["advice"]]
    text = str(template) % values
    if "lapse" in values and "fields" in values:
        text = f"{text} ({values['fields']})"
    if "load_case" in values:
        text = f"{text} ({values['load_case']})"
    if "mechanism" in values:
        text = f"{text} ({values['mechanism']})"
        if measure == STRENGTHEN and reason.values["mechanism"] in OF_WALLS:
            measure = _("drain behind the wall, anchor it or rebuild it")
        if measure == STRENGTHEN and reason.values["mechanism"] in OF_JOINTS:
            measure = _("drain, cut back or bolt the rock")
    if reason.earlier:
        text = gettext("Earlier: %(reason)s") % {"reason": text}
    return Worded(kind, text, str(measure))


def word_stored(reasons: Iterable[StoredReason]) -> list[Worded]:
    return [word(Reason.read(stored)) for stored in reasons]


def as_text(reasons: Iterable[StoredReason]) -> str:
    return " | ".join(map(str, word_stored(reasons)))
