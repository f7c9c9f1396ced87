from django.db import transaction

from slopeasset.accounts.models import User
from slopes.models import District


@transaction.atomic
def add_district(name: str, user: User) -> District:
    """Whoever adds a district works in it, or it would vanish from their lists."""
    district = District.objects.create(name=name)
    if not user.sees_all_districts:
        user.districts.add(district)
    return district
