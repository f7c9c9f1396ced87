"""The model registry."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from unfold.decorators import action

from scoring.engine.learning.catalogue import DETERIORATION, FAILURES, SCORING_TASKS, STABILITY, Card
from scoring.forms import TrainingForm
from scoring.models import TrainedModel
from scoring.services.training import registry, wording
from scoring.services.training.jobs import start_training
from slopeasset.accounts.access import may, require, user_of
from slopeasset.common.admin.base import ReadOnlyAdmin
from slopeasset.common.admin.navigation import MenuGroup, MenuItem
from slopeasset.common.types import Context, Words


@admin.register(TrainedModel)
class TrainedModelAdmin(ReadOnlyAdmin[TrainedModel]):
    menu = (MenuItem(MenuGroup.SCORING, 30, "model_training"),)
    when_empty = _("Models that are trained on your own cases, inspections or failures are listed here.")
    list_display = ("__str__", "task", "standing", "held_out", "trained_at", "trained_by")
    list_select_related = ("trained_by",)
    list_filter = ("task",)
    list_before_template = "scoring/learning/_in_use.html"
    actions_list = ("train",)

    def get_urls(self) -> list[URLPattern]:
        pages = {"starter": "starter/", "promote": "<int:pk>/promote/", "roll_back": "<int:pk>/roll-back/"}
        return [
            path(route, self.admin_site.admin_view(getattr(self, name)), name=f"scoring_trainedmodel_{name}")
            for name, route in pages.items()
        ] + super().get_urls()

    def changelist_view(self, request: HttpRequest, extra_context: Context | None = None) -> HttpResponse:
        return super().changelist_view(request, {"in_use": TrainedModel.in_use()})

    @admin.display(description=_("status"))
    def standing(self, model: TrainedModel) -> Words:
        if model.promoted_at:
            return _("In use") if registry.is_in_use(model) else _("Superseded")
        if model.rolled_back_at:
            return _("Rolled back")
        return _("For comparison") if registry.objection(model) else _("Ready to promote")

    @admin.display(description=_("held out"))
    def held_out(self, model: TrainedModel) -> str:
        return wording.headline(model.card)

    def change_view(self, request: HttpRequest, object_id: str, *args: object, **kwargs: object) -> HttpResponse:
        model = self.visible_object(request, object_id)
        return self._card(
            request,
            str(model),
            model.card,
            model=model,
            libraries=model.libraries,
            standing=self.standing(model),
            is_in_use=registry.is_in_use(model),
            objection=registry.objection(model),
            needs_preview=model.task in SCORING_TASKS,
            may_promote=may(request.user, "change", TrainedModel),
        )

    def starter(self, request: HttpRequest) -> HttpResponse:
        require(request.user, "view", TrainedModel)
        card = registry.starter_card()
        standing = _("Superseded") if STABILITY in TrainedModel.in_use() else _("In use")
        return self._card(request, _("The starter model"), card, libraries=card["libraries"], standing=standing)

    def has_train_permission(self, request: HttpRequest) -> bool:
        return may(request.user, "change", TrainedModel)

    @action(description=_("Train a model"), permissions=["train"], icon="play_arrow")
    def train(self, request: HttpRequest) -> HttpResponse:
        why = _(
            "The method is judged on slopes that it was not trained on, then fitted to all the data. Health methods "
            "learn from confirmed grades, and the others from the cases. The model of your own failures learns from "
            "earlier years, and is judged on later ones. It, or a stability model, changes nothing until you "
            "promote it. The Markov chain learns from approved visits how fast grades worsen, and changes no score."
        )
        return self.ask(
            request,
            _("Train a model"),
            lambda method: redirect(start_training(method, user_of(request))),
            TrainingForm,
            why,
        )

    def promote(self, request: HttpRequest, pk: int) -> HttpResponse:
        require(request.user, "change", TrainedModel)
        model = self.visible_object(request, str(pk))
        if registry.needs_preview(model):
            return self.ask(
                request,
                _("Preview “%(model)s”") % {"model": model},
                lambda: redirect(registry.start_preview(model, user_of(request))),
                explanation=_("This counts the slopes that would gain or lose a flag. It changes nothing."),
            )

        def act() -> HttpResponse:
            registry.promote(model)
            return self.back_to_list(request, _("“%(model)s” is in use.") % {"model": model})

        title = _("Put “%(name)s” in use") % {"name": model}
        return self.ask(request, title, act, template="scoring/learning/promote.html", preview=model.preview)

    def roll_back(self, request: HttpRequest, pk: int) -> HttpResponse:
        require(request.user, "change", TrainedModel)
        model = self.visible_object(request, str(pk))

        def act() -> HttpResponse:
            registry.roll_back(model)
            return self.back_to_list(request, _("“%(model)s” is rolled back.") % {"model": model})

        why = _(
            "What was in use before it takes its place, and slopes are scored again. No later model for this purpose "
            "goes into use until an engineer promotes one."
        )
        if model.task not in SCORING_TASKS:
            why = _(
                "What was in use before it takes its place. No later model for this purpose goes into use until an "
                "engineer promotes one."
            )
        return self.ask(request, _("Roll back “%(model)s”") % {"model": model}, act, explanation=why)

    def _card(self, request: HttpRequest, title: Words, card: Card, **context: object) -> HttpResponse:
        from scoring.services.training import chances, rates_card
        from scoring.services.training.plots import shown

        first = card["results"][0]
        if first["task"] == FAILURES:
            context |= chances.card_context(card)
        elif first["task"] == DETERIORATION:
            context |= rates_card.card_context(card)
        else:
            rows = card["results"] + ([card["rival"]] if "rival" in card else [])
            context |= {"results": wording.results_table(rows, first["task"]), "exhibits": shown(card["exhibits"])}
        return self.page(
            request,
            "scoring/learning/card.html",
            title,
            card=card,
            first=first,
            purpose=TrainedModel.Task(first["task"]).label,
            **context,
        )
