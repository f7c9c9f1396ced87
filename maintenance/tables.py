"""The columns that risk in money adds to the export of scores."""

from collections.abc import Callable

from django.utils.translation import gettext_lazy as _

from slopeasset.common.bulk import among
from slopeasset.tabular.exporter import ComputedColumns
from slopeasset.tabular.readers.sheet import Cell
from slopes.models import Slope


def _loss_reader() -> Callable[[list[int]], dict[int, tuple[Cell, ...]]]:
    # Imported late, as it loads numpy.
    from maintenance.services.losses import Pricing, failure_losses

    pricing = Pricing()

    def read(slope_ids: list[int]) -> dict[int, tuple[Cell, ...]]:
        losses, rates = failure_losses(Slope.objects.filter(pk__in=among(slope_ids)), pricing), pricing.rates
        cells = zip(
            rates.rates[losses.likelihood - 1].round(6).tolist(),
            losses.yearly(rates).round(2).tolist(),
            losses.yearly_assumed(rates).round(2).tolist(),
            strict=True,
        )
        return dict(zip(losses.slope_ids.tolist(), cells, strict=True))

    return read


LOSS_COLUMNS = ComputedColumns(
    {
        "expected_failures": _("Failures a year"),
        "expected_loss": _("Yearly loss"),
        "loss_assumed": _("Share of the loss that is assumed"),
    },
    _loss_reader,
)
