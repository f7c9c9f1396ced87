"""The table of cases, and the export of scores."""

from dataclasses import replace
from hashlib import sha256

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from scoring.models import Case
from scoring.wording import as_text
from slopeasset.accounts.access import may
from slopeasset.accounts.models import User
from slopeasset.tabular.edits import Writer
from slopeasset.tabular.exporter import Export
from slopeasset.tabular.merge import Merge, ids_by_code
from slopeasset.tabular.table import Rows, Table
from slopeasset.tabular.values.columns import Choice, Code, Number
from slopes.quantities import FOS
from slopes.tables import PARAMETERS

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
)
SCORES_EXPORT = Export(
    "scores",
    {
        "code": "code",
        "fos": "fos",
        "seismic_fos": "seismic_fos",
        "required_fos": "required_fos",
        "stability_state": "stability_state",
        "failure_likelihood": "failure_likelihood",
        "health_grade": "health_grade",
        "risk": "risk",
        "needs_measures": "needs_measures",
        "needs_assessment": "needs_assessment",
        "reasons": ("reasons", as_text),
        "scored_at": "scored_at",
    },
    slope="slope__",
)
