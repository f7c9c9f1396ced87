"""Catching up with news that came while an import held its slope."""

from django.db import transaction

from slopeasset.common.bulk import among
from slopes.models import OwedRevision, Slope
from slopes.models.register import touch
from slopes.services.retiring import put_back_if_urgent


def give_owed_revisions() -> None:
    """Touch those of the slopes that nobody holds any more."""
    if not (owed := dict(OwedRevision.objects.values_list("pk", "slope"))):
        return
    with transaction.atomic():
        slopes = Slope.objects.filter(pk__in=among(owed.values())).select_for_update(no_key=True, skip_locked=True)
        if free := set(slopes.values_list("pk", flat=True)):
            OwedRevision.objects.filter(pk__in=among(owed), slope__in=among(free)).delete()
            # The import may have retired a slope. It could not see the news, nor the news it.
            put_back_if_urgent(free)
            touch(free)
