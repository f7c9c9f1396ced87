"""The table of cases, and the export of scores."""

from dataclasses import replace
from hashlib import sha256

from django.db import models
from django.db.models import F, Q, QuerySet, Value, When, Window
from django.db.models.functions import Concat, RowNumber
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from inspections.choices import Grade
from scoring.choices import Tier
from scoring.models import Case
from scoring.services.basis import out_of_date_column
from scoring.verdicts.reasons import StoredReason
from scoring.wording import as_text
from slopeasset.accounts.access import may
from slopeasset.accounts.models import User
from slopeasset.tabular.edits import Writer
from slopeasset.tabular.exporter import Export
from slopeasset.tabular.merge import Merge, ids_by_code
from slopeasset.tabular.reversal import Reversal, Undoing
from slopeasset.tabular.table import Rows, Table
from slopeasset.tabular.values.columns import Choice, Code, Number
from slopes.models import Slope
from slopes.quantities import FOS
from slopes.tables import PARAMETERS, SLOPES

# Not 0 and 1, which published compilations use both ways round.
OUTCOMES = {
    Case.Outcome.STABLE.value: (Case.Outcome.STABLE.label, "stability", "稳定"),
    Case.Outcome.FAILED.value: (Case.Outcome.FAILED.label, "failure", "fail", "unstable", "破坏", "失稳", "不稳定"),
}
REPORTED_FOS = replace(FOS, name="reported_fos", aliases=(FOS.name, *FOS.aliases))


def prepare_cases(rows: Rows) -> None:
    outcomes, factors = rows.column("status"), rows.column("reported_fos")
    codes = rows.values["code"] = rows.column("code")
    for index in rows.good():
        if outcomes[index] is None and factors[index] is None:
            rows.refuse(index, "status", gettext("Give the outcome, a reported factor of safety, or both."))
        elif not codes[index]:
            facts = [rows.values[column.name][index] for column in PARAMETERS] + [outcomes[index], factors[index]]
            codes[index] = f"CASE-{sha256(repr(facts).encode()).hexdigest()[:12]}"
    rows.refuse_repeats("code", codes, allow_copies=True)


def store_cases(rows: Rows, user: User | None, write: bool) -> None:
    codes = rows.values["code"]
    stored_ids = ids_by_code(Case.objects.all(), codes)
    # Cases belong to the whole agency.
    objection = "" if user is None or may(user, "change", Case) else gettext("You may add cases, but not change them.")
    merge = Merge(rows, Case, rows.values, stored_ids, codes.__getitem__, objection=lambda index, changes: objection)
    Writer(Case, "code").write(merge.edits(write))


def undo_cases(undoing: Undoing) -> None:
    reversal = Reversal(undoing, Case.objects.all())
    objection = "" if may(undoing.actor, "change", Case) else gettext("You may add cases, but not change them.")
    for edits in (reversal.retirements(reversal.removable()), reversal.restorations(lambda edit: objection)):
        undoing.apply(edits, Writer(Case, "code").write)


CASES = Table(
    "cases",
    _("cases"),
    Case,
    (
        Code("code", _("code"), ("编号",)),
        *(replace(column, required=True) for column in PARAMETERS),
        Choice("status", _("outcome"), ("state", "stability", "状态", "边坡状态", "稳定性"), spellings=OUTCOMES),
        Number.of(REPORTED_FOS),
        Code("family", _("family")),
    ),
    store_cases,
    prepare_cases,
    undo=undo_cases,
)


def _in_order_of_priority(slopes: QuerySet[Slope]) -> QuerySet[Slope]:
    """Worst first. Those with no score come last."""
    order = (F("score__rank").asc(nulls_last=True), "code")
    priority = models.Case(When(score__isnull=False, then=Window(RowNumber(), order_by=order)))
    return with_marked_scores(slopes).annotate(priority=priority).order_by(*order)


def with_marked_scores(slopes: QuerySet[Slope]) -> QuerySet[Slope]:
    """The slopes in use. One with no score has blanks for all that a score would say."""
    return slopes.filter(retired=False).annotate(
        marked_grade=_marked("score__health_grade", "score__partial"),
        marked_ground_grade=_marked("score__ground_grade", "score__ground_partial"),
        urgent=models.Case(When(score__tier=Tier.URGENT, then=True), When(score__isnull=False, then=False)),
        out_of_date=out_of_date_column(),
    )


def _marked(grade: str, partial: str) -> models.Case:
    """Many readers look no further than the letter."""
    could_be_worse = Q((partial, True), (f"{grade}__in", (Grade.A, Grade.B)))
    return models.Case(When(could_be_worse, then=Concat(grade, Value(" (partial)"))), default=grade)


def _reasons_text(reasons: list[StoredReason] | None) -> str:
    return gettext("This slope has not been scored yet.") if reasons is None else as_text(reasons)


def _of_score(*names: str) -> dict[str, str]:
    return {name: f"score__{name}" for name in names}


# It is given slopes, not scores, so that one with no score is still listed.
SCORES_EXPORT = Export(
    "scores",
    {
        "code": "code",
        **_of_score("fos", "seismic_fos", "required_fos", "stability_state", "failure_likelihood"),
        "health_grade": "marked_grade",
        **_of_score("risk", "needs_measures", "needs_assessment"),
        "reasons": ("score__reasons", _reasons_text),
        "scored_at": "score__scored_at",
        "priority": "priority",
        "partial": "score__partial",
        "urgent": "urgent",
        **_of_score("likelihood", "consequence"),
        "name": "name",
        "district": "district__path",
        "route": "route__name",
        "chainage_start": "chainage_start",
        "chainage_end": "chainage_end",
        "side": "side",
        "out_of_date": "out_of_date",
        # New columns go last, since a program may read the earlier ones by their place.
        "basis": "score__evidence",
        **_of_score("method", "storm_fos", "load_case", "screening"),
        "ground_grade": "marked_ground_grade",
    },
    slope="",
    custom_of=SLOPES,
    narrow=_in_order_of_priority,
    labels={
        "health_grade": _("health"),
        "ground_grade": _("ground grade"),
        "priority": _("priority"),
        "urgent": _("Urgent"),
        "out_of_date": _("Out of date"),
    },
)
