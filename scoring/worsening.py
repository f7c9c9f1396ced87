"""What got worse between two scores of one slope, with its value before and after."""

from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum, auto
from math import inf
from operator import attrgetter
from typing import NamedTuple, Self

import orjson
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from inspections.choices import Grade
from inspections.models.checklist import known_items
from scoring.choices import Evidence, Tier
from scoring.engine.stability.method import SEARCH_SCATTER
from scoring.levels import LEVEL_OF_STATE, grade_text
from scoring.verdicts.reasons import Code, Reason, StoredReason, to_store
from scoring.wording import WORDING, Kind, factor_text, screening_text, word
from slopeasset.common.types import Words
from slopes.choices import StabilityState


class Snapshot(NamedTuple):
    """A score at one time, under the names of its columns."""

    slope_id: int
    fos: float | None
    storm_fos: float | None
    seismic_fos: float | None
    method: str
    load_case: str
    required_fos: float
    stability_state: str
    failure_likelihood: float | None
    health_grade: str
    partial: bool
    ground_grade: str
    ground_partial: bool
    evidence: str
    screening: float | None
    likelihood: int
    consequence: int
    risk: int
    tier: int
    needs_measures: bool
    needs_assessment: bool
    inspection_id: int | None
    reasons: str  # as JSON, which a run seldom needs to parse

    def read_reasons(self) -> list[Reason]:
        return [Reason.read(stored) for stored in orjson.loads(self.reasons)]


class Aspect(StrEnum):
    """Stored digests hold these names, so none is renamed or removed."""

    CAUSE = auto()
    DEFECT = auto()
    REGRADED = auto()
    NEW_RULES = auto()
    NEW_HEALTH_MODEL = auto()
    NEW_STABILITY_MODEL = auto()
    NEW_FAILURE_MODEL = auto()
    INSPECTED = auto()
    FOS = auto()
    STORM_FOS = auto()
    SEISMIC_FOS = auto()
    SCREENING = auto()
    SHALLOW_FOS = auto()
    REQUIRED_FOS = auto()
    FAILURE_LIKELIHOOD = auto()
    CONSEQUENCE = auto()
    STATE = auto()
    GRADE = auto()
    GROUND_GRADE = auto()
    LIST = auto()
    RISK = auto()


LABELS: dict[Aspect, Words] = {
    Aspect.FOS: _("Factor of safety"),
    Aspect.STORM_FOS: _("Storm factor of safety"),
    Aspect.SEISMIC_FOS: _("Seismic factor of safety"),
    Aspect.SHALLOW_FOS: _("Shallow factor of safety"),
    Aspect.REQUIRED_FOS: _("Required factor"),
    Aspect.FAILURE_LIKELIHOOD: _("Model's failure likelihood"),
    Aspect.SCREENING: _("Screening"),
    Aspect.CONSEQUENCE: _("Consequence"),
    Aspect.STATE: _("Stability"),
    Aspect.GRADE: _("Health"),
    Aspect.GROUND_GRADE: pgettext_lazy("of a slope", "Ground"),
    Aspect.LIST: _("List"),
    Aspect.RISK: _("Risk"),
}
# What set a worsening off, where the scores themselves cannot show it.
OCCASIONS: dict[Aspect, Words] = {
    Aspect.NEW_RULES: _("Scored afresh by a new rule set"),
    Aspect.NEW_HEALTH_MODEL: _("Graded afresh by a new health model"),
    Aspect.NEW_STABILITY_MODEL: _("Scored afresh by a new stability model"),
    Aspect.NEW_FAILURE_MODEL: _("Scored afresh by a new model of failures"),
    Aspect.REGRADED: _("The same inspection was graded afresh, as the health model, the rules or a record changed"),
    Aspect.INSPECTED: _("Another inspection now counts"),
}
# A new one of these is bad news in itself. Other reasons only explain a figure that got worse.
CAUSES = {
    *(Code.FAILURE, Code.URGENT_REPORT, Code.ALARM, Code.DEFECT, Code.LOW_STORM_FOS),
    *(Code.LOW_FOS, Code.LOW_SEISMIC_FOS, Code.LOW_SHALLOW_FOS, Code.ADVERSE_ASSESSMENT, Code.ROCK_LIKELIHOOD),
}
# The gaps that raise a slope's likelihood.
DOUBTS = {
    Code.HISTORY,
    Code.CHANCE,
    Code.PRIOR,
    Code.SCREENING,
    Code.SCREENED,
    Code.INSTRUMENT_WARNING,
    Code.PARTIAL,
    Code.NEVER_INSPECTED,
}

_headline = attrgetter(*sorted(set(Snapshot._fields) - {"failure_likelihood", "inspection_id", "reasons"}))
Value = float | str | None
Subject = tuple[Code, str | None]


class Change(NamedTuple):
    aspect: Aspect
    before: Value = None
    after: Value = None
    reason: StoredReason | None = None  # the new cause, or the larger defect

    @classmethod
    def read(cls, stored: dict) -> Self:
        return cls(Aspect(stored["aspect"]), stored["before"], stored["after"], stored["reason"])

    def __str__(self) -> str:
        if self.aspect == Aspect.CAUSE:
            return gettext("New: %(reason)s") % {"reason": word(Reason.read(self.reason or {})).text}
        if self.aspect in OCCASIONS:
            return str(OCCASIONS[self.aspect])
        if self.aspect == Aspect.DEFECT:
            item = known_items()[Reason.read(self.reason or {}).values["indicator"]]
            label: Words = f"{item.code} {item.label}"
            before, after = item.text(self.before), item.text(self.after)
        else:
            label, before, after = LABELS[self.aspect], self._text(self.before), self._text(self.after)
        return gettext("%(what)s: %(before)s → %(after)s") % {"what": label, "before": before, "after": after}

    def _text(self, value: Value) -> str:
        match self.aspect:
            case Aspect.STATE:
                return str(StabilityState(str(value)).label)
            case Aspect.GRADE | Aspect.GROUND_GRADE:
                letter, _space, partial = str(value).partition(" ")
                return grade_text(letter, bool(partial)) or gettext("No grade")
            case Aspect.LIST:
                return " + ".join(str(Tier[name].label) for name in str(value).split())
            case Aspect.SCREENING:
                return screening_text(float(value or 0))
            case Aspect.RISK | Aspect.CONSEQUENCE:
                return str(value)
        return "–" if value is None else factor_text(float(value))


def has_worsened(before: Snapshot, after: Snapshot) -> bool:
    for _aspect, old, new in _factors(before, after):
        if new is not None and new < (1 - SEARCH_SCATTER) * old and factor_text(new) != factor_text(old):
            return True
    return any(_worse_figures(before, after)) or any(_worse_causes(before, after))


def what_worsened(before: Snapshot, after: Snapshot, occasions: Iterable[str] = ()) -> list[Change]:
    """Empty if nothing did. What happened comes first, and what follows from it last."""
    if not has_worsened(before, after):
        return []
    falls = [
        Change(aspect, old, new)
        for aspect, old, new in _factors(before, after)
        if new is not None and new < old and factor_text(new) != factor_text(old)
    ]
    figures = list(_worse_figures(before, after))
    news = [*_worse_causes(before, after), *(_explanations(before, after) if figures else ())]
    return [*falls, *news, *(Change(Aspect(one)) for one in dict.fromkeys(occasions) if one), *figures]


def occasion_of(before: Snapshot, after: Snapshot, renewed: Collection[Aspect]) -> str:
    """One of OCCASIONS, or blank, for a score that is worse than the one just before it.

    `renewed` names the rules and models that have changed between the two. History cannot tell this afterwards,
    because an inspection or a model that changes nothing leaves no row there.
    """
    is_regraded = after.health_grade > before.health_grade
    if is_regraded and before.inspection_id != after.inspection_id:
        is_explained = any(_worse_causes(before, after)) or not before.health_grade
        return "" if is_explained else Aspect.INSPECTED
    if Aspect.NEW_HEALTH_MODEL in renewed and is_regraded:
        return Aspect.NEW_HEALTH_MODEL
    if Aspect.NEW_RULES in renewed:
        return Aspect.NEW_RULES
    if Aspect.NEW_STABILITY_MODEL in renewed and before.failure_likelihood != after.failure_likelihood:
        return Aspect.NEW_STABILITY_MODEL
    if Aspect.NEW_FAILURE_MODEL in renewed and not is_regraded:
        return Aspect.NEW_FAILURE_MODEL
    return Aspect.REGRADED if is_regraded else ""


def differs(before: Snapshot, after: Snapshot) -> bool:
    """Whether the change is worth a row of history."""
    if _headline(before) != _headline(after):
        return True
    if before.reasons == after.reasons or not (after.needs_measures or before.inspection_id != after.inspection_id):
        return False
    # PostgreSQL returns the same reasons in other text.
    if orjson.loads(before.reasons) == orjson.loads(after.reasons):
        return False
    old, new = (
        [one for one in score.read_reasons() if _is_cause(one) or one.code == Code.LESSER_DEFECT]
        for score in (before, after)
    )
    return old != new


def slipped(before: Snapshot, after: Snapshot) -> bool:
    """Whether a factor fell at all, or a factor or grade was lost. Such steps can add up to a worsening."""
    lost_grade = bool(before.health_grade and not after.health_grade or before.ground_grade and not after.ground_grade)
    return lost_grade or any(new is None or new < old for _aspect, old, new in _factors(before, after))


def _factors(before: Snapshot, after: Snapshot) -> Iterator[tuple[Aspect, float, float | None]]:
    """Each factor that was known before, with its value then and now."""
    if before.fos is not None:
        yield Aspect.FOS, before.fos, after.fos
    # It follows the normal factor, so it is news only when it moves alone.
    if before.storm_fos is not None and before.fos == after.fos:
        yield Aspect.STORM_FOS, before.storm_fos, after.storm_fos
    if before.seismic_fos is not None:
        yield Aspect.SEISMIC_FOS, before.seismic_fos, after.seismic_fos
    if (shallow := _shallow_fos(before)) is not None:
        yield Aspect.SHALLOW_FOS, shallow, _shallow_fos(after)


def _shallow_fos(score: Snapshot) -> float | None:
    """It is stored only as a reason, where it falls short."""
    reasons = score.read_reasons() if score.needs_measures else ()
    return next((one.values["fos"] for one in reasons if one.code == Code.LOW_SHALLOW_FOS and not one.earlier), None)


def _subject(reason: Reason) -> Subject:
    if reason.code in (Code.FAILURE, Code.URGENT_REPORT):
        return reason.code, reason.values["date"]
    return reason.code, reason.values.get("indicator") or reason.values.get("instrument") or reason.values.get(
        "mechanism"
    )


def _is_cause(reason: Reason) -> bool:
    # The site's own indicators come and go among the reasons with the grade, while the site stays the same.
    is_of_site = reason.code == Code.DEFECT and known_items()[reason.values["indicator"]].is_of_site
    return reason.code in CAUSES and not is_of_site


def _about(reason: Reason, aspect: Aspect = Aspect.CAUSE, before: Value = None, after: Value = None) -> Change:
    [stored] = to_store([reason])
    return Change(aspect, before, after, stored)


def _worse_causes(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    if not after.needs_measures:
        return
    old_reasons, reasons = before.read_reasons(), after.read_reasons()
    sizes = {one.values["indicator"]: one.values["value"] for one in old_reasons if "indicator" in one.values}
    known = [_subject(one) for one in old_reasons]
    for reason in filter(_is_cause, reasons):
        if reason.earlier:
            continue
        if (old_size := sizes.get(reason.values.get("indicator", ""))) is not None:
            item = known_items()[reason.values["indicator"]]
            if item.severity(reason.values["value"]) > item.severity(old_size):
                yield _about(reason, Aspect.DEFECT, old_size, reason.values["value"])
        elif _subject(reason) not in known:
            yield _about(reason)
        elif reason.code in (Code.FAILURE, Code.URGENT_REPORT):
            known.remove(_subject(reason))  # a second one on the same day is news too


def _worse_figures(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    if _level(after.stability_state) > _level(before.stability_state):
        yield Change(Aspect.STATE, before.stability_state, after.stability_state)
    # A first grade is bad news only if it calls for measures.
    if after.health_grade > (before.health_grade or Grade.B):
        yield Change(
            Aspect.GRADE, _grade(before.health_grade, before.partial), _grade(after.health_grade, after.partial)
        )
    if after.ground_grade > (before.ground_grade or Grade.B):
        old, new = (_grade(score.ground_grade, score.ground_partial) for score in (before, after))
        yield Change(Aspect.GROUND_GRADE, old, new)
    if (-after.tier, after.needs_assessment) > (-before.tier, before.needs_assessment):
        yield Change(Aspect.LIST, _lists(before), _lists(after))
    if after.risk > before.risk:
        yield Change(Aspect.RISK, before.risk, after.risk)


def _explanations(before: Snapshot, after: Snapshot) -> Iterator[Change]:
    """What may lie behind a worse figure, besides a new cause or a lower factor."""
    known, is_likelier = {_subject(one) for one in before.read_reasons()}, after.likelihood > before.likelihood
    for reason in after.read_reasons():
        kind, _text, _measure = WORDING[reason.code]
        is_pressing = kind in (Kind.MEASURES, Kind.ASSESSMENT) or (is_likelier and reason.code in DOUBTS)
        if is_pressing and reason.code not in CAUSES and not reason.earlier and _subject(reason) not in known:
            yield _about(reason)
    if after.required_fos > before.required_fos:
        yield Change(Aspect.REQUIRED_FOS, before.required_fos, after.required_fos)
    old, new = before.failure_likelihood, after.failure_likelihood
    # Under a worse state, the model's likelihood only repeats it.
    if is_likelier and after.stability_state == before.stability_state and old is not None and (new or 0) > old:
        yield Change(Aspect.FAILURE_LIKELIHOOD, old, new)
    if is_likelier and after.evidence == Evidence.SCREENING and (after.screening or 0) > (before.screening or inf):
        yield Change(Aspect.SCREENING, before.screening, after.screening)
    if after.consequence > before.consequence:
        yield Change(Aspect.CONSEQUENCE, before.consequence, after.consequence)


def _level(state: str) -> int:
    # Not knowing is worse than knowing the slope stable.
    return LEVEL_OF_STATE.get(state, LEVEL_OF_STATE[StabilityState.BASICALLY_STABLE])


def _grade(letter: str, partial: bool) -> str:
    return f"{letter} partial" if partial else letter


def _lists(score: Snapshot) -> str:
    tiers = [Tier(score.tier)]
    if score.needs_measures and score.needs_assessment:
        tiers.append(Tier.ASSESSMENT)
    return " ".join(tier.name for tier in tiers)
