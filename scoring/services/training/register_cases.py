"""Cases from the register's own failures and assessed slopes: one a slope, brought up to date each time."""

from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q

from scoring.models import Case
from scoring.services.roads import roads_of
from scoring.services.rules import rule_set_in_use, stability_rules
from scoring.services.state import assessment_facts
from scoring.verdicts.stability import by_engineer
from scoring.verdicts.state import SlopeFacts, SlopeState
from slopeasset.common import audit
from slopeasset.common.bulk import among
from slopeasset.common.models import AuditEntry
from slopes.choices import StabilityState
from slopes.models import Assessment, Failure, RuleSet, Slope
from slopes.models.incidents import MINOR
from slopes.quantities import SIX_PARAMETERS

NAMES = [quantity.name for quantity in SIX_PARAMETERS]
OUTCOME_OF_STATE = {StabilityState.STABLE: Case.Outcome.STABLE, StabilityState.UNSTABLE: Case.Outcome.FAILED}
PREFIX = "REGISTER-"
WITHDRAWN = {"evidence": "withdrawn"}  # tells a case retired for that from one that an engineer retired


class KnownOutcome(NamedTuple):
    recorded_at: datetime
    status: str
    reported_fos: float | None = None


class Gathered(NamedTuple):
    made: int
    left_out: int  # for want of parameters


@transaction.atomic
def cases_from_register() -> Gathered:
    findings, cases = _gather(Q())
    _store(cases)
    return Gathered(len(cases), len(findings) - len(cases))


def redo_case(slope_id: int) -> None:
    """Once a failure or an assessment is withdrawn or reinstated, its slope's case says only what still stands."""
    if case := Case.objects.filter(code=f"{PREFIX}{slope_id}").first():
        _findings, cases = _gather(Q(slope=slope_id))
        if cases:
            _update(case, cases[case.code])
        elif not case.retired:
            case.retired, case.extra = True, WITHDRAWN
            case.save()


def _gather(which: Q) -> tuple[dict[int, KnownOutcome], dict[str, dict[str, object]]]:
    """The known outcomes by slope, and by code the cases that can be made of them."""
    rules = rule_set_in_use()
    findings = _assessed(rules, which) | _failed(which)
    cases = {}
    for slope_id, parameters in _parameters_at_the_time(findings).items():
        extra = {}
        if parameters["ru"] is None:
            parameters["ru"], extra["ru"] = rules.assumed_ru, "assumed"
        if None not in parameters.values():
            known = findings[slope_id]
            parameters |= {"status": known.status, "reported_fos": known.reported_fos}
            cases[f"{PREFIX}{slope_id}"] = parameters | {"extra": extra}
    return findings, cases


def _update(case: Case, fields: dict[str, object]) -> None:
    if case.extra == WITHDRAWN:
        fields = fields | {"retired": False}
    if any(getattr(case, name) != value for name, value in fields.items()):
        vars(case).update(fields)
        case.save()


def _store(cases: dict[str, dict[str, object]]) -> None:
    """New cases go in together, since the first time there may be thousands. Few ever change."""
    new = dict(cases)
    for case in Case.objects.filter(code__startswith=PREFIX):
        if case.code in new:
            _update(case, new.pop(case.code))
    created = Case.objects.bulk_create((Case(code=code, **fields) for code, fields in new.items()), batch_size=500)
    entries = (
        (case.pk, case.code, None, {name: [None, value] for name, value in new[case.code].items()}) for case in created
    )
    audit.log_many(Case, AuditEntry.Action.CREATED, entries)


def _failed(which: Q) -> dict[int, KnownOutcome]:
    """A slope's first failure. A minor fall says nothing of the slope's strength."""
    failures = Failure.objects.standing().filter(which, ~MINOR).exclude(slope=None).order_by("-date", "-recorded_at")
    return {
        slope_id: KnownOutcome(recorded_at, Case.Outcome.FAILED)
        for slope_id, recorded_at in failures.values_list("slope", "recorded_at")
    }


def _assessed(rules: RuleSet, which: Q) -> dict[int, KnownOutcome]:
    """A slope's latest assessment. One that stands by a wall or anchors says nothing of its six parameters."""
    standing = Assessment.objects.standing().filter(which)
    unsupported = standing.exclude(slope__wall=True).exclude(slope__anchors=True).select_related("slope")
    latest = {each.slope_id: each for each in unsupported.order_by("date", "pk")}
    findings, roads, limits = {}, roads_of(latest), stability_rules(rules)
    for slope_id, assessment in latest.items():
        slope = SlopeFacts("", safety_class=assessment.slope.safety_class, temporary=assessment.slope.temporary)
        state = SlopeState(slope, assessment.date, road=roads.get(slope_id))
        status = OUTCOME_OF_STATE.get(by_engineer(state, assessment_facts(assessment), limits).state, "")
        if status or assessment.fos is not None:
            findings[slope_id] = KnownOutcome(assessment.recorded_at, status, assessment.fos)
    return findings


def _parameters_at_the_time(findings: dict[int, KnownOutcome]) -> dict[int, dict[str, object]]:
    """Later edits are undone from the audit log, or a slope cut back after failing would seem to have failed flat."""
    slopes = {row.pop("pk"): row for row in Slope.objects.filter(pk__in=among(findings)).values("pk", *NAMES)}
    edits = AuditEntry.objects.filter(slope__in=among(findings), kind="slopes.slope", action=AuditEntry.Action.CHANGED)
    for slope_id, at, changes in edits.order_by("-pk").values_list("slope", "at", "changes"):
        if at > findings[slope_id].recorded_at:
            # A blank that was filled in later is new knowledge of the same slope.
            slopes[slope_id] |= {name: was for name, (was, _) in changes.items() if name in NAMES and was is not None}
    return slopes
