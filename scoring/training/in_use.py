"""The models that scoring uses now."""

import hashlib
from functools import cache
from typing import Any, NamedTuple

from scoring.engine.learning.stability_model import STARTER_FILE, StabilityModel


class ModelsInUse(NamedTuple):
    stability: StabilityModel
    health: Any
    stability_version: str
    health_version: str


@cache
def models_in_use() -> ModelsInUse:
    data = STARTER_FILE.read_bytes()
    return ModelsInUse(StabilityModel.from_bytes(data), None, f"starter-{hashlib.sha256(data).hexdigest()[:8]}", "")
