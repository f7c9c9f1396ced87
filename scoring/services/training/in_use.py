"""The models that scoring uses now, checked against their checksums each time they are asked for."""

from datetime import date
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from scoring.engine.deterioration.model import DeteriorationModel
from scoring.engine.learning.catalogue import DETERIORATION, FAILURES, HEALTH, STABILITY, STARTER_FILE, USABLE
from scoring.engine.learning.failure_model import FailureModel
from scoring.engine.learning.health_model import HealthModel
from scoring.engine.learning.stability_model import StabilityModel
from scoring.models import TrainedModel
from scoring.services.edits import Edits, start_of
from scoring.services.training.model_files import read_checked, starter_version


class ModelsInUse(NamedTuple):
    stability: StabilityModel
    health: HealthModel | None
    stability_version: str
    health_version: str
    failures: FailureModel | None = None


def models_in_use(instead: TrainedModel | None = None) -> ModelsInUse:
    """With `instead`, the models that would be in use if that one were promoted."""
    return _loaded(TrainedModel.in_use() | ({instead.task: instead} if instead else {}))


def models_on(day: date) -> ModelsInUse:
    """Those in use as a past day began. A later one may have learned from the failures that followed."""
    edits, began = Edits(TrainedModel, day), start_of(day)
    trained = TrainedModel.objects.filter(trained_at__lt=began).defer("card", "preview", "libraries")
    then = [edits.rewound(model, day, ["promoted_at"]) for model in trained]
    promoted = sorted((one for one in then if (one.promoted_at or began) < began), key=attrgetter("promoted_at"))
    return _loaded({model.task: model for model in promoted})


def _loaded(promoted: dict[str, TrainedModel]) -> ModelsInUse:
    stability, health = promoted.get(STABILITY), promoted.get(HEALTH)
    models = ModelsInUse(load(stability), None, stability.version, "") if stability else starter_models()
    if failures := promoted.get(FAILURES):
        models = models._replace(failures=load(failures))
    return models._replace(health=load(health), health_version=health.version) if health else models


@cache
def starter_models() -> ModelsInUse:
    """What a new installation uses. It needs no database."""
    version = starter_version()  # asked first, because it refuses a damaged file
    return ModelsInUse(StabilityModel.from_bytes(STARTER_FILE.read_bytes()), None, version, "")


def load(model: TrainedModel) -> Any:
    return _parsed(model.method, read_checked(model))


@lru_cache(maxsize=6)
def _parsed(method: str, data: bytes) -> Any:
    if method == USABLE[STABILITY]:
        return StabilityModel.from_bytes(data)
    if method == USABLE[HEALTH]:
        return HealthModel.from_bytes(data)
    if method == USABLE[FAILURES]:
        return FailureModel.from_bytes(data)
    if method == USABLE[DETERIORATION]:
        return DeteriorationModel.from_bytes(data)
    from scoring.engine.learning import storage

    return storage.loads(data)
