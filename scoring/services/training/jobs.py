"""Training on request, in the background."""

from django.utils.translation import gettext_noop

from scoring.engine.learning.catalogue import DETERIORATION, FAILURES, TRAINABLE
from scoring.services.deterioration import require_visits
from scoring.services.rules import grading_of, rule_set_in_use
from slopeasset.accounts.models import User
from slopeasset.common.jobs import start_job
from slopeasset.common.models import Job


def start_training(method: str, user: User) -> Job:
    """Too little data is refused now, and not by the job."""
    from scoring.services.training.failure_counts import failed_years, years_for
    from scoring.services.training.samples import samples_for

    if (task := TRAINABLE[method].task) == FAILURES:
        years_for(failed_years())
    elif task == DETERIORATION:
        require_visits()
    else:
        samples_for(task, grading_of(rule_set_in_use()))
    return start_job(gettext_noop("Train a model"), "train_model", user, method=method)


def train_in_job(job: Job, method: str) -> str:
    from scoring.services.training.train import train

    return train(method, job.user, progress=job.report).get_absolute_url()
