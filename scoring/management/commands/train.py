from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser

from scoring.engine.learning.catalogue import METHODS, TRAINABLE, USABLE
from scoring.models import TrainedModel
from scoring.services.training import registry
from scoring.services.training.libraries import require_xgboost
from scoring.services.training.wording import headline
from slopeasset.common import commands


def seed_number(text: str) -> int:
    if not 0 <= int(text) < 2**31:
        raise ValueError
    return int(text)


class Command(commands.Command):
    help = "Train models. With no method named, train each usable one that has enough data."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("methods", nargs="*", metavar="METHOD", help=", ".join(TRAINABLE))
        parser.add_argument(
            "--promote", action="store_true", help="put a new model of stability or failures in use too"
        )
        parser.add_argument("--seed", type=seed_number, default=0)
        parser.add_argument(
            "--starter", action="store_true", help="for maintainers: overwrite the model that the package ships"
        )

    def handle(
        self, *args: object, methods: list[str], promote: bool, seed: int, starter: bool, **options: object
    ) -> None:
        require_known(methods, TRAINABLE)
        require_xgboost()
        from scoring.services.training import train

        if starter:
            card = train.rebuild_starter(seed, lambda done, total: None)
            self.stdout.write(f"starter: {headline(card)}, split by family")
            return
        refused = []
        for method in methods or USABLE.values():
            self.say(f"Training {method}")
            try:
                model = train.train(method, seed=seed)
            except ValidationError as refusal:
                self.say(f"  Not trained. {refusal.message}")
                refused.append(method)
                continue
            split = "split by family" if method in METHODS else "on later years"
            self.stdout.write(f"{model.version}: {headline(model.card)}, {split}")
            if promote and not registry.is_in_use(model):
                self.promote(model)
            self.say(f"  {self.standing(model)}")
        if refused and (methods or len(refused) == len(USABLE)):
            raise CommandError(f"Too little data to train {', '.join(refused)}.")

    def promote(self, model: TrainedModel) -> None:
        if registry.objection(model):
            raise CommandError(f"{model.version} cannot be put in use. {registry.objection(model)}")
        if registry.needs_preview(model):
            counts = registry.preview(model)
            self.say(
                "  Of {slopes} slopes, {gain_measures} join and {lose_measures} leave the list for measures; "
                "{gain_assessment} join and {lose_assessment} leave the list for assessment. "
                "The likelihood changes for {change_likelihood}.".format(**counts)
            )
        registry.promote(model)

    def standing(self, model: TrainedModel) -> str:
        if registry.is_in_use(model):
            return "It is in use."
        return "It is not in use. " + (registry.objection(model) or "Promote it in the admin, or train with --promote.")


def require_known(methods: list[str], known: Collection[str]) -> None:
    if unknown := [method for method in methods if method not in known]:
        raise CommandError(f"There is no method {', '.join(unknown)}. Choose from: {', '.join(known)}.")
