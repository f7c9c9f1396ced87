"""The models that scoring uses now, checked against their checksums each time they are asked for."""

from functools import cache, lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from scoring.engine.learning.catalogue import HEALTH, STABILITY, USABLE
from scoring.engine.learning.health_model import HealthModel
from scoring.engine.learning.stability_model import STARTER_FILE, StabilityModel
from scoring.models import TrainedModel

STARTER_CHECKSUM_FILE = STARTER_FILE.with_suffix(".sha256")


class DamagedModel(ValidationError):
    """As a refusal, it reaches the user of a page, command or job as a message."""

    def __str__(self) -> str:
        return str(self.message)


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
    data, checksum = STARTER_FILE.read_bytes(), STARTER_CHECKSUM_FILE.read_text().strip()
    if sha256(data).hexdigest() != checksum:
        raise DamagedModel(_("The starter model is damaged. Install slopeasset again."))
    return ModelsInUse(StabilityModel.from_bytes(data), None, f"starter-{checksum[:8]}", "")


def load(model: TrainedModel) -> Any:
    try:
        with default_storage.open(model.file.name) as file:
            data = file.read()
    except OSError:
        data = b""
    if sha256(data).hexdigest() != model.checksum:
        raise DamagedModel(
            _("The file of model %(model)s is missing or damaged: %(file)s. Restore it, or roll the model back.")
            % {"model": model.version, "file": model.file.name}
        )
    return _parsed(model.method, data)


@lru_cache(maxsize=6)
def _parsed(method: str, data: bytes) -> Any:
    if method == USABLE[STABILITY]:
        return StabilityModel.from_bytes(data)
    if method == USABLE[HEALTH]:
        return HealthModel.from_bytes(data)
    from scoring.engine.learning import storage

    return storage.loads(data)
