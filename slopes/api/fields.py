from typing import Any

from slopeasset.common.api.serializers import ScopedField
from slopes.models import Slope


class SlopeField(ScopedField):
    def __init__(self, **options: Any) -> None:
        super().__init__(Slope, "code", **options)
