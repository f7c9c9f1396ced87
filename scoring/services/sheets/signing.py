"""Freezing a calculation sheet with an assessment, and checking it."""

from contextlib import suppress
from hashlib import sha256
from importlib.metadata import version

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from scoring.engine.progress import OutOfTime, time_limit
from scoring.models import CalculationSheet
from scoring.services import long_answers
from scoring.services.basis import program_digest
from scoring.verdicts.inputs import NOT_YET_RECORDED
from scoring.verdicts.state import SlopeState
from slopeasset.accounts.models import User
from slopeasset.common.jobs import start_job
from slopeasset.common.models import Job
from slopes.models import Assessment


def prepare(assessment: Assessment, engineer: User) -> CalculationSheet | Job:
    """A large section's sheet is left to a job.

    Raises ValidationError if the slope has no calculation, or is no longer as it was assessed.
    """
    try:
        with time_limit(long_answers.SECONDS_IN_A_REQUEST):
            return _prepare_now(assessment, engineer)
    except OutOfTime:
        return start_job(
            gettext_noop("Prepare a calculation sheet"), "prepare_sheet", engineer, assessment_id=assessment.pk
        )


def prepare_in_job(job: Job, assessment_id: int) -> str:
    return _prepare_now(Assessment.objects.get(pk=assessment_id), User.objects.get(job=job)).get_absolute_url()


def _prepare_now(assessment: Assessment, engineer: User) -> CalculationSheet:
    from scoring.services.sheets.pages import pages_of
    from scoring.services.study import Study

    study = Study.of(assessment.slope)
    _refuse_if_closed(assessment)
    if not _is_as_assessed(study.state, assessment):
        raise ValidationError(_("The slope's inputs have changed since this assessment. Record a new one."))
    program = f"slopeasset {version('slopeasset')} ({program_digest()})"
    sheet = CalculationSheet(assessment=assessment, prepared_by=engineer, program=program)
    sheet.pages = pages_of(sheet, study, _signature(engineer))
    sheet.checksum = sha256("".join(sheet.pages.values()).encode()).hexdigest()
    with transaction.atomic():
        _refuse_if_closed(assessment.lock())  # a colleague may have been quicker
        sheet.save()
    return sheet


def follow_assessment(sender: object, assessment: Assessment, engineer: User, **signal: object) -> None:
    """The finding is stored first, and stands whatever becomes of its sheet. Its page says if it has none."""
    transaction.on_commit(lambda: _prepare_if_possible(assessment, engineer), robust=True)


def _prepare_if_possible(assessment: Assessment, engineer: User) -> None:
    with suppress(ValidationError):
        prepare(assessment, engineer)


@transaction.atomic
def check(sheet: CalculationSheet, engineer: User) -> CalculationSheet:
    sheet.lock()
    if sheet.checked_at:
        raise ValidationError(_("%(name)s has already checked this sheet.") % {"name": sheet.checker_name})
    if sheet.prepared_by_id == engineer.pk:
        raise ValidationError(_("You prepared this sheet, so another engineer must check it."))
    _refuse_if_withdrawn(sheet.assessment)
    sheet.checked_by, sheet.checked_at, sheet.checker_name = engineer, timezone.now(), _signature(engineer)
    sheet.save(update_fields=["checked_by", "checked_at", "checker_name"])
    return sheet


def _signature(user: User) -> str:
    return f"{user.get_full_name()} ({user.username})" if user.get_full_name() else user.username


def _refuse_if_withdrawn(assessment: Assessment) -> None:
    if assessment.withdrawn_at:
        raise ValidationError(_("The assessment has been withdrawn."))


def _refuse_if_closed(assessment: Assessment) -> None:
    _refuse_if_withdrawn(assessment)
    if CalculationSheet.objects.filter(assessment=assessment).exists():
        raise ValidationError(_("This assessment already has its calculation sheet."))


def _is_as_assessed(state: SlopeState, assessment: Assessment) -> bool:
    present = state.slope._asdict() | {"section": state.section, "joint_survey": state.joint_survey}
    assessed = NOT_YET_RECORDED | {"joint_survey": None} | assessment.conditions
    return bool(assessment.conditions) and all(present[name] == value for name, value in assessed.items())
