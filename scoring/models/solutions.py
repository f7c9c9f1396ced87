"""What the solver has found, kept because it is slow to find. A slope's new results replace its old ones."""

from django.db import models

from slopeasset.accounts.access import Access
from slopeasset.common.models import Job
from slopes.models import Slope


class Solution(models.Model):
    """The analyses that a slope's score rests on, each by a digest of its inputs and of the solver's version."""

    access = Access(district="slope__district")

    slope = models.OneToOneField(Slope, models.PROTECT, primary_key=True, related_name="+")
    results = models.JSONField()  # of sections
    simple_results = models.JSONField(default=dict)  # the factors of its six parameters

    def __str__(self) -> str:
        return str(self.slope)


class LongAnswer(models.Model):
    """The solver's answer to a question that took too long for a request, and was left to a job."""

    access = Access(owner="job__user")

    question = models.CharField(max_length=20)
    inputs = models.CharField(max_length=40)  # a digest of all that the answer depends on
    job = models.ForeignKey(Job, models.CASCADE, null=True)
    figures = models.JSONField(null=True)  # once the job is done

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "inputs"], name="one_long_answer")]

    def __str__(self) -> str:
        return self.question
