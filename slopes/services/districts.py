"""Adding, renaming and moving a district. Each changes who may see its slopes, or which name leads to them."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from slopeasset.accounts.districts import Directory
from slopeasset.accounts.models import User
from slopes.models import District
from slopes.models.districts import lock_districts


@transaction.atomic
def save_district(district: District, user: User) -> District:
    """Called work needs no handing over after a move: who holds it is worked out from who can now do it."""
    check_rights(district, user)
    district.clean()
    is_new = district.pk is None
    district.save()
    if is_new and not user.works_in(district.parent_id):
        # It holds no slope yet, and would otherwise vanish from the lists of whoever added it.
        user.districts.add(district)
    return district


def check_rights(district: District, user: User) -> None:
    """Refuse what would let the user see more than they do. Call it in the transaction that saves the district."""
    lock_districts()
    if user.sees_all_districts:
        return
    user.forget_districts()  # one of them may have been moved while this waited
    stored = District.objects.filter(pk=district.pk).first()
    needed: list[int | None]
    if stored is None:
        needed = [district.parent_id] if district.parent_id else []
    elif stored.parent_id == district.parent_id:
        needed = [stored.pk]
    else:
        needed = [stored.parent_id, district.parent_id]
    if not all(map(user.works_in, needed)):
        raise ValidationError(
            _(
                "You must work in both the district that it leaves and the one that it joins. "
                "A move to or from the top needs “All districts”."
            )
        )
    is_named_anew = stored is None or stored.name != district.name
    if is_named_anew and district.parent_id is None:
        # The name would be its whole path, and so would draw in the slopes that files give to its namesake.
        namesakes = Directory(User.command_line()).ending_in(district.name)
        if not all(map(user.works_in, namesakes)):
            raise ValidationError({"name": _("A district outside yours has this name. Choose another.")})
