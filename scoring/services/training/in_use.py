"""The models that scoring uses now, checked against their checksums each time they are asked for."""

from functools import cache, lru_cache
from typing import Any, NamedTuple

from scoring.engine.learning.catalogue import HEALTH, STABILITY, STARTER_FILE, USABLE
from scoring.engine.learning.health_model import HealthModel
from scoring.engine.learning.stability_model import StabilityModel
from scoring.models import TrainedModel
from scoring.services.training.model_files import read_checked, starter_version


class ModelsInUse(NamedTuple):
    stability: StabilityModel
    health: HealthModel | None
    stability_version: str
    health_version: str


def models_in_use(instead: TrainedModel | None = None) -> ModelsInUse:
    """With `instead`, the models that would be in use if that one were promoted."""
    promoted = TrainedModel.in_use() | ({instead.task: instead} if instead else {})
    stability, health = promoted.get(STABILITY), promoted.get(HEALTH)
    models = ModelsInUse(load(stability), None, stability.version, "") if stability else starter_models()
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
    from scoring.engine.learning import storage

    return storage.loads(data)
