"""Putting a model in use, seeing first what that would change, and taking it out again."""

import json
from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db.models import Max
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from scoring.engine.learning.catalogue import (
    DETERIORATION,
    FAILURES,
    FOS,
    HEALTH,
    SCORING_TASKS,
    STABILITY,
    STARTER_CARD_FILE,
    USABLE,
    Card,
)
from scoring.models import Score, TrainedModel
from scoring.services.backtests.results import MODEL, SCREENING
from scoring.services.rules import load_rules, rule_set_in_use
from scoring.services.runs import CHUNK_SIZE
from scoring.services.training.wording import by_family
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.common.clock import now_but_after
from slopeasset.common.jobs import start_job
from slopeasset.common.models import Job
from slopes.signals import announce

PREVIEW_LASTS = timedelta(days=1)
CHANGES = ("gain_measures", "lose_measures", "gain_assessment", "lose_assessment", "change_grade", "change_likelihood")


def objection(model: TrainedModel) -> str:
    """Why the model may not be put in use, or nothing if it may."""
    if model.method != USABLE[model.task]:
        if model.task == STABILITY and model.method != "bishop":
            return _("This method is for comparison only. It is not monotone: a worse slope could score better.")
        return _("This method is for comparison only.")
    if model.task == HEALTH and by_family(model.card)["accuracy"] <= model.card["rival"]["accuracy"]:
        return _("On slopes that it was not trained on, it agrees with engineers no better than the weighted grade.")
    if model.task == FAILURES and not _beats_screening(model.card):
        return _("On the later years it does not beat screening, and a random order, by more than luck could.")
    if model.task == DETERIORATION and _loses_to_starter_rates(model.card):
        return _("On the later visits it does worse than the starter rates, by more than luck could.")
    return ""


def _beats_screening(card: Card) -> bool:
    orders = card["orders"]
    return orders[SCREENING]["behind"]["low"] > 0 and orders[MODEL]["figures"]["auc"]["low"] > 0.5


def _loses_to_starter_rates(card: Card) -> bool:
    """They, and not the simpler forecasts on its card, are what would be used in its place."""
    [result] = card["results"]
    return result["rps"] is not None and result["behind"]["starter"]["high"] < 0


def start_preview(model: TrainedModel, user: User) -> Job:
    _require_promotable(model)
    title = gettext_noop("Count the flags that a model would change")
    return start_job(title, "preview_model", user, model_id=model.pk)


def preview_in_job(job: Job, model_id: int) -> str:
    preview(TrainedModel.objects.get(pk=model_id), job.report)
    return reverse("admin:scoring_trainedmodel_promote", args=[model_id])


def preview(
    model: TrainedModel, progress: Callable[[float, float], None] = lambda done, total: None
) -> dict[str, object]:
    """Judge every scored slope with the model, and keep on it the counts of how the lists would change."""
    from inspections.engine.grades import LETTERS
    from scoring.services.state import load_state
    from scoring.services.training.in_use import models_in_use
    from scoring.verdicts.judge import judge

    rules, against = load_rules(rule_set_in_use(), models_in_use(instead=model)), _circumstances()
    ids = list(Score.objects.order_by("pk").values_list("pk", flat=True))
    counts = Counter(dict.fromkeys(CHANGES, 0))
    for start in range(0, len(ids), CHUNK_SIZE):
        scores = Score.objects.filter(pk__in=among(ids[start : start + CHUNK_SIZE])).order_by()
        rows = scores.values_list("pk", "needs_measures", "needs_assessment", "health_grade", "likelihood", named=True)
        now = {row.pk: row for row in rows}
        for verdict in judge(load_state(now, timezone.localdate(), with_rain=model.task == FAILURES), rules):
            was = now[verdict.state.slope.id]
            counts["gain_measures"] += verdict.needs_measures > was.needs_measures
            counts["lose_measures"] += verdict.needs_measures < was.needs_measures
            counts["gain_assessment"] += verdict.needs_assessment > was.needs_assessment
            counts["lose_assessment"] += verdict.needs_assessment < was.needs_assessment
            counts["change_grade"] += LETTERS[verdict.health.grade] != was.health_grade
            counts["change_likelihood"] += verdict.likelihood != was.likelihood
        progress(start + len(now), len(ids))
    model.preview = {**counts, "slopes": len(ids), "against": against, "at": timezone.now().isoformat()}
    model.save(update_fields=["preview"])
    return model.preview


def needs_preview(model: TrainedModel) -> bool:
    if model.task not in SCORING_TASKS:
        return False
    return (
        model.preview is None
        or model.preview["against"] != _circumstances()
        or timezone.now() - datetime.fromisoformat(model.preview["at"]) > PREVIEW_LASTS
    )


def promote(model: TrainedModel) -> None:
    _require_promotable(model)
    if needs_preview(model):
        raise ValidationError(_("First preview how many flags this model would change."))
    _put_in_use(model)


def promote_if_automatic(model: TrainedModel) -> None:
    """After an engineer rolls a model back, its successors wait until an engineer promotes one."""
    last = _last_changes(model)
    paused = last["off"] and (last["on"] is None or last["on"] < last["off"])
    if model.task in (FOS, HEALTH, DETERIORATION) and not paused and not objection(model):
        _put_in_use(model)


def roll_back(model: TrainedModel) -> None:
    """The model that was in use before it takes its place."""
    if not is_in_use(model):
        raise ValidationError(_("This model is not in use."))
    model.promoted_at, model.rolled_back_at = None, now_but_after(*_last_changes(model).values())
    _save_and_rescore(model)


def is_in_use(model: TrainedModel) -> bool:
    return TrainedModel.in_use().get(model.task) == model


def starter_card() -> Card:
    return json.loads(STARTER_CARD_FILE.read_bytes())


def _require_promotable(model: TrainedModel) -> None:
    from scoring.services.training.in_use import load

    if why := objection(model):
        raise ValidationError(why)
    if is_in_use(model):
        raise ValidationError(_("This model is already in use."))
    load(model)  # a damaged file is refused now, and not by tonight's run


def _put_in_use(model: TrainedModel) -> None:
    model.promoted_at, model.rolled_back_at = now_but_after(*_last_changes(model).values()), None
    _save_and_rescore(model)


def _last_changes(model: TrainedModel) -> dict[str, datetime | None]:
    """When a model of its task was last put in use (`on`), and last rolled back (`off`)."""
    return TrainedModel.objects.filter(task=model.task).aggregate(on=Max("promoted_at"), off=Max("rolled_back_at"))


def _save_and_rescore(model: TrainedModel) -> None:
    model.save(update_fields=["promoted_at", "rolled_back_at"])
    if model.task in SCORING_TASKS:
        announce(None)


def _circumstances() -> list[int]:
    """The rules and models that a preview was counted against."""
    scoring = (model.pk for model in TrainedModel.in_use().values() if model.task in SCORING_TASKS)
    return [rule_set_in_use().pk, *sorted(scoring)]
