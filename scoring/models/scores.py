from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from inspections.choices import Grade
from inspections.models import Inspection
from scoring.choices import Evidence, Tier
from scoring.levels import grade_text, ground_text
from scoring.wording import LOAD_CASES, METHODS, Worded, word_stored
from slopeasset.accounts.access import Access
from slopes.choices import StabilityState
from slopes.models import RuleSet, Slope


class Basis(models.Model):
    """The rules, models and program that produced a score. A score is reused only while they stay the same."""

    access = Access()

    rule_set = models.ForeignKey(RuleSet, models.PROTECT, verbose_name=_("rule set"))
    stability_model = models.CharField(_("stability model"), max_length=100)
    health_model = models.CharField(_("health model"), max_length=100, blank=True)
    failure_model = models.CharField(_("model of failures"), max_length=100, blank=True, default="")
    program = models.CharField(_("program"), max_length=40)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["rule_set", "stability_model", "health_model", "failure_model", "program"], name="one_basis"
            )
        ]

    def __str__(self) -> str:
        return ", ".join(
            filter(None, (self.rule_set.name, self.stability_model, self.health_model, self.failure_model))
        )


def _pointer(model: type[models.Model], null: bool = False) -> models.ForeignKey:
    """A link to a row that is never deleted. An index or a check on it would only slow the nightly write."""
    return models.ForeignKey(model, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False, null=null)


class BaseScore(models.Model):
    """What a score and its history both hold."""

    access = Access(district="slope__district")

    fos = models.FloatField(_("factor of safety"), null=True)
    seismic_fos = models.FloatField(_("seismic factor of safety"), null=True)
    storm_fos = models.FloatField(_("storm factor of safety"), null=True)
    # Those of the calculation that governs. Both are blank where none does.
    method = models.CharField(_("method"), max_length=20, blank=True, default="")
    load_case = models.CharField(_("load case"), max_length=20, blank=True, default="")
    required_fos = models.FloatField(_("required factor"))
    stability_state = models.CharField(_("stability"), max_length=20, choices=StabilityState)
    failure_likelihood = models.FloatField(_("failure likelihood"), null=True)
    health_grade = models.CharField(_("health"), max_length=1, choices=Grade, blank=True)
    partial = models.BooleanField(_("partial grade"))
    ground_grade = models.CharField(_("ground grade"), max_length=1, choices=Grade, blank=True, default="")
    ground_partial = models.BooleanField(_("partial ground grade"), default=False)
    # Both are blank on a score that the first release made.
    evidence = models.CharField(_("rests on"), max_length=10, choices=Evidence, blank=True, default="")
    screening = models.FloatField(_("screening"), null=True)
    likelihood = models.PositiveSmallIntegerField(_("likelihood"))
    consequence = models.PositiveSmallIntegerField(_("consequence"))
    risk = models.PositiveSmallIntegerField(_("risk"))
    tier = models.PositiveSmallIntegerField(_("list"), choices=Tier)
    needs_measures = models.BooleanField(_("needs measures"))
    needs_assessment = models.BooleanField(_("needs assessment"))
    reasons = models.JSONField(_("reasons"))
    inspection = _pointer(Inspection, null=True)
    basis = _pointer(Basis)
    scored_at = models.DateTimeField(pgettext_lazy("time", "scored"))

    class Meta:
        abstract = True

    @property
    def worded_reasons(self) -> list[Worded]:
        return word_stored(self.reasons)

    @property
    def governed_by(self) -> str:
        return f"{METHODS[self.method]} · {LOAD_CASES[self.load_case]}" if self.method else ""

    @property
    def health_grade_text(self) -> str:
        return grade_text(self.health_grade, self.partial)

    @property
    def ground_grade_text(self) -> str:
        return ground_text(self.ground_grade, self.ground_partial)


class Score(BaseScore):
    """A slope's present score. A retired slope has none."""

    slope = models.OneToOneField(Slope, models.PROTECT, primary_key=True, verbose_name=_("slope"))
    slope_revision = models.BigIntegerField()
    # When the date alone may change the score, as an assessment or a deferral ends.
    recheck_on = models.DateField(null=True)
    visit_due_on = models.DateField(_("visit due"))
    # What would stay if every open flag were mended.
    likelihood_left = models.PositiveSmallIntegerField(default=1)
    # As in Verdict. Both are null on a score that an earlier version made.
    likelihood_if_sound = models.PositiveSmallIntegerField(null=True)
    likelihood_if_strengthened = models.PositiveSmallIntegerField(null=True)
    # Both are null unless it was judged without its spent visits. While the slope and the program stay the same,
    # a run reads only the inspections with these ids.
    visits_judged = models.JSONField(null=True)
    every_visit_from = models.DateField(null=True)
    # These two let the risk list be read in order from an index.
    rank = models.FloatField()
    code = models.CharField(_("code"), max_length=100)

    class Meta:
        indexes = [
            # The last three let a filter that few slopes match pass over the rest without fetching them.
            models.Index(fields=["rank", "code", "health_grade", "stability_state", "likelihood"], name="risk_order"),
            models.Index(fields=["visit_due_on", "code"], name="visits_in_due_order"),
            # These two lead to the scores that are out of date though their slopes have not changed.
            models.Index(fields=["basis", "scored_at"], name="scores_by_basis"),
            models.Index(fields=["recheck_on"], condition=models.Q(recheck_on__isnull=False), name="scores_to_recheck"),
        ]
        ordering = ["rank", "code"]
        verbose_name = _("score")
        verbose_name_plural = _("risk list")

    def __str__(self) -> str:
        return self.code


class ScoreChange(BaseScore):
    """A slope's score as it stood after a change."""

    slope = models.ForeignKey(
        Slope, models.PROTECT, related_name="score_changes", verbose_name=_("slope"), db_constraint=False
    )
    # Its first score, or what the first import added to that. There is nothing yet for it to be worse than.
    is_first = models.BooleanField(default=False)
    worsened = models.BooleanField(_("worsened"))  # than the score before it
    # It worsened, or slipped by too little to say so. Only such a slope can have got worse over a period.
    declined = models.BooleanField(default=False)
    occasion = models.CharField(max_length=20, blank=True, default="")  # if it worsened: see `worsening.occasion_of`

    class Meta:
        indexes = [
            models.Index(
                fields=["scored_at"], condition=models.Q(declined=True) | models.Q(worsened=True), name="declined_since"
            )
        ]
        verbose_name = _("score change")
        verbose_name_plural = _("score history")

    def __str__(self) -> str:
        return f"{self.slope} {self.scored_at:%Y-%m-%d}"
