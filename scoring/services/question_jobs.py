"""The job that answers a slow question. It is registered at start-up, so it loads the solver only when it runs."""

from scoring.services.long_answers import store_answer
from slopeasset.common.models import Job


def answer_in_job(job: Job, question: str, **arguments: object) -> None:
    from scoring.services.questions import made_again

    store_answer(job, made_again(question, arguments))
