"""One slope's verdict: its flags, risk, place in the list and next visit."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from dateutil.relativedelta import relativedelta

from scoring.choices import Cause, Tier
from scoring.reasons import Reason
from scoring.verdicts import lapses
from scoring.verdicts.facts import NO_EVIDENCE, Evidence, OpenFlag, SlopeFacts
from scoring.verdicts.health import Health
from scoring.verdicts.stability import LIKELIHOOD_OF_STATE, UNSTABLE, Stability, clears, grounds
from slopes.models import RuleSet

FAILURE, ALARM, URGENT_REPORT, STABILITY, HEALTH = Cause.values
URGENT, MEASURES, ASSESSMENT, REST = Tier.values
LIKELIHOOD_OF_GRADE = (1, 1, 2, 3, 5)
CONSEQUENCE_OF_CLASS = {2: 3, 3: 2}


class Finding(NamedTuple):
    """A cause for which the slope needs measures."""

    likelihood: int
    reasons: list[Reason]
    grounds: dict[str, Any]


@dataclass(slots=True)
class Verdict:
    slope: SlopeFacts
    stability: Stability
    health: Health
    open_flags: dict[str, OpenFlag]  # as they stood before this verdict
    findings: dict[str, Finding]
    state: str
    needs_assessment: bool
    reasons: list[Reason]
    likelihood: int
    consequence: int
    tier: int
    visit_due_on: date

    @property
    def needs_measures(self) -> bool:
        return bool(self.findings)

    @property
    def risk(self) -> int:
        return self.likelihood * self.consequence

    @property
    def rank(self) -> float:
        """Sorts by tier, then by risk, then by factor ÷ required factor."""
        # An unknown factor comes after those known to fall short, and before those known to be enough.
        margin = 1.0 if self.stability.margin is None else self.stability.margin
        return 100 * self.tier + 25 - self.risk + margin / (1 + margin)

    @property
    def errors(self) -> list[str]:
        unknown = self.stability.unknown + self.health.unknown
        return [reason["error"] for reason in unknown if reason["code"] == "scoring_failed"]


def reach_verdict(
    slope: SlopeFacts,
    evidence: Evidence,
    stability: Stability,
    health: Health,
    open_flags: dict[str, OpenFlag],
    rules: RuleSet,
) -> Verdict:
    findings: dict[str, Finding] = {}
    unknown, notes = stability.unknown + health.unknown, stability.notes + health.notes
    if evidence is not NO_EVIDENCE:
        findings = _events(evidence)
        unknown += _past_failures(evidence)
        notes += [{"code": "instrument_warning", "instrument": code} for code in evidence.conditions.warnings]
        notes += [{"code": "instrument_silent", "instrument": code} for code in evidence.conditions.silent]
    tier = URGENT if findings else ASSESSMENT if unknown else REST

    stability_level = max(LIKELIHOOD_OF_STATE[stability.state], stability.model_level)
    if stability.wrong:
        findings[STABILITY] = Finding(stability_level, stability.wrong, grounds(slope, evidence, stability))
    elif (flag := open_flags.get(STABILITY)) and not clears(flag.grounds, slope, evidence, stability):
        findings[STABILITY] = _held(flag, "stability_held")
    health_level = LIKELIHOOD_OF_GRADE[health.grade]
    if health.wrong:
        findings[HEALTH] = Finding(health_level, health.wrong, {})
    elif (flag := open_flags.get(HEALTH)) and not health.passes:
        findings[HEALTH] = _held(flag, "health_held")

    likelihood = max(
        stability_level,
        health_level,
        2 if health.partial or health.uninspected else 1,
        3 if unknown or evidence.conditions.warnings else 1,
        *(finding.likelihood for finding in findings.values()),
    )
    worst_first = sorted(findings.values(), key=attrgetter("likelihood"), reverse=True)
    return Verdict(
        slope,
        stability,
        health,
        open_flags,
        findings,
        state=UNSTABLE if FAILURE in findings else stability.state,
        needs_assessment=bool(unknown),
        reasons=[reason for finding in worst_first for reason in finding.reasons] + unknown + notes,
        likelihood=likelihood,
        consequence=_consequence(slope),
        tier=min(tier, MEASURES) if findings else tier,
        visit_due_on=_visit_due(slope, health, bool(findings), rules),
    )


def _events(evidence: Evidence) -> dict[str, Finding]:
    unresolved = [failure for failure in evidence.failures if not failure.resolved_on and not failure.is_history]
    by_cause: dict[str, list[Reason]] = {
        FAILURE: [{"code": "failure", "date": failure.happened_on} for failure in unresolved],
        ALARM: [{"code": "alarm", "instrument": code} for code in evidence.conditions.alarms],
        URGENT_REPORT: [{"code": "urgent_report", "date": report.happened_on} for report in evidence.urgent_reports],
    }
    return {cause: Finding(5, reasons, {}) for cause, reasons in by_cause.items() if reasons}


def _past_failures(evidence: Evidence) -> list[Reason]:
    assessment = evidence.assessment
    return [
        {"code": "past_failure", "date": failure.happened_on}
        for failure in evidence.failures
        if failure.is_history
        and not failure.resolved_on
        and (assessment is None or lapses.follows((failure.happened_on, failure.recorded_at), assessment))
    ]


def _held(flag: OpenFlag, code: str) -> Finding:
    """A flag whose cause is no longer seen, though nothing has shown it gone. It keeps its reasons and its risk."""
    earlier = [reason for reason in flag.reasons if reason["code"] != code]
    return Finding(flag.likelihood, [{"code": code}, *(reason | {"earlier": True} for reason in earlier)], flag.grounds)


def _consequence(slope: SlopeFacts) -> int:
    if slope.consequence is not None and 1 <= slope.consequence <= 5:
        return slope.consequence
    return CONSEQUENCE_OF_CLASS.get(slope.safety_class or 1, 5)


def _visit_due(slope: SlopeFacts, health: Health, needs_measures: bool, rules: RuleSet) -> date:
    # "Due now" is a past date, not today's, so that the score does not change from night to night.
    if health.oldest_value_on is None:
        return slope.registered_on
    if health.partial or health.uninspected:
        return health.oldest_value_on
    months = getattr(rules, "visit_months_" + "aabcd"[health.grade])
    return _months_after(health.oldest_value_on, min(months, rules.visit_months_flagged) if needs_measures else months)


@lru_cache(maxsize=50_000)
def _months_after(day: date, months: int) -> date:
    return day + relativedelta(months=months)
