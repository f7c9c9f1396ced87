"""The demo's accounts, one for each role."""

import secrets

from slopeasset.accounts.choices import Role
from slopeasset.accounts.models import User


def create_users() -> None:
    User.objects.create_superuser("admin")
    for role in Role.values:
        User.objects.create_user(role, role=role, all_districts=True)


def new_passwords() -> dict[str, str]:
    """Passwords are not kept in the clear, so each start of the demo makes new ones."""
    passwords = {}
    for user in User.objects.filter(username__in=["admin", *Role.values]).order_by("pk"):
        passwords[user.username] = secrets.token_hex(6)
        user.set_password(passwords[user.username])
        user.save()
    return passwords
