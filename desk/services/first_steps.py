"""What an administrator does to bring an empty install to its first ranked list."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Exists, OuterRef
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from scoring.models import Score
from slopeasset.accounts.models import User
from slopeasset.accounts.sign_on.models import SignOnGroup
from slopes.models import District, Slope
from slopes.tables import SLOPES

# A small agency may never need a district or a second user, and must not be asked for them for ever.
SHOWN_AFTER_FIRST_LIST = timedelta(weeks=2)


class Step(NamedTuple):
    title: str
    explanation: str
    is_done: bool
    links: list[tuple[str, str]]  # each a label and an address, with the main one last


def first_steps(user: User) -> list[Step]:
    """Empty once they are done, and for everybody but an administrator."""
    if not user.is_superuser:
        return []
    # Undoing the sample's import retires its slopes, and the steps then begin again.
    first_day = Slope.objects.filter(retired=False).order_by("pk").values_list("registered_on", flat=True).first()
    if first_day and first_day < timezone.localdate() - SHOWN_AFTER_FIRST_LIST:
        return []
    steps = [_districts(), _ledger(is_done=first_day is not None), _people(user), _first_list()]
    return [] if all(step.is_done for step in steps) else steps


def _districts() -> Step:
    slopes = Slope.objects.filter(district=OuterRef("pk"))
    is_not_left_over = Exists(slopes.filter(retired=False)) | ~Exists(slopes)
    return Step(
        _("Add your districts"),
        _(
            "A district decides who sees which slopes. "
            "If your ledger has a district column, importing it adds them for you."
        ),
        District.objects.filter(is_not_left_over).exists(),
        [(_("Add a district"), reverse("admin:slopes_district_add"))],
    )


def _ledger(is_done: bool) -> Step:
    return Step(
        _("Import your ledger"),
        _(
            "The ledger is your table of slopes, in Excel, CSV or a GIS file. It needs no soil values. "
            "You see a preview before anything is stored. "
            "The sample's slopes are made up: undo its import when you have tried it."
        ),
        is_done,
        [
            (_("Download a sample"), reverse("admin:slopes_sample_ledger")),
            (_("Import a ledger"), f"{reverse('admin:slopeasset_import_add')}?table={SLOPES.name}"),
        ],
    )


def _people(administrator: User) -> Step:
    others = User.objects.filter(is_logger=False).exclude(pk=administrator.pk)
    return Step(
        _("Add your people"),
        _(
            "Give each a role and districts. "
            "Inspectors use the phone app, engineers review what they find, and managers order the work."
        ),
        others.exists() or SignOnGroup.objects.exists(),
        [(_("Add a user"), reverse("admin:slopeasset_user_add"))],
    )


def _first_list() -> Step:
    return Step(
        _("Read your first list"),
        _(
            "Slopes are scored as they are imported, and again each night. "
            "The risk list shows which need attention first."
        ),
        Score.objects.filter(slope__retired=False).exists(),
        [(_("Open the risk list"), reverse("admin:scoring_score_changelist"))],
    )
