from functools import cached_property
from typing import Any

from django.db.models import Model
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from slopeasset.accounts.access import user_of
from slopeasset.accounts.districts import Directory
from slopeasset.common.api.serializers import Number, ScopedField
from slopeasset.common.quantities import Quantity
from slopeasset.common.types import Json
from slopeasset.tabular.values.chainage import read_point
from slopes.models import District, Slope


class SlopeField(ScopedField):
    def __init__(self, **options: Any) -> None:
        super().__init__(Slope, "code", **options)


class DistrictField(ScopedField):
    """Shown by its path. Its name is taken too, where that fits only one of the user's districts."""

    def __init__(self, **options: Any) -> None:
        super().__init__(District, "path", **options)

    def to_internal_value(self, data: Json) -> Model:
        text = serializers.CharField().run_validation(data)
        found = self._directory.find(text)
        return super().to_internal_value(self._directory.paths[found] if found else text)

    @cached_property
    def _directory(self) -> Directory:
        return Directory(user_of(self.context["request"]))


@extend_schema_field({"oneOf": [{"type": "number"}, {"type": "string"}]})
class ChainageField(Number):
    def __init__(self, quantity: Quantity) -> None:
        self.quantity = quantity
        help_text = "Metres. It may also be sent as K12+300."
        super().__init__(required=False, allow_null=True, validators=[quantity.validate], help_text=help_text)

    def to_internal_value(self, data: str | float) -> float:
        metres = read_point(data, self.quantity) if isinstance(data, str) else None
        return super().to_internal_value(data if metres is None else metres)
