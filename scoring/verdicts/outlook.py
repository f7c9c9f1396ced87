"""What stands for a slope's stability: an assessment or analysis, else its screening, beside its record."""

from dataclasses import dataclass
from datetime import date

from inspections.engine.grades import A, B
from scoring.choices import DOUBTFUL, Evidence
from scoring.verdicts.benches import at_its_worst
from scoring.verdicts.chance import Chance
from scoring.verdicts.consequence import WORST, Consequence, Source
from scoring.verdicts.ground import Ground
from scoring.verdicts.health import Health
from scoring.verdicts.history import History, is_assessed_since
from scoring.verdicts.reasons import NO_ANALYSIS, Advice, Code, Reason, ReasonValues
from scoring.verdicts.rules import ScreeningRules
from scoring.verdicts.screening import Screening
from scoring.verdicts.stability import LIKELIHOOD_OF_STATE, Stability
from scoring.verdicts.state import SlopeFacts, SlopeState
from slopes.choices import Material, SlopeType, StabilityState

MOST_WHEN_SCREENED = 2
HIGH_RATING = 4


@dataclass(slots=True)
class Outlook:
    evidence: Evidence
    likelihood: int
    lasting_likelihood: int  # the part that stabilising works would leave
    unknown: list[Reason]
    notes: list[Reason]
    is_refuted: bool = False  # it was calculated to be stable, and has failed
    by_chance: int = 1  # the likelihood that a model of failures gives, where that counts


def outlook_of(
    state: SlopeState,
    stability: Stability,
    health: Health,
    ground: Ground,
    screening: Screening,
    history: History,
    chance: Chance,
    consequence: Consequence,
    rules: ScreeningRules,
) -> Outlook:
    evidence, prior = _evidence(stability, screening), _prior(state.slope, ground)
    doubts = [reason for reason in stability.unknown if reason.code not in NO_ANALYSIS]
    doubts += _unanswered_failures(state, stability, history)
    unanalysed = [reason for reason in stability.unknown if reason.code in NO_ANALYSIS]
    notes = list(history.notes)

    # An adverse assessment is a floor on the risk, so the screening still counts.
    screening_counts = not stability.is_analysed and (stability.assessment_id is None or bool(stability.wrong))
    lasting = max(prior, DOUBTFUL if doubts else 1, screening.likelihood if screening_counts else 1)
    by_state = 1 if stability.state == StabilityState.NOT_ASSESSED else LIKELIHOOD_OF_STATE[stability.state]
    likelihood = max(lasting, by_state, stability.model_level, history.likelihood)

    # The model cannot see what an engineer found, so an assessment answers it.
    by_chance = chance.likelihood if stability.assessment_id is None else 1
    doubts += chance.unknown
    if chance.yearly is not None:
        reason = Reason(
            Code.HIGH_CHANCE if by_chance >= HIGH_RATING else Code.CHANCE, {"chance": round(chance.yearly, 4)}
        )
        (doubts if reason.code == Code.HIGH_CHANCE else notes).append(reason)

    if prior >= HIGH_RATING and not _is_assessed_since_rating(state):
        doubts.append(Reason(Code.HIGH_PRIOR, {"rating": prior, "advice": Advice.VISIT}))
    elif prior:
        notes.append(Reason(Code.PRIOR, {"rating": prior}))
    if unanalysed:
        if objection := _why_not_screened(
            state.slope, screening, max(likelihood, by_chance), health, ground, consequence, rules
        ):
            doubts += [objection, *unanalysed]
        else:
            notes.insert(0, Reason(Code.SCREENED, {"screening": screening.score}))
    elif screening_counts:
        notes.append(Reason(Code.SCREENING, {"screening": screening.score, "rating": screening.likelihood}))
    is_refuted = evidence == Evidence.ANALYSIS and any(doubt.code == Code.PAST_FAILURE for doubt in doubts)
    return Outlook(evidence, likelihood, lasting, doubts, notes, is_refuted, by_chance)


def _evidence(stability: Stability, screening: Screening) -> Evidence:
    if stability.assessment_id is not None:
        return Evidence.ASSESSMENT
    if stability.state != StabilityState.NOT_ASSESSED:
        return Evidence.ANALYSIS
    return Evidence.SCREENING if screening.is_anything_known else Evidence.NONE


def _prior(slope: SlopeFacts, ground: Ground) -> int:
    """The agency's own rating, or 0 once a complete visit has replaced it."""
    seen_on = ground.completely_seen_on
    is_replaced = seen_on is not None and seen_on >= (slope.prior_rated_on or date.min)
    return 0 if is_replaced else slope.prior_likelihood or 0


def _is_assessed_since_rating(state: SlopeState) -> bool:
    return any(assessment.made.day >= (state.slope.prior_rated_on or date.min) for assessment in state.assessments)


def _unanswered_failures(state: SlopeState, stability: Stability, history: History) -> list[Reason]:
    """The latest failure that nobody has accounted for: one never resolved, or one that the calculation denies."""
    if not state.failures:
        return []
    unanswered = [
        failure
        for failure in state.failures
        if failure.is_history and not (failure.resolved_on or failure.is_minor or is_assessed_since(failure, state))
    ]
    if stability.state == StabilityState.STABLE:
        unanswered += [failure for failure in history.unassessed if not failure.is_urgent]
    if not unanswered:
        return []
    return [Reason(Code.PAST_FAILURE, {"date": max(failure.happened.day for failure in unanswered).isoformat()})]


def _why_not_screened(
    slope: SlopeFacts,
    screening: Screening,
    likelihood: int,
    health: Health,
    ground: Ground,
    consequence: Consequence,
    rules: ScreeningRules,
) -> Reason | None:
    """Why screening alone will not do for this slope. None if it will."""
    values: ReasonValues = {"screening": screening.score}
    if screening.is_provisional:
        is_of_register = screening.widest_item in rules.items_of_register
        values["advice"] = Advice.REGISTER if is_of_register else Advice.VISIT
        spread: ReasonValues = {"best": screening.best, "worst": screening.worst, "item": screening.widest_item}
        return Reason(Code.PROVISIONAL_SCREENING, values | spread)
    if not ground.grade or ground.partial or _prior(slope, ground) > MOST_WHEN_SCREENED:
        return Reason(Code.GROUND_NOT_SOUND, values | {"advice": Advice.VISIT})
    # No item of the screening looks at a wall or an anchor.
    is_held_up = slope.wall or slope.anchors or slope.slope_type == SlopeType.WALL
    if is_held_up and (not health.grade or health.partial):
        return Reason(Code.SUPPORTS_NOT_SOUND, values | {"advice": Advice.VISIT})
    values["advice"] = _investigation(slope)
    if screening.likelihood > MOST_WHEN_SCREENED:
        return Reason(Code.HIGH_SCREENING, values | {"rating": screening.likelihood, "item": screening.worst_item})
    if likelihood > MOST_WHEN_SCREENED or ground.grade not in (A, B) or ground.unmended:
        return Reason(Code.GROUND_NOT_SOUND, values)
    if is_held_up and (health.wrong or health.unmended):
        return Reason(Code.SUPPORTS_NOT_SOUND, values)
    limit = rules.high_rock if slope.material == Material.ROCK else rules.high_soil
    if (height := at_its_worst(slope).height) is None or height > limit:
        return Reason(Code.HIGH_SLOPE, values | {"limit": limit})
    if consequence.level == WORST and consequence.source != Source.ASSUMED:
        return Reason(Code.HIGH_CONSEQUENCE, values)
    return None


def _investigation(slope: SlopeFacts) -> Advice:
    if slope.slope_type == SlopeType.WALL:
        return Advice.WALL
    by_material = {Material.ROCK.value: Advice.ROCK, Material.MIXED.value: Advice.MIXED, "": Advice.MIXED}
    return by_material.get(slope.material, Advice.SOIL)
