"""Which user somebody from the provider is, and what their groups give them."""

import re

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from slopeasset.accounts.choices import Role
from slopeasset.accounts.models import User, end_access
from slopeasset.accounts.sign_on.models import SignOnGroup
from slopeasset.accounts.sign_on.provider import Identity


def admit(identity: Identity) -> User:
    """Their user, brought up to date. Raises a ValidationError that says why, if they may not come in."""
    with transaction.atomic():
        # Locking the groups makes sign-ins take turns, so that two at once cannot make one person two users.
        mapped = SignOnGroup.objects.filter(is_active=True).order_by("pk").select_for_update(no_key=True)
        groups = [group for group in mapped if group.name in identity.groups]
        role = next((role for role in SignOnGroup.ROLES if any(group.role == role for group in groups)), None)
        known = User.objects.filter(sso_issuer=settings.OIDC_ISSUER, sso_subject=identity.subject).first()
        user = known or _local_user_with_their_email(identity)
        if user and not user.lock().is_active:
            raise ValidationError(_("Your account on this site is disabled. Ask its administrator."))
        if role:
            user = user or _new_user(identity)
            _describe(user, identity)
            # Otherwise a viewer of the whole agency who is an engineer in one district would be one in all.
            _give(user, role, [group for group in groups if group.role in (role, "")])
            return user
        if known:
            _give(known, Role.VIEWER, [])
            end_access([known.pk])
    # Raised outside the transaction, so that what was taken away stays so.
    raise ValidationError(
        _("Your work account is in no group that has access to this site. Ask its administrator to add you to one.")
    )


def _local_user_with_their_email(identity: Identity) -> User | None:
    if not identity.email:
        return None
    alike = list(User.objects.filter(email__iexact=identity.email, sso_subject="", is_logger=False))
    # A database may also take letters of other alphabets for the same.
    alike = [user for user in alike if user.email.lower() == identity.email.lower()]
    if len(alike) == 1 and identity.is_email_verified and not alike[0].is_superuser:
        return alike[0]
    # The address does not prove who they are, but it is enough to keep out somebody who was disabled.
    return alike[0] if alike and not any(user.is_active for user in alike) else None


def _new_user(identity: Identity) -> User:
    wanted = User.normalize_username(identity.username or identity.email or identity.subject)
    stem = re.sub(r"[^\w.@+-]", "_", wanted)[:140]
    username, number = stem, 1
    while User.objects.filter(username__iexact=username).exists():
        number += 1
        username = f"{stem}-{number}"
    user = User(username=username)
    user.set_unusable_password()
    return user


def _describe(user: User, identity: Identity) -> None:
    user.sso_issuer, user.sso_subject = settings.OIDC_ISSUER, identity.subject
    user.email = identity.email[:254] or user.email
    if identity.first_name:
        user.first_name, user.last_name = identity.first_name[:150], identity.last_name[:150]


def _give(user: User, role: Role, groups: list[SignOnGroup]) -> None:
    user.role, user.all_districts = role, any(group.all_districts for group in groups)
    user.save()
    given = SignOnGroup.districts.through.objects.filter(signongroup__in=groups)
    user.districts.set(given.values_list("district", flat=True))
