from typing import Any

from drf_spectacular.utils import extend_schema_field

from slopeasset.common.api.serializers import Number, ScopedField
from slopeasset.common.quantities import Quantity
from slopeasset.tabular.values.chainage import read_point
from slopes.models import Slope


class SlopeField(ScopedField):
    def __init__(self, **options: Any) -> None:
        super().__init__(Slope, "code", **options)


@extend_schema_field({"oneOf": [{"type": "number"}, {"type": "string"}]})
class ChainageField(Number):
    def __init__(self, quantity: Quantity) -> None:
        self.quantity = quantity
        help_text = "Metres. It may also be sent as K12+300."
        super().__init__(required=False, allow_null=True, validators=[quantity.validate], help_text=help_text)

    def to_internal_value(self, data: str | float) -> float:
        metres = read_point(data, self.quantity) if isinstance(data, str) else None
        return super().to_internal_value(data if metres is None else metres)
