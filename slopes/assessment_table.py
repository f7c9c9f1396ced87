from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slopeasset.tabular.reshape import join_date_parts
from slopeasset.tabular.table import Rows, Table
from slopeasset.tabular.values.columns import Choice, Code, Day, Number, Text
from slopes import quantities
from slopes.choices import StabilityState
from slopes.models import Assessment
from slopes.services.assessment_imports import store_assessments, undo_assessments
from slopes.tables import CODE_HEADERS

STATES = {
    StabilityState.STABLE.value: (StabilityState.STABLE.label,),
    StabilityState.BASICALLY_STABLE.value: (StabilityState.BASICALLY_STABLE.label,),
    StabilityState.UNDER_STABLE.value: (StabilityState.UNDER_STABLE.label,),
    StabilityState.UNSTABLE.value: (StabilityState.UNSTABLE.label,),
}


def prepare_assessments(rows: Rows) -> None:
    if "state" not in rows.values and "fos" not in rows.values:
        message = gettext("No header means the finding or the factor of safety. Map one (--map 'HEADER=state').")
        rows.stop("state", message)


ASSESSMENTS = Table(
    "assessments",
    _("engineers' assessments"),
    Assessment,
    (
        Code("slope", _("slope"), (*CODE_HEADERS, "边坡"), guesses=("code", "编号"), required=True),
        Day("date", _("date"), ("assessment date", "assessed on", "日期", "评估日期", "评价日期"), required=True),
        Choice(
            "state",
            _("finding"),
            ("stability", "stability state", "稳定状态", "稳定性", "评估结论", "评价结论"),
            spellings=STATES,
        ),
        Number.of(quantities.FOS),
        Text("reference", _("author or report"), ("report", "报告", "报告编号"), ("author", "评估单位", "评估人")),
        Day("expires_on", _("expires on"), ("expires", "expiry", "valid until", "有效期至"), may_be_ahead=True),
        Text("notes", _("notes"), ("remarks", "comments", "备注"), longest=10_000),
    ),
    store_assessments,
    prepare_assessments,
    lambda sheet, options: join_date_parts(sheet, "date"),
    undo=undo_assessments,
    keeps_other_columns=False,
)
