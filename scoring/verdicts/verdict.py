"""One slope's verdict: its flags, risk, place in the list and next visit."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from inspections.engine.grades import NO_GRADE, A, B, C, D
from scoring.choices import DOUBTFUL, Cause, Evidence, Tier
from scoring.verdicts.chance import Chance
from scoring.verdicts.condition import Condition
from scoring.verdicts.consequence import judge_consequence
from scoring.verdicts.ground import Ground
from scoring.verdicts.health import Health
from scoring.verdicts.history import History
from scoring.verdicts.holds import clears, flag_in_question, grounds, leaves_out
from scoring.verdicts.outlook import Outlook, outlook_of
from scoring.verdicts.ranking import rank_of
from scoring.verdicts.reasons import Code, Reason
from scoring.verdicts.rules import Rules
from scoring.verdicts.screening import Screening
from scoring.verdicts.stability import LIKELIHOOD_OF_STATE, Stability
from scoring.verdicts.state import Grounds, IncidentFacts, OpenFlag, SlopeFacts, SlopeState
from slopes.choices import StabilityState

MAJOR_FROM = 50  # m³, as Hong Kong counts a major landslide (recalled)
LIKELIHOOD_OF_GRADE = {NO_GRADE: 1, A: 1, B: 2, C: 3, D: 5}
URGENT = 5  # the likelihood of a failure, alarm or urgent report that nobody has dealt with


class Finding(NamedTuple):
    """A cause for which the slope needs measures."""

    likelihood: int
    reasons: list[Reason]
    grounds: Grounds


@dataclass(slots=True)
class Verdict:
    state: SlopeState  # what was judged
    stability: Stability
    health: Health
    ground: Ground
    screening: Screening
    history: History
    chance: Chance
    evidence: Evidence
    findings: dict[str, Finding]  # by cause
    stability_state: StabilityState
    needs_assessment: bool
    reasons: list[Reason]
    likelihood: int
    likelihood_left: int  # once measures have removed every finding
    # Both leave out what is urgent and what the grades say, so that `likelihood_at` can tell it at any grade.
    likelihood_if_sound: int
    likelihood_if_strengthened: int
    consequence: int
    tier: Tier
    visit_due_on: date

    @property
    def needs_measures(self) -> bool:
        return bool(self.findings)

    @property
    def needs_every_visit(self) -> bool:
        """Visits that were left out of its state might change it, so it must not be used."""
        return self.health.needs_every_visit or self.ground.needs_every_visit

    @property
    def risk(self) -> int:
        return self.likelihood * self.consequence

    @property
    def margin(self) -> float:
        # An unknown factor comes after those known to fall short, and before those known to be enough.
        return 1.0 if self.stability.margin is None else self.stability.margin

    @property
    def rank(self) -> float:
        # Where the likelihood is in doubt, the consequence is the sure part of the risk.
        at_stake = self.consequence if self.tier == Tier.ASSESSMENT else 1
        return rank_of(
            self.tier, self.risk, at_stake, self.margin, self.screening.score, self.history.recency, self.chance.yearly
        )

    @property
    def errors(self) -> list[str]:
        return [reason.values["error"] for reason in self.reasons if "error" in reason.values]


def reach_verdict(
    rules: Rules,
    state: SlopeState,
    stability: Stability,
    health: Health,
    ground: Ground,
    screening: Screening,
    history: History,
    chance: Chance,
) -> Verdict:
    consequence = judge_consequence(state, rules.consequence)
    outlook = outlook_of(state, stability, health, ground, screening, history, chance, consequence, rules.screening)
    has_events = (state.failures or state.alarms or state.urgent_reports) and not state.is_attended
    findings = _events(state) if has_events else {}
    urgent_level = URGENT if findings else 1
    unknown = outlook.unknown + health.unknown + ground.unknown + ground.retired
    notes = stability.notes + outlook.notes + health.notes + ground.notes
    if state.warnings or state.silent:
        notes += [Reason(Code.INSTRUMENT_WARNING, {"instrument": code}) for code in state.warnings]
        notes += [Reason(Code.INSTRUMENT_SILENT, {"instrument": code}) for code in state.silent]
    tier = Tier.URGENT if findings else Tier.ASSESSMENT if unknown else Tier.REST

    stability_level = max(LIKELIHOOD_OF_STATE[stability.state], stability.model_level)
    health_level, ground_level = LIKELIHOOD_OF_GRADE[health.grade], LIKELIHOOD_OF_GRADE[ground.grade]
    weakness = _stability_finding(state, stability, stability_level, rules)
    is_doubtful = health.unknown or ground.unknown or ground.retired or state.warnings
    doubt_level = DOUBTFUL if is_doubtful else 2 if health.partial or health.uninspected else 1
    # No measure removes a doubt.
    lasting = max(doubt_level, outlook.lasting_likelihood if weakness else outlook.likelihood)
    if_sound = if_strengthened = max(lasting, outlook.by_chance)
    if weakness and not state.is_strengthened:
        findings[Cause.STABILITY] = weakness
        if_sound = max(if_sound, outlook.likelihood, weakness.likelihood)

    condition_level = max(health_level, ground_level)
    if finding := _condition_finding(health, state.flags.get(Cause.HEALTH), Code.HEALTH_HELD):
        findings[Cause.HEALTH], condition_level = finding, max(condition_level, finding.likelihood)
    if finding := _condition_finding(ground, state.flags.get(Cause.GROUND), Code.GROUND_HELD):
        findings[Cause.GROUND], condition_level = finding, max(condition_level, finding.likelihood)
    worst_first = sorted(findings.values(), key=attrgetter("likelihood"), reverse=True)
    return Verdict(
        state,
        stability,
        health,
        ground,
        screening,
        history,
        chance,
        outlook.evidence,
        findings,
        stability_state=_state_shown(stability.state, outlook, ground, findings),
        needs_assessment=bool(unknown),
        reasons=[reason for finding in worst_first for reason in finding.reasons] + unknown + notes,
        likelihood=max(if_sound, condition_level, urgent_level),
        # Repaired works are taken as grade B, which is enough to clear their flag.
        likelihood_left=max(
            lasting,
            # The model's chance may rest on the very defects that the measures remove.
            1 if findings else outlook.by_chance,
            LIKELIHOOD_OF_GRADE[B] if Cause.HEALTH in findings else health_level,
            LIKELIHOOD_OF_GRADE[B] if Cause.GROUND in findings else ground_level,
        ),
        likelihood_if_sound=if_sound,
        likelihood_if_strengthened=if_strengthened,
        consequence=consequence.level,
        tier=min(tier, Tier.MEASURES) if findings else tier,
        visit_due_on=_visit_due(state.slope, health, ground, bool(findings or ground.retired), rules),
    )


def likelihood_at(grade: int, if_sound: int, is_urgent: bool = False) -> int:
    """What `judge` gives for `what_if.at_grade`, from the part of a verdict that is stored with its score."""
    return max(if_sound, LIKELIHOOD_OF_GRADE[grade], URGENT if is_urgent else 1)


def grade_of_flag(likelihood: int) -> int:
    """The grade that a flag of the works or the ground stands for. Until it clears, better news does not count."""
    return D if likelihood > LIKELIHOOD_OF_GRADE[C] else C


def _stability_finding(state: SlopeState, stability: Stability, level: int, rules: Rules) -> Finding | None:
    if (flag := flag_in_question(state, stability, rules.stability)) is None:
        return (
            Finding(level, stability.wrong, grounds(None, state, stability, rules.stability))
            if stability.wrong
            else None
        )
    if stability.wrong:
        # A lesser cause that remains must not lower the risk of one that was merely left out.
        if level >= flag.likelihood or not leaves_out(flag.grounds, state, stability):
            return Finding(level, stability.wrong, grounds(flag.grounds, state, stability, rules.stability))
    elif clears(flag.grounds, state, stability, rules.stability):
        return None
    still_seen = {reason.code for reason in stability.wrong}
    unseen = [reason for reason in flag.reasons if reason.code not in still_seen]
    return Finding(flag.likelihood, stability.wrong + _held(Code.STABILITY_HELD, unseen), flag.grounds)


def _condition_finding(condition: Condition, flag: OpenFlag | None, held: Code) -> Finding | None:
    if condition.wrong:
        return Finding(LIKELIHOOD_OF_GRADE[condition.grade], condition.wrong, {})
    if unmended := condition.unmended:
        return Finding(LIKELIHOOD_OF_GRADE[unmended.grade], _held(held, unmended.wrong), {})
    if condition.unknown and flag:
        # It could not be scored, which shows nothing mended.
        return Finding(flag.likelihood, _held(held, flag.reasons), {})
    return None


def _state_shown(
    calculated: StabilityState, outlook: Outlook, ground: Ground, findings: dict[str, Finding]
) -> StabilityState:
    if Cause.FAILURE in findings:
        return StabilityState.UNSTABLE
    # Whatever its factor is, a slope has not been shown to be stable while it is in alarm or has an urgent report,
    # while its flag is held, or once it has failed or moved.
    has_moved = any(reason.code == Code.GROUND_MOVED for reason in ground.unknown)
    is_flagged = Cause.STABILITY in findings or Cause.ALARM in findings or Cause.URGENT_REPORT in findings
    is_doubted = is_flagged or outlook.is_refuted or has_moved
    return StabilityState.NOT_ASSESSED if calculated == StabilityState.STABLE and is_doubted else calculated


def _events(state: SlopeState) -> dict[str, Finding]:
    unresolved = [failure for failure in state.failures if failure.is_urgent]
    by_cause = {
        Cause.FAILURE: [_unresolved(failure) for failure in unresolved],
        Cause.ALARM: [Reason(Code.ALARM, {"instrument": code}) for code in state.alarms],
        Cause.URGENT_REPORT: [_dated(Code.URGENT_REPORT, report) for report in state.urgent_reports],
    }
    return {cause: Finding(URGENT, reasons, {}) for cause, reasons in by_cause.items() if reasons}


def _unresolved(failure: IncidentFacts) -> Reason:
    """A small one carries its volume, which sizes its measure. One of unknown size is not small."""
    reason = _dated(Code.FAILURE, failure)
    if failure.volume and failure.volume < MAJOR_FROM:
        reason.values["debris"] = failure.volume
    return reason


def _dated(code: Code, incident: IncidentFacts) -> Reason:
    return Reason(code, {"date": incident.happened.day.isoformat()})


def _held(code: Code, reasons: list[Reason]) -> list[Reason]:
    """For a flag whose cause is no longer seen, though nothing has shown it gone."""
    return [Reason(code), *(Reason(one.code, one.values, earlier=True) for one in reasons if one.code != code)]


def _visit_due(slope: SlopeFacts, health: Health, ground: Ground, needs_measures: bool, rules: Rules) -> date:
    # "Due now" is a past date, not today's, so that the score does not change from night to night.
    if health.oldest_value_on is None:
        return slope.registered_on
    if health.partial or health.uninspected:
        return health.oldest_value_on
    months = rules.visit_months[max(health.grade, ground.grade, A)]
    oldest = min(health.oldest_value_on, ground.oldest_value_on or date.max)
    return _months_after(oldest, min(months, rules.visit_months_flagged) if needs_measures else months)


@lru_cache(maxsize=50_000)
def _months_after(day: date, months: int) -> date:
    return day + relativedelta(months=months)
