from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from slopeasset.common.models import DemoMark
from slopeasset.common.types import Context


def simulated(request: HttpRequest) -> Context:
    """`simulated` is true in every template while the database holds the demo."""
    if not hasattr(request, "simulated"):
        # A page renders many templates, each with a context of its own.
        request.simulated = SimpleLazyObject(DemoMark.objects.exists)  # type: ignore[attr-defined]
    return {"simulated": request.simulated}  # type: ignore[attr-defined]
